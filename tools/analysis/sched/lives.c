// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/sched/lives.h"
#include "tools/trace/preset.h"

static struct life *life_of(struct lives *lives, uint64_t tid)
{
	struct life *life = map_state(&lives->by_tid, tid, sizeof(*life));

	if (!life->spans.count)
		vector_push(&life->spans, (struct span) { .state = STATE_UNKNOWN });
	return life;
}

static struct span *last_span(struct life *life)
{
	return &life->spans.at[life->spans.count - 1];
}

static uint64_t place_of(const struct span *span)
{
	return (uint64_t)model_index(span->kernel) << 32 | model_index(span->user);
}

/* Events are in order, but for a rare small step back. */
static void enter(struct life *life, struct span span)
{
	span.from = MAX(span.from, last_span(life)->from);
	span.task = life->task;
	vector_push(&life->spans, span);
}

/* A thread has the name with which it left its CPU, in all that led up to that run too. */
static void leave_cpu(struct life *life, const struct sched_event *event)
{
	struct span *span = last_span(life);

	if (span->state != STATE_RUNNING)
		span->state = STATE_UNKNOWN;
	span->task = life->task;
	if (span > life->spans.at && span[-1].state == STATE_RUNNABLE)
		span[-1].task = life->task;
	life->ended_at = event->detail & STATES_GONE ? event->sample->time : 0;
	enter(life, (struct span) {
		.from = event->sample->time,
		.state = life->ended_at ? STATE_UNKNOWN :
			 sched_state_after(event, life->throttled_at),
		.kernel = event->sample->kernel,
		.user = event->sample->user,
	});
}

static void get_cpu(struct life *life, uint64_t time)
{
	struct span *span = last_span(life);

	if (span->state == STATE_BLOCKED)
		span->state = life->was_woken_early ? STATE_RUNNABLE : STATE_UNKNOWN;
	else if (span->state == STATE_RUNNING)
		span->state = STATE_UNKNOWN;
	life->was_woken_early = false;
	enter(life, (struct span) { .from = time, .state = STATE_RUNNING });
}

static void end_wait(struct lives *lives, struct life *life, enum thread_state state,
		     const struct sched_event *event)
{
	struct span *span = last_span(life);
	struct chain chain;

	actors_of(&lives->handlers, event, &chain);
	if (span->from && event->sample->time > span->from)
		*map_at(&life->slept, place_of(span)) += event->sample->time - span->from;
	span->state = state;
	span->first_actor = lives->actors.count;
	span->actors = chain.count;
	for (size_t i = 0; i < chain.count; i++)
		vector_push(&lives->actors, chain.at[i]);
	enter(life, (struct span) { .from = event->sample->time, .state = STATE_RUNNABLE });
}

static void wake(struct lives *lives, struct life *life, const struct sched_event *event)
{
	enum thread_state state = last_span(life)->state;

	life->was_woken_early = state == STATE_RUNNING;
	if (state == STATE_BLOCKED || state == STATE_UNKNOWN)
		end_wait(lives, life, STATE_BLOCKED, event);
}

static void note_presence(struct lives *lives, struct life *life, const struct sample *sample)
{
	const struct model *model = lives->sched.fields->model;

	life->task = sample->task;
	life->seen_at = life->seen_at ?: sample->time;
	life->chosen_at = life->chosen_at || sample->bystander ? life->chosen_at : sample->time;
	if (!lives->timer && !strcmp(model_event_name(model, sample->format), TIMER_EVENT))
		lives->timer = sample->format;
	if (sample->format == lives->timer)
		vector_push(&life->ticks, (struct tick) {
			.time = sample->time, .task = sample->task, .kernel = sample->kernel,
			.user = sample->user, .cause = sample->cause,
		});
}

static void take_event(struct lives *lives, const struct sched_event *event)
{
	struct life *life = event->tid ? life_of(lives, event->tid) : NULL;
	const struct sample *sample = event->sample;

	if (life)
		note_presence(lives, life, sample);
	if (life && life->spans.count == 1 && !life->spans.at->state)
		*life->spans.at = (struct span) {
			.state = event->kind == IS_ASLEEP ? STATE_BLOCKED : STATE_RUNNING,
			.task = sample->task, .kernel = sample->kernel, .user = sample->user,
		};
	if (life && event->kind == IS_THROTTLE)
		life->throttled_at = sample->time;
	if (life && event->kind == IS_SWITCH)
		leave_cpu(life, event);
	if (event->kind == IS_SWITCH && event->next)
		get_cpu(life_of(lives, event->next), sample->time);
	if (event->kind == IS_WAKING)
		wake(lives, life_of(lives, event->subject), event);
	if (event->kind == IS_NEW_TASK) {
		life_of(lives, event->subject)->parent = life;
		end_wait(lives, life_of(lives, event->subject), STATE_UNBORN, event);
	}
}

void lives_feed(struct lives *lives, const struct sample *sample, bool follows_gap)
{
	struct sched_event event;

	if (follows_gap) {
		sched_forget(&lives->sched);
		actors_forget(&lives->handlers);
	}
	if (sample->lost)
		return;
	sched_read(&lives->sched, sample, &event);
	take_event(lives, &event);
	actors_feed(&lives->handlers, &event);
}

const struct span *life_span(const struct life *life, uint64_t time)
{
	size_t low = 0, high = life ? life->spans.count : 0;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (life->spans.at[middle].from < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &life->spans.at[low - 1] : NULL;
}

uint64_t life_slept(const struct life *life, const struct span *span)
{
	return span->from ? map_get(&life->slept, place_of(span)) : life_length(life);
}

uint64_t life_length(const struct life *life)
{
	return MAX(life->spans.at[life->spans.count - 1].from, life->seen_at) - life->seen_at;
}

void lives_free(struct lives *lives)
{
	map_for_each(entry, &lives->by_tid) {
		struct life *life = (struct life *)entry->value;

		free(life->spans.at);
		free(life->ticks.at);
		map_clear(&life->slept);
	}
	map_free_states(&lives->by_tid);
	free(lives->actors.at);
	actors_forget(&lives->handlers);
	sched_free(&lives->sched);
}
