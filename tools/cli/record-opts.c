// SPDX-License-Identifier: GPL-2.0-only
/* Checks the options that say what to trace, and turns presets into their events. */
#include <unistd.h>

#include "tools/analysis/key.h"
#include "tools/cli/record-opts.h"
#include "tools/cli/workload.h"

#define DEFAULT_HZ 999
/* The kernel has room for a few more, which the recorder may need itself. */
#define KEPT_MAX 8

void record_opts_add_preset(struct record_opts *opts, const struct preset *preset, uint32_t flags)
{
	preset_for_each_part(part, preset) {
		if ((part->flags & (PART_FALLBACK | PART_TO_FREEZE | PART_MADE | PART_SYSCALL)) ==
		    flags)
			vector_push(&opts->specs, (struct event_spec) {
				.pattern = xstrdup(part->event),
				.preset = preset,
				.part = part,
			});
	}
}

void record_opts_add_syscall(struct record_opts *opts, const char *name)
{
	if (!opts->syscalls) {
		opts->syscalls = preset_parse(SYSCALLS_PRESET);
		vector_push(&opts->latencies, opts->syscalls);
		record_opts_add_preset(opts, opts->syscalls, 0);
	}
	name = strcasecmp(name, "all") ? name : "*";
	preset_for_each_part(part, opts->syscalls) {
		if (part->flags & PART_SYSCALL)
			vector_push(&opts->specs, (struct event_spec) {
				.pattern = xasprintf("%.*s%s", (int)strlen(part->event) - 1,
						     part->event, name),
				.preset = opts->syscalls,
				.part = part,
			});
	}
}

static void finish_calls(struct record_opts *opts)
{
	if (!opts->calls.count && (opts->depth || opts->insides.items.count))
		die_usage("--%s narrows --calls or --errors-in; add one of those%s",
			  opts->depth ? "depth" : "inside",
			  opts->depth ? ", or use --max-depth for the frames of a stack" : "");
	if (opts->calls.count && !opts->insides.items.count)
		vector_push(&opts->insides.items, xstrdup("*"));
	vector_for_each(glob, &opts->insides.items)
		vector_push(&opts->calls, preset_for_calls((*opts->calls.at)->name, *glob, false));
	vector_for_each(preset, &opts->calls)
		record_opts_add_preset(opts, *preset, 0);
}

static void finish_presets(struct record_opts *opts)
{
	finish_calls(opts);
	if (opts->freeze_over && !opts->latencies.count)
		die_usage("--freeze-over needs pairs to time; add --latency, "
			  "such as --latency block");
	if (opts->leaks && !(opts->config.flags & SR_CONFIG_KERNEL_STACKS))
		die_usage("--leaks tells the allocators apart by their kernel stacks; "
			  "add kernel to --stacks");
	vector_for_each(preset, &opts->latencies) {
		if (opts->freeze_over)
			record_opts_add_preset(opts, *preset, PART_TO_FREEZE);
	}
	vector_for_each(spec, &opts->specs)
		spec->freeze_over = spec->part && spec->part->role != NO_ROLE ? opts->freeze_over :
				    0;
	if (opts->leaks && opts->config.max_depth && opts->config.max_depth < LEAKS_DEPTH) {
		say("--leaks needs %d frames to tell the allocators apart, "
		    "so stacks keep that many", LEAKS_DEPTH);
		opts->config.max_depth = LEAKS_DEPTH;
	}
	if (opts->off_cpu)
		record_opts_add_preset(opts, opts->off_cpu, 0);
	if (opts->leaks)
		record_opts_add_preset(opts, opts->leaks, 0);
	if (opts->timeline)
		record_opts_add_preset(opts, opts->timeline, 0);
}

static void finish_totals(struct record_opts *opts)
{
	const struct preset *preset = NULL;

	vector_for_each(spec, &opts->specs)
		preset = preset ?: spec->preset;
	opts->summed = opts->weight ? without_field_prefix(opts->weight) : NULL;
	if (preset && (opts->aggregates || record_opts_weighs(opts)))
		die_usage("--%s needs single events, and cannot go with --%s; leave one out",
			  preset == opts->syscalls ? "syscalls" :
			  presets_have_latency(preset->name) ? "latency" : preset->name,
			  opts->aggregates ? "aggregate" : "weight");
	if (opts->follows_causes && opts->aggregates)
		die_usage("--causes needs single events, and cannot go with --aggregate; "
			  "leave one out");
	if (!opts->aggregates && !opts->shows_totals && (opts->by.items.count || opts->weight))
		die_usage("--%s says what --aggregate keeps; add that, or give it to \"stackring "
			  "report\" later", opts->weight ? "weight" : "by");
	opts->aggregates |= opts->shows_totals && !preset && !opts->follows_causes;
	opts->config.flags |= opts->aggregates ? SR_CONFIG_AGGREGATE : 0;
	vector_for_each(name, &opts->by.items) {
		if (!common_key_named(*name))
			vector_push(&opts->kept.items, xstrdup(without_field_prefix(*name)));
	}
	if (opts->kept.items.count > KEPT_MAX)
		die_usage("--by takes %d fields at most; give fewer", KEPT_MAX);
	if (opts->no_fields && (opts->kept.items.count || record_opts_weighs(opts)))
		die_usage("--%s needs the events' fields; leave out --no-fields",
			  opts->kept.items.count ? "by" : "weight");
}

