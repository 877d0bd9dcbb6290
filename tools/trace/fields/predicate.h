/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What one comparison means for one field. --where applies it to samples, and --filter spells it
 * out for the kernel, so the two agree.
 */
#ifndef TRACE_PREDICATE_H
#define TRACE_PREDICATE_H

#include "tools/trace/fields/condition.h"
#include "tools/trace/fields/meaning.h"
#include "tools/util/values.h"

/* It includes both ends, and lies within one segment of its field's meaning. */
struct range {
	uint64_t low, high;
};

struct ranges {
	VECTOR(struct range) list;
};

/* It holds if any of its parts does, or with @is_negated if none does. */
struct predicate {
	bool is_negated;
	struct ranges ranges;		/* of the field's bits */
	struct ranges ranges_32_bit;	/* in place of those, if @depends_on_bits */
	bool depends_on_bits;	/* it names system calls, which 32-bit ones number otherwise */
	uint64_t any_bit;
	struct list texts;		/* strings, internet addresses or symbols */
	const char *glob;		/* or NULL */
};

/*
 * Returns NULL, or else the reason that the comparison makes no sense or can never hold, which the
 * caller frees. Free the predicate either way.
 */
char *predicate_init(struct predicate *predicate, const struct fields *fields,
		     const struct meaning *meaning, const struct comparison *comparison);
/* Applies its ranges and its mask, but not @is_negated. */
bool predicate_has_bits(const struct predicate *predicate, uint64_t bits, bool is_32_bit);
void predicate_free(struct predicate *predicate);

#endif
