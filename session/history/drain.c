// SPDX-License-Identifier: GPL-2.0-only
/*
 * A ring is drained from an irq_work on its own CPU, since a worker would starve
 * during the very incident that is being recorded. A flush drains from anywhere.
 */
#include <linux/ktime.h>

#include "session/cpu.h"
#include "session/marker.h"

#define SR_DRAIN_BATCH		32	/* chunks, with interrupts off */
#define SR_DRAIN_RUN		64	/* batches, with no sign that anything else has run */
#define SR_DRAIN_REST_MAX	(100 * NSEC_PER_MSEC)

static void sr_trail_note_losses(struct sr_trail *trail, u64 lost)
{
	if (lost > trail->lost) {
		trail->untold += lost - trail->lost;
		trail->lost = lost;
	}
}

/* Stores the chunk in @drain->entry, or else counts its events into the writer's next gap. */
static void sr_drain_push(struct sr_drain *drain, struct sr_store *store)
{
	struct sr_chunk *chunk = (struct sr_chunk *)(drain->entry + 1);
	struct sr_trail *trail = &drain->trails[sr_word_writer(chunk->state)];
	u32 bytes = chunk->state & SR_CHUNK_BYTES, events = sr_count_events(chunk);

	lockdep_assert_held(&drain->lock);
	sr_trail_note_losses(trail, chunk->lost);
	chunk->lost = trail->untold;
	memset(chunk->data + bytes, 0, -bytes % SR_ENTRY_ALIGN);
	drain->entry->size = sizeof(*drain->entry) + sizeof(*chunk) + ALIGN(bytes, SR_ENTRY_ALIGN);

	if (bytes && trail->broken && trail->epoch == chunk->epoch) {
		sr_store_refuse(store, events);
	} else if (sr_store_push(store, drain->entry, drain->entry->size, chunk->epoch, events)) {
		trail->untold = 0;
		return;
	} else if (bytes) {
		trail->broken = true;
		trail->epoch = chunk->epoch;
	}
	trail->untold += events;
}

/* The losses that no chunk of the pass just ended has told of. */
static void sr_drain_push_gaps(struct sr_drain *drain, struct sr_store *store, const u64 *lost)
{
	for (u32 writer = 0; writer <= SR_LEVELS; writer++) {
		sr_trail_note_losses(&drain->trails[writer], lost[writer]);
		/* A frozen history just ends. Its gap is told when recording resumes. */
		if (!drain->trails[writer].untold || READ_ONCE(store->frozen))
			continue;
		*(struct sr_chunk *)(drain->entry + 1) = (struct sr_chunk) {
			.state = SR_CHUNK_COMPLETE | writer << SR_CHUNK_WRITER_SHIFT,
			.epoch = READ_ONCE(store->epoch),
		};
		sr_drain_push(drain, store);
	}
}

/* Moves a batch of chunks into the store. Returns whether that emptied the ring. */
static bool sr_drain_batch(struct sr_cpu *cpu)
{
	struct sr_history *history = cpu->session->history;
	struct sr_drain *drain = &cpu->drain;
	u32 left = SR_DRAIN_BATCH;
	u64 lost[SR_LEVELS + 1];
	unsigned long flags;

	raw_spin_lock_irqsave(&drain->lock, flags);
	if (atomic_read(&history->freeze_wanted) && atomic_xchg(&history->freeze_wanted, 0)) {
		sr_store_freeze(&history->store, true);
		/* Quiet CPUs have evidence too, and later events would take its room. */
		queue_work(system_highpri_wq, &history->gathering);
	}

	drain->entry->drained = ktime_get_mono_fast_ns();
	for (u32 writer = 0; writer <= SR_LEVELS; writer++)
		lost[writer] = sr_reader_lost(&drain->reader, writer);
	sr_reader_begin(&drain->reader);
	for (; left && sr_reader_next(&drain->reader, (struct sr_chunk *)(drain->entry + 1)); left--)
		sr_drain_push(drain, &history->store);
	sr_reader_end(&drain->reader);
	if (left)
		sr_drain_push_gaps(drain, &history->store, lost);

	drain->ns += ktime_get_mono_fast_ns() - drain->entry->drained;
	raw_spin_unlock_irqrestore(&drain->lock, flags);
	return left;
}

/* A drain can fire events that call for the next, for ever. So a long run ends in a rest half as long. */
static bool sr_drain_rests(struct sr_cpu *cpu)
{
	struct sr_drain *drain = &cpu->drain;

	/* Until it is acted on, each such event queues the work again, and no timer would get in. */
	if (atomic_read(&cpu->session->history->freeze_wanted))
		return false;
	if (hrtimer_is_queued(&drain->rest))
		return true;
	if (READ_ONCE(drain->run) < SR_DRAIN_RUN || !READ_ONCE(cpu->session->active))
		return false;
	WRITE_ONCE(drain->run, 0);
	hrtimer_start(&drain->rest, min_t(u64, drain->run_ns / 2, SR_DRAIN_REST_MAX),
		      HRTIMER_MODE_REL_PINNED_HARD);
	return true;
}

/* From the irq_work of @cpu. */
void sr_drain_run(struct sr_cpu *cpu)
{
	struct sr_drain *drain = &cpu->drain;
	u64 start = ktime_get_mono_fast_ns();
	u32 run = READ_ONCE(drain->run);

	if (sr_drain_rests(cpu))
		return;
	if (!sr_drain_batch(cpu))
		sr_cpu_wake_reader(cpu);
	sr_markers_retry(cpu->session);
	drain->run_ns = (run ? drain->run_ns : 0) + ktime_get_mono_fast_ns() - start;
	WRITE_ONCE(drain->run, run + 1);
}

static enum hrtimer_restart sr_drain_go_on(struct hrtimer *timer)
{
	sr_cpu_wake_reader(container_of(timer, struct sr_cpu, drain.rest));
	return HRTIMER_NORESTART;
}

/* From any CPU. A ring's worth will do, however fast it fills again. */
void sr_drain_flush(struct sr_cpu *cpu)
{
	might_sleep();
	for (u32 done = 0; !sr_drain_batch(cpu) && done < cpu->ring.count; done += SR_DRAIN_BATCH)
		cond_resched();
}

/* @entry has room for a chunk. */
void sr_drain_init(struct sr_cpu *cpu, unsigned int index, struct sr_entry *entry)
{
	struct sr_drain *drain = &cpu->drain;

	raw_spin_lock_init(&drain->lock);
	sr_reader_init(&drain->reader, &cpu->ring);
	sr_hrtimer_setup(&drain->rest, sr_drain_go_on, HRTIMER_MODE_REL_PINNED_HARD);
	drain->entry = entry;
	entry->cpu = index;
}