void record_opts_set_name(struct record_opts *opts, const char *name)
{
	size_t length = strspn(name, SR_NAME_LETTERS);

	if (!length || name[length] || length >= SR_NAME_SIZE)
		die_usage("\"%s\" cannot name a session; use 1 to %d letters, digits, '.', "
			  "'_' and '-'", name, SR_NAME_SIZE - 1);
	snprintf(opts->config.name, SR_NAME_SIZE, "%s", name);
}

/* The module that a command loads has its debug information in the same file. */
static void add_folders_of_modules(struct record_opts *opts)
{
	for (char **argument = opts->command; argument && *argument; argument++) {
		char *words = xstrdup(*argument), *rest;

		for (char *word = strtok_r(words, " ;&|\"'\n", &rest); word;
		     word = strtok_r(NULL, " ;&|\"'\n", &rest)) {
			if (strstr(lbasename(word), ".ko") && !access(word, R_OK))
				vector_push(&opts->debug_folders.items, xstrdup(word));
		}
		free(words);
	}
}

void record_opts_finish(struct record_opts *opts, char **command)
{
	opts->command = *command ? command : NULL;
	opts->config.flags |= (opts->verifies ? SR_CONFIG_VERIFY : 0) |
			      (opts->keeps_own_events ? SR_CONFIG_OWN_EVENTS : 0) |
			      (opts->follows_causes ? SR_CONFIG_CAUSES : 0) |
			      (opts->awaits_modules ? SR_CONFIG_AWAIT_MODULES : 0);
	finish_presets(opts);
	finish_totals(opts);
	if (opts->errors.count || opts->calls.count)
		add_folders_of_modules(opts);
	if (opts->only_timer && !opts->hz)
		opts->hz = DEFAULT_HZ;
	if (opts->period && !opts->hardware_events)
		die_usage("-c is the period of a hardware event, such as -e cycles; every other "
			  "event is recorded, and -F HZ samples by time");
	if (!opts->specs.count && !opts->hz && !opts->hardware_events && !opts->config.name[0])
		die_usage("no event was chosen; "
			  "add -e EVENT (\"stackring list\" shows them) or -F HZ");
	if (opts->all + !!opts->pids.count + !!opts->config.cgroup > 1)
		die_usage("-a, -p and --cgroup each say whose events to take; give only one");
	if (opts->takes_children && !opts->pids.count)
		die_usage("--children are those of -p; add that. A command's are followed anyway");
	if (opts->pids.count || (opts->command && !opts->all && !opts->config.cgroup))
		opts->config.flags |= SR_CONFIG_FOLLOW;
	/* A call may have the kernel load a module, as mount does for a file system. */
	if (!geteuid() && ((opts->calls.count && !opts->config.history) ||
			   (opts->command && opts->specs.count &&
			    command_handles_modules(opts->command))))
		opts->config.flags |= SR_CONFIG_AWAIT_MODULES;
	if (opts->unwind == UNWIND_AUTO)
		opts->config.flags |= SR_CONFIG_USER_RULES;
	/*
	 * Nobody would take the copies out of a history, where each has the room of a hundred
	 * events.
	 */
	if (opts->unwind == UNWIND_DWARF || (opts->unwind == UNWIND_AUTO && !opts->config.history))
		opts->config.flags |= SR_CONFIG_USER_COPIES;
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
	vector_for_each(preset, &opts->calls)
		preset_free(*preset);
	free(opts->calls.at);
	list_free(&opts->insides);
	list_free(&opts->by);
	list_free(&opts->kept);
	free(opts->weight);
	list_free(&opts->debug_folders);
	if (opts->off_cpu)
		preset_free(opts->off_cpu);
	if (opts->leaks)
		preset_free(opts->leaks);
	if (opts->timeline)
		preset_free(opts->timeline);
	free(opts->pids.at);
	free(opts->cpus);
}
