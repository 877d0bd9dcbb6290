// SPDX-License-Identifier: GPL-2.0-only
/*
 * The event path for an event that the caches do not wholly know: unwind, intern and write.
 * All of it runs in any context, while the caller holds a level.
 */
#include <linux/sched/signal.h>

#include "event/compose.h"
#include "event/count.h"

/* Writes an event that brings other records with it, or needs a new chunk or padding. */
static noinline enum sr_write_result sr_write_parts(struct sr_level *level,
						    const struct sr_hit *hit,
						    const struct sr_event *event, u64 time,
						    const struct sr_copy *copy)
{
	static const u8 padding[SR_RECORD_UNIT];
	struct sr_intern *table = &level->context.table;
	struct sr_totals *totals = &level->totals;
	u32 size = sr_hit_kept_size(hit);
	const struct sr_part parts[] = {
		{ sr_intern_pending(table), sr_intern_pending_size(table) },
		{ totals->next, hit->is_counted ? sizeof(struct sr_total) : 0 },
		{ hit->cause, hit->cause ? sizeof(*hit->cause) : 0 },
		{ copy, copy ? copy->record.units * SR_RECORD_UNIT : 0 },
		{ event, sizeof(*event) },
		{ hit->fields, size },
		{ padding, -size % SR_RECORD_UNIT },
	};
	enum sr_write_result result = SR_WRITE_DONE;

	/* The reader forgets the ids of one generation as soon as it meets the next. */
	if (unlikely(totals->used && totals->generation != table->generation))
		result = sr_totals_flush(totals, &level->writer, time);
	if (result == SR_WRITE_DONE)
		result = sr_writer_write(&level->writer, SR_TAG(table->generation, time), parts,
					 ARRAY_SIZE(parts));
	if (result == SR_WRITE_DONE)
		sr_intern_commit(table);
	else
		sr_context_abort(&level->context);
	return result;
}

/* The first event of a total is sent, so that the reader names its stacks as they were then. */
static noinline enum sr_write_result sr_count_composed(struct sr_level *level,
						       const struct sr_hit *hit,
						       const struct sr_event *event, u64 time)
{
	struct sr_intern *table = &level->context.table;
	struct sr_totals *totals = &level->totals;
	enum sr_write_result result;

	totals->next->event = *event;
	totals->next->event.time = 0;
	if (!sr_intern_has_pending(table) &&
	    sr_totals_add(totals, sr_tally_field_words(totals->next), totals->next->total.sum))
		return SR_WRITE_DONE;
	if (!sr_is_sent_singly(hit->source))
		sr_totals_reserve(totals, &level->writer, table->generation, time);
	result = sr_write_parts(level, hit, event, time, NULL);
	if (result == SR_WRITE_DONE)
		sr_totals_commit(totals, time);
	return result;
}

/* Sends or counts an event that has all of its ids. */
static __always_inline enum sr_write_result sr_event_send(struct sr_level *level,
							  const struct sr_hit *hit,
							  const struct sr_event *event, u64 time)
{
	const struct sr_intern *table = &level->context.table;

	if (unlikely(hit->is_counted))
		return sr_count_composed(level, hit, event, time);
	if (!hit->is_marker && !hit->cause && !sr_intern_has_pending(table) &&
	    sr_writer_append(&level->writer, SR_TAG(table->generation, time), event,
			     sizeof(*event), hit->fields, sr_hit_kept_size(hit)))
		return SR_WRITE_DONE;
	return sr_write_parts(level, hit, event, time, NULL);
}

/* Copies may fill half of the ring, so that they never cost an event its place. Checks get less. */
static bool sr_has_room_for_copy(const struct sr_level *level, u32 size)
{
	const struct sr_ring *ring = level->writer.ring;
	u32 eighths = level->context.walk.need == SR_NEED_CHECK ? 3 : 4;

	return sr_occupancy(sr_get(&ring->header->positions)) + size / ring->chunk_size <
	       ring->count / 8 * eighths;
}

