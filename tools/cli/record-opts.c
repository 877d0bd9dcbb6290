// SPDX-License-Identifier: GPL-2.0-only
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "tools/analysis/off-cpu.h"
#include "tools/cli/record-opts.h"

#define BOTH_STACKS (SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS)

#define for_each_word(word, list, separators) \
	for (char *word, *__rest = (list); (word = strsep(&__rest, separators));) \
		if (word[strspn(word, " ")])

const char *const policy_names[] = { "drop", "stall", "stall-then-drop", NULL };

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

static void add_filter(struct choice *choice, const char *filter)
{
	if (choice->last_option == choice->wishes.count)
		die_usage("--filter applies to the events before it; put it after an -e");
	if (!filter[strspn(filter, " ")])
		die_usage("--filter got no expression; write one like 'bytes_alloc > 4096'");
	for (size_t i = choice->last_option; i < choice->wishes.count; i++) {
		char *old = choice->wishes.at[i].filter;

		choice->wishes.at[i].filter = old ? xasprintf("(%s) && (%s)", old, filter) :
						    xstrdup(filter);
		free(old);
	}
}

/* @path is in the file system, or as /proc/PID/cgroup gives it. */
static uint64_t cgroup_id(const char *path)
{
	static const char *const roots[] = { "", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		char *full = concat(roots[i], path, NULL);
		struct statfs system;
		struct stat folder;
		bool found = !statfs(full, &system) && system.f_type == CGROUP2_SUPER_MAGIC &&
			     !stat(full, &folder) && S_ISDIR(folder.st_mode);

		free(full);
		if (found)
			return folder.st_ino;
	}
	die("--cgroup: no cgroup v2 at %s; give a folder under /sys/fs/cgroup", path);
}

void choice_set_name(struct choice *choice, const char *name)
{
	size_t length = strspn(name, SR_NAME_LETTERS);

	if (!length || name[length] || length >= SR_NAME_SIZE)
		die_usage("\"%s\" cannot name a session; use 1 to %d letters, digits, '.', '_' and '-'",
			  name, SR_NAME_SIZE - 1);
	snprintf(choice->config.name, SR_NAME_SIZE, "%s", name);
}

void choice_option(struct choice *choice, int option)
{
	struct sr_config *config = &choice->config;
	/* Lists are cut up, and the trace records the command line as it was. */
	char *value = optarg ? xstrdup(optarg) : NULL;

	switch (option) {
	case 'e':
	case OPT_FREEZE_ON:
		choice->last_option = choice->wishes.count;
		for_each_word(pattern, value, ",")
			vector_push(&choice->wishes, (struct wish) {
				.pattern = xstrdup(pattern + strspn(pattern, " ")),
				.freeze = option == OPT_FREEZE_ON
			});
		break;
	case OPT_FILTER:
		add_filter(choice, value);
		break;
	case OPT_OFF_CPU:
		choice->off_cpu = true;
		break;
	case 'F':
		choice->hz = parse_number("-F", value, 1, SR_TIMER_HZ_MAX);
		break;
	case 'C':
		config->cpus = (uintptr_t)optarg;
		break;
	case OPT_CGROUP:
		config->cgroup = cgroup_id(value);
		break;
	case OPT_WHEN_FULL:
		config->when_full = parse_choice("--when-full", value, policy_names);
		break;
	case OPT_NAME:
		choice_set_name(choice, value);
		break;
	case 'd':
		choice->duration = parse_time("-d", value);
		if (!choice->duration)
			die_usage("-d: %s is no time at all; give a longer one", value);
		break;
	case 'a':
		choice->all = true;
		break;
	case 'p':
		for_each_word(pid, value, ", ")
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
		choice->unwind = parse_choice("--unwind", value,
					      (const char *[]) { "auto", "fp", "dwarf", NULL });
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
	/* A thread is woken and switched in by others, who need not be followed. */
	if (choice->off_cpu) {
		vector_push(&choice->wishes, (struct wish) { xstrdup(SWITCH_EVENT), .subject = "next_pid" });
		vector_push(&choice->wishes, (struct wish) { xstrdup(WAKING_EVENT), .subject = "pid" });
	}
	if (!choice->wishes.count && !choice->hz && !choice->config.name[0])
		die_usage("no event was chosen; add -e EVENT (\"stackring list\" shows them) or -F HZ");
	if (choice->all + !!choice->pids.count + !!choice->config.cgroup > 1)
		die_usage("-a, -p and --cgroup each say whose events to take; give only one");
	if (choice->pids.count || (choice->command && !choice->all && !choice->config.cgroup))
		choice->config.flags |= SR_CONFIG_FOLLOW;
	if (choice->unwind == UNWIND_AUTO)
		choice->config.flags |= SR_CONFIG_USER_RULES | SR_CONFIG_KEEP_MAPPINGS;
	/* Nobody would take the copies out of a history, where each has the room of a hundred events. */
	if (choice->unwind == UNWIND_DWARF || (choice->unwind == UNWIND_AUTO && !choice->config.history))
		choice->config.flags |= SR_CONFIG_USER_COPIES;
	if (choice->unwind == UNWIND_AUTO && !choice->config.history)
		choice->config.flags |= SR_CONFIG_USER_JOINS;
}

void choice_parse_live(struct choice *choice, int argc, char **argv)
{
	static const struct option options[] = { LIVE_OPTIONS, { 0 } };
	int option;

	choice_init(choice);
	while ((option = next_option(argc, argv, LIVE_LETTERS, options)) != -1)
		choice_option(choice, option);
	choice_finish(choice, argv + optind);
}

void choice_free(struct choice *choice)
{
	vector_for_each(wish, &choice->wishes) {
		free(wish->pattern);
		free(wish->filter);
	}
	free(choice->wishes.at);
	free(choice->pids.at);
}
