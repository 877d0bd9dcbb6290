// SPDX-License-Identifier: GPL-2.0-only
#include <tracefs.h>

#include "tools/events/fetch.h"
#include "tools/events/hook.h"
#include "tools/events/probe-define.h"
#include "tools/events/user/usdt.h"
#include "tools/kernel/host.h"

/*
 * How many tasks may be inside a kretprobe's function at once: the kernel's limit for a probe that
 * was named, and fewer for each that a glob matched. The kernel's default is about ten.
 */
#define RETURNS_MAX	4096
#define RETURNS_OF_MANY	512
#define NAMES_SHOWN	8

static const struct probe_kind {
	const char *prefix;
	const char *file;
	const char *type;
} kinds[] = {
	{ "kprobe:", "kprobe_events", "p" },
	{ "kretprobe:", "kprobe_events", "r" },
	{ "uprobe:", "uprobe_events", "p" },
	{ "uretprobe:", "uprobe_events", "r" },
	{ "usdt:", "uprobe_events", "p" },
};

static const struct probe_kind *kind_of(const char *pattern)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strncmp(pattern, kinds[i].prefix, strlen(kinds[i].prefix)))
			return &kinds[i];
	}
	return NULL;
}

bool is_probe(const char *pattern)
{
	return kind_of(pattern);
}

void names_add(struct names *names, const char *name)
{
	if (names->count++ < NAMES_SHOWN)
		names->text = reconcat(names->text, names->text ?: "", names->text ? ", " : "",
				       name, NULL);
	else if (names->count == NAMES_SHOWN + 1)
		names->text = reconcat(names->text, names->text, " and more", NULL);
}

/* The kernel sets a probe again when its module comes back, but only one that names the module. */
static char *place_in_kernel(struct kallsyms *kallsyms, const char *place, const char *pattern,
			     bool *at_entry)
{
	char *name = xstrndup(place, strcspn(place, "+:%"));
	bool has_module = strchr(place, ':');
	struct kallsym symbol = { 0 };

	if (!strncmp(place, "__pfx_", strlen("__pfx_")))
		die("%s would never fire, since it is in the padding before a function; "
		    "leave out the __pfx_", pattern);
	if (has_module && !module_is_loaded(module_in(place)) &&
	    !kallsyms_find(kallsyms, strchr(place, ':') + 1, &symbol))
		warn("no module %s is loaded, so %s will fire only once one is", name, pattern);
	else if (!has_module)
		kallsyms_find(kallsyms, name, &symbol);
	*at_entry = !strpbrk(place, "+%") && strncmp(place, "0x", 2);
	free(name);
	if (has_module)
		return concat(module_in(place), strchr(place, ':'), NULL);
	return concat(symbol.module, *symbol.module ? ":" : "", place, NULL);
}

/* Returns the reason that the kernel gave for refusing a probe. The caller frees it. */
static char *complaint(const struct sr_add_event *request, int err)
{
	char *log = tracefs_error_last(NULL), *text = log ? strstr(log, "error: ") : NULL;

	if (text && strstr(log, request->name))
		text = xstrndup(text + strlen("error: "), strcspn(text, "\n") - strlen("error: "));
	else
		text = xstrdup(err == ENOENT ? "no such function" : strerror(err));
	free(log);
	return text;
}

static const char kprobes_are_off[] = "would never fire, since kprobes are switched off; "
				      "write 1 to /sys/kernel/debug/kprobes/enabled";

/* Returns why no kprobe could fire, or NULL. */
static const char *kprobes_fault(void)
{
	if (!tracefs_file_exists(NULL, "kprobe_events"))
		return "needs a kernel with CONFIG_KPROBE_EVENTS; use another, "
		       "or choose tracepoints";
	return *host_setting("/sys/kernel/debug/kprobes/enabled") == '0' ? kprobes_are_off : NULL;
}

static int define(const struct probe_kind *kind, const char *type,
		  const struct sr_add_event *request, const char *place, const char *fetch)
{
	char *values = fetch_for_kernel(fetch);
	char *command = xasprintf("%s:%s/%s %s%s\n", type, request->system, request->name, place,
				  values);
	int err = tracefs_put(kind->file, command);

	free(values);
	free(command);
	return err;
}

/* It goes by a descriptor, since the kernel would cut a path at its first space. */
static void define_place(const struct probe_kind *kind, struct evsel *event, int fd,
			 const struct uprobe_place *place)
{
	int err = define(kind, "p", &event->request,
			 short_text(place->semaphore ?
				    "/proc/self/fd/%d:%#" PRIx64 "(%#" PRIx64 ")" :
				    "/proc/self/fd/%d:%#" PRIx64, fd, place->offset,
				    place->semaphore), place->values);

	if (err)
		die("cannot make %s%s: %s%s", event->probe.pattern, event->probe.fetch,
		    complaint(&event->request, err), *event->probe.fetch ?
		    "; write a value as NAME=$arg1:TYPE or NAME=+8($arg1):TYPE, with a type such "
		    "as s32, x64 or string" : "");
}

