// SPDX-License-Identifier: GPL-2.0-only
#include <tracefs.h>

#include "tools/record/catalog.h"

static int by_name(const void *left, const void *right)
{
	const struct event_name *a = left, *b = right;

	return strcmp(a->full, b->full);
}

void catalog_load(struct catalog *catalog)
{
	const char *root;
	char *list, *rest;

	if (tracefs_tracing_dir_is_mounted(false, &root) != 1)
		die("tracefs is not mounted; run: mount -t tracefs tracefs /sys/kernel/tracing");
	list = tracefs_instance_file_read(NULL, "available_events", NULL);
	if (!list && errno == EPERM)
		die("cannot read %s: the kernel is locked down; boot it without lockdown=confidentiality",
		    root);
	if (!list && errno == EACCES)
		die("no permission to read the events in %s; run as root (sudo)", root);
	if (!list)
		die("cannot read %s/available_events: %m", root);

	*catalog = (struct catalog) { 0 };
	for (char *line = strtok_r(list, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		size_t colon = strcspn(line, ":");
		char *full = xstrdup(line);

		vector_push(&catalog->events, (struct event_name) {
			full, xstrndup(line, colon), full + colon + !!line[colon]
		});
	}
	free(list);
	vector_sort(&catalog->events, by_name);
}

static void __noreturn no_such_event(const struct catalog *catalog, const char *pattern)
{
	const char *bare = event_name_like("", pattern);
	const struct event_name *nearest = NULL;
	size_t best = strlen(bare) / 2 + 1;

	if (!strncmp(pattern, "ftrace:", strlen("ftrace:")))
		die("%s cannot be recorded: ftrace's own records are not tracepoints; \"stackring list\" shows those that are",
		    pattern);
	vector_for_each(event, &catalog->events) {
		size_t distance = edit_distance(pattern, event_name_like(pattern, event->full));

		if (!strcmp(pattern, event->system))
			die("\"%s\" is a group of events; for all of them, write '%s:*'", pattern,
			    pattern);
		if (!strcmp(bare, event->name))
			distance = 0;
		if (distance < best) {
			best = distance;
			nearest = event;
		}
	}
	if (nearest && !strpbrk(pattern, "*?["))
		die("no event \"%s\"; did you mean %s?", pattern, nearest->full);
	die("no event \"%s\"; \"stackring list\" shows them all, and a module's appear once it is loaded",
	    pattern);
}

struct matches catalog_find(const struct catalog *catalog, const char *pattern)
{
	struct matches matches = { 0 };

	vector_for_each(event, &catalog->events) {
		if (event_matches(pattern, event->full))
			vector_push(&matches.events, event);
	}
	if (!matches.events.count)
		no_such_event(catalog, pattern);
	if (matches.events.count > 1 && !strpbrk(pattern, "*?["))
		die("\"%s\" could be %s or %s; write the one you mean in full", pattern,
		    matches.events.at[0]->full, matches.events.at[1]->full);
	return matches;
}

void catalog_free(struct catalog *catalog)
{
	vector_for_each(event, &catalog->events) {
		free(event->full);
		free(event->system);
	}
	free(catalog->events.at);
}
