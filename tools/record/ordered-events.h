/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds the writers' batches, and merges their events by time, keeping each writer's order. */
#ifndef RECORD_ORDERED_EVENTS_H
#define RECORD_ORDERED_EVENTS_H

#include "tools/record/queue.h"

struct order_queue {
	const struct stackring_event *event;	/* decoded from @first; NULL if that is */
	struct held *first;
	struct held *last;
};

struct order {
	struct stackring_decoder *decoder;
	struct order_queue *queues;	/* one per writer */
	uint32_t per_cpu;
	VECTOR(struct order_queue *) heap;	/* those with an event, earliest first */
	uint64_t undecodable;
};

void order_init(struct order *order, uint32_t cpus, uint32_t writers);
/* Takes @held over. */
void order_add(struct order *order, struct held *held);
void order_pop(struct order *order);
void order_free(struct order *order);

/* The earliest event, or NULL. It stays valid until order_pop(). */
static inline const struct stackring_event *order_peek(const struct order *order)
{
	return order->heap.count ? order->heap.at[0]->event : NULL;
}

#endif