/* Each further place joins the same event. */
static void define_uprobe(struct evlist *evlist, const struct probe_kind *kind, struct evsel *event)
{
	struct probe *probe = &event->probe;
	struct uprobe uprobe = { 0 };

	user_target_open(&uprobe.target, probe->pattern, evlist->pid);
	if (is_usdt(probe->pattern))
		usdt_plan(&uprobe, probe->pattern, probe->fetch);
	else
		uprobe_plan(&uprobe, probe->pattern, probe->fetch, *kind->type == 'r');
	if (uprobe.refusal && !probe->is_one_of_many)
		die("cannot make %s: %s", probe->pattern, uprobe.refusal);
	if (uprobe.left_out)
		evlist_caveat(evlist, "%s has arguments where no probe can fetch them, which are "
			      "left out:%s", probe->pattern, uprobe.left_out);
	probe->refusal = uprobe.refusal ? xstrdup(uprobe.refusal) : NULL;
	for (size_t i = 0; i < uprobe.places.count && !uprobe.refusal; i++)
		define_place(kind, event, uprobe.target.fd, &uprobe.places.at[i]);
	event->request.flags |= uprobe.has_no_frame ? SR_ADD_AT_ENTRY : 0;
	uprobe_free(&uprobe);
}

void probe_fall_back(struct evsel *event)
{
	free(event->probe.fetch);
	event->probe.fetch = xstrdup(event->probe.otherwise);
	event->probe.otherwise = NULL;
	event->request.flags &= ~(SR_ADD_EACH | SR_ADD_EACH_PAGE);
}

static void define_kprobe(struct evlist *evlist, const struct probe_kind *kind, struct evsel *event)
{
	struct probe *probe = &event->probe;
	bool at_entry = true, is_return = *kind->type == 'r';
	char type[16] = "p";
	int err;

	if (is_return)
		snprintf(type, sizeof(type), "r%d",
			 probe->is_one_of_many ? RETURNS_OF_MANY : RETURNS_MAX);
	probe->place = probe->place ?: place_in_kernel(&evlist->kernel->kallsyms,
						       probe->pattern + strlen(kind->prefix),
						       probe->pattern, &at_entry);
	err = define(kind, type, &event->request, probe->place, probe->fetch ?: "");
	if (err && probe->otherwise) {
		probe_fall_back(event);
		err = define(kind, type, &event->request, probe->place, probe->fetch);
	}
	if (err)
		probe->refusal = complaint(&event->request, err);
	event->request.flags |= at_entry && !is_return ? SR_ADD_AT_ENTRY : 0;
}

static void name_probe(struct tracefs_objects *objects, struct sr_add_event *request)
{
	snprintf(request->system, sizeof(request->system), "%s", objects->group);
	/* kprobe_profile has no groups, so the name alone must tell it from another run's. */
	snprintf(request->name, sizeof(request->name), "probe%u_%s", objects->probes++,
		 objects->group + strlen(PROBE_GROUP_PREFIX));
}

/* Any function would do that every kernel has. */
static void define_idle(struct evlist *evlist, struct sr_add_event *request, bool is_return,
			const char *values)
{
	int err;

	name_probe(evlist->tracefs, request);
	err = define(kinds, is_return ? "r1" : "p", request, "vfs_fsync", values);
	if (err)
		die("cannot make the kprobe event that holds the filter of %s: %s; it needs "
		    "CONFIG_KPROBE_EVENTS, or select with --where when you read the trace",
		    request->label, complaint(request, err));
}

/* Events with the same fields and filters share one. */
void probe_hold_filters(struct pass *pass, struct evsel *event, const char *record_if,
			const char *freeze_if)
{
	struct sr_add_event *request = &event->request;
	bool is_return = request->how & SR_HOW_RETURNS;
	char *key = concat(event->probe.loads->stand_ins, "\n", record_if ?: "", "\n", freeze_if,
			   NULL);
	struct sr_add_event *holder = map_state(&pass->filter_holders,
						hash_bytes(key, strlen(key), is_return),
						sizeof(*holder));

	if (!*holder->name) {
		memcpy(holder->label, request->label, sizeof(holder->label));
		define_idle(pass->evlist, holder, is_return, event->probe.loads->stand_ins);
		tracefs_objects_filter(pass->evlist->tracefs, holder, record_if, false);
		tracefs_objects_filter(pass->evlist->tracefs, holder, freeze_if, true);
	}
	strcpy(request->system, holder->system);
	strcpy(request->name, holder->name);
	strcpy(request->filter, holder->filter);
	strcpy(request->freeze_filter, holder->freeze_filter);
	free(key);
}

