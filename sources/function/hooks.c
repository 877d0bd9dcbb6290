// SPDX-License-Identifier: GPL-2.0-only
/* A session's function hooks as a whole: arming them, asking after them, and taking them down. */
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "sources/function/function.h"
#include "sources/sources.h"

DEFINE_MUTEX(sr_hooks_lock);
LIST_HEAD(sr_all_hooks);

/* Afterwards no handler is running. */
static void sr_hooks_disarm(struct sr_hooks *hooks)
{
	struct sr_functions *source;

	lockdep_assert_held(&sr_hooks_lock);
	WRITE_ONCE(hooks->is_off, true);
	sr_batches_remove(hooks);
	if (SR_FPROBE)
		return;
	list_for_each_entry(source, &hooks->sources, node) {
		sr_for_each_hooked(hooked, source) {
			if (hooked->kretprobe)
				sr_hooked_remove(source, hooked);
		}
	}
	sr_kretprobes_flush();
}

static void sr_disarm_work(struct work_struct *work)
{
	mutex_lock(&sr_hooks_lock);
	sr_hooks_disarm(container_of(work, struct sr_hooks, disarm));
	mutex_unlock(&sr_hooks_lock);
}

static struct sr_hooks *sr_hooks_create(struct sr_session *session, bool is_steady)
{
	struct sr_hooks *hooks = kzalloc(sizeof(*hooks), GFP_KERNEL);

	if (!hooks)
		return NULL;
	hooks->cpus = alloc_percpu(struct sr_hooks_cpu);
	if (!hooks->cpus) {
		kfree(hooks);
		return NULL;
	}
	hooks->session = session;
	hooks->is_steady = is_steady;
	hooks->is_off = !is_steady && session->hooks_starved;
	INIT_LIST_HEAD(&hooks->sources);
	INIT_LIST_HEAD(&hooks->batches);
	INIT_WORK(&hooks->disarm, sr_disarm_work);
	sr_watchdog_init(hooks);
	list_add(&hooks->node, &sr_all_hooks);
	return hooks;
}

/* Under the session's lock. If this leaves @source->hooks set, the caller has to put that. */
int sr_hooks_join(struct sr_functions *source)
{
	struct sr_session *session = source->source.session;
	bool is_steady = source->how & SR_HOW_STEADY;
	struct sr_hooks *hooks;
	int err = -ENOMEM;

	mutex_lock(&sr_hooks_lock);
	hooks = session->hooks[is_steady] ?: sr_hooks_create(session, is_steady);
	if (!hooks)
		goto out;
	session->hooks[is_steady] = hooks;
	source->hooks = hooks;
	hooks->users++;
	if (source->how & SR_HOW_GATED && !hooks->gates) {
		hooks->gates = __vmalloc(PID_MAX_LIMIT * sizeof(*hooks->gates),
					 GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
		if (!hooks->gates)
			goto out;
		/* See sr_thread_gate(). */
		hooks->gates->depth = 1;
	}
	list_add_tail(&source->node, &hooks->sources);
	err = 0;
out:
	mutex_unlock(&sr_hooks_lock);
	return err;
}

/*
 * A source leaves either because none of its functions is left, or with its session. In the second
 * case the first to leave takes all the hooks down, which is much quicker than one by one.
 */
void sr_hooks_leave(struct sr_functions *source)
{
	mutex_lock(&sr_hooks_lock);
	if (source->source.session->ended && !source->hooks->has_ended) {
		source->hooks->has_ended = true;
		sr_hooks_disarm(source->hooks);
	}
	list_del(&source->node);
	mutex_unlock(&sr_hooks_lock);
}

void sr_hooks_put(struct sr_hooks *hooks)
{
	bool is_last;

	mutex_lock(&sr_hooks_lock);
	is_last = !--hooks->users;
	if (is_last) {
		sr_hooks_disarm(hooks);
		hooks->session->hooks[hooks->is_steady] = NULL;
		list_del(&hooks->node);
	}
	mutex_unlock(&sr_hooks_lock);
	if (!is_last)
		return;
	sr_watchdog_destroy(hooks);
	cancel_work_sync(&hooks->disarm);
	if (hooks->is_stuck)
		return;
	free_percpu(hooks->cpus);
	vfree(hooks->gates);
	kfree(hooks);
}

/* A module may have gone between a request and its arming. */
static void sr_drop_stale_sites(struct sr_hooks *hooks)
{
	struct sr_functions *source;

	list_for_each_entry(source, &hooks->sources, node) {
		sr_for_each_hooked(hooked, source) {
			if (sr_is_pending(hooked) && !sr_site_exists(hooked->site))
				sr_hooked_remove(source, hooked);
		}
		cond_resched();
	}
}

static int sr_arm_kretprobes(struct sr_hooks *hooks)
{
	struct sr_functions *source;

	list_for_each_entry(source, &hooks->sources, node) {
		sr_for_each_hooked(hooked, source) {
			int err = hooked->kretprobe && !hooked->is_armed ?
				  sr_kretprobe_arm(hooked->kretprobe) : 0;

			if (err || fatal_signal_pending(current))
				return err ?: -EINTR;
			hooked->is_armed |= !!hooked->kretprobe;
		}
	}
	return 0;
}

int sr_hooks_arm(struct sr_hooks *hooks)
{
	int err;

	lockdep_assert_held(&sr_hooks_lock);
	if (READ_ONCE(hooks->is_off))
		return 0;
	err = sr_batches_arm(hooks);
	if (err == -EINVAL || err == -ENOENT) {
		sr_drop_stale_sites(hooks);
		err = sr_batches_arm(hooks);
	}
	return err || SR_FPROBE ? err : sr_arm_kretprobes(hooks);
}

static u64 sr_hooks_missed(const struct sr_hooks *hooks)
{
	const struct sr_functions *source;
	const struct sr_batch *batch;
	u64 missed = 0;

	list_for_each_entry(batch, &hooks->batches, node)
		missed += batch->kind->missed(batch);
	list_for_each_entry(source, &hooks->sources, node) {
		for (u32 i = 0; !SR_FPROBE && i < source->count; i++) {
			if (source->hooked[i].kretprobe)
				missed += sr_kretprobe_missed(source->hooked[i].kretprobe);
		}
	}
	return missed;
}

int sr_functions_hooking(struct sr_session *session, struct sr_hooking *request)
{
	int err = 0;

	if (request->flags & ~SR_HOOKING_ARM)
		return -EINVAL;
	/* Another session may hold the lock for a long time, and most have no hooks. */
	if (!READ_ONCE(session->hooks[0]) && !READ_ONCE(session->hooks[1])) {
		request->missed = atomic64_read(&session->hooks_missed);
	} else {
		mutex_lock(&sr_hooks_lock);
		for (int i = 0; i < ARRAY_SIZE(session->hooks) && !err; i++) {
			if (session->hooks[i] && request->flags & SR_HOOKING_ARM)
				err = sr_hooks_arm(session->hooks[i]);
		}
		request->missed = atomic64_read(&session->hooks_missed) +
				  (session->hooks[0] ? sr_hooks_missed(session->hooks[0]) : 0);
		mutex_unlock(&sr_hooks_lock);
	}
	request->starved = READ_ONCE(session->hooks_starved);
	return err;
}
