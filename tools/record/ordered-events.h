/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds the writers' batches, and merges their events by time, keeping each writer's order. An
 * event that is *bare*, with no other record in its message, is decoded only on request.
 */
#ifndef RECORD_ORDERED_EVENTS_H
#define RECORD_ORDERED_EVENTS_H

#include "tools/record/queue.h"

/* One writer's batches. The first four members are of its next event. */
struct ordered_events_queue {
	uint64_t time;
	const uint8_t *bare;		/* its record, in @first; or NULL */
	size_t bare_size;
	const struct stackring_event *event;	/* unless it is bare */
	uint64_t owner;			/* differs for each writer and generation of ids */
	struct held *first;		/* NULL if there is no event */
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
/* Returns the earliest event, which is valid until it is popped; or NULL if it is damaged. */
const struct stackring_event *ordered_events_decode(struct ordered_events *order);
/* Finds the next event of the first queue, and puts that queue in its place. */
void ordered_events_advance(struct ordered_events *order);
/* Only does the second of those. */
void ordered_events_sift(struct ordered_events *order);
void ordered_events_free(struct ordered_events *order);

/* Returns the queue that has the earliest event, or NULL. */
static inline struct ordered_events_queue *ordered_events_peek(const struct ordered_events *order)
{
	return order->heap.count ? order->heap.at[0] : NULL;
}

/* Takes the next record of the first batch, if it is a bare event. */
static inline bool ordered_events_take_bare(struct ordered_events_queue *queue)
{
	struct stackring_batch *batch = &queue->first->batch;
	const uint8_t *record = batch->data;
	struct sr_record head;
	uint32_t time;

	if (batch->size < sizeof(struct sr_event))
		return false;
	memcpy(&head, record, sizeof(head));
	queue->bare_size = head.units * SR_RECORD_UNIT;
	if (head.type != SR_RECORD_EVENT || queue->bare_size < sizeof(struct sr_event) ||
	    queue->bare_size > batch->size)
		return false;
	memcpy(&time, record + offsetof(struct sr_event, time), sizeof(time));
	queue->time = SR_TAG_TIME(batch->tag, time);
	queue->bare = record;
	batch->data = record + queue->bare_size;
	batch->size -= queue->bare_size;
	return true;
}

static inline void ordered_events_pop(struct ordered_events *order)
{
	struct ordered_events_queue *queue = order->heap.at[0];

	if (queue->bare || !queue->event->lost)
		queue->last_time = queue->time;
	if (!ordered_events_take_bare(queue))
		ordered_events_advance(order);
	else if (order->heap.count > 1)
		ordered_events_sift(order);
}

/* If the earliest event is a gap: a time before which none of its events came. */
static inline uint64_t ordered_events_lost_since(const struct ordered_events *order)
{
	const struct ordered_events_queue *queue = order->heap.at[0];

	return queue->last_time > queue->first->since ? queue->last_time : queue->first->since;
}

#endif
