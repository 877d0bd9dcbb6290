// SPDX-License-Identifier: GPL-2.0-only
/*
 * A source usually pins the module of its event, and so must wait for that to be live: one whose
 * init fails is freed however it is pinned.
 *
 * With SR_CONFIG_AWAIT_MODULES, a module's loader is held up between the making of its events and
 * its init, while the reader adds sources. What keeps those safe is not a reference but the
 * notifier below, which detaches them before the events are freed, on a failed init as on an rmmod.
 * So that there can be an rmmod, each reference that tracefs or perf takes for them is put at once,
 * and taken again just before that one lets go of it.
 */
#include <linux/sched/jobctl.h>

#include "session/modules.h"

struct sr_loader {
	struct list_head node;
	const struct module *module;
	u32 turn;			/* sr_loads, with it counted */
	struct completion may_go_on;
};

DEFINE_MUTEX(sr_modules_lock);
static LIST_HEAD(sr_sessions);
static LIST_HEAD(sr_loaders);
static u32 sr_loads;

/* Returns whether the session has yet to deal with the load that had this @turn. */
static bool sr_session_owes(const struct sr_session *session, u32 turn)
{
	lockdep_assert_held(&sr_modules_lock);
	return session->flags & SR_CONFIG_AWAIT_MODULES && READ_ONCE(session->active) &&
	       sr_loads - turn < session->loads_begun - session->loads_done;
}

static void sr_release_loaders(void)
{
	const struct sr_session *session;
	struct sr_loader *loader;

	list_for_each_entry(loader, &sr_loaders, node) {
		bool is_awaited = false;

		list_for_each_entry(session, &sr_sessions, modules_node)
			is_awaited |= !session->is_late && sr_session_owes(session, loader->turn);
		if (!is_awaited)
			complete(&loader->may_go_on);
	}
}

static bool sr_reader_is_attaching(const struct sr_session *session)
{
	struct task_struct *task;
	bool runs;

	rcu_read_lock();
	task = pid_task(session->creator, PIDTYPE_TGID);
	runs = task && !task_is_stopped_or_traced(task);
	rcu_read_unlock();
	return runs && session->loads_seen != session->loads_done;
}

/*
 * Waits for the readers to add their sources. The machine does not wait for a reader that is
 * stopped, or has not begun, when a notice period ends.
 */
static void sr_loader_wait(struct sr_loader *loader)
{
	const unsigned long notice = msecs_to_jiffies(SR_LOAD_NOTICE_MS);
	const unsigned long deadline = jiffies + SR_LOAD_WAIT_SECONDS * HZ;
	struct sr_session *session;

	while (!wait_for_completion_killable_timeout(&loader->may_go_on, notice)) {
		mutex_lock(&sr_modules_lock);
		list_for_each_entry(session, &sr_sessions, modules_node) {
			if (sr_session_owes(session, loader->turn))
				session->is_late |= !sr_reader_is_attaching(session) ||
						    time_after_eq(jiffies, deadline);
		}
		sr_release_loaders();
		mutex_unlock(&sr_modules_lock);
	}
}

static int sr_module_coming(struct notifier_block *block, unsigned long state, void *module)
{
	struct sr_loader loader = { .module = module };
	struct sr_session *session;

	if (state != MODULE_STATE_COMING)
		return NOTIFY_DONE;
	init_completion(&loader.may_go_on);
	mutex_lock(&sr_modules_lock);
	loader.turn = ++sr_loads;
	list_add(&loader.node, &sr_loaders);
	list_for_each_entry(session, &sr_sessions, modules_node) {
		if (session->flags & SR_CONFIG_AWAIT_MODULES) {
			WRITE_ONCE(session->loads_begun, session->loads_begun + 1);
			wake_up_all(&session->pollers);
		}
	}
	sr_release_loaders();
	mutex_unlock(&sr_modules_lock);

	sr_loader_wait(&loader);

	mutex_lock(&sr_modules_lock);
	list_del(&loader.node);
	list_for_each_entry(session, &sr_sessions, modules_node)
		session->loads_missed += sr_session_owes(session, loader.turn);
	mutex_unlock(&sr_modules_lock);
	return NOTIFY_OK;
}

