// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/order.h"

struct held {
	struct held *next;
	size_t size;
	struct stackring_batch batch;
	uint8_t data[];
};

struct order_queue {
	const struct stackring_event *event;	/* decoded from @first; NULL if that is */
	struct held *first;
	struct held *last;
};

void order_init(struct order *order, uint32_t cpus, uint32_t writers)
{
	*order = (struct order) {
		.queues = xcalloc(cpus * (writers + 1), sizeof(*order->queues)),
		.per_cpu = writers + 1,
	};
	if (stackring_decoder_new(&order->decoder, cpus, writers))
		die("%s", stackring_error());
}

static bool advance(struct order *order, struct order_queue *queue)
{
	while (queue->first) {
		struct held *held = queue->first;
		int result = stackring_decode(order->decoder, &held->batch, &queue->event);

		if (result > 0)
			return true;
		order->undecodable += result < 0;
		if (!result) {
			queue->first = held->next;
			order->bytes -= held->size;
			free(held);
		}
	}
	queue->event = NULL;
	return false;
}

static bool is_earlier(const struct order_queue *a, const struct order_queue *b)
{
	return a->event->time < b->event->time;
}

void order_add(struct stackring_batch *batch, void *argument)
{
	struct order *order = argument;
	struct order_queue *queue = &order->queues[batch->cpu * order->per_cpu + batch->writer];
	struct held *held = xmalloc(sizeof(*held) + batch->size);
	size_t at;

	*held = (struct held) { .size = sizeof(*held) + batch->size, .batch = *batch };
	held->batch.data = batch->size ? memcpy(held->data, batch->data, batch->size) : NULL;
	order->bytes += held->size;
	*(queue->first ? &queue->last->next : &queue->first) = held;
	queue->last = held;
	if (queue->event || !advance(order, queue))
		return;

	at = vector_push(&order->heap, queue);
	for (; at && is_earlier(queue, order->heap.at[(at - 1) / 2]); at = (at - 1) / 2)
		order->heap.at[at] = order->heap.at[(at - 1) / 2];
	order->heap.at[at] = queue;
}

const struct stackring_event *order_peek(const struct order *order)
{
	return order->heap.count ? order->heap.at[0]->event : NULL;
}

void order_pop(struct order *order)
{
	struct order_queue **heap = order->heap.at, *queue = heap[0];
	size_t at = 0, child;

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

void order_free(struct order *order)
{
	while (order->heap.count)
		order_pop(order);
	stackring_decoder_free(order->decoder);
	free(order->heap.at);
	free(order->queues);
}
