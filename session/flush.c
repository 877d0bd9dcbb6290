// SPDX-License-Identifier: GPL-2.0-only
/* Has every CPU's totals sent: at each interval, before a history is read, and at the end. */
#include <linux/cpu.h>
#include <linux/smp.h>

#include "session/cpu.h"

/* A call fails only if it strikes an event. That level's next event then sends its totals. */
#define SR_FLUSH_CALLS 8

static bool sr_has_totals(int index, void *session)
{
	const struct sr_cpu *cpu = sr_cpu_find(session, index);

	for (u32 depth = 0; cpu && depth < SR_LEVELS; depth++) {
		if (READ_ONCE(cpu->levels[depth].totals.used))
			return true;
	}
	return false;
}

struct sr_flush {
	struct sr_session *session;
	bool has_struck;
};

static bool sr_needs_call(int index, void *argument)
{
	return sr_has_totals(index, ((struct sr_flush *)argument)->session);
}

/* With interrupts off. It takes each level in turn, as an event would. */
static void sr_flush_this_cpu(void *argument)
{
	struct sr_flush *flush = argument;
	struct sr_cpu *cpu = sr_this_cpu(flush->session);
	u32 outer = sr_guard_outer(), taken = sr_next_level();

	sr_guard_enter();
	for (u32 depth = 0; depth < SR_LEVELS; depth++) {
		struct sr_level *level = cpu->levels + depth;

		if (!READ_ONCE(level->totals.used))
			continue;
		if (depth < taken) {
			WRITE_ONCE(level->totals.is_due, true);
			WRITE_ONCE(flush->has_struck, true);
			continue;
		}
		sr_level_enter(depth);
		sr_totals_flush(&level->totals, &level->writer, ktime_get_mono_fast_ns());
		if (level->writer.wake)
			irq_work_queue(&cpu->wakeup);
		level->writer.wake = false;
		sr_level_leave(taken);
	}
	sr_guard_leave(outer);
}

/* For a CPU on which no event can be under way. With @is_last, what cannot be sent is lost. */
static void sr_flush_quiet_cpu(struct sr_cpu *cpu, bool is_last)
{
	for (struct sr_level *level = cpu->levels; level < cpu->levels + SR_LEVELS; level++) {
		enum sr_write_result result = sr_totals_flush(&level->totals, &level->writer,
							      ktime_get_mono_fast_ns());

		if (result != SR_WRITE_DONE && is_last)
			sr_totals_drop(&level->totals, &level->writer, result);
	}
}

void sr_session_flush(struct sr_session *session)
{
	struct sr_flush flush = { .session = session, .has_struck = true };
	unsigned int index;

	if (!(session->flags & SR_CONFIG_AGGREGATE))
		return;
	mutex_lock(&session->flush_lock);
	cpus_read_lock();
	for (u32 call = 0; call < SR_FLUSH_CALLS && flush.has_struck; call++) {
		flush.has_struck = false;
		on_each_cpu_cond(sr_needs_call, sr_flush_this_cpu, &flush, true);
	}
	for_each_possible_cpu(index) {
		if (!cpu_online(index) && sr_has_totals(index, session))
			sr_flush_quiet_cpu(sr_cpu_find(session, index), false);
	}
	cpus_read_unlock();
	mutex_unlock(&session->flush_lock);
}

/* A grace period has passed since the session stopped, and its lock keeps it from starting. */
void sr_session_flush_stopped(struct sr_session *session)
{
	unsigned int index;

	lockdep_assert_held(&session->lock);
	mutex_lock(&session->flush_lock);
	for_each_possible_cpu(index) {
		if (sr_has_totals(index, session))
			sr_flush_quiet_cpu(sr_cpu_find(session, index), true);
	}
	mutex_unlock(&session->flush_lock);
}

void sr_flushing_start(struct sr_session *session)
{
	if (session->flags & SR_CONFIG_AGGREGATE)
		queue_delayed_work(sr_unbound_wq, &session->flushing, session->flush_interval);
}

static void sr_flush_in_time(struct work_struct *work)
{
	struct sr_session *session = container_of(work, struct sr_session, flushing.work);

	sr_session_flush(session);
	if (READ_ONCE(session->active))
		sr_flushing_start(session);
}

void sr_flushing_init(struct sr_session *session, const struct sr_config *config)
{
	mutex_init(&session->flush_lock);
	INIT_DELAYED_WORK(&session->flushing, sr_flush_in_time);
	session->flush_interval = nsecs_to_jiffies(config->interval ?: SR_INTERVAL_DEFAULT);
}
