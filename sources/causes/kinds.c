// SPDX-License-Identifier: GPL-2.0-only
/* Where the kernel queues each kind of deferred work, and where that begins and ends. */
#include <linux/blk-mq.h>
#include <linux/interrupt.h>
#include <linux/rcu_segcblist.h>
#include <linux/workqueue.h>

#include "compat/hrtimer.h"
#include "event/event.h"
#include "sources/causes/causes.h"

/* An object may be of two kinds in turn, so the low bits of its address say which. */
enum sr_tag { SR_WORK = 2, SR_TIMER, SR_RCU, SR_TASKLET, SR_BIO };

/* The events of the tracepoints at an interval's ends belong to it. */
#define SR_FIRST	1
#define SR_LAST		-2

static unsigned long sr_key(const void *object, enum sr_tag tag)
{
	return (unsigned long)object | tag;
}

/* What an interrupt queues is no doing of the task that it has struck. */
static bool sr_wants_link(const struct sr_passage *passage)
{
	const struct sr_session *session = passage->source->session;
	const struct sr_target *target = &session->target;

	return READ_ONCE(session->active) && !sr_event_is_own(passage->source) &&
	       sr_wants_task(session, current, SR_CONTEXT_CURRENT) &&
	       (in_task() || !sr_target_is_chosen(target) ||
		sr_interval_of(passage->links, current, SR_CONTEXT_CURRENT));
}

/* Whoever queues it, the link that the object had is over. */
static noinline void sr_queue(const struct sr_passage *passage, enum sr_tag tag)
{
	unsigned long key = sr_key(passage->object, tag);
	struct sr_link_id id;

	if (!sr_wants_link(passage)) {
		sr_link_forget(passage->links, key);
		return;
	}
	if (!sr_link_begin(passage->links, key, &id))
		return;
	sr_event(&(struct sr_hit) {
		.source = passage->source,
		.context = SR_CONTEXT_CURRENT,
		.origin = passage->origin,
		.fields = &id,
		.size = sizeof(id),
		.without = in_task() ? 0 : SR_CONFIG_USER_STACKS,
	});
	sr_link_commit(passage->links, key, id);
}

/*
 * An object can be queued again from just before it begins, which sets its @pending bit. The link
 * may then be that of its next run.
 */
static __always_inline void sr_begin_unless_pending(const struct sr_passage *passage,
						    enum sr_tag tag, const unsigned long *flags,
						    int pending)
{
	unsigned long key = sr_key(passage->object, tag);
	struct sr_interval interval = test_bit(pending, flags) ?
		(struct sr_interval) { .key = key } : sr_link_take(passage->links, key);

	/* Taking a link is a full barrier, and so is setting the bit. */
	if (unlikely(test_bit(pending, flags))) {
		sr_link_release(passage->links, &interval);
		interval.cause.count = 0;
	}
	sr_interval_begin(passage->links, &interval);
}

static void sr_work_queued(const struct sr_passage *passage)
{
	sr_queue(passage, SR_WORK);
}

/* No tracepoint fires for an item that is pending already. */
static void sr_work_asked(const struct sr_passage *passage)
{
	struct work_struct *work = passage->object;

	if (work_pending(work))
		sr_link_repeat(passage->links, sr_key(work, SR_WORK));
}

static void sr_delayed_work_asked(const struct sr_passage *passage)
{
	struct delayed_work *delayed = passage->object;

	if (timer_pending(&delayed->timer))
		sr_link_repeat(passage->links, sr_key(&delayed->timer, SR_TIMER));
	else if (delayed_work_pending(delayed))
		sr_link_repeat(passage->links, sr_key(&delayed->work, SR_WORK));
}

static void sr_work_begins(const struct sr_passage *passage)
{
	struct work_struct *work = passage->object;

	sr_begin_unless_pending(passage, SR_WORK, work_data_bits(work), WORK_STRUCT_PENDING_BIT);
}

