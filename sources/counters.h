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
	bool may_wipe;			/* see sr_counter_wipe() */
};

#define sr_counted_of(pointer) container_of(pointer, struct sr_counted, source)

/*
 * perf builds every event's record in one buffer, and a field that an event leaves unset keeps what
 * the last one had there. So a probe clears its record when it is done, unless another counter has
 * yet to see it.
 */
static __always_inline void sr_counter_wipe(const struct perf_event *counter,
					    const struct perf_sample_data *sample)
{
	const struct sr_source *source = counter->overflow_handler_context;
	u64 *word = sample->raw->frag.data + sizeof(struct trace_entry);
	const u64 *end = sample->raw->frag.data + sample->raw->frag.size - sizeof(u32);

	if (!sr_counted_of(source)->may_wipe || counter->hlist_entry.next)
		return;
	/* Its size is four bytes more than a whole number of words. */
	for (; word < end; word++)
		WRITE_ONCE(*word, 0);
	WRITE_ONCE(*(u32 *)word, 0);
}

/* These serve as operations. The first needs @attr and @probe to be set. */
int sr_counters_attach(struct sr_source *source);
void sr_counters_cpu_online(struct sr_source *source);
void sr_counters_detach(struct sr_source *source);
void sr_counters_destroy(struct sr_source *source);

#endif
