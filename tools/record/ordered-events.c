// SPDX-License-Identifier: GPL-2.0-only
#include "tools/record/ordered-events.h"

void ordered_events_init(struct ordered_events *order, uint32_t cpus, uint32_t writers)
{
	*order = (struct ordered_events) {
		.queues = xcalloc(cpus * (writers + 1), sizeof(*order->queues)),
		.per_cpu = writers + 1,
	};
	if (stackring_decoder_new(&order->decoder, cpus, writers))
		die("%s", stackring_error());
}

static bool advance(struct ordered_events *order, struct ordered_events_queue *queue)
{
	while (queue->first) {
		struct held *held = queue->first;
		int result = stackring_decode(order->decoder, &held->batch, &queue->event);

		if (result > 0)
			return true;
		order->undecodable += result < 0;
		if (!result) {
			queue->first = held->next;
			held_free(held);
		}
	}
	queue->event = NULL;
	return false;
}

static bool is_earlier(const struct ordered_events_queue *a, const struct ordered_events_queue *b)
{
	return a->event->time < b->event->time;
}

void ordered_events_add(struct ordered_events *order, struct held *held)
{
	struct ordered_events_queue *queue = &order->queues[held->batch.cpu * order->per_cpu +
							    held->batch.writer];
	size_t at;

	held->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = held;
	queue->last = held;
	if (queue->event || !advance(order, queue))
		return;

	at = vector_push(&order->heap, queue);
	for (; at && is_earlier(queue, order->heap.at[(at - 1) / 2]); at = (at - 1) / 2)
		order->heap.at[at] = order->heap.at[(at - 1) / 2];
	order->heap.at[at] = queue;
}

void ordered_events_pop(struct ordered_events *order)
{
	struct ordered_events_queue **heap = order->heap.at, *queue = heap[0];
	size_t at = 0, child;

	if (!queue->event->lost)
		queue->last_time = queue->event->time;
	if (!advance(order, queue))
		queue = heap[--order->heap.count];
	for (; (child = 2 * at + 1) < order->heap.count; at = child) {
		if (child + 1 < order->heap.count && is_earlier(heap[child + 1], heap[child]))
			child++;
		if (!is_earlier(heap[child], queue))
			break;
		heap[at] = heap[child];
	}
	heap[at] = queue;
}

void ordered_events_free(struct ordered_events *order)
{
	while (order->heap.count)
		ordered_events_pop(order);
	stackring_decoder_free(order->decoder);
	free(order->heap.at);
	free(order->queues);
}
