// SPDX-License-Identifier: GPL-2.0-only
#include <linux/compat.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "event/filter.h"

#define SR_ADD_NEEDS_FILTER (SR_ADD_FREEZES | SR_ADD_EVERYONE | SR_ADD_OWN_USER_STACK | \
			     SR_ADD_NO_STACKS | SR_ADD_ROLES | SR_ADD_ALL_CPUS | SR_ADD_EACH)

/* @handled are the SR_ADD_* that the source sees to by itself. */
bool sr_filter_is_needed(const struct sr_add_event *request, u32 handled)
{
	return request->flags & SR_ADD_NEEDS_FILTER & ~handled || *request->filter ||
	       request->subject;
}

/* Gives @source a filter, if the request needs one. */
int sr_filter_create(struct sr_source *source, const struct sr_add_event *request)
{
	u32 roles = request->flags & SR_ADD_ROLES ? SR_ROLES_MAX : 0;
	struct sr_filter *filter;

	if (!sr_filter_is_needed(request, 0))
		return 0;
	filter = kzalloc(struct_size(filter, roles, roles), GFP_KERNEL);
	if (!filter)
		return -ENOMEM;
	filter->flags = request->flags;
	filter->subject = request->subject;
	filter->has_globs = request->glob_count;
	source->filter = filter;
	return 0;
}

/* Says whether the event is about a thread that the session wants, such as one being woken. */
bool sr_wants_subject(const struct sr_hit *hit)
{
	u32 offset = hit->source->filter->subject;
	struct task_struct *task;
	bool wanted;
	pid_t tid;

	if (!offset || !sr_hit_has_field(hit, offset, sizeof(tid)))
		return false;
	tid = *(const pid_t *)(sr_hit_record(hit) + offset);
	rcu_read_lock();
	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	wanted = task && sr_wants_task(hit->source->session, task, SR_CONTEXT_TASK);
	rcu_read_unlock();
	return wanted;
}

/* No trace has the common fields, but a filter may ask for them. */
static void sr_fill_common_fields(struct trace_entry *common, u16 type)
{
	/* The probe has turned preemption off once more. */
	int depth = (preempt_count() & PREEMPT_MASK) - IS_ENABLED(CONFIG_PREEMPT_COUNT);

	common->type = type;
	common->flags = (irqs_disabled() ? TRACE_FLAG_IRQS_OFF : 0) |
			(tif_need_resched() ? TRACE_FLAG_NEED_RESCHED : 0) |
			(in_serving_softirq() ? TRACE_FLAG_SOFTIRQ : 0) |
			(in_hardirq() ? TRACE_FLAG_HARDIRQ : 0) | (in_nmi() ? TRACE_FLAG_NMI : 0);
	common->preempt_count = min(depth, 0xf);
	common->pid = current->pid;
}

static pid_t sr_filter_id(const struct sr_session *session, enum pid_type type)
{
	return __task_pid_nr_ns(current, type, session->pid_ns ?: &init_pid_ns);
}

static bool sr_fields_match(const struct sr_hit *hit, const struct trace_event_file *file)
{
	const struct sr_filter *filter = hit->source->filter;
	struct trace_entry *common = sr_hit_record(hit), original;
	bool matches;

	if (!file)
		return true;
	/* Other counters may be given perf's record after ours. */
	original = *common;
	if (filter->common_type)
		sr_fill_common_fields(common,
				      filter->has_globs ? common->type : filter->common_type);
	if (filter->flags & (SR_ADD_FILTER_PID | SR_ADD_FILTER_TID))
		common->pid = sr_filter_id(hit->source->session, filter->flags & SR_ADD_FILTER_PID ?
					   PIDTYPE_TGID : PIDTYPE_PID);
	if (filter->flags & SR_ADD_FILTER_BITS)
		common->type = sr_is_compat_syscall() ? 32 : 64;
	matches = filter_match_preds(rcu_dereference_sched(file->filter), common);
	*common = original;
	return matches;
}

/* Says whether a hit here and now could pass @source's filter, whatever its fields. */
bool sr_filter_may_want(const struct sr_source *source)
{
	const struct sr_session *session = source->session;
	const struct sr_filter *filter = source->filter;

	if (filter->flags & (SR_ADD_ANYWHERE | SR_ADD_EVERYONE))
		return true;
	return (filter->subject || sr_wants_task(session, current, SR_CONTEXT_CURRENT)) &&
	       (!sr_ignores_this_cpu(session) || filter->flags & SR_ADD_ALL_CPUS);
}

/* For a source that has a filter. Any context, inside the guard. */
struct sr_verdict sr_filter_apply(const struct sr_hit *hit)
{
	const struct sr_session *session = hit->source->session;
	const struct sr_filter *filter = hit->source->filter;
	bool is_bystander = !sr_wants_task(session, current, hit->context);
	bool in_task = hit->context == SR_CONTEXT_TASK;
	struct sr_verdict verdict = { };
	u32 flags = filter->flags;

	if (filter->spares_reader && in_task && sr_is_reader(session, current))
		return verdict;
	verdict.is_wanted = (!is_bystander || sr_wants_subject(hit)) &&
			    (!sr_ignores_this_cpu(session) || flags & SR_ADD_ALL_CPUS);

	if (flags & SR_ADD_FREEZES && (verdict.is_wanted || flags & SR_ADD_ANYWHERE) &&
	    sr_fields_match(hit, filter->freeze_if))
		verdict.actions = SR_ACTION_RECORD | SR_ACTION_FREEZE;
	else if (!(flags & SR_ADD_ONLY_FREEZE) && (verdict.is_wanted || flags & SR_ADD_EVERYONE) &&
		 sr_fields_match(hit, filter->record_if))
		verdict.actions = SR_ACTION_RECORD;
	else
		return verdict;

	if (verdict.is_wanted ? is_bystander : flags & SR_ADD_EVERYONE)
		verdict.flags = SR_EVENT_BYSTANDER;
	if (flags & SR_ADD_NO_STACKS)
		verdict.without = SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS;
	if (!(verdict.is_wanted || verdict.actions & SR_ACTION_FREEZE) ||
	    (flags & SR_ADD_OWN_USER_STACK && !in_task))
		verdict.without |= SR_CONFIG_USER_STACKS;
	if (flags & SR_ADD_ROLES)
		verdict.actions |= SR_ACTION_PAIR;
	return verdict;
}
