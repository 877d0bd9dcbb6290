/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SR_EVENT_HIT_H
#define SR_EVENT_HIT_H

#include "abi/driver.h"
#include "session/cpu.h"

/**
 * struct sr_hit - one firing of a source, as its probe hands it to sr_event()
 * @source: that fired
 * @context: of the code that was struck, or SR_CONTEXT_CURRENT. The task filter, a pair's key and
 *	the record all use it.
 * @trap_state: if the probe runs in a trap, the state of the code that was struck; otherwise 0
 * @origin: where the kernel stack begins, or NULL for none
 * @fields: the event's record from SR_FIELDS_OFFSET on, or a marker's text
 * @size: of @fields
 * @flags: SR_EVENT_OVERDUE or 0
 * @without: the SR_CONFIG_*_STACKS that cannot be had just now
 * @at_entry: the task is in a user function that has no frame
 * @is_marker: it is recorded whoever makes it, and its size may be any number
 * @may_retry: the caller will try again, so a full ring is no loss yet
 * @is_counted: its @fields are those of its level's next total; see count.c
 * @capture: the task and the stacks, if they were taken earlier
 * @cause: compose.c sets it, or leaves it NULL
 *
 * Probes fill most of these with constants, so each gets an event path of its own.
 */
struct sr_hit {
	const struct sr_source *source;
	enum sr_event_context context;
	u32 trap_state;
	const struct sr_origin *origin;
	const void *fields;
	u32 size;
	u8 flags;
	u8 without;
	bool at_entry;
	bool is_marker;
	bool may_retry;
	bool is_counted;
	const struct stackring_capture *capture;
	const struct sr_cause *cause;
};

#define SR_ACTION_RECORD	0x1
#define SR_ACTION_PAIR		0x2	/* time it, and freeze if it ends a slow pair */
#define SR_ACTION_FREEZE	0x4

/* What is to happen to a hit. */
struct sr_verdict {
	u8 actions;
	u8 flags;		/* SR_EVENT_BYSTANDER or 0 */
	u8 without;		/* the SR_CONFIG_*_STACKS that it does not get */
	bool is_wanted;		/* by the session, and not only by a source for everyone */
};

#define SR_JUST_RECORD ((struct sr_verdict) { .actions = SR_ACTION_RECORD, .is_wanted = true })

struct sr_hit_copy {
	struct sr_hit hit;
	struct sr_origin origin;
};

/* Each level has room for a copy, which spares the usual hit two cache lines of stack. */
static __always_inline struct sr_hit_copy *sr_level_hit(struct sr_level *level)
{
	BUILD_BUG_ON(sizeof(struct sr_hit_copy) > sizeof(level->hit));
	return (struct sr_hit_copy *)level->hit;
}

/*
 * A hit lives in registers until it is passed to a function that is not inlined. Passing a copy,
 * made member by member, keeps the stores off the usual path.
 */
static __always_inline struct sr_hit *sr_hit_spill(struct sr_hit_copy *copy,
						   const struct sr_hit *hit)
{
	copy->hit.source = hit->source;
	copy->hit.context = sr_context_resolve(hit->context);
	copy->hit.trap_state = hit->trap_state;
	copy->hit.origin = hit->origin ? &copy->origin : NULL;
	copy->hit.fields = hit->fields;
	copy->hit.size = hit->size;
	copy->hit.flags = hit->flags;
	copy->hit.without = hit->without;
	copy->hit.at_entry = hit->at_entry;
	copy->hit.is_marker = hit->is_marker;
	copy->hit.may_retry = hit->may_retry;
	copy->hit.is_counted = false;
	copy->hit.capture = hit->capture;
	copy->hit.cause = NULL;
	if (hit->origin) {
		copy->origin.regs = hit->origin->regs;
		copy->origin.ip = hit->origin->ip;
		copy->origin.frame = hit->origin->frame;
		copy->origin.dispatcher = hit->origin->dispatcher;
		copy->origin.at_entry = hit->origin->at_entry;
		copy->origin.is_past = hit->origin->is_past;
		copy->origin.is_made = hit->origin->is_made;
	}
	return &copy->hit;
}

/* Returns how many bytes of its fields go into the ring. */
static __always_inline u32 sr_hit_kept_size(const struct sr_hit *hit)
{
	return min(hit->size, hit->source->fields_max);
}

/* Returns the record as tracefs lays it out, which is what filters and roles refer to. */
static inline void *sr_hit_record(const struct sr_hit *hit)
{
	return (void *)hit->fields - SR_FIELDS_OFFSET;
}

static inline bool sr_hit_has_field(const struct sr_hit *hit, u32 offset, u32 size)
{
	return offset + size <= SR_FIELDS_OFFSET + hit->size;
}

#endif
