/* SPDX-License-Identifier: GPL-2.0-only */
/* Adding samples up by their count, by a field, by the time that they blocked or took, or by what they leaked. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "tools/analysis/memory/leaks.h"
#include "tools/analysis/pairs/latency.h"

/* What some weights need, and leave, beside the profile. */
struct details {
	enum { OF_EVENTS, OF_WAITS, OF_PAIRS, OF_LEAKS, OF_ERRORS } kind;	/* if it is OF_EVENTS at first, the weight's name decides */
	struct latency latency;
	struct leaks leaks;
	struct {
		bool is_wanted;
		uint64_t count, ns;	/* that were left out */
	} idle;				/* waits of kernel threads that have nothing to do */
	uint64_t uncertain_errors;
	uint64_t events;		/* that were read */
};

/* Reads the rest of @input into @profile, and sorts that. */
void aggregate(struct profile *profile, struct details *details, struct input *input);
/* "count", "bytes" or "nanoseconds". */
const char *weight_unit(const struct profile *profile);

#endif
