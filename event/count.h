/* SPDX-License-Identifier: GPL-2.0-only */
/* The event path of a session that adds events up; see abi/total.h. */
#ifndef SR_EVENT_COUNT_H
#define SR_EVENT_COUNT_H

#include "event/compose.h"

/* What a source's totals keep of its fields. It is fixed before the source is attached. */
struct sr_keying {
	struct sr_key weight;
	bool is_sent_singly;
	u8 array_count;
	u16 words;
	struct sr_key arrays[SR_KEYS_MAX];
	u32 masks[];		/* for the first @words of the fields */
};

int sr_keying_create(struct sr_source *source, const struct sr_add_event *request);
/* These are for whoever holds the level, in any context. */
bool sr_count_fields(struct sr_totals *totals, const struct sr_source *source, const void *fields,
		     u32 size);
u64 sr_count_begin(struct sr_level *level, struct sr_hit *hit);

/* Adds an event that has all its ids to its total, if that is open. */
static __always_inline bool sr_event_add(struct sr_level *level, const struct sr_hit *hit, u8 flags,
					 u16 task, struct sr_ids ids)
{
	sr_event_fill(&level->totals.next->event, hit, 0, flags, 0, task, ids);
	return sr_count_fields(&level->totals, hit->source, hit->fields, hit->size);
}

static inline bool sr_is_sent_singly(const struct sr_source *source)
{
	return source->keying && source->keying->is_sent_singly;
}

#endif
