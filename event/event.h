/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The event path. Every probe fills in a struct sr_hit and calls sr_event(), which is inlined into
 * it. All of this runs in any context, NMIs included, with preemption off. It never sleeps,
 * allocates or waits, and it trusts nothing in the mapped ring.
 *
 *	filter -> enter a level -> stacks to ids -> actions -> leave and wake
 *
 * The usual hit has no filter of its own, strikes no other event, and gets all its ids from the
 * caches. It never leaves this file. Others go on in event.c, compose.c and count.c.
 */
#ifndef SR_EVENT_EVENT_H
#define SR_EVENT_EVENT_H

#include <linux/ktime.h>

#include "event/compose.h"
#include "event/count.h"
#include "event/filter.h"
#include "event/wakeup.h"

enum sr_write_result sr_event_slowly(const struct sr_hit *hit);
void sr_event_in_guard_slowly(const struct sr_hit *hit);
bool sr_hook_is_own(const struct sr_session *session, u32 outer, u32 trap_state);
bool sr_event_may_want(const struct sr_source *source);
void sr_event_was_hidden(const struct sr_source *source);
bool sr_event_is_own_slowly(const struct sr_source *source);

/*
 * Says whether the event path itself has made @source fire. Any context, even with preemption on.
 */
static __always_inline bool sr_event_is_own(const struct sr_source *source)
{
	return sr_guard_outer() && sr_event_is_own_slowly(source);
}

static __always_inline void sr_count_filtered(const struct sr_source *source)
{
	local_inc(&sr_this_cpu(source->session)->filtered);
}

/* Counts an event that is lost before it has a level, in @counter and in the ring's next gap. */
static inline void sr_count_lost(struct sr_cpu *cpu, local_t *counter)
{
	local_inc(counter);
	sr_ring_drop(&cpu->ring);
}

/* Writes an event that has all its ids, if it fits the writer's current chunk. */
static __always_inline bool sr_event_append(struct sr_level *level, const struct sr_hit *hit,
					    u8 flags, u64 time, u16 task, struct sr_ids ids)
{
	u32 size = sr_hit_kept_size(hit);
	u8 *to;

	if (!sr_writer_reopen(&level->writer, SR_TAG(level->context.generation, time),
			      sizeof(struct sr_event) + size, &to))
		return false;
	sr_event_fill((struct sr_event *)to, hit, size, flags, time, task, ids);
	return sr_writer_append_body(&level->writer, to, sizeof(struct sr_event), hit->fields,
				     size);
}

static __always_inline enum sr_write_result sr_event_write(struct sr_level *level,
							   const struct sr_session *session,
							   const struct sr_hit *hit,
							   struct sr_verdict verdict)
{
	u32 config = session->flags & ~verdict.without;
	u32 is_counted = hit->is_marker ? 0 : config & SR_CONFIG_AGGREGATE;
	struct sr_context *context = &level->context;
	struct sr_ids ids = { };
	u16 task;
	/* An open total is younger than the interval, and so is the time of the last slow event. */
	u64 time = unlikely(is_counted) ? context->walk.time : ktime_get_mono_fast_ns();

	/* A marker's text would need padding. */
	if (likely(sr_session_epoch(session) == level->writer.epoch) && !hit->capture &&
	    likely(sr_event_recall(context, hit, config, time, &ids, &task)) && !hit->is_marker &&
	    likely(unlikely(is_counted) ? sr_event_add(level, hit, verdict.flags, task, ids) :
		   sr_event_append(level, hit, verdict.flags, time, task, ids)))
		return SR_WRITE_DONE;
	return sr_event_compose(level, sr_hit_spill(sr_level_hit(level), hit), verdict, time, ids);
}

/* Enters @level, the free one at @depth; writes, leaves and wakes. The caller is in the guard. */
static __always_inline enum sr_write_result sr_event_record(const struct sr_session *session,
							    struct sr_level *level,
							    const struct sr_hit *hit,
							    struct sr_verdict verdict,
							    unsigned int depth)
{
	enum sr_write_result result;

	verdict.flags |= hit->flags;
	verdict.without |= hit->without;
	/* Otherwise the compiler works the address out afresh at every use. */
	OPTIMIZER_HIDE_VAR(level);
	sr_level_enter(depth);
	result = sr_event_write(level, session, hit, verdict);
	if (likely(!level->writer.wake)) {
		sr_level_leave(depth);
	} else {
		level->writer.wake = false;
		sr_level_leave(depth);
		sr_wake_consumer(sr_this_cpu(session));
	}
	return result;
}

/* The first half of sr_event(). It counts a hit that the session does not want. */
static __always_inline bool sr_event_admit(const struct sr_hit *hit, bool has_filter)
{
	lockdep_assert_preemption_disabled();
	if (unlikely(!READ_ONCE(hit->source->session->active)))
		return false;
	if (unlikely(has_filter) || sr_wants_hit(hit))
		return true;
	sr_count_filtered(hit->source);
	return false;
}

/* Says whether a hit of @source would have no filter to pass, and strike no other event. */
static __always_inline bool sr_event_is_usual(const struct sr_source *source)
{
	return likely(!source->filter && !sr_guard_outer());
}

/* The second half for such a hit. */
static __always_inline enum sr_write_result sr_event_take_usual(const struct sr_hit *hit)
{
	const struct sr_session *session = hit->source->session;
	struct sr_level *level = sr_this_cpu(session)->levels;
	enum sr_write_result result;

	sr_guard_enter();
	result = sr_event_record(session, level, hit, SR_JUST_RECORD, 0);
	sr_guard_leave(0);
	return result;
}

/* That for any hit. A probe that often turns hits down calls it from a function of its own. */
static __always_inline enum sr_write_result sr_event_take(const struct sr_hit *hit, bool has_filter)
{
	struct sr_hit_copy copy;

	if (unlikely(has_filter || sr_guard_outer()))
		return sr_event_slowly(sr_hit_spill(&copy, hit));
	return sr_event_take_usual(hit);
}

/* The second half for a probe that has entered the guard itself, and found it at @outer. */
static __always_inline void sr_event_in_guard(const struct sr_hit *hit, u32 outer)
{
	const struct sr_session *session = hit->source->session;
	struct sr_hit_copy copy;

	if (unlikely(hit->source->filter || outer))
		sr_event_in_guard_slowly(sr_hit_spill(&copy, hit));
	else
		sr_event_record(session, sr_this_cpu(session)->levels, hit, SR_JUST_RECORD, 0);
}

/* The usual way in. A hit that is not admitted gives SR_WRITE_STOPPED. */
static __always_inline enum sr_write_result sr_event(const struct sr_hit *hit)
{
	bool has_filter = hit->source->filter;

	return sr_event_admit(hit, has_filter) ? sr_event_take(hit, has_filter) : SR_WRITE_STOPPED;
}

#endif
