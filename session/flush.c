// SPDX-License-Identifier: GPL-2.0-only
/* Has every CPU's totals sent: at each interval, before a history is read, and at the end. */
#include <linux/cpu.h>
#include <linux/iopoll.h>
#include <linux/smp.h>

#include "session/cpu.h"

/* A call fails only if it strikes an event. That level's next event then sends its totals. */
#define SR_FLUSH_ROUNDS		8
#define SR_FLUSH_POLL_US	100
/* A CPU that has locked up must not keep a history from being read. */
#define SR_FLUSH_PATIENCE_US	(USEC_PER_SEC / 2)

static bool sr_has_totals(const struct sr_cpu *cpu)
{
	for (u32 depth = 0; cpu && depth < SR_LEVELS; depth++) {
		if (READ_ONCE(cpu->levels[depth].totals.used))
			return true;
	}
	return false;
}

/* With interrupts off. It takes each level in turn, as an event would. */
static void sr_flush_this_cpu(void *argument)
{
	struct sr_cpu *cpu = argument;
	struct sr_session *session = cpu->session;
	u32 outer = sr_guard_outer(), taken = sr_next_level();

	sr_guard_enter();
	for (u32 depth = 0; depth < SR_LEVELS; depth++) {
		struct sr_level *level = cpu->levels + depth;

		if (!READ_ONCE(level->totals.used))
			continue;
		if (depth < taken) {
			WRITE_ONCE(level->totals.is_due, true);
			WRITE_ONCE(session->flush_has_struck, true);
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
	/* Pairs with sr_await_calls(). */
	atomic_dec_return_release(&session->flush_calls);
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

/* Fails if some CPU has not answered within @patience_us; 0 is for ever. */
static bool sr_await_calls(struct sr_session *session, u64 patience_us)
{
	int left;

	return !read_poll_timeout(atomic_read_acquire, left, !left, SR_FLUSH_POLL_US, patience_us,
				  false, &session->flush_calls);
}

static void sr_call_cpus(struct sr_session *session)
{
	unsigned int index;

	cpus_read_lock();
	for_each_possible_cpu(index) {
		struct sr_cpu *cpu = sr_cpu_find(session, index);

		if (!sr_has_totals(cpu))
			continue;
		if (!cpu_online(index)) {
			sr_flush_quiet_cpu(cpu, false);
			continue;
		}
		if (!cpu->flush.func)
			INIT_CSD(&cpu->flush, sr_flush_this_cpu, cpu);
		atomic_inc(&session->flush_calls);
		/* It refuses while the last call has yet to be answered. */
		if (smp_call_function_single_async(index, &cpu->flush))
			atomic_dec(&session->flush_calls);
	}
	cpus_read_unlock();
}

/* Returns false if it has struck an event each time. */
bool sr_session_flush(struct sr_session *session)
{
	bool is_done = !(session->flags & SR_CONFIG_AGGREGATE);

	if (is_done)
		return true;
	mutex_lock(&session->flush_lock);
	for (u32 round = 0; round < SR_FLUSH_ROUNDS && !is_done && !READ_ONCE(session->ended);
	     round++) {
		WRITE_ONCE(session->flush_has_struck, false);
		sr_call_cpus(session);
		is_done = !sr_await_calls(session, SR_FLUSH_PATIENCE_US) ||
			  !READ_ONCE(session->flush_has_struck);
	}
	mutex_unlock(&session->flush_lock);
	return is_done;
}

/* A grace period has passed since the session stopped, and its lock keeps it from starting. */
void sr_session_flush_stopped(struct sr_session *session)
{
	unsigned int index;

	lockdep_assert_held(&session->lock);
	mutex_lock(&session->flush_lock);
	sr_await_calls(session, 0);
	for_each_possible_cpu(index) {
		if (sr_has_totals(sr_cpu_find(session, index)))
			sr_flush_quiet_cpu(sr_cpu_find(session, index), true);
	}
	mutex_unlock(&session->flush_lock);
}

void sr_flushing_start(struct sr_session *session)
{
	if (session->flags & SR_CONFIG_AGGREGATE)
		queue_delayed_work(sr_unbound_wq, &session->flushing, session->flush_interval);
}

/* The session has ended. Afterwards no CPU is called any more. */
void sr_flushing_end(struct sr_session *session)
{
	cancel_delayed_work_sync(&session->flushing);
	mutex_lock(&session->flush_lock);
	sr_await_calls(session, 0);
	mutex_unlock(&session->flush_lock);
}

/* The event that was struck may be another session's, and then ours may have no next one. */
static void sr_flush_in_time(struct work_struct *work)
{
	struct sr_session *session = container_of(work, struct sr_session, flushing.work);
	unsigned long delay = sr_session_flush(session) ? session->flush_interval : 1;

	if (READ_ONCE(session->active))
		queue_delayed_work(sr_unbound_wq, &session->flushing, delay);
}

void sr_flushing_init(struct sr_session *session, const struct sr_config *config)
{
	mutex_init(&session->flush_lock);
	INIT_DELAYED_WORK(&session->flushing, sr_flush_in_time);
	session->flush_interval = nsecs_to_jiffies(config->interval ?: SR_INTERVAL_DEFAULT);
}
