/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts each error once, at the function where it began. */
#ifndef ANALYSIS_ERRORS_H
#define ANALYSIS_ERRORS_H

#include "tools/analysis/analysis.h"

/* This is the kind of a row. */
enum { ERRORS_KNOWN, ERRORS_GUESSED };

struct origins {
	struct analysis analysis;
	struct grouping usual;		/* the labels of a row, unless --by gives others */
	uint64_t uncertain;		/* errors whose calls began unseen */
	uint64_t guessed;	/* results of functions that are not known to return errors */
};

extern const struct analysis_ops errors_analysis;

static inline struct origins *origins_of(const struct analysis *analysis)
{
	return container_of(analysis, struct origins, analysis);
}

#endif
