// SPDX-License-Identifier: GPL-2.0-only
/*
 * A marker from write() may wait for room in a full ring. It never sleeps while it holds a level:
 * it tries the whole marker, waits a little, and tries again.
 */
#include <linux/sched/signal.h>

#include "event/event.h"
#include "sources/marker.h"

#define SR_STALL_NAP		(HZ / 10)
#define SR_STALL_LIMIT		(30 * NSEC_PER_SEC)
#define SR_STALL_BEFORE_DROP	NSEC_PER_SEC

enum sr_write_result sr_marker_hit(struct sr_session *session, const struct sr_marker *marker,
				   bool may_retry)
{
	return sr_event(&(struct sr_hit) {
		.source = &session->markers,
		.context = SR_CONTEXT_CURRENT,
		.origin = marker->origin,
		.fields = marker->text,
		.size = marker->size,
		.is_marker = true,
		.may_retry = may_retry,
		.capture = marker->capture,
	});
}

/*
 * Returns how long a marker may wait. It never waits for a missing reader, or for its own caller.
 */
static u64 sr_patience(const struct sr_session *session)
{
	enum sr_reader_state reader = session->consumer->state(session);

	if (reader != SR_READER_KERNEL &&
	    (reader != SR_READER_ATTACHED || task_tgid(current) == session->creator))
		return 0;
	if (session->when_full == SR_FULL_STALL_THEN_DROP && !READ_ONCE(session->stalled_in_vain))
		return SR_STALL_BEFORE_DROP;
	return session->when_full == SR_FULL_STALL ? SR_STALL_LIMIT : 0;
}

static void sr_count_stall(struct sr_session *session, bool first, u64 ns)
{
	struct sr_cpu *cpu = sr_cpu_find(session, get_cpu());

	if (cpu) {
		local_add(first, &cpu->stalls);
		local_add(ns, &cpu->stall_ns);
	}
	put_cpu();
}

/* Returns how long it slept. */
static u64 sr_stall(struct sr_session *session, struct wait_queue_entry *wait, bool first)
{
	u64 start = ktime_get_ns(), slept;

	wait_woken(wait, TASK_INTERRUPTIBLE, SR_STALL_NAP);
	slept = ktime_get_ns() - start + 1;
	sr_count_stall(session, first, slept);
	return slept;
}

static enum sr_write_result sr_marker_try(struct sr_session *session,
					  const struct sr_marker *marker, bool may_retry)
{
	enum sr_write_result result;

	preempt_disable();
	result = sr_marker_hit(session, marker, may_retry);
	preempt_enable();
	return result;
}

/* Returns 0 if the marker was recorded, or was dropped and counted as the policy asks. */
int sr_marker_write(struct sr_session *session, const struct sr_marker *marker, bool may_stall)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	enum sr_write_result result;
	u64 waited = 0, patience;
	bool queued = false;

	for (;;) {
		patience = may_stall ? sr_patience(session) : 0;
		result = sr_marker_try(session, marker, waited < patience);
		if (result != SR_WRITE_FULL || waited >= patience || signal_pending(current))
			break;
		/* Join the queue and try once more, so that no drain goes unnoticed. */
		if (queued) {
			waited += sr_stall(session, &wait, !waited);
			continue;
		}
		add_wait_queue(&session->stalled, &wait);
		/* Either we see the room, or its maker sees us. Pairs with sr_markers_retry(). */
		smp_mb();
		queued = true;
	}
	if (queued)
		remove_wait_queue(&session->stalled, &wait);

	switch (result) {
	case SR_WRITE_DONE:
		if (READ_ONCE(session->stalled_in_vain))
			WRITE_ONCE(session->stalled_in_vain, false);
		return 0;
	case SR_WRITE_FULL:
		if (waited < patience)
			return -ERESTARTSYS;
		if (patience)
			WRITE_ONCE(session->stalled_in_vain, true);
		return patience == SR_STALL_LIMIT ? -ETIMEDOUT : 0;
	case SR_WRITE_OVERSIZE:
		return -EMSGSIZE;
	default:
		return -ENODEV;
	}
}
