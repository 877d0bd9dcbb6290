// SPDX-License-Identifier: GPL-2.0-only
#include <stdatomic.h>

#include "tools/record/deliver.h"

void deliver_gap(struct capture *capture, uint32_t cpu, uint64_t since, uint64_t time,
		 uint64_t lost)
{
	capture->accounted[cpu] += lost;
	errors_forget(&capture->errors);
	clones_forget(&capture->clones);
	capture->deliver(&(struct sample) { .time = time, .cpu = cpu, .lost = lost,
					    .lost_since = since }, capture->argument);
}

/*
 * Makes @event into what a trace keeps of a call that has returned. Returns the place of its
 * function's address among its fields, or NULL if the trace is to do without it.
 */
static uint64_t *take_return(struct capture *capture, const struct source *source,
			     struct stackring_event *event, struct origin *origin)
{
	if (source->role == SOURCE_ERRORS) {
		if (!errors_feed(&capture->errors, source, event, origin))
			return NULL;
		event->fields = origin;
		event->fields_size = sizeof(*origin);
		return &origin->function;
	}
	/* A history may have let go of its first callees. */
	if (call_is_root(event) && call_began(event) < capture->since)
		return NULL;
	return calls_rewrite(&capture->calls, &capture->resolver, source, event) ?
	       capture->calls.words : NULL;
}

/* Returns the event's process as it was then, or NULL if nothing is known of it. */
static struct process *process_of(struct capture *capture, const struct stackring_event *event)
{
	struct machine *machine = capture->machine;

	if (machine->ops->knows_process && !machine->ops->knows_process(machine, event))
		return NULL;
	return processes_find(&capture->processes, event->task->local_pid);
}

static model_id name_user_stack(struct capture *capture, const struct stackring_event *event,
				struct process *process)
{
	model_id stack = event->total ? firsts_find(&capture->firsts, event) : 0;

	if (!stack && (event->user || event->copy))
		stack = resolve_user_stack(&capture->resolver, event, process,
					   &capture->user_counts[event->cpu]);
	if (event->total)
		firsts_note(&capture->firsts, event, stack);
	return stack;
}

static void count_delivered(struct capture *capture, struct source *source,
			    const struct sample *sample, uint64_t events)
{
	source->count += events;
	unnamed_count(&capture->unnamed, sample->kernel, events);
	unnamed_count(&capture->unnamed, sample->user, events);
}

void deliver_settle(struct capture *capture)
{
	while (capture->known.used_count) {
		struct known_event *slot = capture->known.used[--capture->known.used_count];

		capture->taken += slot->uses;
		capture->accounted[slot->sample.cpu] += slot->uses;
		count_delivered(capture, slot->source, &slot->sample, slot->uses);
		slot->uses = 0;
	}
}

static __always_inline void hand_over(struct capture *capture, struct source *source,
				      const struct sample *sample)
{
	vector_for_each(field, &source->pointers)
		resolve_pointer(&capture->resolver, sample, field);
	capture->deliver(sample, capture->argument);
}

/* Keeps the names of a bare event, if the next one like it can have no others. */
static void remember(struct capture *capture, struct source *source,
		     const struct stackring_event *event, const struct process *process,
		     struct sample *sample)
{
	const struct ordered_events_queue *queue = ordered_events_peek(&capture->order);
	const struct stackring_stack *user = event->user;
	struct known_event *slot;
	struct event_key key;

	if (!queue->bare || event->flags & SR_EVENT_OVERDUE || capture->machine->ops->knows_process)
		return;
	if (user && (!process || process->generates_code || !user->cookie[COOKIE_ID] ||
		     user->cookie[COOKIE_VERSION] & 1))
		return;
	sample->likeness = ++capture->known.likeness;
	key = event_key_of(&capture->known, queue);
	slot = known_events_slot(&capture->known, key);
	if (slot->uses)
		deliver_settle(capture);
	*slot = (struct known_event) {
		.key = key,
		.until = event->kernel ? event->kernel->cookie[COOKIE_UNTIL] : UINT64_MAX,
		.version_at = user ? &process->version : &slot->version,
		.version = user ? process->version : 0,
		.source = source,
		.sample = *sample,
	};
}

