/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a recorder knows as it sets a session up, and a reader needs. The notes are one text, with a
 * key, a space and a value on each line, so that a history can keep them in the kernel. Each line
 * becomes a note of the trace.
 */
#ifndef TRACE_NOTES_H
#define TRACE_NOTES_H

#include "tools/util/util.h"

/* A part of the request that could not be had. Every report shows it. There may be many. */
#define NOTE_CAVEAT	"caveat"
/* A pattern of -e, or the timer, in a trace that has presets too. There may be many. */
#define NOTE_ASKED	"asked"
/* An event of a preset that was recorded only where a filter held. There may be many. */
#define NOTE_FILTERED	"filtered"
/* The CPUs that -C chose, such as 0,2-3; or ? if an older trace does not say which. */
#define NOTE_CPUS	"chosen_cpus"
/* "all" if no task was left out, and otherwise "chosen". */
#define NOTE_TASKS	"tasks"
/* The id of the command's process, or of the only one that -p chose. */
#define NOTE_TARGET	"target"
/* The kernel's system calls that are newer than libseccomp, such as "451=cachestat 462=mseal". */
#define NOTE_SYSCALLS	"syscalls"
/* "yes" if it has totals in place of events. The next two are only beside that. */
#define NOTE_TOTALS	"totals"
/* A field that the totals have kept. There may be many. */
#define NOTE_KEPT	"kept"
/* The field that they have added up. */
#define NOTE_SUMMED	"summed"

/* Adds a line to *@notes, which may be NULL, unless it is there already. Returns whether it did. */
bool notes_add(char **notes, const char *key, const char *format, ...) __printf(3, 4);
/*
 * Returns the value of the next line from *@at on that has @key, and moves past it; or NULL. The
 * caller frees it. *@at may be NULL.
 */
char *notes_next(const char **at, const char *key);
/* Returns the first value of @key, or "". The caller frees it. */
char *notes_get(const char *notes, const char *key);

#define notes_for_each(value, notes, key)						\
	for (char *__at = (char *)(notes), *value;					\
	     (value = notes_next((const char **)&__at, key)); free(value))

#endif