/* A copy is of no use unless there is a reader, who can see the process. */
static bool sr_take_copy(struct sr_level *level, const struct sr_session *session, u16 *user)
{
	struct sr_context *context = &level->context;
	struct sr_user_walk *walk = &context->walk;

	return walk->copy && atomic_read(&session->readers) &&
	       (!session->pid_ns || task_tgid_nr_ns(current, session->pid_ns)) &&
	       sr_has_room_for_copy(level, 0) &&
	       sr_user_copy(walk, &context->user, &context->table, user) &&
	       sr_has_room_for_copy(level, walk->copy->record.units * SR_RECORD_UNIT);
}

/* Writes the event with a copy of its user stack. Failing that, finishes the stack by guesswork. */
static noinline enum sr_write_result sr_event_with_copy(struct sr_level *level,
							const struct sr_hit *hit,
							const struct sr_event bare, u64 time)
{
	struct sr_context *context = &level->context;
	struct sr_user_walk *walk = &context->walk;
	struct sr_event event = bare;
	enum sr_write_result result;

	if (sr_take_copy(level, hit->source->session, &event.user)) {
		sr_context_intern_walked(context, &event, walk->copy);
		walk->copy->local_pid = sr_context_local_id(context, current->tgid);
		walk->copy->time = time;
		if (sr_write_parts(level, hit, &event, time, walk->copy) == SR_WRITE_DONE) {
			walk->copied += walk->need != SR_NEED_CHECK;
			if (walk->need == SR_NEED_NEW_RULE)
				sr_writer_hurry(&level->writer);
			return SR_WRITE_DONE;
		}
	}

	event = bare;
	sr_user_guess(walk, &context->user);
	sr_context_intern_walked(context, &event, NULL);
	result = sr_event_send(level, hit, &event, time);
	walk->guessed += result == SR_WRITE_DONE && walk->need != SR_NEED_CHECK;
	return result;
}

static void sr_restore_stack(struct sr_stack *stack, const struct stackring_frames *from,
			     bool wanted)
{
	u32 count = wanted ? min_t(u32, from->count, ARRAY_SIZE(from->frames)) : 0;
	struct sr_cursor cursor = sr_stack_open(stack);

	for (u32 i = 0; i < count && sr_cursor_push(&cursor, from->frames[i]); i++)
		;
	sr_stack_close(stack, cursor, from->flags);
}

/* Unwinds the kernel stack, unless the cache has an *@id for it. */
static __always_inline void sr_take_kernel_stack(struct sr_context *context, u32 flags,
						 const struct sr_origin *origin, u16 *id)
{
	struct sr_unwinder *walk = &context->kernel;

	if (!*id && unlikely(sr_return_hooks()) && !origin->is_made)
		sr_kernel_cache_find(&context->kernel_cache, origin, true, id);
	if (!*id)
		sr_unwind_kernel(walk, origin);
	if (unlikely(flags & SR_CONFIG_VERIFY)) {
		if (*id)
			sr_context_refill(context, &walk->stack, *id);
		sr_unwind_verify(walk, origin);
		if (*id)
			walk->stack.count = 0;
	}
}

/* Unwinds the user stack unless it is cached. Returns false if its bytes must go to the reader. */
static __always_inline bool sr_take_user_stack(struct sr_context *context, u32 flags, bool at_entry,
					       u16 *id)
{
	if (sr_needs_care() && !*id && !at_entry)
		*id = sr_user_stack_cached_carefully(&context->walk, context->walk.time, false);
	if (*id)
		return !sr_user_wants_check(&context->walk, 0);
	if (flags & SR_CONFIG_BEYOND_FP)
		return sr_user_replay(&context->walk, &context->user, at_entry);
	if (at_entry)
		sr_unwind_user(&context->user, true);
	else
		sr_unwind_user_noting(&context->user, &context->walk.cache);
	return true;
}

/*
 * Caches a kernel stack that was walked, once it has its id. A stack that is new is left out: its
 * definition may yet be taken back, and it may never come again.
 */
static __always_inline void sr_learn_kernel_stack(struct sr_context *context,
						  const struct sr_origin *origin, u16 id)
{
	struct sr_unwinder *walk = &context->kernel;

	if (!IS_ENABLED(CONFIG_UNWINDER_ORC) || !walk->stack.count || !origin || !walk->is_by_rules)
		return;
	if (!sr_intern_has_pending(&context->table) && !(walk->stack.flags & SR_STACK_TRUNCATED))
		sr_kernel_cache_learn(&context->kernel_cache, origin, id, walk->stack.count - 1);
	context->kernel_cache.last = id;
}

