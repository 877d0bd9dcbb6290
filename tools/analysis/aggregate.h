/* SPDX-License-Identifier: GPL-2.0-only */
/* Adding samples up by their count, by a field, or by the time that they blocked. */
#ifndef ANALYSIS_AGGREGATE_H
#define ANALYSIS_AGGREGATE_H

#include "tools/analysis/input.h"
#include "tools/analysis/profile.h"

/* Reads the rest of @input into @profile, and sorts that. */
void aggregate(struct profile *profile, struct input *input);
bool weighs_time(const struct profile *profile);
/* "count", "bytes" or "nanoseconds". */
const char *weight_unit(const struct profile *profile);

#endif
