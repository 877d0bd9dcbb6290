// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/setup.h"
#include "tools/cli/whose.h"
#include "tools/events/hardware.h"
#include "tools/events/probe-define.h"
#include "tools/trace/notes.h"

/* A session pins what we made in tracefs, so if we are dying, it has to be closed first. */
static void leave_tracefs(int status, void *argument)
{
	struct capture *capture = argument;

	/* Another thread gets here only when memory runs out. The next run then sweeps up. */
	if (status && capture->has_threads && gettid() == getpid())
		capture_disconnect(capture);
	else if (status && !capture->has_threads)
		stackring_close(capture->session);
	tracefs_objects_sweep(&capture->tracefs);
}

static bool is_of_all_tasks(const struct record_opts *opts)
{
	return !(opts->config.flags & SR_CONFIG_FOLLOW) && !opts->config.cgroup &&
	       !**opts->config.comms;
}

static char *first_notes(const struct record_opts *opts)
{
	bool has_presets = false;
	char *notes = NULL;

	notes_add(&notes, NOTE_TASKS, "%s", is_of_all_tasks(opts) ? "all" : "chosen");
	if (opts->cpus)
		notes_add(&notes, NOTE_CPUS, "%s", opts->cpus);
	if (opts->aggregates) {
		notes_add(&notes, NOTE_TOTALS, "yes");
		vector_for_each(name, &opts->kept.items)
			notes_add(&notes, NOTE_KEPT, "%s", *name);
		if (opts->summed)
			notes_add(&notes, NOTE_SUMMED, "%s", opts->summed);
	}
	vector_for_each(spec, &opts->specs)
		has_presets |= !!spec->part;
	if (has_presets && opts->hz)
		notes_add(&notes, NOTE_ASKED, TIMER_EVENT);
	for (uint32_t rest = has_presets ? opts->hardware_events : 0; rest; rest &= rest - 1)
		notes_add(&notes, NOTE_ASKED, "%s", hardware_event_name(__builtin_ctz(rest)));
	vector_for_each(spec, &opts->specs) {
		const char *end = is_probe(spec->pattern) ? probe_fetch(spec->pattern) :
				  strchr(spec->pattern, '\0');

		if (has_presets && !spec->part && !spec->freeze)
			notes_add(&notes, NOTE_ASKED, "%.*s", (int)(end - spec->pattern),
				  spec->pattern);
	}
	return notes;
}

static void add_samplers(const struct record_opts *opts, struct stackring *session)
{
	const struct sr_add_timer timer = {
		.size = sizeof(timer),
		.hz = opts->hz,
		.kind = opts->only_timer ? SR_SAMPLE_TIMER : SR_SAMPLE_TIME,
	};

	/* These come first: if they take the last counters, the timer can do without. */
	for (uint32_t rest = opts->hardware_events; rest; rest &= rest - 1)
		hardware_event_add(session, __builtin_ctz(rest), opts->period);
	if (opts->hz)
		checked(stackring_add_sampler(session, &timer));
}

static void add_links(const struct record_opts *opts, struct capture *capture)
{
	static const char *const kinds[] = SR_LINK_KINDS;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct sr_add_event request = {
			.size = sizeof(request),
			.flags = SR_ADD_LINKS | (opts->cpus ? SR_ADD_ALL_CPUS : 0),
			.system = "cause",
		};
		int result;

		strcpy(request.name, kinds[i]);
		result = stackring_add(capture->session, &request);
		if (result == -EOPNOTSUPP)
			evlist_caveat(&capture->evlist, "--causes cannot follow links of the kind "
				      "\"%s\" on this kernel", kinds[i]);
		else
			checked(result);
	}
}

void setup_session(const struct record_opts *opts, struct capture *capture)
{
	uint32_t flags = opts->config.flags;

	module_load();
	checked(stackring_open(&capture->session, &opts->config));
	on_exit(leave_tracefs, capture);
	capture->evlist = (struct evlist) {
		.session = capture->session,
		.kernel = &capture->kernel,
		.tracefs = &capture->tracefs,
		.specs = opts->specs.at,
		.count = opts->specs.count,
		.flags = (opts->no_fields ? SR_ADD_NO_FIELDS : 0) |
			 (opts->only_perf ? SR_ADD_PERF : 0),
		.depth = opts->depth,
		.pid = opts->pids.count ? *opts->pids.at : 0,
		.follows_command = flags & SR_CONFIG_FOLLOW && !opts->pids.count && !opts->cpus &&
				   !**opts->config.comms,
		.leaves_cpus_out = opts->cpus,
		.awaits_modules = flags & SR_CONFIG_AWAIT_MODULES,
		.totals = {
			.kept = opts->aggregates ? &opts->kept : NULL,
			.summed = opts->summed,
			.may_be_count = !record_opts_weighs(opts),
		},
		.results.folders = &opts->debug_folders,
		.notes = first_notes(opts),
	};
	evlist_attach(&capture->evlist);
	if (opts->follows_causes)
		add_links(opts, capture);
	add_samplers(opts, capture->session);
	capture_connect(capture, capture->session);
	prototypes_free(&capture->kernel.prototypes);
}

/* It may have ended meanwhile. */
static void follow_child(int pid, void *argument)
{
	struct capture *capture = argument;

	if (stackring_follow(capture->session, pid, 0) >= 0)
		capture_learn(capture, pid);
}

void setup_following(const struct record_opts *opts, struct capture *capture, int child)
{
	/* Markers and wakeups can come from any process. */
	if (!(opts->config.flags & SR_CONFIG_FOLLOW) || opts->config.name[0] || opts->off_cpu ||
	    opts->timeline)
		capture_follow(capture, 0, 0);
	if (opts->config.flags & SR_CONFIG_FOLLOW && !opts->pids.count)
		capture_follow(capture, child, SR_FOLLOW_FROM_EXEC);
	if (opts->pids.count ? opts->pids.count == 1 : child)
		notes_add(&capture->notes, NOTE_TARGET, "%d",
			  opts->pids.count ? *opts->pids.at : child);
	vector_for_each(pid, &opts->pids)
		capture_follow(capture, *pid, 0);
	whose_visit_children(opts, follow_child, capture);
}

static void take_sleeping_child(int pid, void *argument)
{
	struct capture *capture = argument;

	sleepers_take(&capture->sleepers, capture->session, pid);
}

/* Most of a whole system is asleep, and only a thread that cannot be interrupted is news there. */
void setup_sleepers(const struct record_opts *opts, struct capture *capture)
{
	struct sleepers *sleepers = &capture->sleepers;

	*sleepers = (struct sleepers) {
		.only_uninterruptible = is_of_all_tasks(opts), .without_syscalls = true
	};
	vector_for_each(spec, &opts->specs) {
		if (spec->part && !strcmp(spec->preset->name, "syscalls") &&
		    spec->part == spec->preset->parts)
			sleepers->without_syscalls = spec->filter;
	}
	if (!opts->off_cpu && !opts->timeline && sleepers->without_syscalls)
		return;
	if (!(opts->config.flags & SR_CONFIG_FOLLOW))
		sleepers_take(sleepers, capture->session, 0);
	vector_for_each(pid, &opts->pids)
		sleepers_take(sleepers, capture->session, *pid);
	whose_visit_children(opts, take_sleeping_child, capture);
}
