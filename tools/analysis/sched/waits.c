// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/sched/off-cpu.h"
#include "tools/analysis/sched/waits.h"

/* Whoever names a task or a function wants its waits, whatever they are. */
static bool names_waiter(const struct selection *selection)
{
	vector_for_each(choice, &selection->choices) {
		if (choice->kind == BY_COMM || choice->kind == BY_PID ||
		    choice->kind == BY_FUNCTION)
			return true;
	}
	return false;
}

/* If a wait crosses an end of --time, only the part inside counts. */
static void add_blockage(struct waits *waits, struct blockage *blockage)
{
	struct profile *profile = &waits->analysis.profile;
	struct input *input = waits->analysis.input;
	const struct selection *selection = input->selection;
	uint64_t from = selection_time(selection, selection->from);
	uint64_t to = selection_time(selection, selection->to);
	uint64_t *start = &blockage->blocked.time, end = *start + blockage->ns;

	if (end < from)
		return;
	*start = *start > from ? *start : from;
	end = end < to ? end : to;
	if (!input_selects(input, &blockage->blocked, NULL))
		return;
	if (!waits->with_idle && !names_waiter(selection) &&
	    is_idle(profile->model, blockage->blocked.kernel, blockage->state)) {
		waits->idle_count++;
		add_weight(&waits->idle_ns, end - *start);
	} else {
		profile_add(profile, &blockage->blocked, end - *start,
			    blockage->waker.time ? &blockage->waker : NULL);
	}
}

static void waits_begin(struct analysis *analysis)
{
	struct waits *waits = waits_of(analysis);

	waits->idle_count = waits->idle_ns = 0;
	analysis->profile.is_time = true;
}

static void waits_feed(struct analysis *analysis, const struct sample *sample)
{
	struct waits *waits = waits_of(analysis);
	struct input *input = analysis->input;
	struct off_cpu *off_cpu = input_state(input, &waits->recordings, sizeof(*off_cpu));
	struct blockage blockage;

	if (sample->lost && input_selects(input, sample, NULL))
		profile_add(&analysis->profile, sample, 0, NULL);
	else if (off_cpu_feed(off_cpu, input->fields, sample, &blockage))
		add_blockage(waits, &blockage);
}

/* A wait ends with its recording at the latest, since nobody knows what came between two. */
static void waits_finish(struct analysis *analysis)
{
	struct waits *waits = waits_of(analysis);
	struct blockage blockage;
	bool has_switches = false;

	map_for_each(entry, &waits->recordings) {
		struct off_cpu *off_cpu = (struct off_cpu *)entry->value;

		while (off_cpu_next_left(off_cpu, &blockage))
			add_blockage(waits, &blockage);
		has_switches |= off_cpu->has_switches;
		off_cpu_free(off_cpu);
	}
	map_free_states(&waits->recordings);
	if (!has_switches)
		die("the trace has no " SWITCH_EVENT " with fields; record it with --off-cpu");
}

static const struct option_spec waits_options[] = {
	{
		.name = "off-cpu", .help = "nanoseconds spent blocked",
	}, {
		.name = "idle", .field = OPTION_FIELD(struct waits, with_idle),
		.help = "with that: also kernel threads that wait for work",
	},
	{ 0 }
};

const struct analysis_ops waits_analysis = {
	.options = waits_options,
	.size = sizeof(struct waits),
	.begin = waits_begin,
	.feed = waits_feed,
	.finish = waits_finish,
};