static __always_inline enum sr_write_result sr_compose(struct sr_level *level,
						       const struct sr_hit *hit,
						       struct sr_verdict verdict, u64 time,
						       struct sr_ids ids)
{
	const struct sr_session *session = hit->source->session;
	const struct stackring_capture *capture = hit->capture;
	u32 flags = session->flags & ~verdict.without;
	struct sr_context *context = &level->context;
	struct sr_event event;

	sr_event_fill(&event, hit, sr_hit_kept_size(hit), verdict.flags, time, 0, ids);
	context->kernel.stack.count = 0;
	context->user.count = 0;
	context->walk.time = time;
	if (unlikely(capture)) {
		sr_restore_stack(&context->kernel.stack, &capture->kernel,
				 flags & SR_CONFIG_KERNEL_STACKS);
		sr_restore_stack(&context->user, &capture->user, flags & SR_CONFIG_USER_STACKS);
		sr_context_intern(context, &event, &capture->task);
	} else {
		if (flags & SR_CONFIG_KERNEL_STACKS && hit->origin)
			sr_take_kernel_stack(context, flags, hit->origin, &event.kernel);
		if (flags & SR_CONFIG_USER_STACKS &&
		    !sr_take_user_stack(context, flags, hit->at_entry, &event.user))
			return sr_event_with_copy(level, hit, event, time);
		sr_context_intern_walked(context, &event, NULL);
		sr_learn_kernel_stack(context, hit->origin, event.kernel);
	}
	return sr_event_send(level, hit, &event, time);
}

/* Each epoch of a history can be read alone, so it gets new ids. Totals stay in their own. */
static noinline enum sr_write_result sr_enter_epoch(struct sr_level *level, u32 epoch, u64 time)
{
	enum sr_write_result result = sr_totals_flush(&level->totals, &level->writer, time);

	if (result == SR_WRITE_DONE) {
		sr_writer_set_epoch(&level->writer, epoch);
		sr_context_restart(&level->context);
	}
	return result;
}

/* In an interrupt, the user stack would be that of a task which has nothing to do with the work. */
static __always_inline void sr_find_cause(struct sr_hit *hit, struct sr_verdict *verdict,
					  struct sr_ids *ids)
{
	const struct sr_interval *interval = sr_interval_of(hit->source->session->target.links,
							    current, hit->context);

	if (!interval || !interval->cause.count || hit->capture)
		return;
	hit->cause = &interval->cause;
	verdict->without |= SR_CONFIG_USER_STACKS;
	ids->user = 0;
}

/* @ids are those that the caches have given so far. An event that is not written counts as lost. */
enum sr_write_result sr_event_compose(struct sr_level *level, struct sr_hit *hit,
				      struct sr_verdict verdict, u64 time, struct sr_ids ids)
{
	const struct sr_session *session = hit->source->session;
	enum sr_write_result result = SR_WRITE_DONE;
	u32 epoch;

	if (unlikely(session->flags & SR_CONFIG_AGGREGATE) && !hit->is_marker) {
		time = sr_count_begin(level, hit);
		/* The stack cache was asked as of that earlier time, and may have expired since. */
		if (time - level->context.walk.time > 2 * SR_INTERVAL_DEFAULT)
			ids.user = 0;
	}
	if (unlikely(session->flags & SR_CONFIG_CAUSES))
		sr_find_cause(hit, &verdict, &ids);
	epoch = sr_session_epoch(session);
	if (unlikely(epoch != level->writer.epoch)) {
		result = sr_enter_epoch(level, epoch, time);
		ids = (struct sr_ids) { };
	}
	/* Do not unwind an event that would be dropped. One that adds to a total needs no room. */
	if (sr_writer_is_full(&level->writer) && !hit->is_counted && result == SR_WRITE_DONE)
		result = SR_WRITE_FULL;
	if (likely(result == SR_WRITE_DONE))
		result = sr_compose(level, hit, verdict, time, ids);
	level->context.walk.python_state = SR_PYTHON_NONE;
	if (unlikely(result != SR_WRITE_DONE) && (!hit->may_retry || result != SR_WRITE_FULL))
		sr_writer_drop(&level->writer, result);
	return result;
}
