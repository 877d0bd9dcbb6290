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
	for (struct held *held; (held = queue->first);) {
		int result;

		queue->owner = SR_TAG(SR_TAG_GENERATION(held->batch.tag), 0) +
			       (queue - order->queues);
		if (!held->batch.lost && ordered_events_take_bare(queue))
			return true;
		result = stackring_decode(order->decoder, &held->batch, &queue->event);
		if (result > 0) {
			queue->time = queue->event->time;
			queue->bare = NULL;
			return true;
		}
		order->undecodable += result < 0;
		if (!result) {
			queue->first = held->next;
			held_free(held);
		}
	}
	return false;
}

void ordered_events_add(struct ordered_events *order, struct held *held)
{
	struct ordered_events_queue *queue = &order->queues[held->batch.cpu * order->per_cpu +
							    held->batch.writer];
	bool was_empty = !queue->first;
	size_t at;

	held->next = NULL;
	*(was_empty ? &queue->first : &queue->last->next) = held;
	queue->last = held;
	if (!was_empty || !advance(order, queue))
		return;

	at = vector_push(&order->heap, queue);
	for (; at && queue->time < order->heap.at[(at - 1) / 2]->time; at = (at - 1) / 2)
		order->heap.at[at] = order->heap.at[(at - 1) / 2];
	order->heap.at[at] = queue;
}

const struct stackring_event *ordered_events_decode(struct ordered_events *order)
{
	struct ordered_events_queue *queue = order->heap.at[0];
	struct stackring_batch alone;

	if (!queue->bare)
		return queue->event;
	alone = queue->first->batch;
	alone.data = queue->bare;
	alone.size = queue->bare_size;
	if (stackring_decode(order->decoder, &alone, &queue->event) > 0)
		return queue->event;
	order->undecodable++;
	return NULL;
}

void ordered_events_sift(struct ordered_events *order)
{
	struct ordered_events_queue **heap = order->heap.at, *queue = heap[0];
	size_t at = 0, child, count = order->heap.count;

	for (; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && heap[child + 1]->time < heap[child]->time;
		if (heap[child]->time >= queue->time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = queue;
}

void ordered_events_advance(struct ordered_events *order)
{
	if (!advance(order, order->heap.at[0]))
		order->heap.at[0] = order->heap.at[--order->heap.count];
	ordered_events_sift(order);
}

void ordered_events_free(struct ordered_events *order)
{
	while (order->heap.count)
		ordered_events_pop(order);
	stackring_decoder_free(order->decoder);
	free(order->heap.at);
	free(order->queues);
}