static void define_probe(struct evlist *evlist, struct evsel *event, const char *fault)
{
	const struct probe_kind *kind = kind_of(event->probe.pattern);
	struct sr_add_event *request = &event->request;
	struct probe *probe = &event->probe;

	if (probe->result && !fetch_has_result(probe->fetch ?: ""))
		fetch_merge(&probe->fetch, probe->result, probe->pattern);
	if (hook_prepare(evlist, event)) {
		if (*kind->type == 'r' && hook_offered(evlist, true) == SR_HOOK_KRETPROBE &&
		    fault == kprobes_are_off)
			die("%s %s", probe->pattern, fault);
		return;
	}
	name_probe(evlist->tracefs, request);
	if (*kind->prefix == 'u')
		define_uprobe(evlist, kind, event);
	else if (!fault)
		define_kprobe(evlist, kind, event);
	else if (probe->is_optional)
		probe->refusal = xstrdup(fault);
	else
		die("%s %s", probe->pattern, fault);
}

static uint64_t place_key(const struct event_spec *spec, const struct evsel *event)
{
	const char *place = event->probe.place ?: "";

	return hash_bytes(place, strlen(place), (uintptr_t)spec->preset * 0x9e3779b97f4a7c15ULL);
}

void pass_refuse_partners(struct pass *pass)
{
	struct map refused = { 0 };

	for (int round = 0; round < 2; round++) {
		vector_for_each(probes, &pass->probes) {
			const struct event_spec *spec = probes->spec;

			if (!spec->part || !(spec->part->flags & (PART_FRAME | PART_ERRORS)))
				continue;
			vector_for_each(index, &probes->events) {
				struct probe *probe = &pass->events.at[*index].probe;
				uint64_t *reason =
					map_at(&refused, place_key(spec, &pass->events.at[*index]));

				if (probe->refusal)
					*reason = (uintptr_t)probe->refusal;
				else if (*reason && !pass->events.at[*index].is_decided)
					probe->refusal = xstrdup((const char *)*reason);
			}
		}
	}
	map_clear(&refused);
}

static void tell_refusals(struct pass *pass, const struct spec_probes *probes)
{
	const struct event_spec *spec = probes->spec;
	struct names refused = { 0 };
	const char *reason = NULL;
	bool has_advice = false;

	/* A return is refused together with its entry, which has been told of. */
	if (spec->part && (spec->part->flags & PART_OPTIONAL ||
			   (spec->part->flags & (PART_FRAME | PART_ERRORS) &&
			    spec->part != spec->preset->parts)))
		return;
	vector_for_each(index, &probes->events) {
		const struct evsel *event = &pass->events.at[*index];

		if (event->probe.refusal && !event->was_refused) {
			names_add(&refused, event->probe.symbol ?: event->probe.place);
			reason = event->probe.refusal;
			has_advice = event->probe.has_advice;
		}
	}
	if (reason && refused.count == probes->events.count && has_advice)
		die("cannot make %s: %s", spec_title(spec), reason);
	if (reason && refused.count == probes->events.count && !probes->is_glob)
		die("cannot make %s: %s; \"stackring list 'kprobe:GLOB'\" shows the functions "
		    "that can be probed", spec_title(spec), reason);
	if (reason && refused.count == probes->events.count && !pass->evlist->passes)
		die("none of the functions of %s can be probed (%s); choose others, "
		    "and check any values to fetch", spec_title(spec), refused.text);
	if (reason)
		evlist_caveat(pass->evlist, "%zu of the %zu functions of %s cannot be probed, and "
			      "are left out: %s", refused.count, probes->events.count,
			      spec_title(spec), refused.text);
	free(refused.text);
}

/*
 * Of the probes at one address, the last to be defined runs first. So returns go first, and an
 * entry then sees its return address before that is replaced.
 */
void pass_define_probes(struct pass *pass)
{
	const char *fault = pass->probes.count || pass->crowds.count ? kprobes_fault() : NULL;

	for (const char *type = "rp"; *type; type++) {
		vector_for_each(event, &pass->events) {
			if (event->probe.pattern && !event->is_decided && !event->probe.refusal &&
			    *kind_of(event->probe.pattern)->type == *type)
				define_probe(pass->evlist, event, fault);
		}
	}
}

void pass_finish_probes(struct pass *pass)
{
	vector_for_each(probes, &pass->probes) {
		tell_refusals(pass, probes);
		free(probes->events.at);
	}
	free(pass->probes.at);
}
