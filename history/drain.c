// SPDX-License-Identifier: GPL-2.0-only
/*
 * A ring is drained from an irq_work on its own CPU, since a worker would starve
 * during the very incident that is being recorded. A flush drains from anywhere.
 *
 * A CPU may stop for good between any two instructions here. The stores that have a
 * barrier() between them are in the order that lets a dump find each chunk exactly once.
 */
#include <linux/ktime.h>
#include <linux/vmalloc.h>

#include "event/wakeup.h"
#include "history/drain.h"

#define SR_DRAIN_BATCH		32	/* chunks, with interrupts off */
#define SR_DRAIN_RUN		64	/* batches, with no sign that anything else has run */
#define SR_DRAIN_REST_MAX	(100 * NSEC_PER_MSEC)
/*
 * Bytes stored between flushes. A quiet CPU's events are so little out of order that a reader can
 * stream them.
 */
#define SR_GATHER_INTERVAL	SZ_4M

static void sr_trail_note_losses(struct sr_trail *trail, u64 lost)
{
	if (lost > trail->lost) {
		trail->untold += lost - trail->lost;
		trail->lost = lost;
	}
}

/* The events of a failed push are reported in each writer's next gap. */
static void sr_drain_count_as_lost(struct sr_drain *drain)
{
	for (u32 at = drain->first; at < drain->end; at += sr_staged(drain, at)->size) {
		const struct sr_chunk *chunk = sr_staged_chunk(drain, at);
		struct sr_trail *trail = &drain->trails[sr_word_writer(chunk->state)];

		trail->untold += chunk->lost + sr_count_events(chunk);
		if (chunk->state & SR_CHUNK_BYTES) {
			trail->broken = true;
			trail->epoch = chunk->epoch;
		}
	}
}

/* Hands what is staged over to the store. */
static void sr_drain_push(struct sr_drain *drain, struct sr_history *history)
{
	u32 size = drain->end - drain->first;

	lockdep_assert_held(&drain->lock);
	if (!size)
		return;
	if (!sr_store_push(&history->store, &drain->push, sr_staged(drain, drain->first), size,
			   sr_staged_chunk(drain, drain->first)->epoch, drain->events))
		sr_drain_count_as_lost(drain);
	else if (drain->push.index % SR_GATHER_INTERVAL + size >= SR_GATHER_INTERVAL &&
		 READ_ONCE(history->session->active))
		queue_work(system_highpri_wq, &history->gathering);
	/* A dump takes the stage for the store's copy until this, and the copy from then on. */
	barrier();
	drain->first = drain->end;
	drain->events = 0;
	sr_store_commit(&drain->push);
}

/* Pushes what is staged into the store, and leaves the stage empty. */
static void sr_drain_push_all(struct sr_drain *drain, struct sr_history *history)
{
	sr_drain_push(drain, history);
	barrier();
	sr_staged_chunk(drain, 0)->state = 0;
	barrier();
	drain->end = 0;
	barrier();
	drain->first = 0;
}

/*
 * Makes an entry of the chunk at the stage's end, or else counts its events into the writer's next
 * gap.
 */
static void sr_drain_stage(struct sr_drain *drain, struct sr_history *history, u64 now)
{
	const struct sr_geometry *geometry = &history->session->geometry;
	struct sr_chunk *chunk = sr_staged_chunk(drain, drain->end);
	struct sr_trail *trail = &drain->trails[sr_word_writer(chunk->state)];
	u32 bytes = chunk->state & SR_CHUNK_BYTES, events = sr_count_events(chunk);
	u32 size = sizeof(struct sr_entry) + sizeof(*chunk) + ALIGN(bytes, SR_ENTRY_ALIGN);

	if (chunk->epoch != sr_staged_chunk(drain, drain->first)->epoch)
		sr_drain_push(drain, history);
	sr_trail_note_losses(trail, chunk->lost);
	if (bytes && trail->broken && trail->epoch == chunk->epoch) {
		sr_store_refuse(&history->store, events);
		trail->untold += events;
		chunk->state = 0;
		return;
	}
	chunk->lost = trail->untold;
	trail->untold = 0;
	memset(chunk->data + bytes, 0, -bytes % SR_ENTRY_ALIGN);
	*sr_staged(drain, drain->end) = (struct sr_entry) {
		.size = size,
		.cpu = drain->cpu->index,
		.drained = now,
	};
	sr_staged_chunk(drain, drain->end + size)->state = 0;
	barrier();
	drain->end += size;
	drain->events += events;
	if (drain->end + sizeof(struct sr_entry) + geometry->chunk_size > geometry->stage_size)
		sr_drain_push_all(drain, history);
}

/* The losses that no chunk of the pass just ended has told of. */
static void sr_drain_stage_gaps(struct sr_drain *drain, struct sr_history *history, const u64 *lost,
				u64 now)
{
	for (u32 writer = 0; writer <= SR_LEVELS; writer++) {
		sr_trail_note_losses(&drain->trails[writer], lost[writer]);
		/* A frozen history just ends. Its gap is told when recording resumes. */
		if (!drain->trails[writer].untold || READ_ONCE(history->store.frozen))
			continue;
		*sr_staged_chunk(drain, drain->end) = (struct sr_chunk) {
			.state = SR_CHUNK_COMPLETE | writer << SR_CHUNK_WRITER_SHIFT,
			.epoch = READ_ONCE(history->store.epoch),
		};
		sr_drain_stage(drain, history, now);
	}
}