/* A module that goes live is about to lose its init sections. */
static int sr_module_going(struct notifier_block *block, unsigned long state, void *module)
{
	struct sr_session *session;

	if (state != MODULE_STATE_GOING && state != MODULE_STATE_LIVE)
		return NOTIFY_DONE;
	mutex_lock(&sr_modules_lock);
	/*
	 * When a notifier has failed the load, the loader sets GOING only after the events are
	 * freed. Set it now, so that nobody pins one of them meanwhile.
	 */
	if (state == MODULE_STATE_GOING)
		WRITE_ONCE(((struct module *)module)->state, MODULE_STATE_GOING);
	list_for_each_entry(session, &sr_sessions, modules_node)
		sr_sources_drop(session, module, state == MODULE_STATE_LIVE);
	mutex_unlock(&sr_modules_lock);
	return NOTIFY_OK;
}

/* It runs last, so that no other notifier can fail a load whose events we have attached. */
static struct notifier_block sr_coming_notifier = {
	.notifier_call = sr_module_coming, .priority = INT_MIN
};
/* It runs before tracing's own notifier, which frees the module's events. */
static struct notifier_block sr_going_notifier = {
	.notifier_call = sr_module_going, .priority = 2
};

bool sr_module_may_be_traced(const struct sr_session *session, const struct module *module)
{
	const struct sr_loader *loader;

	lockdep_assert_held(&sr_modules_lock);
	list_for_each_entry(loader, &sr_loaders, node) {
		if (loader->module == module)
			return session->flags & SR_CONFIG_AWAIT_MODULES;
	}
	return !module || READ_ONCE(module->state) == MODULE_STATE_LIVE;
}

/*
 * try_module_get() fails between rmmod's last put and GOING. Wait for GOING before forcing a
 * reference, or others could take theirs on the strength of ours.
 */
void sr_module_retake(struct module *module)
{
	while (!try_module_get(module)) {
		if (READ_ONCE(module->state) == MODULE_STATE_GOING) {
			__module_get(module);
			return;
		}
		schedule_timeout_uninterruptible(1);
	}
}

static void sr_name_latest_loader(struct sr_loads *loads)
{
	const struct sr_loader *loader = list_first_entry_or_null(&sr_loaders, struct sr_loader,
								  node);

	lockdep_assert_held(&sr_modules_lock);
	strscpy_pad(loads->module, loader ? loader->module->name : "", sizeof(loads->module));
	memset(loads->build_id, 0, sizeof(loads->build_id));
	loads->reserved = 0;
	if (loader)
		sr_find_build_id(loader->module, loads->build_id);
}

int sr_modules_loads(struct sr_session *session, struct sr_loads *loads)
{
	int err = -EINVAL;

	mutex_lock(&sr_modules_lock);
	if (session->flags & SR_CONFIG_AWAIT_MODULES &&
	    loads->done - session->loads_done <= session->loads_begun - session->loads_done) {
		WRITE_ONCE(session->loads_done, loads->done);
		session->is_late = false;
		session->loads_seen = session->loads_begun;
		loads->begun = session->loads_begun;
		loads->missed = session->loads_missed;
		sr_name_latest_loader(loads);
		sr_release_loaders();
		err = 0;
	}
	mutex_unlock(&sr_modules_lock);
	return err;
}

void sr_modules_release(void)
{
	mutex_lock(&sr_modules_lock);
	sr_release_loaders();
	mutex_unlock(&sr_modules_lock);
}

void sr_modules_join(struct sr_session *session)
{
	mutex_lock(&sr_modules_lock);
	list_add(&session->modules_node, &sr_sessions);
	mutex_unlock(&sr_modules_lock);
}

void sr_modules_leave(struct sr_session *session)
{
	mutex_lock(&sr_modules_lock);
	list_del(&session->modules_node);
	mutex_unlock(&sr_modules_lock);
}

int sr_modules_init(void)
{
	int err;

	err = register_module_notifier(&sr_going_notifier);
	if (err)
		return err;
	err = register_module_notifier(&sr_coming_notifier);
	if (err)
		unregister_module_notifier(&sr_going_notifier);
	return err;
}

void sr_modules_exit(void)
{
	unregister_module_notifier(&sr_coming_notifier);
	unregister_module_notifier(&sr_going_notifier);
}
