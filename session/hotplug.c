// SPDX-License-Identifier: GPL-2.0-only
/*
 * A CPU that comes online gets its rings before it runs, so that the event path
 * never finds one missing, and its counters before it runs any user task.
 */
#include <linux/cpuhotplug.h>
#include <linux/poll.h>

#include "session/cpu.h"

static enum cpuhp_state sr_prepare_state, sr_online_state;

/* Without memory for a ring the CPU stays offline, as it would for ftrace. */
static int sr_hotplug_prepare(unsigned int cpu, struct hlist_node *node)
{
	return sr_cpu_create(container_of(node, struct sr_session, prepare_node), cpu);
}

static void sr_hotplug_revive(struct work_struct *work)
{
	struct sr_session *session = container_of(work, struct sr_session, revive);
	/* Pairs with sr_hotplug_online(): perf is ready on each CPU that has asked. */
	u32 asked = smp_load_acquire(&session->revivals_asked);

	sr_sources_cpu_online(session);
	WRITE_ONCE(session->revivals_done, asked);
	wake_up(&session->revived);
}

static int sr_hotplug_online(unsigned int cpu, struct hlist_node *node)
{
	struct sr_session *session = container_of(node, struct sr_session, online_node);
	u32 asked = session->revivals_asked + 1;

	/*
	 * A worker that is late for an earlier CPU must not pass for ours. Pairs with its acquire.
	 */
	smp_store_release(&session->revivals_asked, asked);
	/*
	 * Making a counter takes tracing's event mutex, whose holder may be waiting
	 * for the hotplug lock. So a worker does it, and our wait for that has an end.
	 */
	queue_work(sr_unbound_wq, &session->revive);
	if (!wait_event_timeout(session->revived, READ_ONCE(session->revivals_done) == asked,
				2 * HZ))
		atomic_inc(&sr_cpu_find(session, cpu)->attach_failures);

	atomic_inc(&session->hotplugs);
	wake_up_interruptible_poll(&session->pollers, EPOLLPRI);
	return 0;
}

/* Gives @session a ring on every CPU that is online, or comes online later. */
int sr_hotplug_join(struct sr_session *session)
{
	int err;

	INIT_WORK(&session->revive, sr_hotplug_revive);
	init_waitqueue_head(&session->revived);
	err = cpuhp_state_add_instance(sr_prepare_state, &session->prepare_node);
	if (!err)
		err = cpuhp_state_add_instance_nocalls(sr_online_state, &session->online_node);
	return err;
}

void sr_hotplug_stop_reviving(struct sr_session *session)
{
	if (hlist_unhashed(&session->online_node))
		return;
	cpuhp_state_remove_instance_nocalls(sr_online_state, &session->online_node);
	cancel_work_sync(&session->revive);
}

/* Only once no source is attached. Both undo as much as sr_hotplug_join() got done. */
void sr_hotplug_leave(struct sr_session *session)
{
	if (!hlist_unhashed(&session->prepare_node))
		cpuhp_state_remove_instance_nocalls(sr_prepare_state, &session->prepare_node);
}

int sr_hotplug_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "stackring:prepare",
					    sr_hotplug_prepare, NULL);

	if (state < 0)
		return state;
	sr_prepare_state = state;

	state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "stackring:online",
					sr_hotplug_online, NULL);
	if (state < 0) {
		cpuhp_remove_multi_state(sr_prepare_state);
		return state;
	}
	sr_online_state = state;
	return 0;
}

void sr_hotplug_exit(void)
{
	cpuhp_remove_multi_state(sr_online_state);
	cpuhp_remove_multi_state(sr_prepare_state);
}
