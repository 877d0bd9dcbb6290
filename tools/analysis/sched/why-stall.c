// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which stall to explain: the slowest pair or, failing that, the longest sleep. One that has ended
 * comes first.
 */
#include "tools/analysis/sched/waits.h"
#include "tools/analysis/sched/why.h"
#include "tools/util/values.h"

/* Times are shown, and so typed, in microseconds. */
#define SLACK 1000

/* Each that has ended comes just after its like that has not. */
enum rank { RANK_NONE, RANK_OPEN_SLEEP, RANK_SLEEP, RANK_OPEN_PAIR, RANK_PAIR };

struct search {
	struct why *why;
	struct profile *profile;
	struct input *input;
	enum rank rank;
	uint64_t uncertain;
};

/* Returns whether it is the best so far. */
static bool offer(struct search *search, enum rank rank, const struct pair *pair,
		  enum pair_outcome outcome)
{
	const struct sample *begin = &pair->begin;
	struct why *why = search->why;
	uint64_t tid = model_task(search->profile->model, begin->task)->tid;
	uint64_t at = selection_time(search->input->selection, why->at);

	if (outcome > PAIR_UNCERTAIN || !tid || !pair->ns || (why->thread && tid != why->thread) ||
	    (at && (begin->time >= at + SLACK || begin->time + pair->ns < at)) ||
	    !input_selects(search->input, begin, pair->end))
		return false;
	/*
	 * It may be two, with the end of one and the start of the other lost. Whoever names one
	 * gets it all the same.
	 */
	if (outcome == PAIR_UNCERTAIN && !at) {
		search->uncertain++;
		return false;
	}
	rank -= !pair->end;
	if (rank < search->rank ||
	    (rank == search->rank && pair->ns <= why->stall.to - why->stall.from))
		return false;
	search->rank = rank;
	why->stall = (struct link) {
		.task = begin->task, .from = begin->time, .to = begin->time + pair->ns
	};
	why->recording = pair->recording;
	why->is_open = outcome == PAIR_OPEN;
	return true;
}

static bool offer_pair(const struct pair *pair, enum pair_outcome outcome, void *argument)
{
	struct search *search = argument;
	struct why *why = search->why;
	const struct preset *preset = why->latency.presets.at[pair->kind];

	if (pair->ns >= why->latency.least && (pair->end || preset->style != STYLE_RUN_QUEUE) &&
	    offer(search, RANK_PAIR, pair, outcome)) {
		free(why->name);
		why->name = latency_name(&why->latency, search->profile, pair);
		why->noun = preset->noun;
	}
	return false;
}

static bool offer_sleep(const struct pair *sleep, enum pair_outcome outcome, void *argument)
{
	struct search *search = argument;

	if (search->why->thread || !is_idle(search->profile->model, sleep))
		offer(search, RANK_SLEEP, sleep, outcome);
	return false;
}

static void read_all(struct search *search)
{
	struct preset *off_cpu = preset_parse(OFF_CPU_PRESET);
	struct input *input = search->input;
	struct why *why = search->why;
	struct pairing pairs = {
		.input = input,
		.presets = why->latency.presets.at,
		.count = why->latency.presets.count,
		.deliver = offer_pair,
		.argument = search,
	};
	struct pairing sleeps = {
		.input = input,
		.presets = &off_cpu,
		.count = 1,
		.deliver = offer_sleep,
		.argument = search,
		/* A thread that is named need not be one that was followed. */
		.takes_bystanders = why->thread,
	};
	struct sched_event event;
	struct sample sample;

	while (input_read(input, &sample)) {
		if (input->follows_gap)
			sched_forget(&why->sched);
		if (!sample.lost)
			sched_read(&why->sched, &sample, &event);
		pairing_feed(&pairs, &sample);
		pairing_feed(&sleeps, &sample);
	}
	pairing_finish(&pairs);
	pairing_finish(&sleeps);
	preset_free(off_cpu);
}

void why_find_stall(struct why *why)
{
	struct input *input = why->analysis.input;
	struct search search = { .why = why, .profile = &why->analysis.profile, .input = input };

	if (!why->is_of_sleep)
		latency_choose(&why->latency, input, NULL);
	read_all(&search);
	why->events = input->events;
	why->lost = input->lost;
	if (!search.rank && search.uncertain)
		die("events were lost during every such pair and sleep; name one with --why @TIME, "
		    "or record with a larger --buffer");
	if (!search.rank)
		die("the trace has no pair or sleep%s%s; "
		    "\"stackring report --off-cpu --by tid\" lists those who slept",
		    why->thread ? short_text(" of thread %" PRIu64, why->thread) : "",
		    why->at.ns || why->at.relative ?
		    short_text(" at %s",
			       timestamp_text(selection_time(input->selection, why->at))) : "");
	why->stall.tid = sched_tid(&why->sched, why->stall.task);
}
