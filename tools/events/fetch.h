/* SPDX-License-Identifier: GPL-2.0-only */
/* The values that a kprobe fetches: from how people write them, to how any kernel takes them. */
#ifndef EVENTS_FETCH_H
#define EVENTS_FETCH_H

#include "tools/kernel/prototypes.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

#ifdef __aarch64__
#define RETURN_ADDRESS "%x30"
#else
#define RETURN_ADDRESS "$stack0"
#endif

/* A type that is spelt out may end in a #, and then one of these or the id of an enum in BTF. */
#define POINTER_ID "0"
#define BIG_ENDIAN_ID "00"

struct fetch {
	/* The caller sets these. */
	struct prototypes *prototypes;
	const struct kallsym *function;
	const char *result;		/* the type for a bare $retval; "" if there is no result */

	char *text;			/* each value with a space before it */
	bool lacks_result;		/* $retval was left out */
	bool lacks_arguments;	/* those that are named were left out, since it is a clone */
	bool has_values;		/* other than our own */
	char *unknown;	/* the first word that names no argument or member, or NULL */
	bool lacks_member;		/* it is a member that is not there */
	bool lacks_element;		/* or what * or [N] stands for */
	bool is_too_large;		/* it is a structure or an array that no number can hold */
	char *known;			/* then those that there are, or NULL without BTF */
};

/*
 * Spells @values out. An argument may be given by its name, and a member as in
 * bio->bi_iter.bi_size; each gets its type from BTF unless it has one.
 */
void fetch_spell(struct fetch *fetch, const char *values);
void fetch_free(struct fetch *fetch);
/* Returns the type to fetch a result as, or "" if there is none. */
const char *fetch_type_of_result(struct prototypes *prototypes, const struct kallsym *function);
bool fetch_has_result(const char *values);
/* Returns @values as the kernel's probe events take them. The caller frees it. */
char *fetch_for_kernel(const char *values);
/* Adds those of @more that *@values does not have yet. Dies if a name would have two meanings. */
void fetch_merge(char **values, const char *more, const char *label);

#endif
