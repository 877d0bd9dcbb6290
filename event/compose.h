/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SR_EVENT_COMPOSE_H
#define SR_EVENT_COMPOSE_H

#include <linux/compat.h>

#include "event/hit.h"

/* The ids of an event's stacks; 0 for none, or none yet. */
struct sr_ids {
	u16 kernel, user;
};

/*
 * @size is that of the fields which are kept. This writes member by member, since reading a
 * structure back from the stack would stall the CPU.
 */
static __always_inline void sr_event_fill(struct sr_event *event, const struct sr_hit *hit,
					  u32 size, u8 flags, u64 time, u16 task, struct sr_ids ids)
{
	event->record.units = DIV_ROUND_UP(sizeof(*event) + size, SR_RECORD_UNIT);
	event->record.type = SR_RECORD_EVENT;
	event->record.flags = sr_context_resolve(hit->context) | flags;
	if (unlikely(sr_is_compat_syscall())) {
		/* A branch that is not taken is shorter than the arithmetic that gcc prefers. */
		barrier();
		event->record.flags |= SR_EVENT_32_BIT;
	}
	event->time = time;
	event->source = hit->source->id;
	event->task = task;
	event->kernel = ids.kernel;
	event->user = ids.user;
}

enum sr_write_result sr_event_compose(struct sr_level *level, const struct sr_hit *hit,
				      struct sr_verdict verdict, u64 time, struct sr_ids ids);

#endif
