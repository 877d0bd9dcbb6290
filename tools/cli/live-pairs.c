// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/live-pairs.h"
#include "tools/record/diagnostics.h"

/* The kernel's counters know of a loss long before its gap comes. */
static bool loss_is_pending(struct live_pairs *pairs, uint64_t time)
{
	uint64_t stats[SR_STATS];

	if (time >= pairs->asked_at) {
		pairs->asked_at = now_ns();
		add_up_stats(pairs->capture->session, stats);
		pairs->dropped = count_dropped(stats);
	}
	return pairs->dropped > pairs->told;
}

static void take_pair(const struct pair *pair, enum pair_outcome outcome, void *argument)
{
	struct live_pairs *pairs = argument;

	if (outcome == PAIR_ENDED && pair->ns < pairs->latency.least)
		return;
	if (outcome == PAIR_UNCERTAIN || (outcome == PAIR_ENDED && loss_is_pending(pairs, pair->end->time)))
		pairs->uncertain++;
	else if (outcome == PAIR_ENDED)
		pairs->deliver(pair);
}

void live_pairs_begin(struct live_pairs *pairs, const struct record_opts *opts, struct capture *capture, struct fields *fields)
{
	vector_for_each(preset, &opts->latencies)
		vector_push(&pairs->latency.presets, preset_parse((*preset)->name));
	latency_begin(&pairs->latency);
	pairs->capture = capture;
	pairs->pairer = (struct pairer) { fields, pairs->latency.presets.at, pairs->latency.presets.count, take_pair, pairs };
	capture_name_sources(capture);
}

bool live_pairs_feed(struct live_pairs *pairs, const struct sample *sample)
{
	if (!pairs->pairer.count)
		return false;
	if (!sample->lost)
		return pairer_feed(&pairs->pairer, sample);
	if (!sample->missed_until) {
		pairer_flush(&pairs->pairer, PAIR_UNCERTAIN);
		pairs->told += sample->lost;
	}
	return false;
}

void live_pairs_forget(struct live_pairs *pairs)
{
	pairer_flush(&pairs->pairer, PAIR_OPEN);
	pairer_free(&pairs->pairer);
	latency_clear(&pairs->latency);
	latency_begin(&pairs->latency);
}

void live_pairs_end(struct live_pairs *pairs)
{
	if (pairs->uncertain)
		warn("%" PRIu64 " pairs are uncertain and were left out, since events were lost meanwhile", pairs->uncertain);
	live_pairs_forget(pairs);
	latency_free(&pairs->latency);
}
