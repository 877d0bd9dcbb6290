// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/record/catalog.h"
#include "tools/record/evlist.h"
#include "tools/record/filter.h"
#include "tools/record/kernel-image.h"
#include "tools/record/roles.h"
#include "tools/record/tracefs-objects.h"
#include "tools/record/trigger.h"
#include "tools/util/map.h"

#define FUNCTIONS_MAX	1024	/* that one glob may match */
#define REFUSED_SHOWN	8

/* Whether an event is wanted for something, and under which filter. */
struct use {
	bool wanted;
	char *filter;
};

struct evsel {
	struct sr_add_event request;
	struct use record, freeze;
	VECTOR(const struct event_spec *) parts;	/* those of presets that asked for it */
	bool needs_stacks;
	bool is_refused;	/* a probe that the kernel would not make */
	bool required;		/* it was named, and not just matched by a glob */
};

struct evlist {
	VECTOR(struct evsel) events;
	struct catalog catalog;
	struct map by_key;	/* from its hash, to an index plus one */
};

/* Several specs for one event mean any of them. */
static void widen(struct use *use, const char *filter)
{
	char *old = use->filter;

	if (!filter || (use->wanted && !old))
		use->filter = NULL;
	else
		use->filter = old ? xasprintf("(%s) || (%s)", old, filter) : xstrdup(filter);
	use->wanted = true;
	free(old);
}

static void add_part(struct evsel *event, const struct event_spec *spec)
{
	struct sr_add_event *request = &event->request;
	size_t used = strlen(request->purpose);

	request->flags |= (spec->part->flags & PART_EVERYONE ? SR_ADD_EVERYONE : 0) | (spec->part->flags & PART_EACH ? SR_ADD_EACH : 0) |
			  (spec->freeze_over ? SR_ADD_ROLES : 0);
	vector_push(&event->parts, spec);
	if (spec->part == spec->preset->parts &&
	    (size_t)snprintf(request->purpose + used, SR_LABEL_SIZE - used, "%s\n", spec->preset->name) >= SR_LABEL_SIZE - used)
		die_usage("the --latency options that begin with one event take %d bytes at most; shorten them", SR_LABEL_SIZE - 2);
}

static struct evsel *evlist_add(struct evlist *evlist, const char *key, const struct event_spec *spec)
{
	uint64_t *index = map_at(&evlist->by_key, hash_bytes(key, strlen(key), 0));
	struct evsel *event;

	*index = *index ?: 1 + vector_push(&evlist->events, (struct evsel) { 0 });
	event = &evlist->events.at[*index - 1];
	widen(spec->freeze ? &event->freeze : &event->record, spec->filter);
	event->needs_stacks |= !spec->part || spec->part->flags & PART_STACKS;
	if (spec->part)
		add_part(event, spec);
	return event;
}

static bool add_probe(struct evlist *evlist, const struct event_spec *spec, const char *pattern, const char *found)
{
	struct evsel *event = evlist_add(evlist, pattern, spec);

	if (!*event->request.name)
		event->is_refused = !tracefs_objects_probe(&event->request, pattern, found);
	if (spec->part && spec->part->label)
		strcpy(event->request.label, spec->part->label);
	event->required |= !found;
	return !event->is_refused;
}

static struct list find_functions(const char *pattern, char *glob)
{
	char *colon = strchr(glob, ':'), *module = colon ? glob : NULL;
	struct list functions = { 0 };

	for (char *at = glob; colon && at <= colon; at++)
		*at = at == colon ? '\0' : *at == '-' ? '_' : *at;
	kallsyms_functions(&functions, module, colon ? colon + 1 : glob);
	if (!functions.items.count && module && access(short_text("/sys/module/%s", module), F_OK))
		die("%s: no module %s is loaded; load it first", pattern, module);
	if (!functions.items.count)
		die("%s matches no function; /proc/kallsyms lists them", pattern);
	if (functions.items.count > FUNCTIONS_MAX)
		die("%s matches %zu functions, and at most %d can be probed; narrow it down", pattern, functions.items.count,
		    FUNCTIONS_MAX);
	return functions;
}

/* kprobe:[MODULE:]GLOB, which begins at @target; perhaps with values to fetch. */
static void add_probes(struct evlist *evlist, const struct event_spec *spec, const char *target)
{
	const char *fetch = strchrnul(target, ' ');
	char *glob = xstrndup(target, fetch - target), *refused = xstrdup("");
	bool has_module = strchr(glob, ':');
	struct list functions = find_functions(spec->pattern, glob);
	size_t failures = 0;

	vector_for_each(function, &functions.items) {
		const char *name = has_module || !strchr(*function, ':') ? *function : strchr(*function, ':') + 1;
		char *pattern = xasprintf("%.*s%s%s", (int)(target - spec->pattern), spec->pattern, name, fetch);

		if (!add_probe(evlist, spec, pattern, *function) && failures++ < REFUSED_SHOWN)
			refused = reconcat(refused, refused, *refused ? ", " : "", name, NULL);
		free(pattern);
	}
	if (failures == functions.items.count)
		die("none of the functions of %s can be probed (%s); choose others, and check any values to fetch", spec->pattern, refused);
	/* The end of a pair fails where its begin did. */
	if (failures && !(spec->part && spec->part->role == SR_ROLE_END))
		warn("%zu of the %zu functions of %s cannot be probed, and are left out: %s%s", failures, functions.items.count,
		     spec->pattern, refused, failures > REFUSED_SHOWN ? " and more" : "");
	list_free(&functions);
	free(refused);
	free(glob);
}

