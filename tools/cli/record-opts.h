/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say what to trace. */
#ifndef CLI_RECORD_OPTS_H
#define CLI_RECORD_OPTS_H

#include "tools/cli/cli.h"
#include "tools/events/evlist.h"

enum unwind { UNWIND_AUTO, UNWIND_FP, UNWIND_DWARF };

struct record_opts {
	struct sr_config config;
	VECTOR(struct event_spec) specs;
	size_t last_option;	/* the index of the last -e's first spec */
	VECTOR(struct preset *) latencies;
	VECTOR(struct preset *) errors;
	VECTOR(struct preset *) calls;	/* the roots of --calls or --errors-in, and then the rest */
	struct list insides;
	uint16_t depth;
	struct preset *off_cpu, *leaks, *timeline;	/* or NULL */
	struct preset *syscalls;	/* one of @latencies, or NULL */
	struct list debug_folders;
	uint64_t freeze_over;	/* or 0 */
	uint32_t hz;
	bool only_timer;	/* and not the cycles counter */
	uint32_t hardware_events;	/* a bit for each */
	uint64_t period;	/* of those, or 0 */
	enum unwind unwind;
	VECTOR(int) pids;
	char *cpus;
	bool aggregates;
	bool shows_totals;	/* top sets it, and then aggregates if it can */
	struct list by, kept;	/* as --by has them, and those that are fields */
	char *weight;		/* or NULL */
	const char *summed;	/* the name of that field */
	bool all, takes_children;
	bool no_fields;
	bool only_perf;
	bool verifies, keeps_own_events, awaits_modules, follows_causes;
	uint64_t duration;	/* or 0 */
	char **command;		/* or NULL */
};

/* Returns whether --weight has named anything but the count of events. */
static inline bool record_opts_weighs(const struct record_opts *opts)
{
	return opts->weight && strcasecmp(opts->weight, "count");
}

extern const char *const policy_names[];

/* Adds the options that say what to trace, and whose events to take. */
void record_opts_init(struct record_opts *opts, struct parser *parser);
/* Adds those too, and the options of a command that runs for as long as it traces. */
void record_opts_init_live(struct record_opts *opts, struct parser *parser);
/* Takes the value of -e, or of --freeze-on. */
void record_opts_add_events(struct record_opts *opts, const char *value, bool freeze);
/* Adds the events of those parts of @preset which have just these PART_* flags. */
void record_opts_add_preset(struct record_opts *opts, const struct preset *preset, uint32_t flags);
/* Takes one name or glob of --syscalls. */
void record_opts_add_syscall(struct record_opts *opts, const char *name);
void record_opts_set_name(struct record_opts *opts, const char *name);
/* Takes @command, which may be empty, and checks the options as a whole. */
void record_opts_finish(struct record_opts *opts, char **command);
void record_opts_free(struct record_opts *opts);

#endif
