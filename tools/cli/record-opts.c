// SPDX-License-Identifier: GPL-2.0-only
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "tools/analysis/sched/off-cpu.h"
#include "tools/cli/perf-habits.h"
#include "tools/cli/record-opts.h"
#include "tools/cli/workload.h"

#define BOTH_STACKS (SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS)

const char *const policy_names[] = { "drop", "stall", "stall-then-drop", NULL };

void record_opts_init(struct record_opts *opts)
{
	*opts = (struct record_opts) {
		.config = { .size = sizeof(opts->config), .flags = BOTH_STACKS },
	};
}

static uint32_t parse_stacks(const struct list *list)
{
	static const char *const names[] = { "none", "kernel", "user", NULL };
	static const uint32_t flags[] = { 0, SR_CONFIG_KERNEL_STACKS, SR_CONFIG_USER_STACKS };
	uint32_t result = 0;

	vector_for_each(word, &list->items)
		result |= flags[parse_choice("--stacks", *word, names)];
	return result;
}

/* As the kernel takes it, with no spaces. It checks the rest. */
static void add_cpus(struct record_opts *opts, const struct list *list)
{
	vector_for_each(item, &list->items) {
		const char *cpus = opts->cpus ?: "";
		bool goes_on = !*cpus || **item == '-' || cpus[strlen(cpus) - 1] == '-';

		opts->cpus = reconcat(opts->cpus, cpus, goes_on ? "" : ",", *item, NULL);
	}
	opts->config.cpus = (uintptr_t)opts->cpus;
}

static void add_filter(struct record_opts *opts, const char *filter)
{
	if (opts->last_option == opts->specs.count)
		die_usage("--filter applies to the events before it; put it after an -e%s",
			  opts->errors.count ? ". Errors are selected when you read them, with --where" : "");
	if (!filter[strspn(filter, " ")])
		die_usage("--filter got no expression; write one like 'bytes_alloc > 4096'");
	for (size_t i = opts->last_option; i < opts->specs.count; i++) {
		const struct part *part = opts->specs.at[i].part;
		char *old = opts->specs.at[i].filter;

		if (part && part != opts->specs.at[i].preset->parts)
			continue;
		opts->specs.at[i].filter = old ? xasprintf("(%s) && (%s)", old, filter) :
						    xstrdup(filter);
		free(old);
	}
}

static void add_preset(struct record_opts *opts, const struct preset *preset, uint32_t flags)
{
	preset_for_each_part(part, preset) {
		if ((part->flags & (PART_FALLBACK | PART_TO_FREEZE)) == flags)
			vector_push(&opts->specs, (struct event_spec) {
				xstrdup(part->event), part->filter ? xstrdup(part->filter) : NULL, .subject = part->subject, preset, part
			});
	}
}

static void add_latency(struct record_opts *opts, const char *text)
{
	struct preset *preset = preset_choose(text);

	vector_for_each(other, &opts->latencies) {
		if (!strcmp((*other)->name, preset->name)) {
			preset_free(preset);
			return;
		}
	}
	vector_push(&opts->latencies, preset);
	add_preset(opts, preset, 0);
}

