/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds the writers' batches, and merges their events by time, keeping each writer's order. */
#ifndef TRACE_ORDER_H
#define TRACE_ORDER_H

#include "tools/lib/stackring.h"
#include "tools/trace/util.h"

struct order_queue;

struct order {
	struct stackring_decoder *decoder;
	struct order_queue *queues;	/* one per writer */
	uint32_t per_cpu;
	VECTOR(struct order_queue *) heap;	/* those with an event, earliest first */
	size_t bytes;			/* held */
	uint64_t undecodable;
};

void order_init(struct order *order, uint32_t cpus, uint32_t writers);
/* A stackring_batch_fn. Copies the batch. */
void order_add(struct stackring_batch *batch, void *order);
/* The earliest event, or NULL. It stays valid until order_pop(). */
const struct stackring_event *order_peek(const struct order *order);
void order_pop(struct order *order);
void order_free(struct order *order);

#endif
