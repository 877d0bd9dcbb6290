// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/live.h"
#include "tools/record/diagnostics.h"

/* The kernel's counters know of a loss long before its gap comes. */
static bool has_lost(struct latency_listener *listener, uint64_t time)
{
	struct live *live = container_of(listener, struct live, listener);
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
		live->listener.take_other(&live->listener, sample);
	if (live->run.model.entries.count > live->entries_max)
		live_start_again(live);
}

static struct analysis *create_latency(struct live *live, const struct record_opts *opts)
{
	struct analysis *analysis = analysis_create(&latency_analysis);
	struct latency *latency = latency_of(analysis);

	vector_for_each(preset, &opts->latencies)
		vector_push(&latency->presets, preset_parse((*preset)->name));
	latency->least = live->least;
	latency->listener = &live->listener;
	live->listener.has_lost = has_lost;
	return analysis;
}

static void begin(struct live *live)
{
	capture_name_sources(&live->run.capture);
	if (live->analysis)
		analysis_begin(live->analysis, &live->input);
	live->started_at = now_ns();
}

static void end(struct live *live)
{
	if (live->analysis)
		analysis_finish(live->analysis);
	if (live->analysis && live->analysis->ops == &latency_analysis)
		live->uncertain += latency_uncertain(latency_of(live->analysis));
	fields_free(&live->fields);
}

void live_start(struct live *live, const struct record_opts *opts, uint64_t delay,
		bool counts_events)
{
	run_start(&live->run, opts, (struct run_options) {
		.delay = delay, .output = STDOUT_FILENO
	});
	live->run.capture.deliver = deliver;
	live->run.capture.argument = live;
	live->fields.model = &live->run.model;
	live->selection = SELECT_ALL;
	live->input = (struct input) { .fields = &live->fields, .selection = &live->selection };
	if (opts->latencies.count)
		live->analysis = create_latency(live, opts);
	else if (counts_events)
		live->analysis = analysis_create(&events_analysis);
	begin(live);
}

void live_start_again(struct live *live)
{
	end(live);
	capture_reset_model(&live->run.capture);
	begin(live);
}

int live_finish(struct live *live)
{
	end(live);
	if (live->uncertain)
		warn("%" PRIu64 " pairs are uncertain and were left out, "
		     "since events were lost meanwhile", live->uncertain);
	if (live->analysis)
		analysis_destroy(live->analysis);
	return run_finish(&live->run);
}