static void sr_work_ends(const struct sr_passage *passage)
{
	sr_interval_end(passage->links, sr_key(passage->object, SR_WORK));
}

static void sr_timer_started(const struct sr_passage *passage)
{
	sr_queue(passage, SR_TIMER);
}

/*
 * One that is started from elsewhere as it expires gets no link, since the expiry could take that.
 * A callback that returns HRTIMER_RESTART has its timer started just after its own end.
 */
static void sr_hrtimer_started(const struct sr_passage *passage)
{
	struct hrtimer *timer = passage->object;
	unsigned long key = sr_key(timer, SR_TIMER);
	const struct sr_interval *inside = sr_interval_of(passage->links, current,
							  SR_CONTEXT_CURRENT);

	if (!hrtimer_callback_running(timer) || (inside && inside->key == key)) {
		sr_queue(passage, SR_TIMER);
	} else if (!in_task() && timer->base->cpu_base->cpu == raw_smp_processor_id() &&
		   sr_interval_resume(passage->links, key)) {
		sr_queue(passage, SR_TIMER);
		sr_interval_end(passage->links, key);
	} else {
		sr_link_forget(passage->links, key);
	}
}

static void sr_hrtimer_begins(const struct sr_passage *passage)
{
	struct sr_interval interval = sr_link_take(passage->links,
						   sr_key(passage->object, SR_TIMER));

	sr_interval_begin(passage->links, &interval);
}

static void sr_timer_detached(const struct sr_passage *passage)
{
	sr_link_detach(passage->links, sr_key(passage->object, SR_TIMER));
}

static void sr_timer_begins(const struct sr_passage *passage)
{
	struct sr_interval interval = sr_link_take_detached(passage->links,
							    sr_key(passage->object, SR_TIMER));

	sr_interval_begin(passage->links, &interval);
}

static void sr_timer_ends(const struct sr_passage *passage)
{
	sr_interval_end(passage->links, sr_key(passage->object, SR_TIMER));
}

static void sr_rcu_queued(const struct sr_passage *passage)
{
	sr_queue(passage, SR_RCU);
}

static void sr_rcu_ends(const struct sr_passage *passage)
{
	sr_interval_end(passage->links, SR_RCU);
}

/* Each callback is taken off this list just before it is called, which also ends the last. */
static void sr_rcu_goes_on(const struct sr_passage *passage)
{
	const struct rcu_cblist *list = passage->object;
	struct sr_interval interval;

	sr_rcu_ends(passage);
	if (!list->head)
		return;
	interval = sr_link_take(passage->links, sr_key(list->head, SR_RCU));
	interval.key = SR_RCU;
	sr_interval_begin(passage->links, &interval);
}

static void sr_tasklet_queued(const struct sr_passage *passage)
{
	sr_queue(passage, SR_TASKLET);
}

static void sr_tasklet_begins(const struct sr_passage *passage)
{
	const struct tasklet_struct *tasklet = passage->object;

	sr_begin_unless_pending(passage, SR_TASKLET, &tasklet->state, TASKLET_STATE_SCHED);
}

static void sr_tasklet_ends(const struct sr_passage *passage)
{
	sr_interval_end(passage->links, sr_key(passage->object, SR_TASKLET));
}

static void sr_bio_queued(const struct sr_passage *passage)
{
	sr_queue(passage, SR_BIO);
}

static bool sr_bio_begins(const struct sr_passage *passage)
{
	struct sr_interval interval = sr_link_take(passage->links, sr_key(passage->object, SR_BIO));

	interval.key = SR_BIO;
	return sr_interval_begin(passage->links, &interval);
}

static void sr_bio_ends(const struct sr_passage *passage)
{
	sr_interval_end(passage->links, SR_BIO);
}

