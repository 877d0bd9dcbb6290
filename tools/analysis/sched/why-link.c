// SPDX-License-Identifier: GPL-2.0-only
/* One thread's states through one span of time. */
#include "tools/analysis/sched/why.h"

/* An idle CPU takes up a thread that may run within this time. */
#define IDLE_MAX		(2 * NS_PER_MS)

struct walk {
	struct why *why;
	struct link *link;
	struct profile *profile;
	struct actors actors;
	struct map index_of;		/* by what makes stretches alike; plus one */
	struct map holder_of;		/* likewise, by stretch and thread */
	struct map occupants;		/* by CPU */
	bool knows_queues;	/* the trace tells which CPU a thread waits for, and who has it */

	enum thread_state state;
	uint64_t since;
	uint64_t cpu;			/* that it waits for */
	struct sample asleep;		/* its last switch out, or all zeroes */
	bool was_woken_early;		/* before it had left its CPU */
	bool was_followed;
	bool was_found_asleep;		/* so @asleep is no switch, and its sleep began earlier */
	uint64_t throttled_at;		/* when its cgroup was last found to be out of quota */
	uint64_t refilled_at;		/* when a cgroup was last given new quota */
};

/* Who is on a CPU. */
struct occupant {
	uint64_t tid, since;
	model_id task;
};

static void add_holder(struct walk *walk, struct stretch *stretch, uint64_t ns)
{
	const struct occupant *occupant = (const struct occupant *)map_get(&walk->occupants,
									   walk->cpu);
	uint64_t *index;

	if (!walk->knows_queues || !occupant || occupant->tid == walk->link->tid)
		return;
	index = map_at(&walk->holder_of, (uint64_t)(stretch - walk->link->stretches.at) << 32 |
		       (uint32_t)occupant->tid);
	*index = *index ?: 1 + vector_push(&stretch->holders, (struct holder) { 0 });
	stretch->holders.at[*index - 1].task = occupant->tid ? occupant->task : 0;
	stretch->holders.at[*index - 1].ns += ns;
}

static struct stretch *find_alike(struct walk *walk, const struct stretch *new)
{
	const struct actor *waker = new->waker.at;
	const uint64_t words[] = {
		new->state, new->is_uncertain, new->kernel, new->user,
		new->waker.count ? waker->name : 0,
		new->waker.count && waker->tid ?
			model_task(walk->profile->model, waker->task)->comm : 0
	};
	uint64_t *index = map_at(&walk->index_of, hash_bytes(words, sizeof(words), 0));

	*index = *index ?: 1 + vector_push(&walk->link->stretches, (struct stretch) {
		.state = new->state, .is_uncertain = new->is_uncertain
	});
	return &walk->link->stretches.at[*index - 1];
}

static void add_stretch(struct walk *walk, struct stretch new, const struct sched_event *waker)
{
	uint64_t ns = new.to - new.from;
	struct stretch *alike;

	new.is_uncertain = input_missed(walk->why->analysis.input, walk->why->recording,
					walk->since, new.to);
	if (new.state == STATE_BLOCKED) {
		new.began_unseen = !walk->asleep.time || walk->was_found_asleep;
		new.kernel = profile_path(walk->profile, walk->asleep.kernel);
		new.user = profile_path(walk->profile, walk->asleep.user);
	}
	if (waker)
		actors_of(&walk->actors, waker, &new.waker);
	alike = find_alike(walk, &new);
	new.ns = alike->ns + ns;
	new.count += alike->count;
	new.holders = alike->holders;
	if (ns > alike->to - alike->from)
		*alike = new;
	alike->ns = new.ns;
	alike->count = new.count ?: 1;
	if (new.state == STATE_RUNNABLE && walk->state == STATE_RUNNABLE)
		add_holder(walk, alike, ns);
}

/*
 * Since its last change it has been in state @was, and from @now on it is in @state. @waker may be
 * NULL.
 */
