// SPDX-License-Identifier: GPL-2.0-only
/* The table of the options that say what to trace, and what each does with its value. */
#include <ctype.h>
#include <unistd.h>

#include "tools/cli/perf-habits.h"
#include "tools/cli/record-opts.h"
#include "tools/cli/whose.h"
#include "tools/events/hardware.h"
#include "tools/trace/fields/condition.h"

#define BOTH_STACKS	(SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS)
#define FIELD(member)	OPTION_FIELD(struct record_opts, member)

const char *const policy_names[] = { "drop", "stall", "stall-then-drop", NULL };

/* The kind of a probe may be in capitals, but in the rest of it the case counts. */
static char *with_kind_in_lower_case(char *pattern)
{
	const char *kind = strcasestr(pattern, "probe:");
	bool has_kind = (kind && kind + strlen("probe") == strchr(pattern, ':')) ||
			!strncasecmp(pattern, "usdt:", strlen("usdt:"));

	for (char *at = pattern; has_kind && *at != ':'; at++)
		*at = tolower((unsigned char)*at);
	return pattern;
}

/* Returns whether @pattern is one of perf's names for samples, and takes it if so. */
static bool take_samples(struct record_opts *opts, const char *pattern)
{
	int event = hardware_event_find(pattern);

	if (event >= 0) {
		opts->hardware_events |= 1U << event;
		return true;
	}
	if (strcasecmp(pattern, TIMER_EVENT) && strcasecmp(pattern, "task-clock"))
		return false;
	opts->only_timer = true;
	return true;
}

void record_opts_add_events(struct record_opts *opts, const char *value, bool freeze)
{
	struct list list = { 0 };

	opts->last_option = opts->specs.count;
	parse_list(&list, freeze ? "--freeze-on" : "-e", value, ",");
	vector_for_each(pattern, &list.items) {
		if (!freeze && take_samples(opts, *pattern))
			free(*pattern);
		else
			vector_push(&opts->specs, (struct event_spec) {
				.pattern = with_kind_in_lower_case(*pattern), .freeze = freeze
			});
	}
	free(list.items.at);
}

static void take_events(void *opts, const char *value)
{
	record_opts_add_events(opts, value, false);
}

/* A filter after --latency is for its begins. Those of irqs have no field in common. */
static bool takes_filter(const struct event_spec *spec)
{
	return spec->part->flags & PART_NARROWS && !spec->part->family;
}

static void take_filter(void *target, const char *value)
{
	struct record_opts *opts = target;
	char *filter = trimmed(value, strlen(value));

	if (opts->last_option == opts->specs.count && (opts->hardware_events || opts->only_timer))
		die_usage("--filter applies to the events before it, and samples have no fields to "
			  "test; select them when you read the trace, as with --comm");
	if (opts->last_option == opts->specs.count)
		die_usage("--filter applies to the events before it; put it after an -e%s",
			  opts->errors.count || opts->calls.count ?
			  ". Errors and calls are selected when you read them, with --where" : "");
	if (!*filter)
		die_usage("--filter got no expression; write one like 'bytes_alloc > 4096'");
	condition_free(condition_parse("--filter", filter));
	for (size_t i = opts->last_option; i < opts->specs.count; i++) {
		struct event_spec *spec = &opts->specs.at[i];
		char *old = spec->filter;

		if (spec->part && !takes_filter(spec))
			continue;
		spec->filter = old ? xasprintf("(%s) && (%s)", old, filter) : xstrdup(filter);
		free(old);
	}
	free(filter);
}

static void take_frequency(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->hz = parse_frequency("-F", value, SR_TIMER_HZ_MAX);
}

static void take_period(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->period = parse_number("-c", value, 1, SR_PERIOD_MAX);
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
	record_opts_add_preset(opts, preset, 0);
}

static void take_latency(void *target, const char *value)
{
	struct record_opts *opts = target;
	struct list list = { 0 };

	opts->last_option = opts->specs.count;
	parse_list(&list, "--latency", value, ",");
	vector_for_each(text, &list.items)
		add_latency(opts, *text);
	list_free(&list);
}

static void take_syscalls(void *target, const char *value)
{
	struct record_opts *opts = target;
	struct list list = { 0 };

	opts->last_option = opts->specs.count;
	parse_list(&list, "--syscalls", value, ", \t");
	vector_for_each(name, &list.items)
		record_opts_add_syscall(opts, *name);
	list_free(&list);
}

static void take_off_cpu(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->off_cpu = opts->off_cpu ?: preset_parse(OFF_CPU_PRESET);
}

static void take_debug_dir(void *target, const char *value)
{
	struct record_opts *opts = target;

	if (access(value, R_OK))
		die("--debug-dir: cannot read %s: %m; check the path", value);
	vector_push(&opts->debug_folders.items, xstrdup(value));
}

static void take_leaks(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->leaks = opts->leaks ?: preset_parse(LEAKS_PRESET);
}

static void take_timeline(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->timeline = opts->timeline ?: preset_parse(TIMELINE_PRESET);
}

