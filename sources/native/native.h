/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A native probe is compiled from the kernel's own trace header. It fills in an event's
 * fields as perf's would, and hands them to the event path with nothing in between.
 */
#ifndef SR_SOURCES_NATIVE_NATIVE_H
#define SR_SOURCES_NATIVE_NATIVE_H

#include <linux/trace_events.h>

struct sr_source;

struct sr_native_class {
	void *probe;
	const struct trace_event_fields *fields;
};

struct sr_native_event {
	const char *system, *name;
	const struct sr_native_class *class;
};

/* They are all in one section, between those of native.c and last.c, as Kbuild links them. */
#define SR_LISTED __used __aligned(sizeof(void *)) __section("sr_native_events")

extern const struct sr_native_event sr_native_first[], sr_native_last[];

/* A record up to this size is built on the stack, if it has no string or dynamic array. */
#define SR_NATIVE_SMALL 128

/* These are for the probes. Any context, with preemption off. */
void sr_native_hit(const struct sr_source *source, void *record, u32 size, unsigned long ip,
		   const unsigned long *frame);
/*
 * Zeroed room for a record, until sr_native_release(); or NULL if the event is not to be recorded.
 */
void *sr_native_reserve(const struct sr_source *source, size_t size);
void sr_native_release(void);

/* The kmem events read these members of the private struct kmem_cache. */
struct sr_cache_offsets {
	u16 flags, size, object_size, name;
	bool are_known;
};

extern struct sr_cache_offsets sr_cache_offsets;

/* The probe for @call, or NULL. */
void *sr_native_find(const struct trace_event_call *call);

int sr_scratch_init(void);
void sr_scratch_exit(void);
int sr_native_init(void);

#endif
