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

/*
 * Asks the caches for the *@ids of the stacks that @config wants, and of the *@task. Returns false
 * if they lack any, with the @ids that they did have; or if the event may have a cause.
 */
static __always_inline bool sr_event_recall(struct sr_context *context, const struct sr_hit *hit,
					    u32 config, u64 time, struct sr_ids *ids, u16 *task)
{
	/* After a miss, still look for the user stack. The flag for verifying then ends this. */
	if (hit->origin && likely(config & SR_CONFIG_KERNEL_STACKS) &&
	    unlikely(!sr_kernel_cache_find(&context->kernel_cache, hit->origin,
					   hit->origin->is_made && sr_return_hooks(),
					   &ids->kernel)))
		config |= SR_CONFIG_VERIFY;
	/* A kernel thread has no user stack to find. */
	if (likely(config & SR_CONFIG_USER_STACKS) &&
	    unlikely(hit->at_entry ||
		     !sr_user_stack_cached(&context->walk, time, false, &ids->user)) &&
	    current->mm) {
		if (likely(!context->walk.has_met_python) || hit->at_entry)
			return false;
		ids->user = sr_python_recall(&context->walk, time);
		if (!ids->user)
			return false;
	}
	if (unlikely(config & (SR_CONFIG_VERIFY | SR_CONFIG_CAUSES)) &&
	    (config & SR_CONFIG_VERIFY ||
	     sr_may_be_deferred(hit->source->session->target.links, current, hit->context)))
		return false;
	return sr_context_task_id(context, task);
}

/* The caller has read the clock, and so its event is of the epoch that this returns, or earlier. */
static __always_inline u32 sr_session_epoch(const struct sr_session *session)
{
	/* Pairs with sr_start_epoch(). */
	smp_rmb();
	return READ_ONCE(*session->epoch);
}

enum sr_write_result sr_event_compose(struct sr_level *level, struct sr_hit *hit,
				      struct sr_verdict verdict, u64 time, struct sr_ids ids);

#endif
