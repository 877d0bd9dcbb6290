// SPDX-License-Identifier: GPL-2.0-only
#include <tracefs.h>

#include "tools/events/evsel.h"
#include "tools/events/filter.h"
#include "tools/events/hook.h"
#include "tools/events/keys.h"
#include "tools/events/probe-define.h"
#include "tools/events/roles.h"
#include "tools/events/syscalls.h"
#include "tools/events/trigger.h"
#include "tools/events/user/uprobe.h"
#include "tools/events/watchpoint.h"
#include "tools/kernel/module.h"
#include "tools/trace/fields/constants.h"
#include "tools/trace/notes.h"

/* Dies if it is missing and needed. The events that the user has named get the usual advice. */
static bool kernel_has_part(const struct catalog *catalog, const struct event_spec *spec)
{
	vector_for_each(event, &catalog->events) {
		if (!strcmp(event->full, spec->pattern))
			return true;
	}
	if (spec->preset->needs && !(spec->part->flags & PART_OPTIONAL))
		die("--%s%s needs the event %s, which this kernel lacks; use one with %s",
		    presets_have_latency(spec->preset->name) ? "latency " : "", spec->preset->name,
		    spec->pattern, spec->preset->needs);
	return !spec->preset->needs;
}

static void add_trigger(struct pass *pass, const struct trigger *trigger, const char *filter)
{
	char *both = trigger->filter && filter ?
		     xasprintf("(%s) && (%s)", trigger->filter, filter) : NULL;
	const struct event_spec spec = {
		.filter = both ?: (char *)(trigger->filter ?: filter), .freeze = true
	};
	struct evsel *event = evsel_get(pass, short_text("%s:%s", trigger->system, trigger->event),
					&spec);

	strcpy(event->request.system, trigger->system);
	strcpy(event->request.name, trigger->event);
	event->request.flags |= SR_ADD_ANYWHERE;
	event->required = true;
	free(both);
}

/*
 * Whoever writes the variable is the answer, be it an interrupt or a worker that the command has
 * only set off.
 */
static bool add_watchpoint(struct pass *pass, const struct event_spec *spec)
{
	const struct evlist *evlist = pass->evlist;
	struct evsel *event = evsel_get(pass, spec->pattern, spec);

	if (spec->filter || spec->part)
		die_usage("%s takes no --filter, and is no end of a pair; "
			  "select by its value when you read it, with --where", spec->pattern);
	event->required = true;
	event->request.flags |= evlist->follows_command ? SR_ADD_EVERYONE : 0;
	if (!event->is_decided && !event->request.address)
		event->is_decided = !watchpoint_request(evlist, &event->request, spec->pattern);
	return event->request.address;
}

static bool add_tracepoints(struct pass *pass, const struct event_spec *spec)
{
	const struct evlist *evlist = pass->evlist;
	struct matches matches = is_of_syscalls(spec) ?
				 syscalls_match(&pass->catalog, spec->pattern) :
				 catalog_match(&pass->catalog, spec->pattern);

	if (!matches.events.count && evlist->awaits_modules &&
	    (evlist->passes || catalog_may_gain(&pass->catalog, spec->pattern)))
		return false;
	if (!matches.events.count)
		catalog_refuse(&pass->catalog, &evlist->kernel->kallsyms, spec->pattern);
	vector_for_each(match, &matches.events) {
		struct evsel *event = evsel_get(pass, (*match)->full, spec);

		uprobe_check_defined(pass->uprobes, (*match)->system, (*match)->name);
		snprintf(event->request.system, SR_EVENT_NAME_SIZE, "%s", (*match)->system);
		snprintf(event->request.name, SR_EVENT_NAME_SIZE, "%s", (*match)->name);
		snprintf(event->request.label, SR_LABEL_SIZE, "%s", (*match)->full);
		if (spec->part && spec->part->subject && !event->is_decided)
			event->request.subject =
				event_field(event, spec->part->subject).offset;
		event->required |= matches.events.count == 1;
	}
	free(matches.events.at);
	return true;
}

/* Fails if it has to wait for a module. */
static bool add_spec(struct pass *pass, const struct event_spec *spec)
{
	const struct trigger *trigger = spec->freeze ? trigger_find(spec->pattern) : NULL;

	if (trigger)
		add_trigger(pass, trigger, spec->filter);
	else if (is_watchpoint(spec->pattern))
		return add_watchpoint(pass, spec);
	else if (is_probe(spec->pattern))
		return evsel_add_probes(pass, spec);
	else if (!spec->part || is_of_syscalls(spec) || kernel_has_part(&pass->catalog, spec))
		return add_tracepoints(pass, spec);
	return true;
}