static void change(struct walk *walk, enum thread_state was, enum thread_state state, uint64_t now,
		   const struct sched_event *waker)
{
	const struct link *link = walk->link;
	struct stretch new = {
		.state = was,
		.count = was != state,
		.from = walk->since > link->from ? walk->since : link->from,
		.to = now < link->to ? now : link->to,
	};

	if (new.to > new.from)
		add_stretch(walk, new, waker);
	walk->state = state;
	walk->since = now > walk->since ? now : walk->since;
}

/* An event that contradicts its state shows that others are missing. */
static enum thread_state expect(const struct walk *walk, enum thread_state state)
{
	return walk->state == state ? state : STATE_UNKNOWN;
}

/* Returns the state that the thread was in until it was switched in. */
static enum thread_state state_before_running(struct walk *walk)
{
	/* From the last refill on, it only had to wait for its turn. */
	if (walk->state == STATE_THROTTLED && walk->refilled_at > walk->since)
		change(walk, STATE_THROTTLED, STATE_RUNNABLE, walk->refilled_at, NULL);
	if (walk->state != STATE_BLOCKED)
		return walk->state == STATE_THROTTLED ? STATE_THROTTLED :
		       expect(walk, STATE_RUNNABLE);
	return walk->was_woken_early ? STATE_RUNNABLE : STATE_BLOCKED;
}

/*
 * No event tells of a thread that is woken in a cgroup which is out of quota. But only then does a
 * CPU stay idle up to a refill while a thread waits for it.
 */
static void take_refill(struct walk *walk, uint64_t now)
{
	const struct occupant *occupant = (const struct occupant *)map_get(&walk->occupants,
									   walk->cpu);

	walk->refilled_at = now;
	if (walk->state == STATE_RUNNABLE && walk->knows_queues && occupant && !occupant->tid &&
	    now - MAX(walk->since, occupant->since) > IDLE_MAX)
		walk->state = STATE_THROTTLED;
}

static bool is_refill(struct walk *walk, const struct sched_event *event)
{
	struct fields *fields = walk->actors.fields;
	model_id function = event->kind == IS_TIMER_EXPIRY ? fields_pointer(fields, event->detail) :
			    0;

	return function &&
	       !strcmp(model_frame_name(fields->model, function), "sched_cfs_period_timer");
}

static void take_switch(struct walk *walk, const struct sched_event *event,
			struct occupant *occupant)
{
	const struct sample *sample = event->sample;
	struct model *model = walk->profile->model;

	if (event->subject == walk->link->tid) {
		change(walk, expect(walk, STATE_RUNNING),
		       sched_state_after(event, walk->throttled_at), sample->time, NULL);
		walk->asleep = *sample;
		walk->cpu = sample->cpu;
		walk->was_found_asleep = false;
	} else if (event->next == walk->link->tid) {
		change(walk, state_before_running(walk), STATE_RUNNING, sample->time, NULL);
		walk->was_woken_early = false;
	} else if (walk->state == STATE_RUNNABLE && walk->cpu == sample->cpu) {
		change(walk, STATE_RUNNABLE, STATE_RUNNABLE, sample->time, NULL);
	}
	*occupant = (struct occupant) {
		.tid = event->next,
		.since = sample->time,
		.task = MODEL_ADD(model, KIND_TASK, task, event->next, event->next,
				  model_add(model, KIND_STRING, event->next_name.data,
					    event->next_name.count)),
	};
}

/*
 * The thread has fired an event. It may still do so for a moment after the switch that takes it off
 * its CPU.
 */
static void take_sign_of_life(struct walk *walk, const struct sample *sample,
			      const struct occupant *occupant)
{
	walk->was_followed |= !sample->bystander;
	/* With no switch to it yet, it has been on that CPU all along. */
	if (walk->state == STATE_UNKNOWN)
		walk->state = STATE_RUNNING;
	else if (walk->state != STATE_RUNNING &&
		 (sample->cpu != walk->asleep.cpu || occupant->since != walk->asleep.time))
		change(walk, STATE_UNKNOWN, STATE_RUNNING, sample->time, NULL);
}

