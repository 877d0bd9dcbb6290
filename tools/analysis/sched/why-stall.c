// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which stall to explain: the slowest pair or, failing that, the longest sleep. One that has ended
 * comes first.
 */
#include "tools/analysis/sched/off-cpu.h"
#include "tools/analysis/sched/why.h"
#include "tools/util/values.h"

/* Times are shown, and so typed, in microseconds. */
#define SLACK 1000

enum rank { RANK_NONE, RANK_OPEN_SLEEP, RANK_SLEEP, RANK_OPEN_PAIR, RANK_PAIR };

struct search {
	struct why *why;
	struct latency *latency;
	struct profile *profile;
	struct input *input;
	enum rank rank;
	uint64_t uncertain;
};

struct recording {
	struct pairer pairer;
	struct off_cpu off_cpu;
	struct search *search;
	uint64_t id;
};

/* Returns whether it is the best so far. */
static bool offer(struct recording *recording, enum rank rank, const struct sample *begin,
		  const struct sample *end, uint64_t ns)
{
	struct search *search = recording->search;
	struct why *why = search->why;
	uint64_t tid = model_task(search->profile->model, begin->task)->tid;
	uint64_t at = selection_time(search->input->selection, why->at);

	if (!tid || !ns || (why->thread && tid != why->thread) ||
	    (at && (begin->time >= at + SLACK || begin->time + ns < at)) ||
	    !input_selects(search->input, begin, end))
		return false;
	/*
	 * It may be two, with the end of one and the start of the other lost. Whoever names one
	 * gets it all the same.
	 */
	if (!at && gaps_overlap(&why->gaps, begin->time, begin->time + ns)) {
		search->uncertain++;
		return false;
	}
	if (rank < search->rank || (rank == search->rank && ns <= why->stall.to - why->stall.from))
		return false;
	search->rank = rank;
	why->stall = (struct link) {
		.task = begin->task, .from = begin->time, .to = begin->time + ns
	};
	why->recording = recording->id;
	why->is_open = rank == RANK_OPEN_SLEEP || rank == RANK_OPEN_PAIR;
	return true;
}

static void offer_pair(const struct pair *pair, enum pair_outcome outcome, void *argument)
{
	struct recording *recording = argument;
	struct search *search = recording->search;
	const struct preset *preset = search->latency->presets.at[pair->kind];

	search->uncertain += outcome == PAIR_UNCERTAIN;
	if (outcome > PAIR_OPEN || pair->ns < search->latency->least ||
	    (outcome == PAIR_OPEN && preset->style == STYLE_RUN_QUEUE) ||
	    !offer(recording, outcome == PAIR_OPEN ? RANK_OPEN_PAIR : RANK_PAIR, &pair->begin,
		   pair->end, pair->ns))
		return;
	free(search->why->name);
	search->why->name = latency_name(search->latency, search->profile, pair);
	search->why->noun = preset->noun;
}

static void offer_sleep(struct recording *recording, const struct blockage *sleep, enum rank rank)
{
	const struct search *search = recording->search;

	if (search->why->thread ||
	    !is_idle(search->profile->model, sleep->blocked.kernel, sleep->state))
		offer(recording, rank, &sleep->blocked, NULL, sleep->ns);
}

static void read_all(struct search *search, struct map *recordings)
{
	struct input *input = search->input;
	struct why *why = search->why;
	struct sched_event event;
	struct blockage sleep;
	struct sample sample;

	while (input_read(input, &sample)) {
		struct recording *recording = input_state(input, recordings, sizeof(*recording));

		if (!recording->search)
			*recording = (struct recording) {
				.pairer = {
					.fields = input->fields,
					.presets = search->latency->presets.at,
					.count = search->latency->presets.count,
					.deliver = offer_pair,
					.argument = recording,
				},
				.search = search,
				.id = input->recording,
			};
		if (gaps_note(NULL, input)) {
			pairer_flush(&recording->pairer, PAIR_UNCERTAIN);
			sched_forget(&why->sched);
		}
		if (sample.lost)
			continue;
		sched_read(&why->sched, &sample, &event);
		pairer_feed(&recording->pairer, &sample);
		/* A thread that is named need not be one that was followed. */
		sample.bystander &= !why->thread;
		if (off_cpu_feed(&recording->off_cpu, input->fields, &sample, &sleep))
			offer_sleep(recording, &sleep, RANK_SLEEP);
	}
}

void why_find_stall(struct why *why)
{
	struct input *input = why->analysis.input;
	struct search search = {
		.why = why,
		.latency = &why->latency,
		.profile = &why->analysis.profile,
		.input = input,
	};
	struct map recordings = { 0 };
	struct blockage sleep;

	if (!why->is_of_sleep)
		latency_choose(&why->latency, input, NULL);
	read_all(&search, &recordings);
	why->events = input->events;
	why->lost = input->lost;
	map_for_each(entry, &recordings) {
		struct recording *recording = (struct recording *)entry->value;

		pairer_flush(&recording->pairer, PAIR_OPEN);
		pairer_free(&recording->pairer);
		while (off_cpu_next_left(&recording->off_cpu, &sleep))
			offer_sleep(recording, &sleep, RANK_OPEN_SLEEP);
		off_cpu_free(&recording->off_cpu);
		free(recording);
	}
	map_clear(&recordings);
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
