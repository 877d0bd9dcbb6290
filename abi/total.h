/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * With SR_CONFIG_AGGREGATE, the kernel adds up the events that have the same *key*: the CPU,
 * source, flags, task, stacks and chosen fields. Every event but a marker then comes after a
 * &struct sr_total, in the same message, and all of its other fields are zero or left off.
 *
 * The first event of a key comes at once, as a total of one. The rest come after the session's
 * interval at the latest, with the time at which they left. So the counts add up to the events.
 */
#ifndef SR_ABI_TOTAL_H
#define SR_ABI_TOTAL_H

#include "record.h"

#define SR_INTERVAL_MIN		10000000ULL	/* 10 ms */
#define SR_INTERVAL_DEFAULT	1000000000ULL	/* and the most */
#define SR_KEYS_MAX		16
/* Keys lie within this many bytes of an event's fields. Beyond as many, arrays are cut. */
#define SR_KEY_BYTES_MAX	8192

enum sr_key_kind {
	SR_KEY_NONE,
	SR_KEY_BYTES,
	SR_KEY_DATA_LOC,	/* tracefs's two descriptors of an array, which is kept too */
	SR_KEY_REL_LOC,
	SR_KEY_WEIGHT,		/* no key, but a number to add up; a source has one at most */
	SR_KEY_SIGNED_WEIGHT,
};

/**
 * struct sr_key - a field that a source's totals go by
 * @offset: in tracefs's layout
 * @size: 4 for a descriptor; 1, 2, 4 or 8 for a weight
 * @kind: an &enum sr_key_kind
 */
struct sr_key {
	__u16 offset;
	__u16 size;
	__u32 kind;
};

SR_ASSERT_SIZE(sr_key, 8);

#define SR_TOTAL_REST	0x01	/* of the events after a first one */

/**
 * struct sr_total - says how many events the next one stands for
 * @record: type SR_RECORD_TOTAL
 * @slot: on one CPU, the rest have that of their first event. It is 0 if none will follow.
 * @count: never 0
 * @sum: of their weights. A negative one counts as 0, and the sum stops at 2^63 - 1.
 * @since: for the rest, the time of their first event
 */
struct sr_total {
	struct sr_record record;
	__u32 slot;
	__u64 count;
	__u64 sum;
	__u64 since;
};

SR_ASSERT_SIZE(sr_total, 32);

#endif
