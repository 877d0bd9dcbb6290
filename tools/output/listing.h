/* SPDX-License-Identifier: GPL-2.0-only */
/* Events and pairs one after another, as text or as JSON, for watch, script and export alike. */
#ifndef OUTPUT_LISTING_H
#define OUTPUT_LISTING_H

#include "tools/analysis/pairs/latency.h"
#include "tools/output/describe.h"
#include "tools/output/syscall.h"

struct listing {
	struct latency_listener listener;
	struct input *input;
	struct json *json;		/* or NULL, for text on standard output */
	struct syscall_printer syscalls;
};

void listing_init(struct listing *listing, struct input *input, struct json *json);
void listing_free(struct listing *listing);
/* Lists all that is selected in trace files. A call of --syscalls is one item, where it ends. */
void listing_run(struct input *input, struct json *json);

#endif