static void add_filters(struct pass *pass, struct evsel *event)
{
	struct evlist *evlist = pass->evlist;
	char *filter = evsel_filter(evlist, event);
	char *record_if = filter ? filter_resolve(evlist, event, filter) : NULL;
	char *freeze_if = event->freeze.filter ?
			  filter_resolve(evlist, event, event->freeze.filter) : NULL;

	if (!event->probe.loads) {
		tracefs_objects_filter(evlist->tracefs, &event->request, record_if, false);
		tracefs_objects_filter(evlist->tracefs, &event->request, freeze_if, true);
	} else if (record_if || freeze_if) {
		probe_hold_filters(pass, event, record_if, freeze_if);
	}
	free(freeze_if);
	free(record_if);
	free(filter);
}

/*
 * A glob may match hundreds of events. If a few of them can never work, that is no reason to stop.
 */
static void add_event(struct pass *pass, struct evsel *event)
{
	struct evlist *evlist = pass->evlist;
	struct sr_add_event *request = &event->request;
	struct stackring *session = evlist->session;
	uint32_t flags = evlist->flags;
	int result;

	request->size = sizeof(*request);
	/* Who an event is about is in its fields, and so are what has failed and what pairs up. */
	request->flags |= request->subject || request->flags & SR_ADD_ANYWHERE ||
			  event->parts.count || event->probe.is_crowd ? flags & ~SR_ADD_NO_FIELDS :
			  flags;
	if (!event->needs_stacks)
		request->flags |= SR_ADD_NO_STACKS;
	else if (!event->needs_any_user_stack)
		request->flags |= SR_ADD_OWN_USER_STACK;
	if (event->freeze.wanted)
		request->flags |= event->asked.wanted || event->parts.count ? SR_ADD_FREEZE :
				  SR_ADD_ONLY_FREEZE;
	if (event->parts.count && is_of_syscalls(*event->parts.at) && !event->asked.wanted &&
	    !event->freeze.wanted)
		request->flags |= SR_ADD_LATE_STRINGS;
	if (evlist->totals.kept)
		keys_choose(evlist, event);
	add_filters(pass, event);
	request->globs = (uintptr_t)event->globs.at;
	request->glob_count = event->globs.count;

	result = event->probe.loads ? hook_attach(pass, event) : stackring_add(session, request);
	if (event->probe.refusal)
		return;
	/* Its module has yet to get as far as waiting for us, or has gone again. */
	if (evlist->awaits_modules && !request->address && (result == -EBUSY || result == -ENOENT))
		return;
	*map_at(&evlist->attached, event->key) = result < 0 ? NOT_ATTACHED : result + 1U;
	evlist->sources += result >= 0;
	if (result < 0 && (result != -EOPNOTSUPP || event->required || event->parts.count))
		die("%s", stackring_error());
	if (result < 0)
		evlist_caveat(evlist, "%s", stackring_error());
	/* Ends come first, so that one event can end a pair and begin the next. */
	for (int ends = 1; ends >= 0 && result >= 0; ends--) {
		vector_for_each(spec, &event->parts) {
			if ((*spec)->part->role != NO_ROLE &&
			    ((*spec)->part->role >= SR_ROLE_END) == ends)
				role_add(session, result, event, *spec);
		}
	}
}

/* A preset's glob makes two specs, and only the first of them counts. */
static bool is_awaited(const struct evlist *evlist, size_t index)
{
	const struct event_spec *spec = &evlist->specs[index];

	return !evlist->was_met[index] &&
	       !(spec->part && spec->part != spec->preset->parts && !evlist->was_met[index - 1]);
}

static bool has_system_calls(const struct pass *pass)
{
	vector_for_each(event, &pass->events) {
		if (strstr(event->request.system, "syscalls"))
			return true;
	}
	return false;
}

static void note_new_system_calls(struct pass *pass)
{
	struct evlist *evlist = pass->evlist;
	char *names = xstrdup("");

	vector_for_each(event, &pass->catalog.events) {
		const char *name = event->name + strlen("sys_enter_");
		int number = starts_with(event->full, "syscalls:sys_enter_") &&
			     !syscall_is_known(name) ? stackring_syscall(evlist->session, name, 0) :
			     -1;
		char *known = number < 0 ? NULL :
			      syscall_name(&(struct fields) { 0 }, number, false);

		if (number >= 0 && !known)
			names = reconcat(names, names, short_text(*names ? " %d=" : "%d=", number),
					 name, NULL);
		free(known);
	}
	if (*names)
		notes_add(&evlist->notes, NOTE_SYSCALLS, "%s", names);
	free(names);
}

