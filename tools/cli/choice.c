// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/choice.h"
#include "tools/cli/events.h"

#define BOTH_STACKS (SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS)

#define for_each_word(word, list) \
	for (char *word, *__rest = (list); (word = strsep(&__rest, ", "));) \
		if (*word)

void choice_init(struct choice *choice)
{
	*choice = (struct choice) {
		.config = { .size = sizeof(choice->config), .flags = BOTH_STACKS },
	};
}

static uint32_t parse_stacks(char *list)
{
	static const char *const names[] = { "none", "kernel", "user", NULL };
	static const uint32_t flags[] = { 0, SR_CONFIG_KERNEL_STACKS, SR_CONFIG_USER_STACKS };
	uint32_t result = 0;

	for (char *word; (word = strsep(&list, ","));)
		result |= flags[parse_choice("--stacks", word, names)];
	return result;
}

void choice_option(struct choice *choice, int option)
{
	struct sr_config *config = &choice->config;
	/* Lists are cut up, and the trace records the command line as it was. */
	char *value = optarg ? xstrdup(optarg) : NULL;

	switch (option) {
	case 'e':
		for_each_word(pattern, value)
			vector_push(&choice->patterns, xstrdup(pattern));
		break;
	case 'a':
		choice->all = true;
		break;
	case 'p':
		for_each_word(pid, value)
			vector_push(&choice->pids, parse_number("-p", pid, 1, INT32_MAX));
		if (!choice->pids.count)
			die_usage("-p got no process id; give one, or use -a for the whole system");
		break;
	case OPT_STACKS:
		config->flags = (config->flags & ~BOTH_STACKS) | parse_stacks(value);
		break;
	case OPT_NO_FIELDS:
		choice->no_fields = true;
		break;
	case OPT_UNWIND:
		parse_choice("--unwind", value, (const char *[]) { "auto", "fp", NULL });
		break;
	case OPT_MAX_DEPTH:
		config->max_depth = parse_number("--max-depth", value, 1, SR_DEPTH_MAX);
		break;
	case OPT_BUFFER:
		config->ring_size = parse_size("--buffer", value);
		if (config->ring_size < SR_RING_SIZE_MIN || config->ring_size > SR_RING_SIZE_MAX)
			die_usage("--buffer: %s is out of range; give a size from 64K to 1G", value);
		break;
	case OPT_VERIFY:
		config->flags |= SR_CONFIG_VERIFY;
		break;
	case OPT_OWN_EVENTS:
		config->flags |= SR_CONFIG_OWN_EVENTS;
		break;
	}
	free(value);
}

void choice_finish(struct choice *choice, char **rest)
{
	choice->command = *rest ? rest : NULL;
	if (!choice->patterns.count)
		die_usage("no event was chosen; add -e EVENT (\"stackring list\" shows them)");
	if (choice->all && choice->pids.count)
		die_usage("-a is the whole system and -p is some of it; give only one");
	if (choice->pids.count || (choice->command && !choice->all))
		choice->config.flags |= SR_CONFIG_FOLLOW;
}

static bool is_added(const struct capture *capture, const char *name)
{
	vector_for_each(source, &capture->sources) {
		if (!strcmp(source->name, name))
			return true;
	}
	return false;
}

/* Of hundreds that a glob matches, a few can never work; that is no reason to stop. */
static void add_matches(const struct choice *choice, struct capture *capture,
			const struct matches *matches)
{
	vector_for_each(match, &matches->events) {
		const struct event_name *event = *match;
		int err = is_added(capture, event->full) ? 0 :
			  capture_add_event(capture, event->system, event->name, !choice->no_fields);

		if (err && (err != -EOPNOTSUPP || matches->events.count == 1))
			die("%s", stackring_error());
		if (err)
			warn("%s", stackring_error());
	}
}

void choice_open(const struct choice *choice, struct capture *capture, struct model *model)
{
	struct catalog catalog;

	capture_open(capture, &choice->config, model);
	catalog_load(&catalog);
	vector_for_each(pattern, &choice->patterns) {
		struct matches matches = catalog_find(&catalog, *pattern);

		add_matches(choice, capture, &matches);
		free(matches.events.at);
	}
	catalog_free(&catalog);
	if (!capture->sources.count)
		die("none of the chosen events can be recorded; choose others");
}

void choice_follow(const struct choice *choice, struct capture *capture, int child)
{
	if (!(choice->config.flags & SR_CONFIG_FOLLOW))
		capture_follow(capture, 0, 0);
	else if (!choice->pids.count)
		capture_follow(capture, child, SR_FOLLOW_FROM_EXEC);
	vector_for_each(pid, &choice->pids)
		capture_follow(capture, *pid, 0);
}

void choice_free(struct choice *choice)
{
	vector_for_each(pattern, &choice->patterns)
		free(*pattern);
	free(choice->patterns.at);
	free(choice->pids.at);
}
