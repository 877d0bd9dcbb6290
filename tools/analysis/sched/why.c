// SPDX-License-Identifier: GPL-2.0-only
/* The chain from one link to the next. */
#include "tools/analysis/sched/off-cpu.h"
#include "tools/analysis/sched/why.h"

#define LINKS_MAX	12
/* A stretch is followed if it is at least one in so many of its link, and of the stall. */
#define OF_LINK		4
#define OF_STALL	20

/* Of the threads that led up to a wakeup, the one that took longest over its turn. Fails if the time went elsewhere. */
static bool find_next(const struct stretch *stretch, struct link *next)
{
	const struct cause *cause = &stretch->waker;

	*next = (struct link) { 0 };
	for (size_t i = 0; i < cause->count; i++) {
		const struct actor *actor = &cause->at[i];
		uint64_t from = i + 1 < cause->count && actor[1].time > stretch->from ? actor[1].time : stretch->from;

		if (actor->tid && actor->time > from && actor->time - from > next->to - next->from)
			*next = (struct link) { actor->tid, actor->task, from, actor->time };
	}
	return next->tid && next->to - next->from >= (stretch->to - stretch->from) / OF_LINK;
}

static void follow(struct why *why, struct link *link, struct profile *profile, struct input *input, unsigned int *links)
{
	uint64_t least = (why->stall.to - why->stall.from) / OF_STALL;
	struct link next;

	why_fill_link(why, link, profile, input);
	vector_for_each(stretch, &link->stretches) {
		if (stretch->is_uncertain || stretch->ns < least || stretch->ns < (link->to - link->from) / OF_LINK ||
		    !find_next(stretch, &next) || ++*links > LINKS_MAX)
			continue;
		stretch->next = xmemdup(&next, sizeof(next), sizeof(next));
		follow(why, stretch->next, profile, input, links);
	}
}

void why_read(struct why *why, struct latency *latency, struct profile *profile, struct input *input)
{
	unsigned int links = 1;

	why->sched.fields = input->fields;
	gaps_read(&why->gaps, input);
	if (!input_has_event(input, SWITCH_EVENT) || !input_has_event(input, WAKING_EVENT))
		die("the trace has no switches and wakeups to tell why from; record it with --timeline");
	why_find_stall(why, latency, profile, input);
	follow(why, &why->stall, profile, input, &links);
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

void why_free(struct why *why)
{
	link_free(&why->stall);
	free(why->name);
	free(why->gaps.list.at);
	sched_free(&why->sched);
}
