/* SPDX-License-Identifier: GPL-2.0-only */
/* An event's fields as text, by the last line of its format file. */
#ifndef TRACE_PRINT_FMT_H
#define TRACE_PRINT_FMT_H

#include "tools/trace/fields/field.h"
#include "tools/trace/fields/printk.h"

/* @list is that line's, or NULL if it made no sense: then each field is printed by its name. */
void print_fmt(FILE *out, const struct node *list, const struct field *fields,
	       const struct sample *sample, const struct printk_names *names);
/* The text of one of its arguments, which the caller frees; or NULL if that is no text. */
char *print_argument(const struct node *node, const struct sample *sample,
		     const struct printk_names *names);

#endif
