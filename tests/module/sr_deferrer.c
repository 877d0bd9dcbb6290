// SPDX-License-Identifier: GPL-2.0-only
/*
 * A driver that defers its work. Write "WAY COUNT" to its parameter "run". Each way uses one object
 * again and again, and ends in did(), which is told who really asked.
 */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

/* No call may be a jump, or be left out. */
#define STEP		static noinline __used
#define DONE()		barrier()
#define LAPS		6
/* Nothing else asks for so many bytes. */
#define BUFFER_SIZE	777

static struct workqueue_struct *queue;
static DECLARE_COMPLETION(done);
static DECLARE_COMPLETION(opened);
static pid_t asker;
static unsigned int laps;
static void *buffer;
static unsigned long object;
module_param(object, ulong, 0444);

/* It keeps one buffer, which looks like a leak. */
STEP void did(pid_t who)
{
	object = (unsigned long)buffer;
	kfree(buffer);
	buffer = kmalloc(BUFFER_SIZE, GFP_ATOMIC);
	OPTIMIZER_HIDE_VAR(who);
	DONE();
}

static __always_inline bool did_last_lap(void)
{
	did(asker);
	if (--laps)
		return false;
	complete(&done);
	return true;
}

STEP void in_work(struct work_struct *work)
{
	if (!did_last_lap())
		queue_work(queue, work);
	DONE();
}

STEP void in_timer(struct timer_list *timer)
{
	did_last_lap();
	DONE();
}

STEP enum hrtimer_restart in_hrtimer(struct hrtimer *timer)
{
	hrtimer_forward_now(timer, NSEC_PER_MSEC);
	return did_last_lap() ? HRTIMER_NORESTART : HRTIMER_RESTART;
}

STEP void in_callback(struct rcu_head *head)
{
	did_last_lap();
	DONE();
}

STEP void in_tasklet(struct tasklet_struct *tasklet)
{
	did_last_lap();
	DONE();
}

STEP void hold_queue(struct work_struct *work)
{
	wait_for_completion(&opened);
}

static DECLARE_WORK(work, in_work);
static DECLARE_WORK(holder, hold_queue);
static DECLARE_DELAYED_WORK(delayed, in_work);
static DEFINE_TIMER(timer, in_timer);
static DECLARE_TASKLET(tasklet, in_tasklet);
static struct hrtimer hrtimer;
static struct rcu_head callback;

/* Returns whether to wait for the work. */
STEP bool ask(const char *way)
{
	if (!work_pending(&work)) {
		asker = current->pid;
		laps = !strcmp(way, "again") || !strcmp(way, "hrtimer") ? LAPS : 1;
	}
	if (!strcmp(way, "work") || !strcmp(way, "again") || !strcmp(way, "join"))
		queue_work(queue, &work);
	else if (!strcmp(way, "delayed"))
		queue_delayed_work(queue, &delayed, 1);
	else if (!strcmp(way, "timer"))
		mod_timer(&timer, jiffies + 1);
	else if (!strcmp(way, "hrtimer"))
		hrtimer_start(&hrtimer, NSEC_PER_MSEC, HRTIMER_MODE_REL_SOFT);
	else if (!strcmp(way, "rcu"))
		call_rcu(&callback, in_callback);
	else if (!strcmp(way, "tasklet"))
		tasklet_schedule(&tasklet);
	else if (!strcmp(way, "hold"))
		queue_work(queue, &holder);
	else if (!strcmp(way, "cancel"))
		cancel_work_sync(&work);
	else
		complete(&opened);
	return strcmp(way, "join") && strcmp(way, "hold") && strcmp(way, "cancel");
}

/* Between "hold" and "open" no work runs, and "join" only asks for it. */
static int run(const char *text, const struct kernel_param *parameter)
{
	unsigned int count = 1;
	char way[16];

	if (sscanf(text, "%15s %u", way, &count) < 1)
		return -EINVAL;
	while (count--) {
		if (ask(way))
			wait_for_completion(&done);
	}
	return 0;
}

module_param_call(run, run, NULL, NULL, 0200);

static int __init deferrer_init(void)
{
#ifdef SR_HAVE_HRTIMER_SETUP
	hrtimer_setup(&hrtimer, in_hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_SOFT);
#else
	hrtimer_init(&hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_SOFT);
	hrtimer.function = in_hrtimer;
#endif
	queue = alloc_ordered_workqueue("sr_deferrer", 0);
	return queue ? 0 : -ENOMEM;
}

static void __exit deferrer_exit(void)
{
	destroy_workqueue(queue);
	hrtimer_cancel(&hrtimer);
	tasklet_kill(&tasklet);
	/* This outlasts the timer's handler too. */
	synchronize_rcu();
	rcu_barrier();
	kfree(buffer);
}

module_init(deferrer_init);
module_exit(deferrer_exit);
MODULE_DESCRIPTION("A driver that defers its work in every way, for stackring's tests");
MODULE_LICENSE("GPL");