/* Dies if it is missing and needed. The events that the user has named get the usual advice. */
static bool kernel_has_part(const struct catalog *catalog, const struct event_spec *spec)
{
	vector_for_each(event, &catalog->events) {
		if (!strcmp(event->full, spec->pattern))
			return true;
	}
	if (spec->preset->needs && !(spec->part->flags & PART_OPTIONAL))
		die("--%s%s needs the event %s, which this kernel lacks; use one with %s", strcmp(spec->preset->name, LEAKS_PRESET) ?
		    "latency " : "", spec->preset->name, spec->pattern, spec->preset->needs);
	return !spec->preset->needs;
}

static void evlist_add_trigger(struct evlist *evlist, const struct trigger *trigger, const char *filter)
{
	char *both = trigger->filter && filter ? xasprintf("(%s) && (%s)", trigger->filter, filter) : NULL;
	const struct event_spec spec = { .filter = both ?: (char *)(trigger->filter ?: filter), .freeze = true };
	struct evsel *event = evlist_add(evlist, short_text("%s:%s", trigger->system, trigger->event), &spec);

	strcpy(event->request.system, trigger->system);
	strcpy(event->request.name, trigger->event);
	event->request.flags |= SR_ADD_ANYWHERE;
	event->required = true;
	free(both);
}

static void evlist_add_spec(struct evlist *evlist, const struct event_spec *spec)
{
	const struct trigger *trigger = spec->freeze ? trigger_find(spec->pattern) : NULL;
	struct evsel *event;
	struct matches matches;

	if (trigger) {
		evlist_add_trigger(evlist, trigger, spec->filter);
		return;
	}
	if (is_probe(spec->pattern)) {
		const char *target = strchr(spec->pattern, ':') + 1;

		if (*spec->pattern == 'k' && strcspn(target, "*?[") < strcspn(target, " "))
			add_probes(evlist, spec, target);
		else
			add_probe(evlist, spec, spec->pattern, NULL);
		return;
	}
	if (spec->part && !kernel_has_part(&evlist->catalog, spec))
		return;
	matches = catalog_find(&evlist->catalog, spec->pattern);
	vector_for_each(match, &matches.events) {
		event = evlist_add(evlist, (*match)->full, spec);
		snprintf(event->request.system, SR_EVENT_NAME_SIZE, "%s", (*match)->system);
		snprintf(event->request.name, SR_EVENT_NAME_SIZE, "%s", (*match)->name);
		snprintf(event->request.label, SR_LABEL_SIZE, "%s", (*match)->full);
		if (spec->subject)
			event->request.subject = event_field(&event->request, spec->subject).offset;
		event->required |= matches.events.count == 1;
	}
	free(matches.events.at);
}

static void add_filter(struct stackring *session, struct sr_add_event *request, const char *filter, bool for_freeze)
{
	char *resolved = filter ? filter_resolve(session, request, filter) : NULL;

	if (resolved)
		tracefs_objects_filter(request, resolved, for_freeze);
	free(resolved);
}

/* Of hundreds that a glob matches, a few can never work; that is no reason to stop. */
static bool add_event(struct stackring *session, struct evsel *event, uint32_t flags)
{
	struct sr_add_event *request = &event->request;
	int result;

	request->size = sizeof(*request);
	/* Who an event is about is in its fields, and so are what has failed and what pairs up. */
	request->flags |= request->subject || request->flags & SR_ADD_ANYWHERE || event->parts.count ? flags & ~SR_ADD_NO_FIELDS : flags;
	request->flags |= event->needs_stacks ? 0 : SR_ADD_NO_STACKS;
	if (event->freeze.wanted)
		request->flags |= event->record.wanted ? SR_ADD_FREEZE : SR_ADD_ONLY_FREEZE;
	add_filter(session, request, event->record.filter, false);
	add_filter(session, request, event->freeze.filter, true);

	result = stackring_add(session, request);
	if (result < 0 && (result != -EOPNOTSUPP || event->required))
		die("%s", stackring_error());
	if (result < 0)
		warn("%s", stackring_error());
	/* Ends come first, so that one event can end a pair and begin the next. */
	for (int ends = 1; ends >= 0 && result >= 0; ends--) {
		vector_for_each(spec, &event->parts) {
			if (((*spec)->part->role >= SR_ROLE_END) == ends)
				role_add(session, result, request, *spec);
		}
	}
	return result >= 0;
}

void evlist_attach(struct stackring *session, const struct event_spec *specs, size_t count, uint32_t flags)
{
	struct evlist evlist = { 0 };
	size_t added = 0;

	if (!count)
		return;
	catalog_load(&evlist.catalog);
	for (size_t i = 0; i < count; i++)
		evlist_add_spec(&evlist, &specs[i]);
	catalog_free(&evlist.catalog);
	if (evlist.events.count > SR_SOURCES_MAX)
		die("a session takes at most %d events; choose fewer", SR_SOURCES_MAX);

	vector_for_each(event, &evlist.events) {
		if (evlist.events.count > 100)
			progress("attaching event %zu of %zu", added + 1, evlist.events.count);
		added += !event->is_refused && add_event(session, event, flags);
		free(event->parts.at);
		free(event->record.filter);
		free(event->freeze.filter);
	}
	progress(NULL);
	free(evlist.events.at);
	map_clear(&evlist.by_key);
	if (!added)
		die("none of the chosen events can be recorded; choose others");
}
