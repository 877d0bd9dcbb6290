// SPDX-License-Identifier: GPL-2.0-only
/* One thread's states through one span of time. */
#include "tools/analysis/why.h"

struct walk {
	struct why *why;
	struct link *link;
	struct profile *profile;
	struct causes causes;
	struct map index_of;		/* by what makes stretches alike; plus one */

	enum thread_state state;
	uint64_t since;
	uint64_t cpu;			/* that it waits for */
	struct sample asleep;		/* the switch in which it blocked, or all zeroes */
	bool was_woken_early;		/* before it had left its CPU */
	struct map switched_at;		/* by CPU */
	struct map held;		/* by CPU and task: nanoseconds, while it has been runnable */
};

/* How much of the link lies between its last change, or @from if that is later, and @to. */
static uint64_t clip(const struct walk *walk, uint64_t *from, uint64_t *to)
{
	*from = *from > walk->since ? *from : walk->since;
	*from = *from > walk->link->from ? *from : walk->link->from;
	*to = *to < walk->link->to ? *to : walk->link->to;
	return *to > *from ? *to - *from : 0;
}

static void add_holders(struct walk *walk, struct stretch *stretch)
{
	map_for_each(entry, &walk->held) {
		model_id task = (uint32_t)entry->key ? model_id_at(walk->profile->model, entry->key) : 0;
		size_t i = 0;

		if (entry->key >> 32 != walk->cpu)
			continue;
		while (i < stretch->holders.count && stretch->holders.at[i].task != task)
			i++;
		if (i == stretch->holders.count)
			vector_push(&stretch->holders, (struct holder) { task });
		stretch->holders.at[i].ns += entry->value;
	}
}

static struct stretch *find_alike(struct walk *walk, const struct stretch *new)
{
	const struct actor *waker = new->waker.at;
	const uint64_t words[] = {
		new->state, new->is_uncertain, new->kernel, new->user, new->waker.count ? waker->name : 0,
		new->waker.count && waker->tid ? model_task(walk->profile->model, waker->task)->comm : 0
	};
	uint64_t *index = map_at(&walk->index_of, hash_bytes(words, sizeof(words), 0));

	*index = *index ?: 1 + vector_push(&walk->link->stretches, (struct stretch) { new->state, .is_uncertain = new->is_uncertain });
	return &walk->link->stretches.at[*index - 1];
}

/* Since its last change it has been in state @was, and from @now on it is in @state. @waker may be NULL. */
static void change(struct walk *walk, enum thread_state was, enum thread_state state, uint64_t now, const struct sched_event *waker)
{
	struct stretch new = { was, .count = 1, .to = now }, *alike;

	new.ns = clip(walk, &new.from, &new.to);
	if (new.ns) {
		new.is_uncertain = gaps_overlap(&walk->why->gaps, was == STATE_BLOCKED ? walk->since : new.from, new.to);
		new.began_unseen = was == STATE_BLOCKED && !walk->asleep.time;
		new.kernel = was == STATE_BLOCKED ? profile_path(walk->profile, walk->asleep.kernel) : 0;
		new.user = was == STATE_BLOCKED ? profile_path(walk->profile, walk->asleep.user) : 0;
		if (waker)
			causes_of(&walk->causes, waker, &new.waker);
		alike = find_alike(walk, &new);
		new.ns += alike->ns;
		new.count += alike->count;
		new.holders = alike->holders;
		if (new.to - new.from > alike->to - alike->from)
			*alike = new;
		alike->ns = new.ns;
		alike->count = new.count;
		if (was == STATE_RUNNABLE)
			add_holders(walk, alike);
	}
	if (walk->held.used)
		map_clear(&walk->held);
	walk->state = state;
	walk->since = now > walk->since ? now : walk->since;
}

/* An event that contradicts its state shows that others are missing. */
static enum thread_state expect(const struct walk *walk, enum thread_state state)
{
	return walk->state == state ? state : STATE_UNKNOWN;
}

static void take_switch(struct walk *walk, const struct sched_event *event)
{
	const struct sample *sample = event->sample;
	uint64_t *switched_at = map_at(&walk->switched_at, sample->cpu), from = *switched_at, to = sample->time;

	*switched_at = sample->time;
	if ((walk->state == STATE_RUNNABLE || walk->was_woken_early) && !walk->why->sched.lacks_switches && clip(walk, &from, &to))
		*map_at(&walk->held, (uint64_t)sample->cpu << 32 | (event->subject ? model_index(sample->task) : 0)) += to - from;
	if (event->subject == walk->link->tid) {
		change(walk, expect(walk, STATE_RUNNING), event->detail & STATES_ASLEEP ? STATE_BLOCKED : STATE_RUNNABLE, sample->time, NULL);
		walk->asleep = *sample;
		walk->cpu = sample->cpu;
	} else if (event->next == walk->link->tid) {
		walk->cpu = sample->cpu;
		change(walk, walk->state != STATE_BLOCKED ? expect(walk, STATE_RUNNABLE) : walk->was_woken_early ? STATE_RUNNABLE : STATE_BLOCKED,
		       STATE_RUNNING, sample->time, NULL);
		walk->was_woken_early = false;
	}
}

static void take_event(struct walk *walk, const struct sched_event *event)
{
	const struct sample *sample = event->sample;
	uint64_t tid = walk->link->tid;

	/* Its first sign of life. With no switch to it, it has been on that CPU all along; unless that was not recorded. */
	if (walk->state == STATE_UNKNOWN && event->tid == tid && (!sample->bystander || !walk->why->sched.lacks_switches))
		walk->state = STATE_RUNNING;
	if (event->kind == IS_SWITCH) {
		take_switch(walk, event);
	} else if (event->kind == IS_NEW_TASK && event->subject == tid) {
		change(walk, STATE_UNBORN, STATE_RUNNABLE, sample->time, event);
	} else if (event->kind == IS_WAKING && event->subject == tid) {
		walk->was_woken_early = walk->state == STATE_RUNNING;
		walk->cpu = walk->state == STATE_RUNNABLE ? walk->cpu : event->detail;
		if (walk->state == STATE_BLOCKED || walk->state == STATE_UNKNOWN)
			change(walk, STATE_BLOCKED, STATE_RUNNABLE, sample->time, event);
	}
	causes_feed(&walk->causes, event);
}

static int longest_holder_first(const void *left, const void *right)
{
	const struct holder *a = left, *b = right;

	return compare_values(b->ns, a->ns) ?: compare_values(a->task, b->task);
}

static int longest_first(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return compare_values(b->ns, a->ns) ?: compare_values(a->from, b->from);
}

void why_fill_link(struct why *why, struct link *link, struct profile *profile, struct input *input)
{
	struct walk walk = { why, link, profile, { input->fields } };
	struct sched_event event;
	struct sample sample;

	input_rewind(input);
	sched_forget(&why->sched);
	while (input_read(input, &sample) && sample.time <= link->to) {
		if (input->recording != why->recording)
			continue;
		if (gaps_note(NULL, input)) {
			sched_forget(&why->sched);
			causes_forget(&walk.causes);
		}
		if (!sample.lost) {
			sched_read(&why->sched, &sample, &event);
			take_event(&walk, &event);
		}
	}
	change(&walk, walk.state, walk.state, link->to, NULL);
	vector_sort(&link->stretches, longest_first);
	vector_for_each(stretch, &link->stretches)
		vector_sort(&stretch->holders, longest_holder_first);
	causes_forget(&walk.causes);
	map_clear(&walk.index_of);
	map_clear(&walk.switched_at);
	map_clear(&walk.held);
}
