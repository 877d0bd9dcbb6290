/* SPDX-License-Identifier: GPL-2.0-only */
/* Which hits are wanted: first by task and CPU, and then by whatever their source adds. */
#ifndef SR_EVENT_FILTER_H
#define SR_EVENT_FILTER_H

#include "event/hit.h"

#define SR_ADD_FREEZES (SR_ADD_FREEZE | SR_ADD_ONLY_FREEZE)

/*
 * It is fixed before its source is attached, except that roles are added under the session's lock.
 */
struct sr_filter {
	u32 flags;			/* SR_ADD_* */
	u32 subject;			/* see struct sr_add_event */
	/*
	 * The event in the tracefs instances that hold its filters, or NULL. The source pins them.
	 */
	const struct trace_event_file *record_if, *freeze_if;
	u16 common_type;		/* not 0 if the probe leaves the common fields to us */
	bool has_globs;			/* its probe puts their matches in common_type */
	bool spares_reader;		/* even with SR_ADD_EVERYONE */
	u32 role_count;
	struct sr_role roles[];		/* SR_ROLES_MAX, with SR_ADD_ROLES */
};

bool sr_filter_is_needed(const struct sr_add_event *request, u32 handled);
int sr_filter_create(struct sr_source *source, const struct sr_add_event *request);
struct sr_verdict sr_filter_apply(const struct sr_hit *hit);
bool sr_filter_may_want(const struct sr_source *source);
bool sr_wants_subject(const struct sr_hit *hit);

static inline bool sr_source_is_on_all_cpus(const struct sr_source *source)
{
	return source->filter &&
	       source->filter->flags & (SR_ADD_ANYWHERE | SR_ADD_EVERYONE | SR_ADD_ALL_CPUS);
}

static __always_inline bool sr_is_reader(const struct sr_session *session,
					 struct task_struct *task)
{
	return unlikely(task->tgid == session->creator_id) && task_tgid(task) == session->creator &&
	       !(session->flags & SR_CONFIG_OWN_EVENTS);
}

/* The task filter. An interrupt that happens to strike the reader is not the reader's doing. */
static __always_inline bool sr_wants_task(const struct sr_session *session,
					  struct task_struct *task, enum sr_event_context context)
{
	return likely(sr_target_has(&session->target, task, context) &&
		      !(sr_is_reader(session, task) && sr_context_is_task(context)));
}

/* Says whether a hit is wanted if its source has no filter. */
static __always_inline bool sr_wants_hit(const struct sr_hit *hit)
{
	const struct sr_session *session = hit->source->session;

	return hit->is_marker || (sr_wants_task(session, current, hit->context) &&
				  likely(!sr_ignores_this_cpu(session)));
}

#endif
