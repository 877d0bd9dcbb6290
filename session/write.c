// SPDX-License-Identifier: GPL-2.0-only
/* The event path's rarer writes. Any context, holding @level. */
#include <linux/sched/signal.h>

#include "session/write.h"

/* Writes an event that brings definitions or a @copy, or needs a new chunk or padding. */
enum sr_write_result sr_event_write(struct sr_level *level, u64 tag, const struct sr_event *event,
				    const void *fields, u32 size, const struct sr_copy *copy)
{
	static const u8 padding[SR_RECORD_UNIT];
	struct sr_intern *table = &level->context.table;
	const struct sr_part parts[] = {
		{ sr_intern_pending(table), sr_intern_pending_size(table) },
		{ copy, copy ? copy->record.units * SR_RECORD_UNIT : 0 },
		{ event, sizeof(*event) },
		{ fields, size },
		{ padding, -size % SR_RECORD_UNIT },
	};
	enum sr_write_result result = sr_writer_write(&level->writer, tag, parts, ARRAY_SIZE(parts));

	if (result == SR_WRITE_DONE)
		sr_intern_commit(table);
	else
		sr_context_abort(&level->context);
	return result;
}

/* Copies may fill half of the ring, so that they never cost an event its place; and checks less. */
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

	return walk->copy && (session->history || atomic_read(&session->mappings)) &&
	       (!session->pid_ns || task_tgid_nr_ns(current, session->pid_ns)) &&
	       sr_has_room_for_copy(level, 0) && sr_user_copy(walk, &context->user, &context->table, user) &&
	       sr_has_room_for_copy(level, walk->copy->record.units * SR_RECORD_UNIT);
}

/* Writes the event with a copy of its user stack. Failing that, finishes the stack by guesswork. */
enum sr_write_result sr_event_with_copy(struct sr_level *level, const struct sr_session *session,
					const struct sr_event bare, u64 time, const void *fields, u32 size)
{
	struct sr_context *context = &level->context;
	struct sr_user_walk *walk = &context->walk;
	struct sr_event event = bare;
	enum sr_write_result result;

	if (!SR_USER_STACKS)
		return SR_WRITE_STOPPED;
	if (sr_take_copy(level, session, &event.user)) {
		sr_context_intern(context, &event, NULL);
		walk->copy->local_pid = context->task.local_pid;
		walk->copy->time = time;
		if (sr_event_write(level, SR_TAG(context->table.generation, time), &event, fields, size,
				   walk->copy) == SR_WRITE_DONE) {
			walk->copied += walk->need != SR_NEED_CHECK;
			if (walk->need == SR_NEED_NEW_RULE)
				sr_writer_hurry(&level->writer);
			return SR_WRITE_DONE;
		}
	}

	event = bare;
	sr_user_guess(walk, &context->user);
	sr_context_intern(context, &event, NULL);
	result = sr_event_write(level, SR_TAG(context->table.generation, time), &event, fields, size, NULL);
	walk->guessed += result == SR_WRITE_DONE && walk->need != SR_NEED_CHECK;
	return result;
}
