/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds the writers' batches, and merges their events by time, keeping each writer's order. */
#ifndef RECORD_ORDERED_EVENTS_H
#define RECORD_ORDERED_EVENTS_H

#include "tools/record/queue.h"

struct ordered_events_queue {
	const struct stackring_event *event;	/* decoded from @first; NULL if that is */
	struct held *first;
	struct held *last;
	uint64_t last_time;		/* of the last event that was popped */
};

struct ordered_events {
	struct stackring_decoder *decoder;
	struct ordered_events_queue *queues;	/* one per writer */
	uint32_t per_cpu;
	VECTOR(struct ordered_events_queue *) heap;	/* those with an event, earliest first */
	uint64_t undecodable;
};

void ordered_events_init(struct ordered_events *order, uint32_t cpus, uint32_t writers);
/* Takes @held over. */
void ordered_events_add(struct ordered_events *order, struct held *held);
void ordered_events_pop(struct ordered_events *order);
void ordered_events_free(struct ordered_events *order);

/* The earliest event, or NULL. It stays valid until ordered_events_pop(). */
static inline const struct stackring_event *ordered_events_peek(const struct ordered_events *order)
{
	return order->heap.count ? order->heap.at[0]->event : NULL;
}

/* If that is a gap: a time before which none of its events came. */
static inline uint64_t ordered_events_lost_since(const struct ordered_events *order)
{
	const struct ordered_events_queue *queue = order->heap.at[0];

	return queue->last_time > queue->first->since ? queue->last_time : queue->first->since;
}

#endif