/* Moves a batch of chunks into the store. Returns whether that emptied the ring. */
static bool sr_drain_batch(struct sr_drain *drain)
{
	struct sr_session *session = drain->cpu->session;
	struct sr_history *history = session->history;
	u32 left = SR_DRAIN_BATCH;
	u64 lost[SR_LEVELS + 1], now;
	unsigned long flags;

	raw_spin_lock_irqsave(&drain->lock, flags);
	if (atomic_read(&session->freeze_wanted) && atomic_xchg(&session->freeze_wanted, 0)) {
		sr_store_freeze(&history->store, true);
		/* Quiet CPUs have evidence too, and later events would take its room. */
		queue_work(system_highpri_wq, &history->gathering);
	}

	now = ktime_get_mono_fast_ns();
	for (u32 writer = 0; writer <= SR_LEVELS; writer++)
		lost[writer] = sr_reader_lost(&drain->reader, writer);
	sr_reader_begin(&drain->reader);
	for (; left && sr_reader_next(&drain->reader, sr_staged_chunk(drain, drain->end)); left--)
		sr_drain_stage(drain, history, now);
	sr_reader_end(&drain->reader);
	sr_drain_push(drain, history);
	if (left)
		sr_drain_stage_gaps(drain, history, lost, now);
	sr_drain_push_all(drain, history);

	drain->ns += ktime_get_mono_fast_ns() - now;
	raw_spin_unlock_irqrestore(&drain->lock, flags);
	return left;
}

/*
 * A drain can fire events that call for the next, for ever. So a long run ends in a rest half as
 * long.
 */
static bool sr_drain_rests(struct sr_cpu *cpu)
{
	struct sr_drain *drain = sr_drain_of(cpu);

	/*
	 * Until it is acted on, each such event queues the work again, and no timer would get in.
	 */
	if (atomic_read(&cpu->session->freeze_wanted))
		return false;
	if (hrtimer_is_queued(&drain->rest))
		return true;
	if (READ_ONCE(cpu->wakeups_in_a_row) < SR_DRAIN_RUN || !READ_ONCE(cpu->session->active))
		return false;
	WRITE_ONCE(cpu->wakeups_in_a_row, 0);
	hrtimer_start(&drain->rest, min_t(u64, drain->run_ns / 2, SR_DRAIN_REST_MAX),
		      HRTIMER_MODE_REL_PINNED_HARD);
	return true;
}

/* Runs in the irq_work of @cpu. */
void sr_drain_run(struct sr_cpu *cpu)
{
	struct sr_drain *drain = sr_drain_of(cpu);
	u64 start = ktime_get_mono_fast_ns();
	u32 run = READ_ONCE(cpu->wakeups_in_a_row);

	if (sr_drain_rests(cpu))
		return;
	if (!sr_drain_batch(drain))
		sr_wake_consumer(cpu);
	sr_markers_retry(cpu->session);
	drain->run_ns = (run ? drain->run_ns : 0) + ktime_get_mono_fast_ns() - start;
	WRITE_ONCE(cpu->wakeups_in_a_row, run + 1);
}

static enum hrtimer_restart sr_drain_go_on(struct hrtimer *timer)
{
	sr_wake_consumer(container_of(timer, struct sr_drain, rest)->cpu);
	return HRTIMER_NORESTART;
}

/* It runs on any CPU, and stops after a ring's worth, however fast the ring fills again. */
void sr_drain_flush(struct sr_drain *drain)
{
	might_sleep();
	for (u32 done = 0; !sr_drain_batch(drain) && done < drain->cpu->ring.count;
	     done += SR_DRAIN_BATCH)
		cond_resched();
}

void sr_drain_forget_gaps(struct sr_drain *drain)
{
	raw_spin_lock_irq(&drain->lock);
	for (u32 writer = 0; writer <= SR_LEVELS; writer++)
		drain->trails[writer].untold = 0;
	raw_spin_unlock_irq(&drain->lock);
}

void sr_drain_stats(const struct sr_cpu *cpu, u64 stats[SR_STATS])
{
	const struct sr_drain *drain = sr_drain_of(cpu);

	stats[SR_STAT_CHUNKS_READ] = READ_ONCE(drain->reader.chunks);
	stats[SR_STAT_POSITIONS_SKIPPED] = READ_ONCE(drain->reader.skipped);
	stats[SR_STAT_CHUNKS_MALFORMED] = READ_ONCE(drain->reader.malformed);
	stats[SR_STAT_DRAIN_PASSES] = READ_ONCE(drain->reader.passes);
	stats[SR_STAT_DRAIN_NS] = READ_ONCE(drain->ns);
}

int sr_drain_create(struct sr_cpu *cpu)
{
	/* A full stage is followed by the heads of an entry that is not there. */
	size_t size = sizeof(struct sr_drain) + cpu->session->geometry.stage_size +
		      sizeof(struct sr_entry) + sizeof(struct sr_chunk);
	struct sr_drain *drain = sr_alloc_on(cpu_to_node(cpu->index), PAGE_ALIGN(size));

	if (!drain)
		return -ENOMEM;
	raw_spin_lock_init(&drain->lock);
	sr_reader_init(&drain->reader, &cpu->ring);
	sr_hrtimer_setup(&drain->rest, sr_drain_go_on, HRTIMER_MODE_REL_PINNED_HARD);
	sr_push_init(&drain->push);
	drain->cpu = cpu;
	drain->header = cpu->ring.header;
	drain->stage = (u8 *)(drain + 1);
	barrier();
	cpu->session->history->drains[cpu->index] = drain;
	return 0;
}

void sr_drain_destroy(struct sr_drain *drain)
{
	if (!drain)
		return;
	/* Each starts the other, but in a session that has stopped the work starts no timer. */
	irq_work_sync(&drain->cpu->wakeup);
	hrtimer_cancel(&drain->rest);
	irq_work_sync(&drain->cpu->wakeup);
	sr_push_destroy(&drain->cpu->session->history->store, &drain->push);
	vfree(drain);
}
