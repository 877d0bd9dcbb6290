// SPDX-License-Identifier: GPL-2.0-only
#include "tools/events/hook.h"
#include "tools/kernel/host.h"

/* In pass->sites, for a function that the module has refused. */
#define NO_SITE 1

enum sr_hook hook_offered(struct evlist *evlist, bool is_return)
{
	uint8_t *known = &evlist->hooks_offered[is_return];

	if (!*known && !(evlist->flags & SR_ADD_PERF))
		*known = 1 + MAX(stackring_add(evlist->session, &(struct sr_add_event) {
			.size = sizeof(struct sr_add_event),
			.flags = SR_ADD_ONLY_ASK,
			.label = "kprobe",
			.how = is_return ? SR_HOW_RETURNS : SR_HOW_ENTRIES,
		}), SR_HOOK_PERF);
	return *known ? *known - 1 : SR_HOOK_PERF;
}

/* A name cannot tell twins apart when their module comes back. */
void hook_add_function(struct evsel *event, const struct kallsym *function)
{
	vector_push(&event->probe.functions, (struct sr_function) {
		.address = function->address,
		.key = *function->module && !function->has_twin ?
		       sr_function_key(function->module, function->name) : 0,
	});
	memcpy(event->probe.module, function->module, sizeof(function->module));
}

bool hook_prepare(struct evlist *evlist, struct evsel *event)
{
	struct probe *probe = &event->probe;
	const char *values = probe->fetch ?: "";

	if (!probe->functions.count)
		return false;
	event->request.how |= starts_with(probe->pattern, "kretprobe:") ? SR_HOW_RETURNS :
			      SR_HOW_ENTRIES;
	event->request.how |= probe->is_one_of_many ? SR_HOW_ONE_OF_MANY : 0;
	event->request.how |= probe->is_steady ? SR_HOW_STEADY : 0;
	probe->loads = loads_compile(values, event->request.how, !strchr(values, '#') ? NULL :
				     prototypes_btf(&evlist->kernel->prototypes, probe->module));
	if (!probe->loads && probe->is_crowd)
		die("%s matches too many functions for such values as%s; fetch arguments and their "
		    "members, or match at most %d", probe->pattern, values, FUNCTIONS_MAX);
	if (!probe->loads)
		event->request.how = 0;
	return probe->loads;
}

static bool needs_returns(const struct evsel *event)
{
	vector_for_each(spec, &event->parts) {
		if ((*spec)->part->flags & (PART_FRAME | PART_ERRORS))
			return true;
	}
	return false;
}

/* Returns come first, and have told where most entries are. */
static void take_known_sites(const struct pass *pass, struct evsel *event)
{
	struct sr_function *kept = event->probe.functions.at;
	bool is_paired = event->probe.is_crowd && needs_returns(event);

	vector_for_each(function, &event->probe.functions) {
		uint64_t site = map_get(&pass->sites[true], function->address);

		function->site = site == NO_SITE ? 0 : site;
		if (site != NO_SITE || !is_paired)
			*kept++ = *function;
	}
	event->probe.functions.count = kept - event->probe.functions.at;
}

int hook_attach(struct pass *pass, struct evsel *event)
{
	struct sr_add_event *request = &event->request;
	bool is_return = request->how & SR_HOW_RETURNS;
	struct evlist *evlist = pass->evlist;
	struct probe *probe = &event->probe;
	int source;

	if (!pass->has_hooks && !strcmp(host_setting("/proc/sys/kernel/ftrace_enabled"), "0"))
		die("%s would never fire, since ftrace is switched off; "
		    "run: sysctl kernel.ftrace_enabled=1", request->label);
	pass->has_hooks = true;
	if (!is_return)
		take_known_sites(pass, event);
	request->functions = (uintptr_t)probe->functions.at;
	request->function_count = probe->functions.count;
	request->values = (uintptr_t)probe->loads->values;
	request->value_count = probe->loads->count;
	request->depth = request->how & SR_HOW_GATED ? evlist->depth : 0;
	source = stackring_add(evlist->session, request);
	vector_for_each(function, &probe->functions)
		*map_at(&pass->sites[is_return], function->address) = function->site ?: NO_SITE;
	if (source == -ENOEXEC)
		probe->refusal = xstrdup(is_return ? "the kernel cannot hook its return" :
					 "the kernel cannot hook it");
	if (source >= 0)
		*map_at(&evlist->kernel->layouts, source) =
			(uintptr_t)xstrdup(probe->loads->layout);
	return source;
}

bool hook_was_refused(const struct pass *pass, const struct kallsym *function, bool is_return)
{
	return map_get(&pass->sites[is_return], function->address) == NO_SITE;
}
