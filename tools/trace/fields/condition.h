/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The syntax of --filter and --where: comparisons, each FIELD TEST VALUE, joined by &&, || and !.
 * It is ftrace's, and also takes =, and, or and not.
 */
#ifndef TRACE_CONDITION_H
#define TRACE_CONDITION_H

#include "tools/util/util.h"

enum test { TEST_EQUAL, TEST_UNEQUAL, TEST_AT_MOST, TEST_AT_LEAST, TEST_LESS, TEST_MORE,
	    TEST_ANY_BIT, TEST_GLOB, TESTS };

extern const char *const test_names[TESTS];

struct comparison {
	char *field;
	enum test test;
	char *value;			/* without its quotes */
	bool is_quoted;
};

struct condition {
	char operator;			/* '&', '|' or '!'; or 0 for a comparison */
	struct condition *left, *right;
	struct comparison comparison;
	void *state;			/* the owner's */
};

/* Gives a usage error that names @option if @text makes no sense. */
struct condition *condition_parse(const char *option, const char *text);
/* Takes over both. @right is NULL for '!'. */
struct condition *condition_join(char operator, struct condition *left, struct condition *right);
void condition_free(struct condition *condition);

#endif
