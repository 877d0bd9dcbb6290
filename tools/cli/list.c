// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "tools/cli/cli.h"
#include "tools/record/catalog.h"

static int list(int argc, char **argv)
{
	struct catalog catalog;
	const char *pattern;
	size_t count = 0;
	bool is_glob;

	next_option(argc, argv, ":", (const struct option[]) { { 0 } });
	pattern = only_argument(argc, argv, "*");
	is_glob = strpbrk(pattern, "*?[");

	catalog_load(&catalog);
	vector_for_each(event, &catalog.events) {
		if (is_glob ? event_matches(pattern, event->full) || !fnmatch(pattern, event->full, 0) :
			      !!strstr(event->full, pattern)) {
			put_text(stdout, event->full);
			putchar('\n');
			count++;
		}
	}
	/* For its advice. */
	if (!count)
		catalog_find(&catalog, pattern);
	catalog_free(&catalog);
	return EXIT_SUCCESS;
}

const struct command list_command = {
	.name = "list",
	.summary = "List the events that can be recorded",
	.help = "[GLOB]\n\n"
		"  GLOB    such as 'sched:*' or '*alloc*'; a plain word matches anywhere\n",
	.run = list,
};
