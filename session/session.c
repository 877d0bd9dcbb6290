// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>
#include <linux/vmalloc.h>

#include "context/user/rules.h"
#include "session/cpu.h"
#include "session/modules.h"

#define SR_CONFIG_FLAGS (SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS | SR_CONFIG_FOLLOW | \
			 SR_CONFIG_OWN_EVENTS | SR_CONFIG_VERIFY | SR_CONFIG_BEYOND_FP | \
			 SR_CONFIG_AWAIT_MODULES | SR_CONFIG_AGGREGATE | SR_CONFIG_CAUSES)

static int sr_config_check(const struct sr_config *config)
{
	bool awaits_modules = config->flags & SR_CONFIG_AWAIT_MODULES;

	if (config->flags & ~SR_CONFIG_FLAGS || config->when_full > SR_FULL_STALL_THEN_DROP ||
	    (config->flags & SR_CONFIG_AGGREGATE ? config->flags & SR_CONFIG_CAUSES :
	     config->interval) ||
	    (config->history ? !config->name[0] || awaits_modules : config->max_age))
		return -EINVAL;
	if (awaits_modules && !capable(CAP_SYS_MODULE))
		return -EACCES;
	return 0;
}

static int sr_session_set_up(struct sr_session *session, const struct sr_config *config)
{
	int err = sr_config_check(config) ?:
		  sr_geometry_init(&session->geometry, config, num_present_cpus(),
				   totalram_pages() * PAGE_SIZE);

	if (err)
		return err;
	/* Refuse at once what could only be had by squeezing everything else out. */
	if ((sr_geometry_cpu_size(&session->geometry) * num_online_cpus() + config->history) /
	    PAGE_SIZE > si_mem_available())
		return -ENOMEM;

	session->cpus = alloc_percpu(struct sr_cpu *);
	if (!session->cpus)
		return -ENOMEM;
	if (session->flags & SR_CONFIG_USER_RULES) {
		session->user_rules = sr_user_rules_create(session->geometry.rules_memory);
		session->maps = sr_maps_create(session->geometry.maps_slots);
		if (!session->user_rules || !session->maps)
			return -ENOMEM;
	}
	err = sr_target_init(&session->target, config);
	if (!err && session->consumer->create)
		err = session->consumer->create(session, config);
	if (!err)
		err = sr_hotplug_join(session);
	if (!err && config->name[0])
		err = sr_name_add(session, config->name);
	return err;
}

struct sr_session *sr_session_create(const struct sr_config *config,
				     const struct sr_consumer *consumer)
{
	struct sr_session *session = kzalloc(sizeof(*session), GFP_KERNEL);
	int err;

	if (!session)
		return ERR_PTR(-ENOMEM);
	session->flags = sr_config_flags(config);
	session->consumer = consumer;
	session->markers.session = session;
	session->markers.id = SR_SOURCE_MARKER;
	session->markers.fields_max = SR_MARKER_MAX;
	session->when_full = config->when_full;
	session->epoch = &session->no_epoch;
	session->created = ktime_get_ns();
	session->creator_id = current->tgid;
	session->creator = get_pid(task_tgid(current));
	if (task_active_pid_ns(current) != &init_pid_ns)
		session->pid_ns = get_pid_ns(task_active_pid_ns(current));
	atomic_inc(&sr_session_count);
	kref_init(&session->references);
	mutex_init(&session->lock);
	INIT_LIST_HEAD(&session->sources);
	init_waitqueue_head(&session->pollers);
	init_waitqueue_head(&session->stalled);
	sr_flushing_init(session, config);
	sr_modules_join(session);

	err = sr_session_set_up(session, config);
	if (err) {
		sr_session_end(session);
		sr_session_put(session);
		return ERR_PTR(err);
	}
	return session;
}

/* Starts all sources at once. From here on a history lasts until sr_session_end(). */
int sr_session_start(struct sr_session *session, bool hold_module)
{
	int err = 0;

	mutex_lock(&session->lock);
	if (session->ended) {
		err = -ENODEV;
	} else if (session->consumer->keep && !session->kept) {
		WRITE_ONCE(session->kept, true);
		session->consumer->keep(session);
		kref_get(&session->references);
		session->holds_module = hold_module;
		if (hold_module)
			__module_get(THIS_MODULE);
	}
	WRITE_ONCE(session->active, !err);
	if (!err)
		sr_flushing_start(session);
	mutex_unlock(&session->lock);
	return err;
}

/* Afterwards, every event has been published or counted. */
void sr_session_stop(struct sr_session *session)
{
	mutex_lock(&session->lock);
	WRITE_ONCE(session->active, false);
	/* The event path runs with preemption off, so a grace period outlasts it. */
	synchronize_rcu();
	sr_session_flush_stopped(session);
	mutex_unlock(&session->lock);
	sr_markers_retry(session);
	sr_modules_release();
}

/*
 * Lets go of everything but memory. The caller holds a reference, and the module.
 * Also takes a session that was only partly set up, or has ended already.
 */
void sr_session_end(struct sr_session *session)
{
	bool ended;

	mutex_lock(&session->lock);
	WRITE_ONCE(session->active, false);
	ended = session->ended;
	WRITE_ONCE(session->ended, true);
	mutex_unlock(&session->lock);
	if (ended)
		return;

	sr_flushing_end(session);
	sr_markers_retry(session);
	sr_modules_release();
	if (session->kept)
		session->consumer->end(session);
	sr_name_remove(session);
	sr_hotplug_stop_reviving(session);
	sr_follower_detach(&session->target.follower);
	sr_sources_remove(session);
	sr_modules_leave(session);
	sr_hotplug_leave(session);

	if (session->holds_module)
		module_put(THIS_MODULE);
	if (session->kept)
		sr_session_put(session);
}

static void sr_session_free(struct kref *references)
{
	struct sr_session *session = container_of(references, struct sr_session, references);
	unsigned int cpu;

	if (session->consumer->destroy)
		session->consumer->destroy(session);
	if (session->cpus) {
		for_each_possible_cpu(cpu)
			sr_cpu_destroy(sr_cpu_find(session, cpu));
		free_percpu(session->cpus);
	}
	vfree(session->pairs);
	sr_user_rules_destroy(session->user_rules);
	vfree(session->maps);
	sr_target_free(&session->target);
	if (session->pid_ns)
		put_pid_ns(session->pid_ns);
	put_pid(session->creator);
	mutex_destroy(&session->flush_lock);
	mutex_destroy(&session->lock);
	kfree(session);
	atomic_dec(&sr_session_count);
}

void sr_session_put(struct sr_session *session)
{
	kref_put(&session->references, sr_session_free);
}

void sr_session_info(struct sr_session *session, struct sr_info *info)
{
	const struct sr_geometry *geometry = &session->geometry;

	*info = (struct sr_info) {
		.cpus = nr_cpu_ids,
		.writers = SR_LEVELS,
		.clock = CLOCK_MONOTONIC,
		.chunks = geometry->chunks,
		.chunk_size = geometry->chunk_size,
		.header_size = PAGE_SIZE,
		.max_depth = geometry->depth,
		.map_size = sr_geometry_map_size(geometry),
		.map_stride = sr_geometry_map_size(geometry),
		.cpu_memory = sr_geometry_cpu_size(geometry),
		.stats = SR_STATS,
		.hotplugs = atomic_read(&session->hotplugs),
		.flags = session->flags,
		.sources = READ_ONCE(session->source_count),
		.reader = session->consumer->state(session),
		.when_full = session->when_full,
		.created = session->created,
		.rules_memory = geometry->rules_memory,
	};
}