static void take_errors(void *target, const char *value)
{
	struct record_opts *opts = target;
	struct list list = { 0 };

	parse_list(&list, "--errors", value, ",");
	vector_for_each(text, &list.items) {
		struct preset *preset = preset_for_errors(*text);

		vector_push(&opts->errors, preset);
		record_opts_add_preset(opts, preset, 0);
	}
	opts->last_option = opts->specs.count;
	list_free(&list);
}

static void add_roots(struct record_opts *opts, const char *name, const char *value)
{
	struct list list = { 0 };

	if (opts->calls.count && strcmp((*opts->calls.at)->name, name))
		die_usage("--calls and --errors-in are two recordings; choose one. "
			  "--calls has every result too");
	parse_list(&list, short_text("--%s", name), value, ",");
	vector_for_each(text, &list.items)
		vector_push(&opts->calls, preset_for_calls(name, *text, true));
	opts->last_option = opts->specs.count;
	list_free(&list);
}

static void take_calls(void *opts, const char *value)
{
	add_roots(opts, CALLS_PRESET, value);
}

static void take_errors_in(void *opts, const char *value)
{
	add_roots(opts, FAILURES_PRESET, value);
}

static void take_depth(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->depth = parse_number("--depth", value, 1, SR_DEPTH_MAX);
}

static void take_inside(void *target, const char *value)
{
	struct record_opts *opts = target;

	parse_list(&opts->insides, "--inside", value, ",");
}

static void take_stacks(void *target, const char *value)
{
	static const char *const names[] = { "none", "kernel", "user", NULL };
	static const uint32_t flags[] = { 0, SR_CONFIG_KERNEL_STACKS, SR_CONFIG_USER_STACKS };
	struct record_opts *opts = target;
	struct list list = { 0 };

	parse_list(&list, "--stacks", value, ", \t");
	opts->config.flags &= ~BOTH_STACKS;
	vector_for_each(word, &list.items)
		opts->config.flags |= flags[parse_choice("--stacks", *word, names)];
	list_free(&list);
}

static void take_hook(void *target, const char *value)
{
	static const char *const names[] = { "auto", "perf", NULL };
	struct record_opts *opts = target;

	opts->only_perf = parse_choice("--hook", value, names);
}

static void take_unwind(void *target, const char *value)
{
	static const char *const names[] = { "auto", "fp", "dwarf", NULL };
	struct record_opts *opts = target;

	opts->unwind = parse_choice("--unwind", value, names);
}

static void take_call_graph(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->unwind = perf_call_graph(value) ? UNWIND_FP : UNWIND_AUTO;
}

static void take_max_depth(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->config.max_depth = parse_number("--max-depth", value, 1, SR_DEPTH_MAX);
}

static void take_buffer(void *target, const char *value)
{
	struct record_opts *opts = target;
	uint64_t size = parse_size("--buffer", value);

	if (size < SR_RING_SIZE_MIN || size > SR_RING_SIZE_MAX)
		die_usage("--buffer: %s is out of range; give a size from 64K to 1G", value);
	opts->config.ring_size = size;
}

static void take_when_full(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->config.when_full = parse_choice("--when-full", value, policy_names);
}

static void take_by(void *target, const char *value)
{
	struct record_opts *opts = target;

	parse_list(&opts->by, "--by", value, ", \t");
}

static void take_weight(void *target, const char *value)
{
	struct record_opts *opts = target;

	free(opts->weight);
	opts->weight = trimmed(value, strlen(value));
}

