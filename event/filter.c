// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "event/filter.h"

#define SR_ADD_NEEDS_FILTER (SR_ADD_FREEZES | SR_ADD_EVERYONE | SR_ADD_OWN_USER_STACK | \
			     SR_ADD_NO_STACKS | SR_ADD_ROLES)

/* Gives @source a filter, if the request needs one. */
int sr_filter_create(struct sr_source *source, const struct sr_add_event *request)
{
	u32 roles = request->flags & SR_ADD_ROLES ? SR_ROLES_MAX : 0;
	struct sr_filter *filter;

	if (!(request->flags & SR_ADD_NEEDS_FILTER) && !*request->filter && !request->subject)
		return 0;
	filter = kzalloc(struct_size(filter, roles, roles), GFP_KERNEL);
	if (!filter)
		return -ENOMEM;
	filter->flags = request->flags;
	filter->subject = request->subject;
	source->filter = filter;
	return 0;
}

/* Says whether the event is about a thread that the session wants, such as one being woken. */
static bool sr_wants_subject(const struct sr_hit *hit, u32 offset)
{
	struct task_struct *task;
	bool wanted;
	pid_t tid;

	if (!offset || !sr_hit_has_field(hit, offset, sizeof(tid)))
		return false;
	tid = *(const pid_t *)(sr_hit_record(hit) + offset);
	rcu_read_lock();
	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	wanted = task && task != current &&
		 sr_wants_task(hit->source->session, task, SR_CONTEXT_TASK);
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

static bool sr_fields_match(const struct sr_hit *hit, const struct trace_event_file *file)
{
	u16 type = hit->source->filter->common_type;

	if (!file)
		return true;
	if (type)
		sr_fill_common_fields(sr_hit_record(hit), type);
	return filter_match_preds(rcu_dereference_sched(file->filter), sr_hit_record(hit));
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
	verdict.is_wanted = (!is_bystander || sr_wants_subject(hit, filter->subject)) &&
			    !sr_this_cpu(session)->ignored;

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
