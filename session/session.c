// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "session/cpu.h"
#include "session/source.h"

#define SR_CONFIG_FLAGS (SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS | SR_CONFIG_FOLLOW | \
			 SR_CONFIG_OWN_EVENTS | SR_CONFIG_VERIFY)

static int sr_session_set_up(struct sr_session *session, const struct sr_config *config)
{
	int err;

	if (config->flags & ~SR_CONFIG_FLAGS || config->reserved)
		return -EINVAL;
	if (config->flags & SR_CONFIG_USER_STACKS && !SR_USER_STACKS)
		return -EOPNOTSUPP;
	session->flags = config->flags;
	if (!(config->flags & SR_CONFIG_OWN_EVENTS))
		session->reader = get_pid(task_tgid(current));

	err = sr_geometry_init(&session->geometry, config, num_present_cpus());
	if (err)
		return err;
	/* Refuse at once what could only be had by squeezing everything else out. */
	if (sr_geometry_cpu_size(&session->geometry) / PAGE_SIZE * num_online_cpus() >
	    si_mem_available())
		return -ENOMEM;

	session->cpus = alloc_percpu(struct sr_cpu *);
	if (!session->cpus)
		return -ENOMEM;
	err = sr_hotplug_join(session);
	if (!err && config->flags & SR_CONFIG_FOLLOW)
		err = sr_follower_init(&session->follower);
	return err;
}

struct sr_session *sr_session_create(const struct sr_config *config)
{
	struct sr_session *session = kzalloc(sizeof(*session), GFP_KERNEL);
	int err;

	if (!session)
		return ERR_PTR(-ENOMEM);
	mutex_init(&session->lock);
	INIT_LIST_HEAD(&session->sources);
	init_waitqueue_head(&session->readers);

	err = sr_session_set_up(session, config);
	if (err) {
		sr_session_destroy(session);
		return ERR_PTR(err);
	}
	return session;
}

/* Also takes a session that was only partly set up. */
void sr_session_destroy(struct sr_session *session)
{
	unsigned int cpu;

	WRITE_ONCE(session->active, false);
	sr_hotplug_stop_reviving(session);
	sr_sources_detach(session);
	sr_follower_detach(&session->follower);
	tracepoint_synchronize_unregister();
	sr_hotplug_leave(session);

	sr_sources_free(session);
	sr_follower_free(&session->follower);
	if (session->cpus) {
		for_each_possible_cpu(cpu)
			sr_cpu_destroy(sr_cpu_find(session, cpu));
		free_percpu(session->cpus);
	}
	put_pid(session->reader);
	mutex_destroy(&session->lock);
	kfree(session);
}

/* Starts or stops all sources at once. After a stop, every event is published or counted. */
void sr_session_set_active(struct sr_session *session, bool active)
{
	mutex_lock(&session->lock);
	WRITE_ONCE(session->active, active);
	/* The event path runs with preemption off, so a grace period outlasts it. */
	if (!active)
		synchronize_rcu();
	mutex_unlock(&session->lock);
}

void sr_session_info(struct sr_session *session, struct sr_info *info)
{
	const struct sr_geometry *geometry = &session->geometry;

	info->cpus = nr_cpu_ids;
	info->writers = SR_LEVELS;
	info->clock = CLOCK_MONOTONIC;
	info->chunks = geometry->chunks;
	info->chunk_size = geometry->chunk_size;
	info->header_size = PAGE_SIZE;
	info->max_depth = geometry->depth;
	info->map_size = sr_geometry_map_size(geometry);
	info->map_stride = info->map_size;
	info->cpu_memory = sr_geometry_cpu_size(geometry);
	info->stats = SR_STATS;
	info->hotplugs = atomic_read(&session->hotplugs);
	WRITE_ONCE(session->hotplugs_reported, info->hotplugs);
}
