/* SPDX-License-Identifier: GPL-2.0-only */
/* The text that a system call's arguments point to; see SR_SYSCALL_STRINGS. */
#ifndef SR_SOURCES_SYSCALL_STRINGS_H
#define SR_SOURCES_SYSCALL_STRINGS_H

#include <linux/trace_seq.h>
#include <trace/syscall.h>

#include "abi/ioctl.h"

struct sr_strings {
	u8 arguments;			/* a bit for each that has text */
	u8 sockets;			/* those among them that are addresses */
	u8 glob_count;
	u32 start, end;			/* of their descriptors, in the record */
	const struct sr_glob *globs;
};

/* Returns a bit for each argument that has text. */
u8 sr_strings_of(const struct syscall_metadata *call);
/* The caller destroys @strings even if this fails. @start is the size of the rest of the record. */
int sr_strings_init(struct sr_strings *strings, const struct syscall_metadata *call,
		    const struct sr_add_event *request, u32 start);
void sr_strings_destroy(struct sr_strings *strings);
u32 sr_strings_load(const struct sr_strings *strings, const unsigned long *arguments, void *record,
		    bool *has_failed);
/* Adds a space and the text of that argument, if the record has one. */
void sr_strings_print(const struct sr_strings *strings, u32 argument, struct trace_seq *out,
		      const void *record, u32 size);

#endif
