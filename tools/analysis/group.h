/* SPDX-License-Identifier: GPL-2.0-only */
/* From a sample to the labels by which it is added up. */
#ifndef ANALYSIS_GROUP_H
#define ANALYSIS_GROUP_H

#include "tools/analysis/key.h"
#include "tools/util/values.h"

struct group_key {
	struct key key;
	const char *fixed;		/* in place of its value, or NULL */
	bool only_names;		/* an address with no name makes no label */
};

/* All zeroes has no keys. */
struct grouping {
	VECTOR(struct group_key) keys;
	struct map known;		/* from a hash of their values, to the label set */
};

void grouping_add(struct grouping *grouping, struct group_key key);
/* @names are as --by has them. */
void grouping_add_names(struct grouping *grouping, const struct list *names);
/* @end is NULL, or that of the pair which @sample begins. */
model_id grouping_labels(struct grouping *grouping, struct fields *fields,
			 const struct sample *sample, const struct sample *end);
void grouping_free(struct grouping *grouping);

#endif
