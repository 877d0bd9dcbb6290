/* SPDX-License-Identifier: GPL-2.0-only */
/* Whose events a session wants: by process, by name, by cgroup and by CPU. */
#ifndef SR_SESSION_TARGET_H
#define SR_SESSION_TARGET_H

#include <linux/cgroup.h>
#include <linux/cpumask.h>
#include <linux/sched/signal.h>

#include "session/follow.h"
#include "session/links.h"

struct sr_target {
	bool everyone;			/* it has no follower, and is not narrow */
	bool narrow;			/* it is closed, or uses one of the three after @follower */
	bool closed;			/* nobody is wanted any more */
	bool some_cpus;			/* @cpus may leave some out */
	struct sr_links *links;		/* or NULL */
	struct sr_follower follower;
	struct cgroup *cgroup;		/* or NULL */
	struct pid *ignored[SR_IGNORED_MAX];	/* filled from the first on, and never emptied */
	char comms[SR_COMMS_MAX][SR_COMM_SIZE];	/* as in struct sr_config */
	struct cpumask cpus;
};

/* The caller detaches the follower and frees the target even if this fails. */
int sr_target_init(struct sr_target *target, const struct sr_config *config);
void sr_target_free(struct sr_target *target);
int sr_target_ignore(struct sr_target *target, pid_t pid);
void sr_target_close(struct sr_target *target);
bool sr_target_names(const struct sr_target *target, struct task_struct *task);
bool sr_target_has_deferred(const struct sr_target *target, struct task_struct *task,
			    enum sr_event_context context);

static __always_inline bool sr_target_ignores(const struct sr_target *target,
					      struct task_struct *task)
{
	for (int i = 0; i < SR_IGNORED_MAX && READ_ONCE(target->ignored[i]); i++) {
		if (READ_ONCE(target->ignored[i]) == task_tgid(task))
			return true;
	}
	return false;
}

/* Says whether it has only some tasks, and not all but a few. */
static inline bool sr_target_is_chosen(const struct sr_target *target)
{
	return target->follower.followed || target->cgroup || **target->comms;
}

/*
 * An interrupt that happens to strike an ignored process is not that process's doing, and is
 * still wanted.
 */
static __always_inline bool sr_target_has_task(const struct sr_target *target,
					       struct task_struct *task,
					       enum sr_event_context context)
{
	if (target->follower.followed && !test_bit(task->tgid, target->follower.followed))
		return false;
	if (likely(!READ_ONCE(target->narrow)))
		return true;
	return (!target->cgroup || task_under_cgroup_hierarchy(task, target->cgroup)) &&
	       !READ_ONCE(target->closed) && (!**target->comms || sr_target_names(target, task)) &&
	       (!sr_target_ignores(target, task) || !sr_context_is_task(context));
}

/* Any context, with preemption off. */
static __always_inline bool sr_target_has(const struct sr_target *target, struct task_struct *task,
					  enum sr_event_context context)
{
	if (likely(READ_ONCE(target->everyone)))
		return true;
	if (unlikely(target->links) && unlikely(sr_may_be_deferred(target->links, task, context)))
		return sr_target_has_deferred(target, task, context);
	return sr_target_has_task(target, task, context);
}

#endif
