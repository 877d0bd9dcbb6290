// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "tools/analysis/sched/actors.h"

#define TIMER_SOFTIRQ	1
#define HRTIMER_SOFTIRQ	8

/* A compiler may inline either of each two, and may add a suffix. */
#define HRTIMER_FUNCTIONS	"@(__hrtimer_run_queues|__run_hrtimer)?(.*)"
#define CROSS_CALL_FUNCTIONS \
	"@(?(__)flush_smp_call_function_queue|generic_smp_call_function_single_interrupt)?(.*)"

const char *const handler_names[] = { "thread", "interrupt", "softirq", "timer", "work" };

static const char *const softirqs[] = {
	"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU"
};

struct handling {
	enum handler handler;
	model_id name;
	uint64_t subject;
	struct chain origin;
};

/* A timer runs inside an interrupt or a softirq, and so has a place of its own beside each. */
static uint64_t place_of(const struct sched_event *event, bool of_timer)
{
	const struct sample *sample = event->sample;

	return (sample->context == SR_CONTEXT_TASK ? event->tid : sample->cpu) << 3 |
	       sample->context << 1 | of_timer;
}

/* No address is this low. */
static uint64_t softirq_key(const struct sched_event *event)
{
	return (uint64_t)event->sample->cpu << 8 | (uint8_t)event->subject;
}

static void *take(struct map *map, uint64_t key)
{
	void *value = (void *)map_get(map, key);

	if (value)
		*map_at(map, key) = 0;
	return value;
}

/* Whether @glob matches a frame of the sample's own context. @known remembers the answers. */
static bool is_beneath(struct model *model, const struct sample *sample,
		       const char *glob, struct map *known)
{
	uint64_t *verdict = map_at(known, sample->kernel);

	for (size_t i = 0; !*verdict && i < model_depth(model, sample->kernel); i++) {
		const char *name = model_frame_name(model,
						    model_stack(model, sample->kernel)->frames[i]);

		*verdict = !fnmatch(glob, name, FNM_EXTMATCH) ? 2 : is_entry_code(name);
	}
	*verdict = *verdict ?: 1;
	return *verdict == 2;
}

/* A timer's end is not recorded, and nor is the interrupt that runs it. */
static bool is_in_timer(struct actors *actors, const struct sample *sample,
			const struct handling *around)
{
	if (sample->context == SR_CONTEXT_SOFTIRQ)
		return around &&
		       (around->subject == TIMER_SOFTIRQ || around->subject == HRTIMER_SOFTIRQ);
	return is_beneath(actors->fields->model, sample, HRTIMER_FUNCTIONS, &actors->timer_stacks);
}

static enum handler handler_of(const struct sample *sample)
{
	if (sample->context == SR_CONTEXT_TASK)
		return IN_THREAD;
	return sample->context == SR_CONTEXT_SOFTIRQ ? IN_SOFTIRQ : IN_INTERRUPT;
}

void actors_of(struct actors *actors, const struct sched_event *event, struct chain *chain)
{
	const struct sample *sample = event->sample;
	const struct handling *handling = (const struct handling *)map_get(&actors->handlers,
									   place_of(event, false));
	const struct handling *timer = (const struct handling *)map_get(&actors->handlers,
									place_of(event, true));
	bool in_task = sample->context == SR_CONTEXT_TASK;

	handling = timer && is_in_timer(actors, sample, handling) ? timer : handling;
	chain->count = 1;
	chain->at[0] = (struct actor) {
		.time = sample->time,
		.tid = in_task ? event->tid : 0,
		.task = sample->task,
		.kernel = sample->kernel,
		.user = in_task ? sample->user : 0,
		.name = handling ? handling->name : 0,
		.handler = handling ? handling->handler : handler_of(sample),
		.cpu = sample->cpu,
	};
	for (size_t i = 0; handling && i < handling->origin.count && chain->count < ACTORS_MAX;
	     i++) {
		/* Stop at a handler that keeps setting itself off. */
		if (handling->origin.at[i].name == handling->name)
			break;
		chain->at[chain->count++] = handling->origin.at[i];
	}
}

static struct chain *set_off(struct actors *actors, const struct sched_event *event, uint64_t key)
{
	struct chain *chain = take(&actors->pending, key) ?: xmalloc(sizeof(*chain));

	actors_of(actors, event, chain);
	*map_at(&actors->pending, key) = (uintptr_t)chain;
	return chain;
}

/*
 * It runs once for all who have raised it meanwhile, and there is no telling whose work it then
 * does. Nor does a call from another CPU, as for a disk's completion, say who has made it.
 */
static void raise_softirq(struct actors *actors, const struct sched_event *event)
{
	struct chain *first = (struct chain *)map_get(&actors->pending, softirq_key(event)), again;

	first = first ?: set_off(actors, event, softirq_key(event));
	actors_of(actors, event, &again);
	if (again.at->tid != first->at->tid || again.at->name != first->at->name ||
	    is_beneath(actors->fields->model, event->sample, CROSS_CALL_FUNCTIONS,
		       &actors->cross_call_stacks))
		first->count = 0;
}

static void begin(struct actors *actors, const struct sched_event *event, enum handler handler,
		  model_id name, uint64_t key)
{
	uint64_t place = place_of(event, handler == IN_TIMER);
	struct handling *handling = take(&actors->handlers, place) ?: xmalloc(sizeof(*handling));
	struct chain *origin = handler == IN_INTERRUPT ? NULL : take(&actors->pending, key);

	*handling = (struct handling) {
		.handler = handler,
		.name = name,
		.subject = event->subject,
		.origin = origin ? *origin : (struct chain) { 0 },
	};
	*map_at(&actors->handlers, place) = (uintptr_t)handling;
	free(origin);
}

static model_id function_name(struct actors *actors, uint64_t address)
{
	struct model *model = actors->fields->model;

	return model_function(model, model_frame(model, fields_pointer(actors->fields,
								       address))->function)->name;
}

void actors_feed(struct actors *actors, const struct sched_event *event)
{
	struct model *model = actors->fields->model;

	switch (event->kind) {
	case IS_SOFTIRQ_RAISE:
		raise_softirq(actors, event);
		break;
	case IS_TIMER_START:
	case IS_WORK_QUEUED:
		set_off(actors, event, event->subject);
		break;
	case IS_IRQ_ENTRY:
		begin(actors, event, IN_INTERRUPT,
		      model_add(model, KIND_STRING, event->name.data, event->name.count), 0);
		break;
	case IS_SOFTIRQ_ENTRY:
		begin(actors, event, IN_SOFTIRQ, event->subject < ARRAY_SIZE(softirqs) ?
		      model_add_string(model, softirqs[event->subject]) : 0, softirq_key(event));
		break;
	case IS_TIMER_EXPIRY:
	case IS_WORK_START:
		begin(actors, event, event->kind == IS_WORK_START ? IN_WORK : IN_TIMER,
		      function_name(actors, event->detail), event->subject);
		break;
	case IS_IRQ_EXIT:
	case IS_SOFTIRQ_EXIT:
	case IS_WORK_END:
		free(take(&actors->handlers, place_of(event, false)));
		free(take(&actors->handlers, place_of(event, true)));
		break;
	default:
		break;
	}
}

void actors_forget(struct actors *actors)
{
	map_for_each(entry, &actors->pending)
		free((void *)entry->value);
	map_for_each(entry, &actors->handlers)
		free((void *)entry->value);
	map_clear(&actors->pending);
	map_clear(&actors->handlers);
	map_clear(&actors->timer_stacks);
	map_clear(&actors->cross_call_stacks);
}
