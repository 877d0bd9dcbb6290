// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <tracefs.h>

#include "tools/events/evsel.h"
#include "tools/events/watchpoint.h"
#include "tools/kernel/syscall-layout.h"
#include "tools/trace/notes.h"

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

static void add_part(const struct evlist *evlist, struct evsel *event,
		     const struct event_spec *spec)
{
	struct sr_add_event *request = &event->request;
	size_t used = strlen(request->purpose);

	/* Two names in --syscalls may stand for the same call. */
	vector_for_each(other, &event->parts) {
		if (is_of_syscalls(spec) && (*other)->part == spec->part &&
		    !strcmp((*other)->filter ?: "", spec->filter ?: ""))
			return;
	}
	request->flags |= (spec->part->flags & PART_EVERYONE ? SR_ADD_EVERYONE : 0) |
			  (spec->part->flags & PART_EACH ? SR_ADD_EACH : 0) |
			  (spec->part->flags & PART_EACH_PAGE ? SR_ADD_EACH_PAGE : 0) |
			  (spec->freeze_over ? SR_ADD_ROLES : 0);
	/* A task may leave the chosen CPUs between a begin and its end. */
	if (evlist->leaves_cpus_out &&
	    (spec->part->role != NO_ROLE || spec->part->flags & PART_PAIRED))
		request->flags |= SR_ADD_ALL_CPUS;
	vector_push(&event->parts, spec);
	if (is_for_errors(spec) || is_gated(spec))
		snprintf(request->purpose, SR_LABEL_SIZE, "%s\n", spec->preset->name);
	else if (spec->part == spec->preset->parts &&
		 (size_t)snprintf(request->purpose + used, SR_LABEL_SIZE - used, "%s\n",
				  spec->preset->name) >= SR_LABEL_SIZE - used)
		die_usage("the --latency options that begin with one event take %d bytes at most; "
			  "shorten them", SR_LABEL_SIZE - 2);
}

static bool is_decided(const struct evlist *evlist, uint64_t key)
{
	uint64_t known = map_get(&evlist->attached, key);
	struct sr_source_info info = { .size = sizeof(info), .source = known - 1 };

	return known && known != NOT_PROBED &&
	       (stackring_source(evlist->session, &info) || !(info.flags & SR_SOURCE_GONE));
}

struct evsel *evsel_get(struct pass *pass, const char *key, const struct event_spec *spec)
{
	/* The recorder takes the events of --errors for itself, so they serve nothing else. */
	uint64_t hash = hash_bytes(key, strlen(key), is_for_errors(spec));
	uint64_t *index = map_at(&pass->by_key, hash);
	struct evsel *event;

	*index = *index ?: 1 + vector_push(&pass->events, (struct evsel) {
		.key = hash, .is_decided = is_decided(pass->evlist, hash)
	});
	event = &pass->events.at[*index - 1];
	event->was_refused = map_get(&pass->evlist->attached, hash) == NOT_PROBED;
	if (!spec->part)
		widen(spec->freeze ? &event->freeze : &event->asked, spec->filter);
	event->needs_stacks |= !spec->part || spec->part->flags & PART_STACKS;
	event->needs_any_user_stack |=
		!spec->part || (spec->part->flags & (PART_STACKS | PART_OWN_USER)) == PART_STACKS;
	if (spec->part)
		add_part(pass->evlist, event, spec);
	return event;
}

static void narrow(char **filter, const char *more)
{
	char *old = *filter;

	if (!more || (old && !strcmp(old, more)))
		return;
	*filter = old ? xasprintf("(%s) && (%s)", old, more) : xstrdup(more);
	free(old);
}

/*
 * An event is recorded once, however many ask for it. So a filter that the user has put on it holds
 * for a preset too, which has to be able to do without the rest.
 */
char *evsel_filter(struct evlist *evlist, const struct evsel *event)
{
	struct use economy = { .wanted = event->asked.wanted };
	const char *label = event->request.label;
	bool is_shared = false;
	char *filter = NULL;

	narrow(&filter, event->asked.filter);
	vector_for_each(spec, &event->parts) {
		narrow(&filter, (*spec)->filter);
		widen(&economy, (*spec)->part->filter);
	}
	if (!filter || !event->parts.count)
		return filter ?: economy.filter;
	free(economy.filter);
	vector_for_each(spec, &event->parts) {
		if (!((*spec)->part->flags & PART_NARROWS))
			die_usage("--%s%s needs every %s, so that takes no --filter here; select "
				  "when you read the trace, with --where",
				  presets_have_latency((*spec)->preset->name) ? "latency " : "",
				  (*spec)->preset->name, label);
		is_shared |= strcmp((*spec)->filter ?: "", filter);
	}
	is_shared |= event->asked.wanted && strcmp(event->asked.filter ?: "", filter);
	notes_add(&evlist->notes, NOTE_FILTERED, "%s", label);
	if (notes_add(&evlist->notes, NOTE_CAVEAT, "%s was recorded only where %s",
		      label, filter) && is_shared)
		say("%s is asked for twice and recorded once, so both have only those where %s",
		    label, filter);
	return filter;
}

char *evsel_format(const struct evsel *event)
{
	const struct sr_add_event *request = &event->request;

	if (request->address)
		return xstrdup(watchpoint_layout);
	return event->probe.loads ? xstrdup(event->probe.loads->layout) :
	       tracefs_event_file_read(NULL, request->system, request->name, "format", NULL);
}

char *evsel_syscall_format(const struct evlist *evlist, const struct evsel *event)
{
	return evlist->flags & SR_ADD_PERF ? NULL :
	       syscall_layout(evlist->session, event->request.system, event->request.name);
}

void evsel_free(struct evsel *event)
{
	free(event->globs.at);
	loads_free(event->probe.loads);
	free(event->probe.functions.at);
	free(event->probe.specs.at);
	free(event->probe.result);
	free(event->probe.pattern);
	free(event->probe.place);
	free(event->probe.symbol);
	free(event->probe.fetch);
	free(event->probe.refusal);
	free(event->parts.at);
	free(event->asked.filter);
	free(event->freeze.filter);
}

const char *spec_title(const struct event_spec *spec)
{
	const char *target = strchrnul(spec->pattern, ':');

	if (is_for_errors(spec) || is_gated(spec))
		return short_text("--%s %.*s", spec->part->flags & PART_BENEATH ? "inside" :
				  spec->preset->name, (int)strcspn(target + 1, " "), target + 1);
	return spec->part && spec->part->flags & PART_FUNCTION ? spec->preset->name : spec->pattern;
}

void evlist_caveat(struct evlist *evlist, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	if (notes_add(&evlist->notes, NOTE_CAVEAT, "%s", text))
		warn("%s", text);
	free(text);
}
