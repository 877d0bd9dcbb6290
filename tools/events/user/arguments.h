/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a user function or a tracepoint has its arguments, in the words of the kernel's probes. */
#ifndef EVENTS_USER_ARGUMENTS_H
#define EVENTS_USER_ARGUMENTS_H

#include "tools/util/util.h"

#define USER_ARGUMENTS_MAX 12

/* All zeroes has none. */
struct user_arguments {
	size_t count;
	struct user_argument {
		char place[40];		/* such as "+8(%sp)"; empty if no probe can fetch it */
		char type[4];
	} at[USER_ARGUMENTS_MAX];
	const char *limit;		/* says why there are no more */
};

/* Those that a call passes in registers. */
struct user_arguments arguments_of_call(bool is_go);
/* @text is as in struct sdt_site. */
struct user_arguments arguments_of_site(const char *text);
/* Returns @values with each $argN spelt out, for free(). Dies for one that cannot be had. */
char *arguments_spell(const struct user_arguments *arguments, const char *values,
		      const char *pattern);

#endif
