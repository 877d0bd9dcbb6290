// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/string.h>

#include "session/target.h"

static int sr_target_set_cpus(struct sr_target *target, const char __user *list)
{
	char *text;
	int err;

	cpumask_copy(&target->cpus, cpu_possible_mask);
	if (!list)
		return 0;
	text = strndup_user(list, PAGE_SIZE);
	if (IS_ERR(text))
		return PTR_ERR(text);
	err = cpulist_parse(text, &target->cpus);
	kfree(text);
	if (err || cpumask_empty(&target->cpus) ||
	    !cpumask_subset(&target->cpus, cpu_possible_mask))
		return -ENXIO;
	target->some_cpus = true;
	return 0;
}

int sr_target_init(struct sr_target *target, const struct sr_config *config)
{
	int err = sr_target_set_cpus(target, u64_to_user_ptr(config->cpus));

	if (err)
		return err;
	if (config->flags & SR_CONFIG_CAUSES) {
		target->links = sr_links_create();
		if (!target->links)
			return -ENOMEM;
	}
	memcpy(target->comms, config->comms, sizeof(target->comms));
	target->narrow = config->cgroup || **config->comms;
	target->everyone = !target->narrow && !(config->flags & SR_CONFIG_FOLLOW);
	if (config->cgroup) {
		struct cgroup *cgroup = cgroup_get_from_id(config->cgroup);

		if (IS_ERR_OR_NULL(cgroup))
			return -ENOENT;
		target->cgroup = cgroup;
	}
	return config->flags & SR_CONFIG_FOLLOW ? sr_follower_init(&target->follower) : 0;
}

/* It calls nothing, since any function may be hooked. */
static __always_inline bool sr_comm_fits(const char *wanted, const char *comm)
{
	for (int i = 0; i < SR_COMM_SIZE && wanted[i] != '*'; i++) {
		if (wanted[i] != READ_ONCE(comm[i]))
			return false;
		if (!wanted[i])
			break;
	}
	return true;
}

/* Any context, with preemption off. A thread that has been reaped may have no leader any more. */
bool sr_target_names(const struct sr_target *target, struct task_struct *task)
{
	const struct task_struct *leader = pid_alive(task) ? READ_ONCE(task->group_leader) : task;

	for (int i = 0; i < SR_COMMS_MAX && *target->comms[i]; i++) {
		if (sr_comm_fits(target->comms[i], task->comm) ||
		    sr_comm_fits(target->comms[i], leader->comm))
			return true;
	}
	return false;
}

/* Deferred work is the target's if that has queued it, or has chosen the thread that runs it. */
bool sr_target_has_deferred(const struct sr_target *target, struct task_struct *task,
			    enum sr_event_context context)
{
	const struct sr_interval *interval = sr_interval_of(target->links, task, context);

	if (interval && READ_ONCE(interval->cause.count))
		return !READ_ONCE(target->closed);
	if (interval && !sr_context_is_task(context) && sr_target_is_chosen(target))
		return false;
	return sr_target_has_task(target, task, context);
}

/* Returns the process's id in the initial namespace. The caller holds the session's lock. */
int sr_target_ignore(struct sr_target *target, pid_t pid)
{
	struct task_struct *task;
	struct pid *process;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	process = task ? get_pid(task_tgid(task)) : NULL;
	rcu_read_unlock();
	if (!process)
		return -ESRCH;

	for (int i = 0; i < SR_IGNORED_MAX; i++) {
		struct pid *old = target->ignored[i];

		if (old && old != process && pid_has_task(old, PIDTYPE_TGID))
			continue;
		/* The event path only compares these, so the old one may go at once. */
		WRITE_ONCE(target->ignored[i], process);
		put_pid(old);
		WRITE_ONCE(target->narrow, true);
		WRITE_ONCE(target->everyone, false);
		return pid_nr(process);
	}
	put_pid(process);
	return -ENOSPC;
}

void sr_target_close(struct sr_target *target)
{
	WRITE_ONCE(target->closed, true);
	WRITE_ONCE(target->narrow, true);
	WRITE_ONCE(target->everyone, false);
}

void sr_target_free(struct sr_target *target)
{
	for (int i = 0; i < SR_IGNORED_MAX; i++)
		put_pid(target->ignored[i]);
	sr_follower_free(&target->follower);
	sr_links_destroy(target->links);
	if (target->cgroup)
		cgroup_put(target->cgroup);
}