static void add_events(struct pass *pass, bool only_hooked_returns)
{
	pass_refuse_partners(pass);
	vector_for_each(event, &pass->events) {
		if (!(event->request.how & SR_HOW_RETURNS) == only_hooked_returns)
			continue;
		if (pass->events.count > 100 && !event->probe.loads)
			progress("attaching event %zu of %zu", event - pass->events.at + 1,
				 pass->events.count);
		if (!event->probe.refusal && !event->is_decided)
			add_event(pass, event);
		if (event->probe.refusal)
			*map_at(&pass->evlist->attached, event->key) = NOT_PROBED;
	}
	progress(NULL);
}

static void pass_free(struct pass *pass)
{
	vector_for_each(event, &pass->events)
		evsel_free(event);
	free(pass->events.at);
	map_clear(&pass->by_key);
	map_clear(&pass->sites[false]);
	map_clear(&pass->sites[true]);
	map_free_states(&pass->filter_holders);
}

static void run_pass(struct evlist *evlist)
{
	struct pass pass = { .evlist = evlist };
	size_t awaited = 0;

	tracefs_objects_begin(evlist->tracefs);
	catalog_load(&pass.catalog);
	pass.uprobes = tracefs_instance_file_read(NULL, "uprobe_events", NULL);
	for (size_t i = 0; i < evlist->count; i++)
		evlist->was_met[i] |= add_spec(&pass, &evlist->specs[i]);
	if (!evlist->passes && has_system_calls(&pass))
		note_new_system_calls(&pass);
	catalog_free(&pass.catalog);
	free(pass.uprobes);
	pass_gather_crowds(&pass);
	if (pass.events.count > SR_SOURCES_MAX)
		die("a session takes at most %d events; choose fewer", SR_SOURCES_MAX);
	pass_define_probes(&pass);
	/* Only the module can tell which returns it will hook. */
	add_events(&pass, true);
	add_events(&pass, false);
	pass_finish_probes(&pass);
	pass_finish_crowds(&pass);
	/* Otherwise the session's start does this. */
	if (pass.has_hooks && evlist->passes)
		checked(stackring_hooking(evlist->session, &(struct sr_hooking) {
			.size = sizeof(struct sr_hooking), .flags = SR_HOOKING_ARM
		}));
	tracefs_objects_end(evlist->tracefs);
	pass_free(&pass);
	for (size_t i = 0; i < evlist->count; i++)
		awaited += is_awaited(evlist, i);
	evlist->awaited = awaited;
	evlist->passes++;
}

void evlist_attach(struct evlist *evlist)
{
	evlist->loads.size = sizeof(evlist->loads);
	evlist->was_met = xcalloc(evlist->count + 1, sizeof(*evlist->was_met));
	if (evlist->count)
		run_pass(evlist);
	if (evlist->totals.kept && !evlist->awaited)
		keys_check(evlist);
	for (size_t i = 0; i < evlist->count; i++) {
		if (is_awaited(evlist, i))
			say("%s matches nothing yet; it will be attached as its module is loaded",
			    spec_title(&evlist->specs[i]));
	}
	if (evlist->count && !evlist->sources && !evlist->awaited)
		die("none of the chosen events can be recorded; choose others");
}

bool evlist_attach_loaded(struct evlist *evlist)
{
	checked(stackring_loads(evlist->session, &evlist->loads));
	if (evlist->loads.done == evlist->loads.begun)
		return false;
	kernel_forget_modules(evlist->kernel);
	if (evlist->count)
		run_pass(evlist);
	evlist->loads.done = evlist->loads.begun;
	return true;
}

void evlist_give_up(struct evlist *evlist)
{
	evlist->has_failed = true;
	do {
		evlist->loads.done = evlist->loads.begun;
	} while (!stackring_loads(evlist->session, &evlist->loads) &&
		 evlist->loads.done != evlist->loads.begun);
}

bool evlist_diagnose(struct evlist *evlist)
{
	bool all_met = true;

	if (evlist->has_failed)
		return false;
	if (evlist->awaits_modules && !stackring_loads(evlist->session, &evlist->loads) &&
	    evlist->loads.missed)
		warn("%u modules started without waiting for their events to be attached, "
		     "so those are missing; do not suspend the recorder while modules load",
		     evlist->loads.missed);
	for (size_t i = 0; i < evlist->count; i++) {
		if (!is_awaited(evlist, i))
			continue;
		say("%s never matched: %s", spec_title(&evlist->specs[i]),
		    evlist->loads.begun ? "no module that was loaded has it; check its name. "
		    "Functions are kprobe:MODULE:GLOB, and MODULE:GLOB is tracepoints" : "no "
		    "module got as far as being loaded; see the command's own messages, and dmesg");
		all_met = false;
	}
	return all_met;
}

void evlist_free(struct evlist *evlist)
{
	free(evlist->was_met);
	free(evlist->notes);
	free(evlist->totals.example);
	module_results_free(&evlist->results);
	map_clear(&evlist->attached);
	map_clear(&evlist->singles);
	*evlist = (struct evlist) { 0 };
}
