// SPDX-License-Identifier: GPL-2.0-only
/* The chain from one link to the next. */
#include "tools/analysis/sched/waits.h"
#include "tools/analysis/sched/why.h"

#define LINKS_MAX	12
/* A stretch is followed if it is at least one in so many of its link, and of the stall. */
#define OF_LINK		4
#define OF_STALL	20

/*
 * Finds the thread that took longest, among those that led up to a wakeup. Fails if the time went
 * elsewhere.
 */
static bool find_next(const struct stretch *stretch, struct link *next)
{
	const struct chain *chain = &stretch->waker;

	*next = (struct link) { 0 };
	for (size_t i = 0; i < chain->count; i++) {
		const struct actor *actor = &chain->at[i];
		uint64_t from = i + 1 < chain->count && actor[1].time > stretch->from ?
				actor[1].time : stretch->from;

		if (actor->tid && actor->time > from && actor->time - from > next->to - next->from)
			*next = (struct link) {
				.tid = actor->tid,
				.task = actor->task,
				.from = from,
				.to = actor->time,
			};
	}
	return next->tid && next->to - next->from >= (stretch->to - stretch->from) / OF_LINK;
}

static void follow(struct why *why, struct link *link, unsigned int *links)
{
	uint64_t least = (why->stall.to - why->stall.from) / OF_STALL;
	struct link next;

	why_fill_link(why, link);
	vector_for_each(stretch, &link->stretches) {
		if (stretch->is_uncertain || stretch->ns < least ||
		    stretch->ns < (link->to - link->from) / OF_LINK || !find_next(stretch, &next) ||
		    ++*links > LINKS_MAX)
			continue;
		stretch->next = xmemdup(&next, sizeof(next), sizeof(next));
		follow(why, stretch->next, links);
	}
}

/* The first reading is only for the input, which finds its gaps. */
static void why_feed(struct analysis *analysis, const struct sample *sample)
{
}

static void why_finish(struct analysis *analysis)
{
	struct input *input = analysis->input;
	struct why *why = why_of(analysis);
	unsigned int links = 1;

	if (!input_has_event(input, SWITCH_EVENT) || !input_has_event(input, WAKING_EVENT))
		die("the trace has no switches and wakeups to tell why from; "
		    "record it with --timeline");
	why->sched.fields = input->fields;
	input_rewind(input);
	why_find_stall(why);
	follow(why, &why->stall, &links);
}

static void link_free(struct link *link)
{
	vector_for_each(stretch, &link->stretches) {
		if (stretch->next)
			link_free(stretch->next);
		free(stretch->next);
		free(stretch->holders.at);
	}
	free(link->stretches.at);
}

static void why_free(struct analysis *analysis)
{
	struct why *why = why_of(analysis);

	link_free(&why->stall);
	free(why->name);
	sched_free(&why->sched);
	latency_analysis.free(&why->latency.analysis);
}

/* --off-cpu asks for a sleep, and --latency says which pairs to choose from. */
static bool why_combine(struct analysis *analysis, struct analysis *other)
{
	struct why *why = why_of(analysis);

	why->is_of_sleep = other->ops == &waits_analysis;
	if (other->ops != &latency_analysis)
		return why->is_of_sleep;
	why->latency = *latency_of(other);
	memset(&latency_of(other)->presets, 0, sizeof(why->latency.presets));
	return true;
}

static bool is_stall(const char *word)
{
	return *word == '@' || (*word && !word[strspn(word, "0123456789.")]);
}

static void take_stall(void *target, const char *value)
{
	char *text = trimmed(value ?: "", strlen(value ?: ""));
	struct why *why = target;

	if (*text == '@') {
		why->at.relative = text[1] == '+';
		why->at.ns = parse_time("--why", text + 1 + why->at.relative) ?: 1;
	} else if (strchr(text, '.')) {
		die_usage("--why takes a thread's id, or a time after an @; write --why @%s", text);
	} else if (*text) {
		why->thread = parse_number("--why", text, 1, INT32_MAX);
	}
	free(text);
}

static const struct option_spec why_options[] = {
	{
		.name = "why", .value = "TID|@TIME", .is_value = is_stall, .take = take_stall,
		.help = "what the slowest pair or the longest sleep waited for; with --off-cpu a "
			"sleep, and with --latency one of those pairs",
	},
	{ 0 }
};

const struct analysis_ops why_analysis = {
	.options = why_options,
	.size = sizeof(struct why),
	.rereads = true,
	.feed = why_feed,
	.finish = why_finish,
	.free = why_free,
	.combine = why_combine,
};
