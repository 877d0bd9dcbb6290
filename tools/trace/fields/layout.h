/* SPDX-License-Identifier: GPL-2.0-only */
/* An event's layout: the text of its format file in tracefs. From a trace, it may be anything. */
#ifndef TRACE_LAYOUT_H
#define TRACE_LAYOUT_H

#include "tools/trace/fields/field.h"

/* The recorder puts this line into the layout that it gives the events of 32-bit system calls. */
#define LAYOUT_32_BIT "bits: 32\n"

/* What comes before the fields of a layout that we make ourselves. */
#define LAYOUT_HEAD(name) "name: " name "\nID: 1\nformat:\n" \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
/* The last field of a function's hook, if any of its numbers is loaded; see struct sr_value. */
#define UNREAD_FIELD "__unread"
/* In a print format: a space and a pointee in quotes, or nothing if there is none. */
#define PRINT_POINTEE "__print_pointee"
/* Later fields are left out. A probe has 128 at most, and a tracepoint far fewer. */
#define LAYOUT_FIELDS_MAX 512

/*
 * The event's own fields, without the common ones, as a list in @memory; or NULL.
 * A line that makes no sense is left out.
 */
const struct field *layout_fields(const char *layout, struct objalloc *memory);
/* Returns what follows "print fmt:", or "". */
const char *layout_print_fmt(const char *layout);

#endif
