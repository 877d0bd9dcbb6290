// SPDX-License-Identifier: GPL-2.0-only
#include <sys/eventfd.h>
#include <unistd.h>

#include "tools/record/queue.h"

struct held *held_new(const struct stackring_batch *batch, size_t size, _Atomic size_t *backlog)
{
	struct held *held = xmalloc(sizeof(*held) + size);

	*held = (struct held) { .backlog = backlog, .size = sizeof(*held) + size, .batch = *batch };
	held->batch.data = held->data;
	held->batch.size = size;
	*backlog += held->size;
	return held;
}

void held_free(struct held *held)
{
	*held->backlog -= held->size;
	free(held);
}

static void append(struct load *load, struct held *first, struct held *last)
{
	*(load->first ? &load->last->next : &load->first) = first;
	load->last = last;
}

void load_add(struct load *load, const struct stackring_batch *batch, _Atomic size_t *backlog)
{
	struct held *held = held_new(batch, batch->size, backlog);

	held->since = load->since;
	if (batch->size)
		memcpy(held->data, batch->data, batch->size);
	append(load, held, held);
}

void queue_init(struct queue *queue)
{
	*queue = (struct queue) { .lock = PTHREAD_MUTEX_INITIALIZER, .fd = open_eventfd() };
}

void queue_put(struct queue *queue, struct load *load, bool call)
{
	struct load *all = &queue->load;

	pthread_mutex_lock(&queue->lock);
	if (load->first)
		append(all, load->first, load->last);
	vector_for_each(change, &load->changes)
		vector_push(&all->changes, *change);
	if (load->drained_at) {
		all->drained_at = load->drained_at;
		all->hotplugs = load->hotplugs;
	}
	all->due |= load->due;
	all->final |= load->final;
	all->failure = load->failure ?: all->failure;
	pthread_mutex_unlock(&queue->lock);

	if (call)
		eventfd_write(queue->fd, 1);
	free(load->changes.at);
	*load = (struct load) { 0 };
}

struct load queue_take(struct queue *queue, bool called)
{
	struct load load;
	eventfd_t calls;

	if (called)
		eventfd_read(queue->fd, &calls);
	pthread_mutex_lock(&queue->lock);
	load = queue->load;
	queue->load = (struct load) { 0 };
	pthread_mutex_unlock(&queue->lock);
	return load;
}

void queue_free(struct queue *queue)
{
	for (struct held *held = queue->load.first, *next; held; held = next) {
		next = held->next;
		held_free(held);
	}
	free(queue->load.changes.at);
	free(queue->load.failure);
	close(queue->fd);
}
