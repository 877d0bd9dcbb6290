/* SPDX-License-Identifier: GPL-2.0-only */
/* Whose events a session wants: by process, by cgroup and by CPU. */
#ifndef SR_SESSION_TARGET_H
#define SR_SESSION_TARGET_H

#include <linux/cgroup.h>
#include <linux/cpumask.h>

#include "session/follow.h"

struct sr_target {
	bool everyone;			/* neither of the next two is in use */
	struct sr_follower follower;
	struct cgroup *cgroup;		/* or NULL */
	struct cpumask cpus;
};

/* The caller detaches the follower and frees the target even if this fails. */
int sr_target_init(struct sr_target *target, const struct sr_config *config);
void sr_target_free(struct sr_target *target);

/* Any context, with preemption off. */
static __always_inline bool sr_target_has(const struct sr_target *target, struct task_struct *task)
{
	if (target->everyone)
		return true;
	if (target->follower.followed && !test_bit(task->tgid, target->follower.followed))
		return false;
	return likely(!target->cgroup) || task_under_cgroup_hierarchy(task, target->cgroup);
}

#endif
