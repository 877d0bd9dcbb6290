// SPDX-License-Identifier: GPL-2.0-only
/* The source that hooks functions. function.h has the outline. */
#include <linux/capability.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "event/filter.h"
#include "sources/function/function.h"
#include "sources/sources.h"
#include "sources/tracefs.h"

#define sr_functions_of(pointer) container_of(pointer, struct sr_functions, source)

static bool sr_functions_takes(const struct sr_add_event *request,
			       const struct trace_event_call *call)
{
	return request->how;
}

static int sr_functions_check(const struct sr_add_event *request)
{
	const u32 unfit = SR_ADD_AT_ENTRY | SR_ADD_EACH_PAGE | SR_ADD_READS | SR_ADD_PERF |
			  (request->how & SR_HOW_RETURNS ? SR_ADD_EACH : 0);
	u32 how = request->how & ~SR_HOW_ONE_OF_MANY;
	bool is_gated = how & SR_HOW_GATED &&
			(how & ~(SR_HOW_GATED | SR_HOW_FAILURES)) == SR_HOW_RETURNS;

	if (((how & ~SR_HOW_STEADY) != SR_HOW_ENTRIES && how != SR_HOW_RETURNS && !is_gated) ||
	    (request->depth && !is_gated) || request->flags & unfit || request->address ||
	    request->length || !*request->label)
		return -EINVAL;
	/* Its values may be read from anywhere in the kernel's memory. */
	if (!capable(CAP_SYS_ADMIN))
		return -EACCES;
	if (security_locked_down(LOCKDOWN_KPROBES))
		return -EPERM;
	if (how & SR_HOW_RETURNS && !SR_FPROBE && !IS_ENABLED(CONFIG_KRETPROBES))
		return -EOPNOTSUPP;
	return request->function_count > (how & SR_HOW_RETURNS && !SR_FPROBE ? SR_KRETPROBES_MAX :
					  SR_FUNCTIONS_MAX) ? -E2BIG : 0;
}

/* The filters are those of an event in tracefs that has the same fields, and never fires. */
static int sr_functions_pin_filters(struct sr_functions *functions,
				    const struct sr_add_event *request)
{
	struct sr_source *source = &functions->source;
	int err = sr_tracefs_pin_filters(source, request, functions->filters);

	if (request->flags & SR_ADD_NO_STACKS)
		functions->without = SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS;
	/* Half of all events are returns that have no stacks, and those can do without. */
	if (!sr_filter_is_needed(request, SR_ADD_NO_STACKS)) {
		kfree(source->filter);
		source->filter = NULL;
	}
	if (source->filter)
		source->filter->common_type = U16_MAX;
	return err;
}

static int sr_functions_place(struct sr_functions *source, struct sr_function *list, u32 count)
{
	int err = 0;

	source->hooked = kvcalloc(count, sizeof(*source->hooked), GFP_KERNEL | __GFP_NOWARN);
	if (!source->hooked)
		return -ENOMEM;
	source->count = count;
	mutex_lock(&sr_hooks_lock);
	for (u32 i = 0; i < count && !err; i++) {
		struct sr_hooked *hooked = &source->hooked[i];

		err = fatal_signal_pending(current) ? -EINTR :
		      sr_hooked_place(source, hooked, list[i].address, list[i].site);
		list[i].site = hooked->site;
		hooked->key = hooked->site ? list[i].key : 0;
		cond_resched();
	}
	mutex_unlock(&sr_hooks_lock);
	return err;
}

static int sr_functions_create(struct sr_source *source, const struct sr_add_event *request,
			       struct trace_event_file *file)
{
	struct sr_functions *functions = sr_functions_of(source);
	void __user *user = u64_to_user_ptr(request->functions);
	size_t size = request->function_count * sizeof(struct sr_function);
	struct sr_function *list;
	int err;

	err = sr_functions_check(request) ?: sr_functions_pin_filters(functions, request) ?:
	      sr_values_init(&functions->values, request);
	if (err)
		return err;
	if (request->flags & SR_ADD_EACH && !sr_values_fit_each(&functions->values))
		return -EINVAL;
	functions->how = request->how;
	functions->depth = request->depth ?: U16_MAX - 1;
	source->hook = request->how & SR_HOW_ENTRIES ? SR_HOOK_FTRACE :
		       SR_FPROBE ? SR_HOOK_FPROBE : SR_HOOK_KRETPROBE;
	list = vmemdup_user(user, size);
	if (IS_ERR(list))
		return PTR_ERR(list);
	err = sr_functions_place(functions, list, request->function_count);
	if (!err && copy_to_user(user, list, size))
		err = -EFAULT;
	kvfree(list);
	return err ?: functions->present || request->flags & SR_ADD_ONLY_ASK ? 0 : -ENOEXEC;
}

static int sr_functions_attach(struct sr_source *source)
{
	return sr_hooks_join(sr_functions_of(source));
}

static void sr_functions_detach(struct sr_source *source)
{
	sr_hooks_leave(sr_functions_of(source));
}

static void sr_functions_destroy(struct sr_source *source)
{
	struct sr_functions *functions = sr_functions_of(source);

	/* Only one that was never attached has any kretprobes left. */
	if (!SR_FPROBE) {
		mutex_lock(&sr_hooks_lock);
		sr_for_each_hooked(hooked, functions)
			sr_hooked_remove(functions, hooked);
		sr_kretprobes_flush();
		mutex_unlock(&sr_hooks_lock);
	}
	if (functions->hooks)
		sr_hooks_put(functions->hooks);
	for (int i = 0; i < ARRAY_SIZE(functions->filters); i++) {
		if (functions->filters[i])
			trace_put_event_file(functions->filters[i]);
	}
	sr_values_destroy(&functions->values);
	kvfree(functions->hooked);
}

static void sr_functions_describe(const struct sr_source *source, struct sr_source_info *info)
{
	info->flags |= source->hook == SR_HOOK_FTRACE ? SR_SOURCE_FTRACE :
		       source->hook == SR_HOOK_FPROBE ? SR_SOURCE_FPROBE : SR_SOURCE_KRETPROBE;
}

static void sr_functions_print(const struct sr_source *source, struct trace_seq *out,
			       const void *record, u32 size)
{
	sr_values_print(&sr_functions_of(source)->values, out, record, size);
}

/* By now reload.c has taken out the functions of a module that is going. */
static bool sr_functions_is_in_module(const struct sr_source *source, const struct module *module,
				      bool only_init)
{
	return source->session->flags & SR_CONFIG_AWAIT_MODULES &&
	       READ_ONCE(sr_functions_of(source)->gone_with) == module;
}

const struct sr_source_ops sr_functions_ops = {
	.size = sizeof(struct sr_functions),
	.takes = sr_functions_takes,
	.create = sr_functions_create,
	.attach = sr_functions_attach,
	.detach = sr_functions_detach,
	.destroy = sr_functions_destroy,
	.describe = sr_functions_describe,
	.print = sr_functions_print,
	.is_in_module = sr_functions_is_in_module,
};
