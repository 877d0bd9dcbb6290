/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The source of one kind of links; see abi/cause.h. A kind is a list of the places in the kernel
 * where its work is queued, begins and ends. kinds.c has those, and source.c hooks them.
 */
#ifndef SR_SOURCES_CAUSES_CAUSES_H
#define SR_SOURCES_CAUSES_CAUSES_H

#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "compat/ftrace.h"
#include "context/kernel/unwind.h"
#include "session/session.h"

#define SR_PLACES_MAX 8

/* What a place's hook is told. */
struct sr_passage {
	const struct sr_source *source;
	struct sr_links *links;
	void *object;			/* an argument of the tracepoint or the function */
	const struct sr_origin *origin;	/* only where work is queued */
};

/* A place is a tracepoint, or a function by its address or its name. */
struct sr_link_place {
	const char *tracepoint;
	const void *function;
	const char *function_name;
	u8 argument;			/* of a function; a tracepoint gives its first or third */
	bool queues;			/* of a function: it writes an event */
	s8 priority;			/* among the tracepoint's probes */
	/* Any context, with preemption off. */
	void (*pass)(const struct sr_passage *passage);
	/* In place of that: it says whether @leave is wanted at the function's return. */
	bool (*enter)(const struct sr_passage *passage);
	void (*leave)(const struct sr_passage *passage);
};

struct sr_link_kind {
	const char *name;
	struct sr_link_place places[SR_PLACES_MAX];
};

/* Returns NULL if there is none of that name. */
const struct sr_link_kind *sr_link_kind_find(const char *name);

#endif
