/* SPDX-License-Identifier: GPL-2.0-only */
/* --where: a filter in ftrace's syntax, on the events of a trace. */
#ifndef ANALYSIS_WHERE_H
#define ANALYSIS_WHERE_H

#include "tools/trace/fields/condition.h"
#include "tools/trace/fields/fields.h"

/* Both @text and @also, which may be NULL and is taken over. Exits if it makes no sense. */
struct condition *where_parse(const char *text, struct condition *also);
/*
 * @end is NULL, or that of the pair which @sample begins. A comparison of a field that neither has
 * is false.
 */
bool where_holds(struct condition *condition, struct fields *fields, const struct sample *sample,
		 const struct sample *end);
/* Call this after the last sample. It dies if no event had a field, or a value fitted none. */
void where_check(struct condition *condition, struct fields *fields);
void where_free(struct condition *condition);

#endif