/* Names an event and delivers it, unless the trace is to do without it. */
static void deliver_event(struct capture *capture, struct source *source,
			  const struct stackring_event *event, uint64_t events)
{
	struct user_counts *counts = &capture->user_counts[event->cpu];
	bool is_plain = !source->is_crowd && !source->sp_at && !source->role;
	struct process *process = process_of(capture, event);
	struct resolver *resolver = &capture->resolver;
	const struct sr_total *total = event->total;
	/* The kernel's code is named as it was then. */
	uint64_t time = total && total->record.flags & SR_TOTAL_REST ? total->since : event->time;
	struct stackring_event returned;
	uint64_t *function = NULL;
	struct origin origin;
	struct sample sample;

	if (source->is_crowd)
		source = source_member(source, resolve_function_name(resolver,
				       event_word(event, 0, sizeof(uint64_t)), time));
	if (source->sp_at && clones_repeat(&capture->clones, resolver, source, event)) {
		counts->repeats += events;
		return;
	}
	if (source->role) {
		returned = *event;
		event = &returned;
		function = take_return(capture, source, &returned, &origin);
		if (!function) {
			counts->calls++;
			return;
		}
		source = sources_outcome(&capture->sources, source);
	}

	sample = (struct sample) {
		.time = event->time,
		.cpu = event->cpu,
		.context = event->context,
		.bystander = event->flags & SR_EVENT_BYSTANDER,
		.format = source->makes_links ? 0 :
			  source_format(source, capture->model, event->flags),
		.task = resolve_task(resolver, event->task),
		.kernel = resolve_kernel_stack(resolver, event->kernel, time),
		.cause = event->cause ? links_find(&capture->links, capture->model, event->cause) :
			 0,
		.fields = event->fields,
		.fields_size = event->fields_size,
		.count = total ? total->count : 0,
		.sum = total ? total->sum : 0,
	};
	if (function)
		sample.kernel = resolve_returned(resolver, sample.kernel, function, time,
						 source == &capture->sources.origin);
	if (event->flags & SR_EVENT_OVERDUE && sample.kernel) {
		sample.kernel = resolve_overdue(resolver, sample.kernel);
		capture->overdue += events;
	}
	if (source->may_be_ours && event->context == SR_CONTEXT_TASK &&
	    map_get(&resolver->own_stacks, sample.kernel)) {
		counts->own += events;
		return;
	}
	sample.user = name_user_stack(capture, event, process);
	if (source->is_at_return && sample.user)
		sample.user = resolve_callers(resolver, sample.user);
	if (source->makes_links) {
		counts->links++;
		links_add(&capture->links, capture->model, &sample, source->name);
		return;
	}
	if (is_plain)
		remember(capture, source, event, process, &sample);
	count_delivered(capture, source, &sample, events);
	hand_over(capture, source, &sample);
}

static __noinline void decode_and_deliver(struct capture *capture)
{
	const struct stackring_event *event = ordered_events_decode(&capture->order);
	uint64_t events = !event || event->lost ? 0 : event->total ? event->total->count : 1;
	struct source *source = events ? sources_find(&capture->sources, event->source) : NULL;

	capture->taken += events;
	if (!event || event->time < capture->since)
		return;
	if (event->lost) {
		deliver_gap(capture, event->cpu, ordered_events_lost_since(&capture->order),
			    event->time, event->lost);
	} else if (source) {
		capture->accounted[event->cpu] += events;
		deliver_event(capture, source, event, events);
	}
}

static __always_inline bool deliver_known(struct capture *capture,
					  const struct ordered_events_queue *queue)
{
	struct event_key key = event_key_of(&capture->known, queue);
	struct known_event *slot = known_events_slot(&capture->known, key);

	if (!known_event_is(slot, key, queue->time))
		return false;
	slot->sample.time = queue->time;
	slot->sample.fields = queue->bare + sizeof(struct sr_event);
	if (!slot->uses++)
		capture->known.used[capture->known.used_count++] = slot;
	hand_over(capture, slot->source, &slot->sample);
	return true;
}

/* Brings the processes up to @time. Returns the time of their next change. */
static uint64_t catch_up(struct capture *capture, uint64_t time)
{
	struct processes *processes = &capture->processes;

	processes_advance(processes, time);
	if (capture->known.processes_freed != processes->freed)
		known_events_forget(&capture->known);
	capture->known.processes_freed = processes->freed;
	return processes->applied < processes->waiting.count ?
	       processes->waiting.at[processes->applied].time : UINT64_MAX;
}

bool deliver_events(struct capture *capture, uint64_t time, uint64_t count)
{
	uint64_t delivered = capture->delivered, end = delivered + MIN(count, INT64_MAX);
	const struct ordered_events_queue *queue;
	uint64_t next_change = 0;

	while (delivered < end && (queue = ordered_events_peek(&capture->order)) &&
	       queue->time < time) {
		if (queue->time >= next_change)
			next_change = catch_up(capture, queue->time);
		if (!queue->bare || !deliver_known(capture, queue))
			decode_and_deliver(capture);
		ordered_events_pop(&capture->order);
		atomic_store_explicit(&capture->delivered, ++delivered, memory_order_relaxed);
	}
	deliver_settle(capture);
	return delivered < end;
}
