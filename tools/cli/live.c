// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/analysis/sched/waits.h"
#include "tools/cli/live.h"
#include "tools/record/diagnostics.h"
#include "tools/trace/notes.h"

/* The kernel's counters know of a loss long before its gap comes. */
static bool has_lost(uint64_t time, void *argument)
{
	struct live *live = argument;
	uint64_t stats[SR_STATS];

	if (time >= live->asked_at) {
		live->asked_at = now_ns();
		add_up_stats(live->run.capture.session, stats);
		live->dropped = count_dropped(stats);
	}
	return live->dropped > live->told;
}

static void deliver(const struct sample *sample, void *argument)
{
	struct live *live = argument;

	input_push(&live->input, sample);
	if (!sample->missed_until)
		live->told += sample->lost;
	if (live->analysis)
		live->analysis->ops->feed(live->analysis, sample);
	else
		live->listener->take_other(live->listener, sample);
	if (live->run.model.entries.count > live->entries_max + live->entries_kept)
		live_start_again(live);
}

static struct analysis *create_latency(struct live *live, const struct record_opts *opts)
{
	struct analysis *analysis = analysis_create(&latency_analysis);
	struct latency *latency = latency_of(analysis);

	vector_for_each(preset, &opts->latencies)
		vector_push(&latency->presets, preset_parse((*preset)->name));
	latency->least = live->least;
	latency->listener = live->listener;
	return analysis;
}

static struct analysis *create_analysis(struct live *live, const struct record_opts *opts,
					bool counts_events)
{
	bool has_asked = input_has_asked(&live->input);
	struct analysis *analysis;

	if (opts->latencies.count)
		return create_latency(live, opts);
	if (!counts_events)
		return NULL;
	if ((opts->off_cpu || opts->timeline) && !has_asked)
		return analysis_create(&waits_analysis);
	analysis = analysis_create(&events_analysis);
	analysis->profile.only_asked = has_asked;
	return analysis;
}

static void choose_rows(struct live *live, const struct record_opts *opts)
{
	struct profile *profile = &live->analysis->profile;

	grouping_free(&live->by);
	grouping_add_names(&live->by, &opts->by);
	/* A call beneath a root has no stack to tell it by. */
	if (!live->by.keys.count && opts->calls.count)
		grouping_add(&live->by, (struct group_key) { .key = key_named("function", false) });
	profile->by = live->by.keys.count ? &live->by : NULL;
	if (record_opts_weighs(opts))
		profile->weighed_by = opts->weight;
}

void live_start(struct live *live, const struct record_opts *opts, uint64_t delay,
		bool counts_events)
{
	struct capture *capture = &live->run.capture;
	char *presets;

	run_start(&live->run, opts, (struct run_options) {
		.delay = delay, .output = STDOUT_FILENO, .takes_sleepers = counts_events
	});
	capture->deliver = deliver;
	capture->argument = live;
	live->fields.model = &live->run.model;
	live->selection = SELECT_ALL;
	live->input = (struct input) {
		.fields = &live->fields,
		.selection = &live->selection,
		.has_lost = has_lost,
		.argument = live,
	};
	presets = capture_presets(capture);
	input_open_live(&live->input, capture->notes, presets);
	free(presets);
	capture_name_sources(capture);
	live->analysis = create_analysis(live, opts, counts_events);
	if (live->analysis) {
		choose_rows(live, opts);
		analysis_begin(live->analysis, &live->input);
	}
	live->started_at = now_ns();
}

static void count_uncertain(struct live *live)
{
	if (live->analysis && live->analysis->ops == &latency_analysis)
		live->uncertain += latency_uncertain(latency_of(live->analysis));
	if (live->analysis && live->analysis->ops == &waits_analysis)
		live->uncertain += waits_of(live->analysis)->uncertain;
}

void live_start_again(struct live *live)
{
	struct model retired = capture_retire_model(&live->run.capture);
	struct fields old = fields_retire(&live->fields, &retired);

	count_uncertain(live);
	map_clear(&live->input.asked);
	capture_name_sources(&live->run.capture);
	if (live->analysis) {
		choose_rows(live, live->run.supervisor.opts);
		analysis_renew(live->analysis, &old);
	}
	fields_free(&old);
	model_reset(&retired);
	live->entries_kept = live->run.model.entries.count;
	live->started_at = now_ns();
}

void live_stop(struct live *live)
{
	capture_finish(&live->run.capture);
	input_end_live(&live->input, live->run.capture.ended_at);
	if (live->analysis)
		analysis_finish(live->analysis);
	count_uncertain(live);
}

int live_finish(struct live *live)
{
	if (live->uncertain)
		warn("%" PRIu64 " pairs are uncertain and were left out, "
		     "since part of their time was not seen", live->uncertain);
	notes_for_each(caveat, input_caveats(&live->input), NOTE_CAVEAT)
		warn("%s", caveat);
	if (live->analysis)
		analysis_destroy(live->analysis);
	grouping_free(&live->by);
	selection_free(&live->selection);
	input_close(&live->input);
	fields_free(&live->fields);
	return run_finish(&live->run);
}
