/* SPDX-License-Identifier: GPL-2.0-only */
/* What BTF says of the kernel's and modules' functions. */
#ifndef KERNEL_PROTOTYPES_H
#define KERNEL_PROTOTYPES_H

#include "tools/kernel/kallsyms.h"
#include "tools/util/map.h"

/* All zeroes to begin with. */
struct prototypes {
	struct map objects;		/* by the hash of a module's name */
};

enum return_kind {
	RETURNS_UNKNOWN,
	RETURNS_NO_ERROR,		/* nothing, or such as a bool, a size or a mask */
	RETURNS_INT,
	RETURNS_WORD,			/* a long or a pointer */
};

enum return_kind prototype_returns(struct prototypes *prototypes, const struct kallsym *function);
/*
 * The values that a kprobe at @function's entry is to fetch, with each bare name of an argument
 * spelt out as NAME=$argN:TYPE. The caller frees it. Returns NULL if one is no argument, and then
 * *@known lists those.
 */
char *prototype_fetch(struct prototypes *prototypes, const struct kallsym *function,
		      const char *fetch, char **known);
void prototypes_free(struct prototypes *prototypes);

#endif
