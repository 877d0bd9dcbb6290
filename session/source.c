// SPDX-License-Identifier: GPL-2.0-only
/* A session's list of sources, whatever their kinds. */
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "session/session.h"

#define SR_PERF_EVENTS_UNHURRIED 16

struct sr_source *sr_source_alloc(struct sr_session *session, const struct sr_source_ops *ops)
{
	struct sr_source *source = kzalloc(ops->size, GFP_KERNEL);

	if (source) {
		source->session = session;
		source->ops = ops;
	}
	return source;
}

/* Frees a source that has not been installed. */
void sr_source_free(struct sr_source *source)
{
	if (!source->is_gone)
		source->ops->destroy(source);
	kfree(source->keying);
	kfree(source->filter);
	kfree(source);
}

static int sr_source_check(const struct sr_session *session, const struct sr_source *source)
{
	const struct sr_source *other;

	lockdep_assert_held(&session->lock);
	if (session->ended)
		return -ENODEV;
	list_for_each_entry(other, &session->sources, node) {
		if (source->identity && other->identity == source->identity)
			return -EEXIST;
	}
	return session->source_count < SR_SOURCES_MAX ? 0 : -ENOSPC;
}

static void sr_source_fill_info(const struct sr_source *source, struct sr_source_info *info)
{
	*info = (struct sr_source_info) {
		.source = source->id,
		.flags = (source->is_gone ? SR_SOURCE_GONE : 0) |
			 (source->fields_max ? SR_SOURCE_FIELDS : 0),
	};
	strscpy(info->label, source->label, sizeof(info->label));
	strscpy(info->purpose, source->purpose, sizeof(info->purpose));
	if (source->call) {
		strscpy(info->system, source->call->class->system, sizeof(info->system));
		strscpy(info->name, trace_event_name(source->call), sizeof(info->name));
		info->flags |= (source->hook == SR_HOOK_NATIVE ? SR_SOURCE_NATIVE : 0) |
			       (source->hook == SR_HOOK_PLAIN ? SR_SOURCE_PLAIN : 0);
	}
	if (source->ops->describe)
		source->ops->describe(source, info);
}

/* If the source then fails to attach, the next one to have its number replaces the note. */
static noinline_for_stack int sr_source_note(const struct sr_source *source)
{
	struct sr_session *session = source->session;
	struct sr_source_info info;

	if (!session->consumer->note)
		return 0;
	sr_source_fill_info(source, &info);
	return session->consumer->note(session, SR_NOTE_SOURCE, source->id, &info, sizeof(info));
}

/* Attaches @source and returns its number, or frees it and returns an error. */
int sr_source_install(struct sr_source *source)
{
	struct sr_session *session = source->session;
	int result;

	mutex_lock(&session->lock);
	source->id = session->source_count;
	result = sr_source_check(session, source) ?: sr_source_note(source);
	if (!result) {
		result = source->ops->attach(source);
		/* In a running session, even a failed source may have left records. */
		session->source_count += !result || session->active;
	}
	if (!result) {
		list_add_tail_rcu(&source->node, &session->sources);
		result = source->id;
	}
	mutex_unlock(&session->lock);

	if (result < 0)
		sr_source_free(source);
	return result;
}

/* The caller holds the session's lock, or the machine has panicked. */
struct sr_source *sr_source_find(struct sr_session *session, u32 id)
{
	struct sr_source *source;

	list_for_each_entry(source, &session->sources, node) {
		if (source->id == id)
			return source;
	}
	return NULL;
}

int sr_source_describe(struct sr_session *session, struct sr_source_info *info)
{
	const struct sr_source *source;
	int err = 0;

	mutex_lock(&session->lock);
	source = sr_source_find(session, info->source);
	/* Readers stop at the first ENOENT, so a number that a failed source used up gives none. */
	if (source)
		sr_source_fill_info(source, info);
	else if (info->source < session->source_count && !session->ended)
		*info = (struct sr_source_info) {
			.source = info->source, .label = "[not attached]"
		};
	else
		err = -ENOENT;
	mutex_unlock(&session->lock);
	return err;
}

void sr_sources_cpu_online(struct sr_session *session)
{
	struct sr_source *source;

	mutex_lock(&session->lock);
	list_for_each_entry(source, &session->sources, node) {
		if (!source->is_gone && source->ops->cpu_online)
			source->ops->cpu_online(source);
	}
	mutex_unlock(&session->lock);
}

static bool sr_source_goes(const struct sr_source *source, const struct module *module,
			   bool only_init)
{
	if (source->is_gone)
		return false;
	return !module ||
	       (source->ops->is_in_module && source->ops->is_in_module(source, module, only_init));
}

#define sr_for_each_going(source, session, module, only_init)	\
	list_for_each_entry(source, &(session)->sources, node)	\
		if (sr_source_goes(source, module, only_init))

/* Detaches and destroys the sources in @module, or all of them for NULL. */
static void sr_sources_detach(struct sr_session *session, const struct module *module,
			      bool only_init)
{
	unsigned int count = 0, perf_events = 0;
	struct sr_source *source;
	bool hurry;

	lockdep_assert_held(&session->lock);
	sr_for_each_going(source, session, module, only_init) {
		count++;
		perf_events += source->call && source->hook == SR_HOOK_PERF;
	}
	if (module && !count)
		return;
	/*
	 * perf waits for a grace period for each event, under event_mutex, so the waits cannot
	 * overlap: a thousand events hold up all tracing for most of a minute. Expediting
	 * interrupts every CPU instead, so it is kept for such sessions. Our own probes share
	 * one grace period, and need no hurry.
	 */
	hurry = perf_events > SR_PERF_EVENTS_UNHURRIED;
	if (hurry)
		rcu_expedite_gp();
	sr_for_each_going(source, session, module, only_init)
		source->ops->detach(source);
	tracepoint_synchronize_unregister();
	/* Markers hold only preemption off, and newer kernels' tracepoints use SRCU. */
	synchronize_rcu();
	if (hurry)
		rcu_unexpedite_gp();

	sr_for_each_going(source, session, module, only_init) {
		source->is_gone = true;
		source->call = NULL;
		source->identity = NULL;
		source->ops->destroy(source);
		/*
		 * If this fails, a memory dump only takes the source for one that is still there.
		 */
		if (module)
			sr_source_note(source);
	}
}

void sr_sources_drop(struct sr_session *session, const struct module *module, bool only_init)
{
	mutex_lock(&session->lock);
	sr_sources_detach(session, module, only_init);
	mutex_unlock(&session->lock);
}

/* Detaches and frees them all. Afterwards, no probe of any kind is running for @session. */
void sr_sources_remove(struct sr_session *session)
{
	struct sr_source *source, *next;

	mutex_lock(&session->lock);
	sr_sources_detach(session, NULL, false);
	list_for_each_entry_safe(source, next, &session->sources, node)
		sr_source_free(source);
	INIT_LIST_HEAD(&session->sources);
	mutex_unlock(&session->lock);
}
