/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SR_EVENT_COMPOSE_H
#define SR_EVENT_COMPOSE_H

#include "abi/driver.h"
#include "session/cpu.h"

/* One event. Each way in fills it with constants, and so gets a path of its own. */
struct sr_occurrence {
	u16 source;				/* its number, or SR_SOURCE_MARKER */
	u8 flags;				/* SR_EVENT_*. Bits of the context flip those of the CPU's. */
	u8 without;				/* SR_CONFIG_*_STACKS */
	bool is_marker;
	bool at_entry;				/* of a user function */
	u32 size;				/* of @fields */
	const struct sr_origin *origin;		/* NULL if it came straight from user mode */
	const struct stackring_capture *capture;
	const void *fields;
};

/* Of its stacks; 0 for none, or none yet. */
struct sr_ids {
	u16 kernel, user;
};

/* Field by field: read back whole from the stack, it would stall the CPU. */
static __always_inline void sr_event_fill(struct sr_event *event, const struct sr_occurrence *what, u64 time, u16 task,
					  struct sr_ids ids)
{
	event->record.units = DIV_ROUND_UP(sizeof(*event) + what->size, SR_RECORD_UNIT);
	event->record.type = SR_RECORD_EVENT;
	event->record.flags = sr_current_context() ^ what->flags;
	event->time = time;
	event->source = what->source;
	event->task = task;
	event->kernel = ids.kernel;
	event->user = ids.user;
}

enum sr_write_result sr_event_compose(struct sr_level *level, const struct sr_session *session,
				      const struct sr_occurrence *what, u64 time, struct sr_ids ids);

#endif
