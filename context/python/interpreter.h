/* SPDX-License-Identifier: GPL-2.0-only */
/* Which process has which of the interpreters that the reader has described. */
#ifndef SR_CONTEXT_PYTHON_INTERPRETER_H
#define SR_CONTEXT_PYTHON_INTERPRETER_H

#include <linux/mm_types.h>

#include "abi/python.h"

struct sr_maps;
struct sr_space;

/* All zeroes is a process that has none. */
struct sr_interpreter {
	const struct sr_python *layout;
	u32 number;			/* of that, in the session */
	unsigned long code;		/* the address of its place */
};

int sr_interpreter_add(struct sr_maps *maps, const struct sr_python *python);
/* These are for any context. */
bool sr_interpreter_cached(struct sr_maps *maps, const struct sr_space *space,
			   struct sr_interpreter *interpreter);
bool sr_interpreter_search(const struct sr_maps *maps, struct mm_struct *mm, u32 most,
			   struct sr_interpreter *interpreter);
void sr_interpreter_cache(struct sr_maps *maps, const struct sr_space *space,
			  struct sr_interpreter interpreter);

#endif
