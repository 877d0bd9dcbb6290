/* SPDX-License-Identifier: GPL-2.0-only */
/* A source that perf delivers: it has a counter on each CPU that the session wants. */
#ifndef SR_SOURCES_COUNTERS_H
#define SR_SOURCES_COUNTERS_H

#include <linux/perf_event.h>

#include "session/source.h"

/* A kind that may use counters begins with this. Its probe is given the source as its context. */
struct sr_counted {
	struct sr_source source;
	struct module *unpinned;	/* whose references are all given back; see modules.c */
	struct perf_event_attr attr;
	perf_overflow_handler_t probe;
	struct perf_event **counters;	/* by CPU; NULL until they are attached */
};

#define sr_counted_of(pointer) container_of(pointer, struct sr_counted, source)

/* These serve as operations. The first needs @attr and @probe to be set. */
int sr_counters_attach(struct sr_source *source);
void sr_counters_cpu_online(struct sr_source *source);
void sr_counters_detach(struct sr_source *source);
void sr_counters_destroy(struct sr_source *source);

#endif
