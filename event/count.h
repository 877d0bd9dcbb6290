/* SPDX-License-Identifier: GPL-2.0-only */
/* The event path of a session that adds events up; see abi/total.h. */
#ifndef SR_EVENT_COUNT_H
#define SR_EVENT_COUNT_H

#include "event/hit.h"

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
enum sr_write_result sr_event_count(struct sr_level *level, struct sr_hit *hit,
				    struct sr_verdict verdict);

static inline bool sr_is_sent_singly(const struct sr_source *source)
{
	return source->keying && source->keying->is_sent_singly;
}

#endif
