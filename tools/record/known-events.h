/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Most events have the same header and ids as one not long before, from the same writer. This cache
 * gives them that one's names, with no decoding.
 */
#ifndef RECORD_KNOWN_EVENTS_H
#define RECORD_KNOWN_EVENTS_H

#include "tools/record/ordered-events.h"
#include "tools/record/source.h"

#define KNOWN_EVENTS_BITS 13

struct event_key {
	uint64_t ids;			/* from the source's number on */
	uint64_t owner;			/* see struct ordered_events_queue */
	uint64_t head;			/* its struct sr_record, plus the cache's epoch */
};

struct known_event {
	struct event_key key;
	uint64_t until;			/* the last time for which its kernel stack holds */
	const uint64_t *version_at;	/* its user stack holds while this is @version */
	uint64_t version;
	uint64_t uses;			/* that have yet to be counted */
	struct source *source;
	struct sample sample;
};

struct known_events {
	struct known_event *slots;
	struct known_event **used;	/* those that have uses */
	size_t used_count;
	uint64_t epoch;			/* in its upper half */
	uint64_t processes_freed;
	uint64_t likeness;		/* the last that was given out */
};

/* For when the model's ids go stale, or a source or a process has moved or gone. */
static inline void known_events_forget(struct known_events *known)
{
	known->epoch += 1ULL << 32;
}

static inline void known_events_init(struct known_events *known)
{
	known->slots = xcalloc(1 << KNOWN_EVENTS_BITS, sizeof(*known->slots));
	known->used = xcalloc(1 << KNOWN_EVENTS_BITS, sizeof(*known->used));
	known->used_count = 0;
}

static inline void known_events_free(struct known_events *known)
{
	free(known->slots);
	free(known->used);
	known->used_count = 0;
}

/* @queue's event is bare. */
static inline struct event_key event_key_of(const struct known_events *known,
					    const struct ordered_events_queue *queue)
{
	struct event_key key = { .owner = queue->owner };
	uint32_t head;

	memcpy(&key.ids, queue->bare + offsetof(struct sr_event, source), sizeof(key.ids));
	memcpy(&head, queue->bare, sizeof(head));
	key.head = known->epoch + head;
	return key;
}

static inline struct known_event *known_events_slot(const struct known_events *known,
						    struct event_key key)
{
	return &known->slots[(key.ids + (key.owner << 8)) * 0x9e3779b97f4a7c15ULL >>
			     (64 - KNOWN_EVENTS_BITS)];
}

static inline bool known_event_is(const struct known_event *slot, struct event_key key,
				  uint64_t time)
{
	return slot->key.ids == key.ids && slot->key.owner == key.owner &&
	       slot->key.head == key.head && time <= slot->until &&
	       *slot->version_at == slot->version;
}

#endif
