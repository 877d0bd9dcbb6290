/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One comparison of a filter in ftrace's syntax, as --filter and --where take it: FIELD TEST VALUE.
 */
#ifndef TRACE_COMPARISON_H
#define TRACE_COMPARISON_H

enum test { TEST_EQUAL, TEST_UNEQUAL, TEST_AT_MOST, TEST_AT_LEAST, TEST_LESS, TEST_MORE,
	    TEST_ANY_BIT, TEST_GLOB, TESTS };

extern const char *const test_names[TESTS];

struct comparison {
	char *field;
	enum test test;
	char *value;			/* without its quotes */
};

/* Returns where the one at the start of @text ends, or NULL. Free it either way. */
const char *comparison_parse(const char *text, struct comparison *comparison);
void comparison_free(struct comparison *comparison);

#endif