static void take_asleep(struct walk *walk, const struct sample *sample)
{
	change(walk, STATE_UNKNOWN, STATE_BLOCKED, sample->time, NULL);
	walk->asleep = *sample;
	walk->was_followed = walk->was_found_asleep = true;
}

static void take_event(struct walk *walk, const struct sched_event *event)
{
	const struct sample *sample = event->sample;
	struct occupant *occupant = map_state(&walk->occupants, sample->cpu, sizeof(*occupant));
	bool is_subject = event->subject == walk->link->tid;

	if (event->kind == IS_ASLEEP) {
		if (is_subject)
			take_asleep(walk, sample);
		return;
	}
	if (is_refill(walk, event))
		take_refill(walk, sample->time);
	if (event->tid == walk->link->tid) {
		take_sign_of_life(walk, sample, occupant);
		if (event->kind == IS_THROTTLE)
			walk->throttled_at = sample->time;
	}
	if (!occupant->since || occupant->tid == event->tid)
		*occupant = (struct occupant) {
			.tid = event->tid, .since = occupant->since, .task = sample->task
		};
	if (event->kind == IS_SWITCH) {
		take_switch(walk, event, occupant);
	} else if (event->kind == IS_NEW_TASK && is_subject) {
		change(walk, STATE_UNBORN, STATE_RUNNABLE, sample->time, event);
		walk->cpu = UINT64_MAX;
	} else if (event->kind == IS_MIGRATION && is_subject) {
		change(walk, walk->state, walk->state,
		       walk->state == STATE_RUNNABLE ? sample->time : 0, NULL);
		walk->cpu = event->detail;
	} else if (event->kind == IS_WAKING && is_subject) {
		walk->was_woken_early = walk->state == STATE_RUNNING;
		walk->cpu = walk->state == STATE_RUNNABLE ? walk->cpu : event->detail;
		if (walk->state == STATE_BLOCKED || walk->state == STATE_UNKNOWN)
			change(walk, STATE_BLOCKED, STATE_RUNNABLE, sample->time, event);
	}
	actors_feed(&walk->actors, event);
}

/* If a thread was not followed, the trace has only its switches to and from threads that were. */
static void know_nothing(struct link *link)
{
	vector_for_each(stretch, &link->stretches)
		free(stretch->holders.at);
	link->stretches.count = 0;
	vector_push(&link->stretches, (struct stretch) {
		.state = STATE_UNKNOWN, .ns = link->to - link->from, .count = 1
	});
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

void why_fill_link(struct why *why, struct link *link)
{
	struct input *input = why->analysis.input;
	struct walk walk = {
		.why = why,
		.link = link,
		.profile = &why->analysis.profile,
		.actors = { .fields = input->fields },
	};
	struct sched_event event;
	struct sample sample;

	walk.knows_queues = !why->sched.lacks_switches &&
			    input_has_event(input, "sched:sched_migrate_task");
	input_rewind(input);
	sched_forget(&why->sched);
	while (input_read(input, &sample) && sample.time <= link->to) {
		if (input->recording != why->recording)
			continue;
		if (input->follows_gap) {
			sched_forget(&why->sched);
			actors_forget(&walk.actors);
		}
		if (!sample.lost) {
			sched_read(&why->sched, &sample, &event);
			take_event(&walk, &event);
		}
	}
	change(&walk, walk.state, walk.state, link->to, NULL);
	if (why->sched.lacks_switches && !walk.was_followed)
		know_nothing(link);
	vector_sort(&link->stretches, longest_first);
	vector_for_each(stretch, &link->stretches)
		vector_sort(&stretch->holders, longest_holder_first);
	actors_forget(&walk.actors);
	map_clear(&walk.index_of);
	map_clear(&walk.holder_of);
	map_free_states(&walk.occupants);
}
