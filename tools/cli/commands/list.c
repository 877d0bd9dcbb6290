// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <tracefs.h>

#include "tools/cli/cli.h"
#include "tools/cli/list-functions.h"
#include "tools/cli/list-programs.h"
#include "tools/kernel/catalog.h"
#include "tools/kernel/module.h"
#include "tools/record/source.h"
#include "tools/util/text.h"

/* Only the module knows which of its probes fit the running kernel. */
static const char *hook_of(struct stackring *session, const struct event_name *event)
{
	int hook = stackring_add_event(session, event->system, event->name, SR_ADD_ONLY_ASK);

	return hook >= 0 && hook <= SR_HOOK_NATIVE ? hook_names[hook] : "none";
}

/*
 * Prints the fields as the format file declares them. They follow the common ones and an empty
 * line.
 */
static void print_fields(const struct event_name *event)
{
	char *layout = tracefs_event_file_read(NULL, event->system, event->name, "format", NULL);

	for (const char *at = layout ? strstr(layout, "\n\n") : NULL;
	     at && (at = strstr(at, "\n\tfield:"));) {
		at += strlen("\n\tfield:");
		fputs("    ", stdout);
		put_escaped(stdout, at, strcspn(at, ";\n"), "");
		putchar('\n');
	}
	free(layout);
}

struct request {
	bool is_verbose;
};

static const struct option_spec list_options[] = {
	{
		.name = "verbose", .letter = 'v', .field = OPTION_FIELD(struct request, is_verbose),
		.help = "with each one's fields, and its hook: native, or the slower perf",
	},
	{ 0 }
};

/* With a @session, it shows their hooks and fields too. */
static void list_events(struct stackring *session, const char *pattern)
{
	struct catalog catalog;
	size_t count = 0;

	catalog_load(&catalog);
	vector_for_each(event, &catalog.events) {
		if (is_glob(pattern) ? event_matches(pattern, event->full) ||
		    !fnmatch(pattern, event->full, 0) : !!strstr(event->full, pattern)) {
			put_text(stdout, event->full);
			if (session)
				printf("%*s %s", strlen(event->full) < 56 ? 56 -
				       (int)strlen(event->full) : 0, "", hook_of(session, event));
			putchar('\n');
			if (session)
				print_fields(event);
			count++;
		}
	}
	if (!count)
		catalog_refuse(&catalog, &(struct kallsyms) { 0 }, pattern);
	catalog_free(&catalog);
}

static int list(struct parser *parser)
{
	struct sr_config config = { .size = sizeof(config), .ring_size = SR_RING_SIZE_MIN };
	struct stackring *session = NULL;
	struct request request = { 0 };
	const char *pattern;
	bool of_functions;

	parser_add(parser, "Options", list_options, &request);
	parser_run(parser);
	pattern = only_argument(parser, "*");
	check_pattern("list", pattern);
	if (list_program(pattern))
		return EXIT_SUCCESS;
	of_functions = !strncasecmp(pattern, "kprobe:", strlen("kprobe:")) ||
		       !strncasecmp(pattern, "kretprobe:", strlen("kretprobe:"));
	if (request.is_verbose || of_functions) {
		module_load();
		checked(stackring_open(&session, &config));
	}
	(of_functions ? list_functions : list_events)(session, pattern);
	if (session)
		stackring_close(session);
	return EXIT_SUCCESS;
}

const struct command list_command = {
	.name = "list",
	.summary = "List the events that can be recorded",
	.usage = "[-v] [GLOB]\n\n"
		 "GLOB is such as 'sched:*' or '*alloc*'. A plain word matches anywhere.\n"
		 "'kprobe:GLOB' lists the kernel's functions, with their prototypes.\n"
		 "usdt:FILE lists a program's tracepoints, and 'uprobe:FILE:GLOB' its functions.",
	.run = list,
};
