// SPDX-License-Identifier: GPL-2.0-only
#include <tracefs.h>

#include "tools/record/catalog.h"
#include "tools/record/evlist.h"
#include "tools/record/tracefs-objects.h"
#include "tools/trace/fields.h"

/* Whether an event is wanted for something, and under which filter. */
struct use {
	bool wanted;
	char *filter;
};

struct planned {
	char *key;
	struct sr_add_event request;
	struct use record, freeze;
	bool required;		/* it was named, and not just matched by a glob */
};

struct plan {
	VECTOR(struct planned) events;
	struct catalog catalog;
};

/* Several wishes for one event mean any of them. */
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

static struct planned *plan_event(struct plan *plan, const char *key, const struct wish *wish)
{
	struct planned *event = NULL;

	vector_for_each(other, &plan->events) {
		if (!strcmp(other->key, key))
			event = other;
	}
	if (!event) {
		vector_push(&plan->events, (struct planned) { .key = xstrdup(key) });
		event = &plan->events.at[plan->events.count - 1];
	}
	widen(wish->freeze ? &event->freeze : &event->record, wish->filter);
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

static void plan_wish(struct plan *plan, const struct wish *wish)
{
	struct planned *event;
	struct matches matches;

	if (is_probe(wish->pattern)) {
		event = plan_event(plan, wish->pattern, wish);
		if (!event->required)
			scratch_probe(&event->request, wish->pattern);
		event->required = true;
		return;
	}
	matches = catalog_find(&plan->catalog, wish->pattern);
	vector_for_each(match, &matches.events) {
		event = plan_event(plan, (*match)->full, wish);
		snprintf(event->request.system, SR_EVENT_NAME_SIZE, "%s", (*match)->system);
		snprintf(event->request.name, SR_EVENT_NAME_SIZE, "%s", (*match)->name);
		snprintf(event->request.label, SR_LABEL_SIZE, "%s", (*match)->full);
		if (wish->subject)
			event->request.subject = field_offset(*match, wish->subject);
		event->required |= matches.events.count == 1;
	}
	free(matches.events.at);
}

/* Of hundreds that a glob matches, a few can never work; that is no reason to stop. */
static bool add_event(struct stackring *session, struct planned *event, uint32_t flags)
{
	struct sr_add_event *request = &event->request;
	int result;

	request->size = sizeof(*request);
	/* Who an event is about is in its fields. */
	request->flags |= request->subject ? flags & ~SR_ADD_NO_FIELDS : flags;
	if (event->freeze.wanted)
		request->flags |= event->record.wanted ? SR_ADD_FREEZE : SR_ADD_ONLY_FREEZE;
	if (event->record.filter)
		scratch_filter(request, event->record.filter, false);
	if (event->freeze.filter)
		scratch_filter(request, event->freeze.filter, true);

	result = stackring_add(session, request);
	if (result < 0 && (result != -EOPNOTSUPP || event->required))
		die("%s", stackring_error());
	if (result < 0)
		warn("%s", stackring_error());
	return result >= 0;
}

void add_wishes(struct stackring *session, const struct wish *wishes, size_t count, uint32_t flags)
{
	struct plan plan = { 0 };
	size_t added = 0;

	if (!count)
		return;
	catalog_load(&plan.catalog);
	for (size_t i = 0; i < count; i++)
		plan_wish(&plan, &wishes[i]);
	catalog_free(&plan.catalog);
	if (plan.events.count > SR_SOURCES_MAX)
		die("a session takes at most %d events; choose fewer", SR_SOURCES_MAX);

	vector_for_each(event, &plan.events) {
		if (plan.events.count > 100)
			progress("attaching event %zu of %zu", added + 1, plan.events.count);
		added += add_event(session, event, flags);
		free(event->key);
		free(event->record.filter);
		free(event->freeze.filter);
	}
	progress(NULL);
	free(plan.events.at);
	if (!added)
		die("none of the chosen events can be recorded; choose others");
}
