/* SPDX-License-Identifier: GPL-2.0-only */
/* A dead history's bytes: those in its stores, and the newest, which had not got that far. */
#ifndef HISTORY_DUMP_ENTRIES_H
#define HISTORY_DUMP_ENTRIES_H

#include "tools/history/dump/dump.h"
#include "tools/history/journal.h"
#include "tools/history/output.h"

#define WRITERS_MAX 8

/* Gives @output every chunk once. Returns how many bytes were missing or damaged. */
uint64_t entries_recover(struct history_output *output, struct dump *dump, uint64_t history);
void entries_read_journal(struct journal_reader *reader, struct dump *dump, uint64_t history);

#endif
