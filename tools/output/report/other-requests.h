/* SPDX-License-Identifier: GPL-2.0-only */
/* The block requests that a report leaves out, since they are no chosen task's. */
#ifndef OUTPUT_REPORT_OTHER_REQUESTS_H
#define OUTPUT_REPORT_OTHER_REQUESTS_H

#include "tools/analysis/pairs/latency.h"
#include "tools/util/json.h"

/* Prints a line for each of the busiest devices. */
void print_other_requests(const struct latency_kind *kind, const struct model *model, FILE *out);
void json_other_requests(struct json *json, const struct latency_kind *kind,
			 const struct model *model);

#endif
