// SPDX-License-Identifier: GPL-2.0-only
#include "tools/events/evsel.h"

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

	request->flags |= (spec->part->flags & PART_EVERYONE ? SR_ADD_EVERYONE : 0) |
			  (spec->part->flags & PART_EACH ? SR_ADD_EACH : 0) |
			  (spec->freeze_over ? SR_ADD_ROLES : 0);
	vector_push(&event->parts, spec);
	if (is_for_errors(spec))
		strcpy(request->purpose, ERRORS_PRESET "\n");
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
	widen(spec->freeze ? &event->freeze : &event->record, spec->filter);
	event->needs_stacks |= !spec->part || spec->part->flags & PART_STACKS;
	event->needs_any_user_stack |=
		!spec->part || (spec->part->flags & (PART_STACKS | PART_OWN_USER)) == PART_STACKS;
	if (spec->part)
		add_part(event, spec);
	return event;
}

const char *spec_title(const struct event_spec *spec)
{
	const char *target = strchrnul(spec->pattern, ':');

	return is_for_errors(spec) ? short_text("--errors %.*s", (int)strcspn(target + 1, " "),
						target + 1) : spec->pattern;
}
