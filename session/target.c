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
	if (err || cpumask_empty(&target->cpus) || !cpumask_subset(&target->cpus, cpu_possible_mask))
		return -ENXIO;
	return 0;
}

int sr_target_init(struct sr_target *target, const struct sr_config *config)
{
	int err = sr_target_set_cpus(target, u64_to_user_ptr(config->cpus));

	if (err)
		return err;
	target->everyone = !config->cgroup && !(config->flags & SR_CONFIG_FOLLOW);
	if (config->cgroup) {
		struct cgroup *cgroup = cgroup_get_from_id(config->cgroup);

		if (IS_ERR_OR_NULL(cgroup))
			return -ENOENT;
		target->cgroup = cgroup;
	}
	return config->flags & SR_CONFIG_FOLLOW ? sr_follower_init(&target->follower) : 0;
}

void sr_target_free(struct sr_target *target)
{
	sr_follower_free(&target->follower);
	if (target->cgroup)
		cgroup_put(target->cgroup);
}