/* A request's completion is traced before its bios end, so the first only lends its link. */
static void sr_request_begins(const struct sr_passage *passage)
{
	const struct request *request = passage->object;
	unsigned long key = sr_key(request->bio, SR_BIO);
	struct sr_interval interval = sr_link_take(passage->links, key);

	if (interval.holds_link)
		sr_link_commit(passage->links, key, interval.cause.link);
	interval.holds_link = false;
	interval.key = sr_key(request, SR_BIO);
	sr_interval_begin(passage->links, &interval);
}

static void sr_request_ends(const struct sr_passage *passage)
{
	sr_interval_end(passage->links, sr_key(passage->object, SR_BIO));
}

/* RCU's own tracepoints need CONFIG_RCU_TRACE, which stock kernels lack. */
static const struct sr_link_kind sr_link_kinds[] = {
	{ .name = "work", .places = {
		{ .tracepoint = "workqueue_queue_work", .argument = 2, .pass = sr_work_queued },
		{ .function = queue_work_on, .argument = 2, .pass = sr_work_asked },
		{ .function = queue_delayed_work_on, .argument = 2, .pass = sr_delayed_work_asked },
		{ .tracepoint = "workqueue_execute_start", .priority = SR_FIRST,
		  .pass = sr_work_begins },
		{ .tracepoint = "workqueue_execute_end", .priority = SR_LAST,
		  .pass = sr_work_ends },
	} },
	{ .name = "timer", .places = {
		{ .tracepoint = "timer_start", .pass = sr_timer_started },
		{ .tracepoint = "timer_cancel", .pass = sr_timer_detached },
		{ .tracepoint = "timer_expire_entry", .priority = SR_FIRST,
		  .pass = sr_timer_begins },
		{ .tracepoint = "timer_expire_exit", .priority = SR_LAST, .pass = sr_timer_ends },
		{ .tracepoint = "hrtimer_start", .pass = sr_hrtimer_started },
		{ .tracepoint = "hrtimer_expire_entry", .priority = SR_FIRST,
		  .pass = sr_hrtimer_begins },
		{ .tracepoint = "hrtimer_expire_exit", .priority = SR_LAST, .pass = sr_timer_ends },
	} },
	{ .name = "rcu", .places = {
		{ .function_name = "rcu_segcblist_enqueue", .argument = 1, .queues = true,
		  .pass = sr_rcu_queued },
		{ .function_name = "rcu_cblist_enqueue", .argument = 1, .queues = true,
		  .pass = sr_rcu_queued },
		{ .function_name = "rcu_cblist_dequeue", .pass = sr_rcu_goes_on },
		{ .function_name = "rcu_segcblist_insert_done_cbs", .pass = sr_rcu_ends },
	} },
	{ .name = "tasklet", .places = {
		{ .tracepoint = "tasklet_entry", .priority = SR_FIRST, .pass = sr_tasklet_begins },
		{ .tracepoint = "tasklet_exit", .priority = SR_LAST, .pass = sr_tasklet_ends },
		{ .function = __tasklet_schedule, .queues = true, .pass = sr_tasklet_queued },
		{ .function = __tasklet_hi_schedule, .queues = true, .pass = sr_tasklet_queued },
	} },
	{ .name = "block", .places = {
		{ .tracepoint = "block_bio_queue", .pass = sr_bio_queued },
		{ .tracepoint = "block_split", .pass = sr_bio_queued },
		{ .tracepoint = "block_rq_complete", .priority = SR_FIRST,
		  .pass = sr_request_begins },
		{ .tracepoint = "block_rq_complete", .priority = SR_LAST, .pass = sr_request_ends },
		{ .function_name = "bio_endio", .enter = sr_bio_begins, .leave = sr_bio_ends },
	} },
};

const struct sr_link_kind *sr_link_kind_find(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(sr_link_kinds); i++) {
		if (!strcmp(sr_link_kinds[i].name, name))
			return sr_link_kinds + i;
	}
	return NULL;
}
