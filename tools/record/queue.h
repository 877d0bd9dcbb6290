/* SPDX-License-Identifier: GPL-2.0-only */
/* What one of the recorder's threads hands to the next. Putting never waits for the taker. */
#ifndef RECORD_QUEUE_H
#define RECORD_QUEUE_H

#include "tools/process/change.h"

/* Bytes of events and changes that the naming thread has yet to deal with, wherever they wait. */
#define BACKLOG_MAX	(64U << 20)
/* From here on, events are named without waiting for stragglers. */
#define BACKLOG_HIGH	(BACKLOG_MAX / 8 * 7)

/* A batch, with its bytes. */
struct held {
	struct held *next;
	_Atomic size_t *backlog;	/* which counts @size */
	size_t size;
	uint64_t since;			/* any loss that it tells of came after this */
	struct stackring_batch batch;
	uint8_t data[];
};

/* Like @batch, but with room for @size bytes, which the caller fills. */
struct held *held_new(const struct stackring_batch *batch, size_t size, _Atomic size_t *backlog);
void held_free(struct held *held);

/* The outcome of any number of passes over the rings. All zeroes is that of none. */
struct load {
	struct held *first, *last;
	struct changes changes;
	uint64_t drained_at;		/* when the latest began */
	uint64_t since;			/* for load_add(): when the pass before began */
	uint32_t hotplugs;		/* as of then */
	bool due;			/* one was made because its time had come */
	bool final;			/* the session has stopped, and no more will follow */
	char *failure;			/* in a final load: why, if it was not asked to; or NULL */
};

/* Adds a copy of @batch. */
void load_add(struct load *load, const struct stackring_batch *batch, _Atomic size_t *backlog);

struct queue {
	pthread_mutex_t lock;
	struct load load;
	int fd;				/* readable once the taker has been called */
};

void queue_init(struct queue *queue);
/* Empties @load into @queue. */
void queue_put(struct queue *queue, struct load *load, bool call);
/* Takes all that waits. The caller frees its changes. */
struct load queue_take(struct queue *queue, bool called);
void queue_free(struct queue *queue);

#endif
