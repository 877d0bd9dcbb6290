// SPDX-License-Identifier: GPL-2.0-only
#include <tracefs.h>

#include "tools/record/catalog.h"
#include "tools/record/evlist.h"
#include "tools/record/tracefs-objects.h"
#include "tools/record/trigger.h"
#include "tools/trace/fields.h"

/* Whether an event is wanted for something, and under which filter. */
struct use {
	bool wanted;
	char *filter;
};

struct evsel {
	char *key;
	struct sr_add_event request;
	struct use record, freeze;
	bool required;		/* it was named, and not just matched by a glob */
};

struct evlist {
	VECTOR(struct evsel) events;
	struct catalog catalog;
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

static struct evsel *evlist_add(struct evlist *evlist, const char *key, const struct event_spec *spec)
{
	struct evsel *event = NULL;

	vector_for_each(other, &evlist->events) {
		if (!strcmp(other->key, key))
			event = other;
	}
	if (!event) {
		vector_push(&evlist->events, (struct evsel) { .key = xstrdup(key) });
		event = &evlist->events.at[evlist->events.count - 1];
	}
	widen(spec->freeze ? &event->freeze : &event->record, spec->filter);
	return event;
}

static uint32_t field_offset(const struct event_name *name, const char *field_name)
{
	char *layout = tracefs_event_file_read(NULL, name->system, name->name, "format", NULL);
	struct tep_event *event = layout ? layout_parse(layout) : NULL;
	const struct tep_format_field *field = event ? tep_find_field(event, field_name) : NULL;
	uint32_t offset;

	if (!field)
		die("%s has no field %s on this kernel; please report this", name->full, field_name);
	offset = field->offset;
	tep_free(event->tep);
	free(layout);
	return offset;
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
		event = evlist_add(evlist, spec->pattern, spec);
		if (!event->required)
			tracefs_objects_probe(&event->request, spec->pattern);
		event->required = true;
		return;
	}
	matches = catalog_find(&evlist->catalog, spec->pattern);
	vector_for_each(match, &matches.events) {
		event = evlist_add(evlist, (*match)->full, spec);
		snprintf(event->request.system, SR_EVENT_NAME_SIZE, "%s", (*match)->system);
		snprintf(event->request.name, SR_EVENT_NAME_SIZE, "%s", (*match)->name);
		snprintf(event->request.label, SR_LABEL_SIZE, "%s", (*match)->full);
		if (spec->subject)
			event->request.subject = field_offset(*match, spec->subject);
		event->required |= matches.events.count == 1;
	}
	free(matches.events.at);
}

/* Of hundreds that a glob matches, a few can never work; that is no reason to stop. */
static bool add_event(struct stackring *session, struct evsel *event, uint32_t flags)
{
	struct sr_add_event *request = &event->request;
	int result;

	request->size = sizeof(*request);
	/* Who an event is about is in its fields, and so is what has failed. */
	request->flags |= request->subject || request->flags & SR_ADD_ANYWHERE ? flags & ~SR_ADD_NO_FIELDS : flags;
	if (event->freeze.wanted)
		request->flags |= event->record.wanted ? SR_ADD_FREEZE : SR_ADD_ONLY_FREEZE;
	if (event->record.filter)
		tracefs_objects_filter(request, event->record.filter, false);
	if (event->freeze.filter)
		tracefs_objects_filter(request, event->freeze.filter, true);

	result = stackring_add(session, request);
	if (result < 0 && (result != -EOPNOTSUPP || event->required))
		die("%s", stackring_error());
	if (result < 0)
		warn("%s", stackring_error());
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
		added += add_event(session, event, flags);
		free(event->key);
		free(event->record.filter);
		free(event->freeze.filter);
	}
	progress(NULL);
	free(evlist.events.at);
	if (!added)
		die("none of the chosen events can be recorded; choose others");
}
