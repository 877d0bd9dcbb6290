/* SPDX-License-Identifier: GPL-2.0-only */
/* Adding samples up by their count, by a field, or by the time that they blocked. */
#ifndef ANALYSIS_AGGREGATE_H
#define ANALYSIS_AGGREGATE_H

#include "tools/analysis/input.h"

/* Reads the rest into @input->profile, and sorts that. */
void weigh_input(struct input *input);
bool weighs_time(const struct input *input);
/* "count", "bytes" or "nanoseconds". */
const char *weight_unit(const struct input *input);

#endif