static void finish_presets(struct record_opts *opts)
{
	if (opts->freeze_over && !opts->latencies.count)
		die_usage("--freeze-over needs pairs to time; add --latency, such as --latency block");
	if (opts->leaks && !(opts->config.flags & SR_CONFIG_KERNEL_STACKS))
		die_usage("--leaks tells the allocators apart by their kernel stacks; add kernel to --stacks");
	vector_for_each(preset, &opts->latencies) {
		if (opts->freeze_over)
			add_preset(opts, *preset, PART_TO_FREEZE);
	}
	vector_for_each(spec, &opts->specs)
		spec->freeze_over = spec->part && spec->part->role != NO_ROLE ? opts->freeze_over : 0;
	if (opts->leaks)
		add_preset(opts, opts->leaks, 0);
	if (opts->timeline)
		add_preset(opts, opts->timeline, 0);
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

void record_opts_set_name(struct record_opts *opts, const char *name)
{
	size_t length = strspn(name, SR_NAME_LETTERS);

	if (!length || name[length] || length >= SR_NAME_SIZE)
		die_usage("\"%s\" cannot name a session; use 1 to %d letters, digits, '.', '_' and '-'",
			  name, SR_NAME_SIZE - 1);
	snprintf(opts->config.name, SR_NAME_SIZE, "%s", name);
}

void record_opts_option(struct record_opts *opts, int option)
{
	struct sr_config *config = &opts->config;
	char *value = optarg ? trimmed(optarg, strlen(optarg)) : NULL;
	struct list list = { 0 };

	switch (option) {
	case 'e':
	case OPT_FREEZE_ON:
		opts->last_option = opts->specs.count;
		parse_list(&list, option == 'e' ? "-e" : "--freeze-on", value, ",");
		vector_for_each(pattern, &list.items)
			vector_push(&opts->specs, (struct event_spec) { xstrdup(*pattern), .freeze = option == OPT_FREEZE_ON });
		break;
	case OPT_FILTER:
		add_filter(opts, value);
		break;
	case OPT_OFF_CPU:
		opts->off_cpu = true;
		break;
	case OPT_LATENCY:
		opts->last_option = opts->specs.count;
		parse_list(&list, "--latency", value, ",");
		vector_for_each(text, &list.items)
			add_latency(opts, *text);
		break;
	case OPT_LEAKS:
		opts->leaks = opts->leaks ?: preset_parse(LEAKS_PRESET);
		break;
	case OPT_TIMELINE:
		opts->timeline = opts->timeline ?: preset_parse(TIMELINE_PRESET);
		break;
	case OPT_ERRORS:
		parse_list(&list, "--errors", value, ",");
		vector_for_each(text, &list.items) {
			size_t index = vector_push(&opts->errors, preset_for_errors(*text));

			add_preset(opts, opts->errors.at[index], 0);
		}
		opts->last_option = opts->specs.count;
		break;
	case OPT_AWAIT_MODULES:
		config->flags |= SR_CONFIG_AWAIT_MODULES;
		break;
	case OPT_CALL_GRAPH:
		opts->unwind = perf_call_graph(value) ? UNWIND_FP : UNWIND_AUTO;
		break;
	case 't':
		perf_refuse_thread(value);
	case 'u':
		perf_refuse_user(value);
	case 'F':
		opts->hz = parse_frequency("-F", value, SR_TIMER_HZ_MAX);
		break;
	case 'C':
		parse_list(&list, "-C", value, ", \t");
		add_cpus(opts, &list);
		break;
	case OPT_CGROUP:
		config->cgroup = cgroup_id(value);
		break;
	case OPT_WHEN_FULL:
		config->when_full = parse_choice("--when-full", value, policy_names);
		break;
	case OPT_NAME:
		record_opts_set_name(opts, value);
		break;
	case 'd':
		opts->duration = parse_time("-d", value);
		if (!opts->duration)
			die_usage("-d: %s is no time at all; give a longer one", value);
		break;
	case 'a':
		opts->all = true;
		break;
	case 'p':
		if (!*value)
			die_usage("-p got no process id; give one, or use -a for the whole system");
		parse_list(&list, "-p", value, ", \t\n");
		vector_for_each(pid, &list.items)
			vector_push(&opts->pids, parse_number("-p", *pid, 1, INT32_MAX));
		break;
	case OPT_STACKS:
		parse_list(&list, "--stacks", value, ", \t");
		config->flags = (config->flags & ~BOTH_STACKS) | parse_stacks(&list);
		break;
	case OPT_NO_FIELDS:
		opts->no_fields = true;
		break;
	case OPT_HOOK:
		opts->only_perf = parse_choice("--hook", value, (const char *const[]) { "auto", "perf", NULL });
		break;
	case OPT_UNWIND:
		opts->unwind = parse_choice("--unwind", value,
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
	list_free(&list);
	free(value);
}

void record_opts_finish(struct record_opts *opts, char **rest)
{
	opts->command = *rest ? rest : NULL;
	/* A thread is woken and switched in by others, who need not be followed. */
	if (opts->off_cpu) {
		vector_push(&opts->specs, (struct event_spec) { xstrdup(SWITCH_EVENT), .subject = "next_pid" });
		vector_push(&opts->specs, (struct event_spec) { xstrdup(WAKING_EVENT), .subject = "pid" });
	}
	finish_presets(opts);
	if (!opts->specs.count && !opts->hz && !opts->config.name[0])
		die_usage("no event was chosen; add -e EVENT (\"stackring list\" shows them) or -F HZ");
	if (opts->all + !!opts->pids.count + !!opts->config.cgroup > 1)
		die_usage("-a, -p and --cgroup each say whose events to take; give only one");
	if (opts->pids.count || (opts->command && !opts->all && !opts->config.cgroup))
		opts->config.flags |= SR_CONFIG_FOLLOW;
	if (opts->command && opts->specs.count && !geteuid() && command_handles_modules(opts->command))
		opts->config.flags |= SR_CONFIG_AWAIT_MODULES;
	if (opts->unwind == UNWIND_AUTO)
		opts->config.flags |= SR_CONFIG_USER_RULES;
	/* Nobody would take the copies out of a history, where each has the room of a hundred events. */
	if (opts->unwind == UNWIND_DWARF || (opts->unwind == UNWIND_AUTO && !opts->config.history))
		opts->config.flags |= SR_CONFIG_USER_COPIES;
}

void record_opts_parse_live(struct record_opts *opts, int argc, char **argv)
{
	static const struct option options[] = { LIVE_OPTIONS, { "stdio", no_argument, NULL, 'g' }, { 0 } };
	int option;

	record_opts_init(opts);
	while ((option = next_option(argc, argv, LIVE_LETTERS, options)) != -1)
		record_opts_option(opts, option);
	record_opts_finish(opts, argv + optind);
}

void record_opts_free(struct record_opts *opts)
{
	vector_for_each(spec, &opts->specs) {
		free(spec->pattern);
		free(spec->filter);
	}
	free(opts->specs.at);
	vector_for_each(preset, &opts->latencies)
		preset_free(*preset);
	free(opts->latencies.at);
	vector_for_each(preset, &opts->errors)
		preset_free(*preset);
	free(opts->errors.at);
	if (opts->leaks)
		preset_free(opts->leaks);
	if (opts->timeline)
		preset_free(opts->timeline);
	free(opts->pids.at);
	free(opts->cpus);
}
