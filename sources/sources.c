// SPDX-License-Identifier: GPL-2.0-only
/* Checks a request for a source, and hands it to the kind that it is for. */
#include "event/count.h"
#include "event/filter.h"
#include "session/modules.h"
#include "sources/sources.h"
#include "sources/tracefs.h"

#define SR_ADD_FLAGS (SR_ADD_NO_FIELDS | SR_ADD_FREEZES | SR_ADD_AT_ENTRY | SR_ADD_ANYWHERE | \
		      SR_ADD_PERF | SR_ADD_ONLY_ASK | SR_ADD_NO_STACKS | SR_ADD_EVERYONE | \
		      SR_ADD_EACH | SR_ADD_ROLES | SR_ADD_READS | SR_ADD_OWN_USER_STACK | \
		      SR_ADD_EACH_PAGE | SR_ADD_ALL_CPUS | SR_ADD_FILTER_PID | \
		      SR_ADD_FILTER_TID | SR_ADD_FILTER_BITS | SR_ADD_SINGLY | \
		      SR_ADD_LATE_STRINGS | SR_ADD_LINKS)

/* The first that takes a request makes its source. */
static const struct sr_source_ops *const sr_kinds[] = {
#ifdef CONFIG_DYNAMIC_FTRACE
	&sr_linker_ops,
	&sr_functions_ops,
#endif
	&sr_watchpoint_ops,
	&sr_tracepoint_ops,
	&sr_syscall_ops,
	&sr_probe_ops,
};

#define sr_is_terminated(text) (strnlen(text, sizeof(text)) < sizeof(text))

static bool sr_request_valid(const struct sr_session *session, const struct sr_add_event *request)
{
	u32 freeze = request->flags & SR_ADD_FREEZES;

	if (request->flags & ~SR_ADD_FLAGS || request->reserved ||
	    request->subject % sizeof(pid_t) || request->subject > U16_MAX)
		return false;
	if (!request->how && (request->value_count || request->depth || request->function_count ||
			      request->functions || request->values))
		return false;
	if (!sr_is_terminated(request->system) || !sr_is_terminated(request->name) ||
	    !sr_is_terminated(request->label) || !sr_is_terminated(request->purpose) ||
	    !sr_is_terminated(request->filter) || !sr_is_terminated(request->freeze_filter))
		return false;
	if (!freeze)
		return !*request->freeze_filter && !(request->flags & SR_ADD_ANYWHERE);
	return session->frozen && freeze != SR_ADD_FREEZES &&
	       !(freeze == SR_ADD_ONLY_FREEZE && *request->filter);
}

static struct sr_source *sr_source_alloc_for(struct sr_session *session,
					     const struct sr_add_event *request,
					     const struct trace_event_call *call)
{
	struct sr_source *source;
	int err;

	for (int i = 0; i < ARRAY_SIZE(sr_kinds); i++) {
		if (!sr_kinds[i]->takes(request, call))
			continue;
		if (request->glob_count && sr_kinds[i] != &sr_syscall_ops)
			return ERR_PTR(-EINVAL);
		source = sr_source_alloc(session, sr_kinds[i]);
		if (!source)
			return ERR_PTR(-ENOMEM);
		err = sr_filter_create(source, request) ?: sr_keying_create(source, request);
		if (err) {
			sr_source_free(source);
			return ERR_PTR(err);
		}
		source->fields_max = request->flags & SR_ADD_NO_FIELDS ? 0 : U32_MAX;
		strscpy(source->purpose, request->purpose, sizeof(source->purpose));
		if (!strscpy(source->label, request->label, sizeof(source->label)))
			snprintf(source->label, sizeof(source->label), "%s:%s", request->system,
				 request->name);
		return source;
	}
	return ERR_PTR(-EOPNOTSUPP);
}

static int sr_source_create(struct sr_session *session, const struct sr_add_event *request)
{
	bool is_in_tracefs = !request->address && !request->how && !(request->flags & SR_ADD_LINKS);
	struct trace_event_file *file = is_in_tracefs ? sr_tracefs_find(NULL, request) : NULL;
	struct sr_source *source;
	int result;

	lockdep_assert_held(&sr_modules_lock);
	if (IS_ERR(file))
		return PTR_ERR(file);
	source = sr_source_alloc_for(session, request, file ? file->event_call : NULL);
	if (IS_ERR(source)) {
		if (file)
			trace_put_event_file(file);
		return PTR_ERR(source);
	}
	result = source->ops->create(source, request, file);
	if (!result && !(request->flags & SR_ADD_ONLY_ASK))
		return sr_source_install(source);
	result = result ?: source->hook;
	sr_source_free(source);
	return result;
}

int sr_source_add(struct sr_session *session, const struct sr_add_event *request)
{
	int result;

	if (!sr_request_valid(session, request))
		return -EINVAL;
	if ((request->how || request->flags & SR_ADD_LINKS) && !IS_ENABLED(CONFIG_DYNAMIC_FTRACE))
		return -EOPNOTSUPP;
	mutex_lock(&sr_modules_lock);
	result = sr_source_create(session, request);
	mutex_unlock(&sr_modules_lock);
	return result;
}