static const struct option_spec what_options[] = {
	{
		.name = "event", .letter = 'e', .value = "EVENTS", .take = take_events,
		.help = "system:name, a unique bare name or a glob, with commas between; also "
			"kprobe:[MODULE:]GLOB, uprobe:FILE:GLOB, usdt:FILE:[PROVIDER:]NAME, "
			"mem:SYMBOL|ADDRESS[/SIZE][:w|:rw] for who writes a variable, and "
			"hardware events such as cycles or cache-misses",
	}, {
		.name = "filter", .value = "EXPR", .take = take_filter,
		.help = "for the -e, --syscalls or --latency before it, in ftrace's syntax",
	}, {
		.name = "freq", .letter = 'F', .value = "HZ", .take = take_frequency,
		.help = "sample every CPU this often",
	}, {
		.name = "count", .letter = 'c', .value = "N", .take = take_period,
		.help = "sample a hardware event once in this many",
	}, {
		.name = "syscalls", .value = "LIST|all", .take = take_syscalls,
		.help = "each of these system calls, with its paths, its result and its time",
	}, {
		.name = "off-cpu", .take = take_off_cpu,
		.help = "the events that \"report --off-cpu\" needs",
	}, {
		.name = "latency", .value = "WHAT", .take = take_latency,
		.choices = LATENCY_CHOICES,
		.help = "both ends of: syscalls, locks, block, runq, irqs or work; "
			"func:[MODULE:|FILE:]GLOB; or BEGIN..END[/FIELD], any two events",
	}, {
		.name = "leaks", .take = take_leaks,
		.help = "kernel allocations, and frees by anyone",
	}, {
		.name = "timeline", .take = take_timeline,
		.help = "what \"report --why\" and a Perfetto export need",
	}, {
		.name = "causes", .field = FIELD(follows_causes),
		.help = "events in work items, timers, RCU callbacks, tasklets and block "
			"completions go on with the stack that queued them, and count as "
			"its task's",
	}, {
		.name = "errors", .value = "FUNCTIONS", .take = take_errors,
		.help = "where the errors of [MODULE:]GLOB begin",
	}, {
		.name = "errors-in", .value = "CALL", .take = take_errors_in,
		.help = "where the error began, each time that a system call or [MODULE:]FUNCTION "
			"fails",
	}, {
		.name = "calls", .value = "CALL", .take = take_calls,
		.help = "every call beneath such a one, with its time and its result",
	}, {
		.name = "depth", .value = "N", .take = take_depth,
		.help = "with those two: only so many calls deep",
	}, {
		.name = "inside", .value = "GLOB", .take = take_inside,
		.help = "with those two: only the calls of [MODULE:]GLOB",
	}, {
		.name = "debug-dir", .value = "DIR", .take = take_debug_dir,
		.help = "for errors: a module that has no BTF is in here; repeatable",
	}, {
		.name = "stacks", .value = "WHICH", .take = take_stacks,
		.choices = "kernel,user kernel user none",
		.help = "kernel,user (the default), kernel, user or none",
	}, {
		.name = "aggregate", .field = FIELD(aggregates),
		.help = "have the kernel add events up by task and stacks, and keep the totals",
	}, {
		.name = "by", .value = "FIELD,...", .take = take_by,
		.help = "keep those totals apart by these fields too",
	}, {
		.name = "weight", .value = "FIELD", .take = take_weight,
		.help = "also add this field up in them, such as bytes_alloc",
	}, {
		.name = "no-fields", .field = FIELD(no_fields),
		.help = "leave out the events' fields: the cheapest path",
	}, {
		.name = "hook", .value = "auto|perf", .take = take_hook, .choices = "auto perf",
		.help = "perf: take every event from perf, which is slower",
	}, {
		.name = "unwind", .value = "HOW", .take = take_unwind, .choices = "auto fp dwarf",
		.help = "user stacks: auto (the default) by learnt rules, fp by frame pointers, or "
			"dwarf from a copy of the stack each time",
	}, {
		.letter = 'g', .help = "as in perf; stacks are on anyway",
	}, {
		.name = "call-graph", .value = "HOW", .take = take_call_graph,
		.choices = "fp dwarf",
		.help = "as in perf; fp is --unwind fp",
	}, {
		.name = "max-depth", .value = "N", .take = take_max_depth,
		.help = "frames per stack; default 128, at most 512",
	}, {
		.name = "buffer", .value = "SIZE", .take = take_buffer,
		.help = "ring size per CPU, 64K to 1G",
	}, {
		.name = "when-full", .value = "POLICY", .take = take_when_full,
		.choices = "drop stall stall-then-drop",
		.help = "for markers: drop (the default), stall or stall-then-drop",
	}, {
		.name = "verify", .field = FIELD(verifies),
		.help = "check every stack against a slower unwinder's",
	}, {
		.name = "own-events", .field = FIELD(keeps_own_events),
		.help = "include the events that stackring itself causes",
	},
	{ 0 }
};

static void take_duration(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->duration = parse_time("-d", value);
	if (!opts->duration)
		die_usage("-d: %s is no time at all; give a longer one", value);
}

static void take_name(void *opts, const char *value)
{
	char *name = trimmed(value, strlen(value));

	record_opts_set_name(opts, name);
	free(name);
}

static const struct option_spec run_options[] = {
	{
		.name = "duration", .letter = 'd', .value = "TIME", .take = take_duration,
		.help = "stop after this long, such as 500ms or 2m",
	}, {
		.name = "await-modules", .field = FIELD(awaits_modules),
		.help = "attach to modules as they load, and let them unload; the default if "
			"COMMAND runs insmod, modprobe or rmmod",
	}, {
		.name = "name", .value = "NAME", .take = take_name,
		.help = "take markers that are written to /dev/stackring-NAME",
	},
	{ 0 }
};

void record_opts_init(struct record_opts *opts, struct parser *parser)
{
	*opts = (struct record_opts) {
		.config = { .size = sizeof(opts->config), .flags = BOTH_STACKS },
	};
	parser_add(parser, "What to trace", what_options, opts);
	parser_add(parser, "Whose events (default: COMMAND and its children, else -a)",
		   whose_options, opts);
}

void record_opts_init_live(struct record_opts *opts, struct parser *parser)
{
	record_opts_init(opts, parser);
	parser_add(parser, "The run (it ends with COMMAND or the -p processes, or on Ctrl-C)",
		   run_options, opts);
}
