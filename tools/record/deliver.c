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

static __always_inline model_id name_user_stack(struct capture *capture,
						const struct stackring_event *event)
{
	struct machine *machine = capture->machine;
	struct process *process = NULL;

	if (!event->user && !event->copy)
		return 0;
	if (processes_are_behind(&capture->processes, event->time))
		processes_advance(&capture->processes, event->time);
	if (!machine->ops->knows_process || machine->ops->knows_process(machine, event))
		process = processes_find(&capture->processes, event->task->local_pid);
	return resolve_user_stack(&capture->resolver, event, process,
				  &capture->user_counts[event->cpu]);
}

/* Fills in all but its user stack and its count. The kernel's code is as it was at @time. */
static __always_inline void name_event(struct sample *sample, struct capture *capture,
				       struct source *source, const struct stackring_event *event,
				       uint64_t time)
{
	sample->time = event->time;
	sample->cpu = event->cpu;
	sample->context = event->context;
	sample->bystander = event->flags & SR_EVENT_BYSTANDER;
	sample->format = source_format(source, capture->model, event->flags);
	sample->task = resolve_task(&capture->resolver, event->task);
	sample->kernel = resolve_kernel_stack(&capture->resolver, event->kernel, time);
	sample->fields = event->fields;
	sample->fields_size = event->fields_size;
}

static __always_inline void hand_over(struct capture *capture, struct source *source,
				      const struct stackring_event *event,
				      const struct sample *sample, uint64_t events)
{
	vector_for_each(field, &source->pointers)
		resolve_pointer(&capture->resolver, event, field);
	source->count += events;
	unnamed_count(&capture->unnamed, sample->kernel, events);
	unnamed_count(&capture->unnamed, sample->user, events);
	capture->deliver(sample, capture->argument);
}

static model_id name_user_stack_of_total(struct capture *capture,
					 const struct stackring_event *event)
{
	model_id stack = firsts_find(&capture->firsts, event) ?: name_user_stack(capture, event);

	firsts_note(&capture->firsts, event, stack);
	return stack;
}

/* Delivers an event of any kind, unless the trace is to do without it. */
static void deliver_event(struct capture *capture, struct source *source,
			  struct stackring_event event)
{
	struct user_counts *counts = &capture->user_counts[event.cpu];
	struct resolver *resolver = &capture->resolver;
	const struct sr_total *total = event.total;
	uint64_t events = total ? total->count : 1, *function = NULL;
	uint64_t time = total && total->record.flags & SR_TOTAL_REST ? total->since : event.time;
	struct sample sample = { .count = total ? total->count : 0, .sum = total ? total->sum : 0 };
	struct origin origin;

	if (source->is_crowd)
		source = source_member(source, resolve_function_name(resolver,
				       event_word(&event, 0, sizeof(uint64_t)), time));
	if (source->sp_at && clones_repeat(&capture->clones, resolver, source, &event)) {
		counts->repeats += events;
		return;
	}
	if (source->role) {
		function = take_return(capture, source, &event, &origin);
		if (!function) {
			counts->calls++;
			return;
		}
		source = sources_outcome(&capture->sources, source);
	}

	name_event(&sample, capture, source, &event, time);
	if (function)
		sample.kernel = resolve_returned(resolver, sample.kernel, function, time,
						 source == &capture->sources.origin);
	if (event.flags & SR_EVENT_OVERDUE && sample.kernel) {
		sample.kernel = resolve_overdue(resolver, sample.kernel);
		capture->overdue += events;
	}
	if (source->may_be_ours && event.context == SR_CONTEXT_TASK &&
	    map_get(&resolver->own_stacks, sample.kernel)) {
		counts->own += events;
		return;
	}
	sample.user = total ? name_user_stack_of_total(capture, &event) :
		      name_user_stack(capture, &event);
	if (source->is_at_return && sample.user)
		sample.user = resolve_callers(resolver, sample.user);
	hand_over(capture, source, &event, &sample, events);
}

static __noinline void deliver_anything(struct capture *capture,
					const struct stackring_event *event)
{
	uint64_t events = event->lost ? 0 : event->total ? event->total->count : 1;
	struct source *source = sources_find(&capture->sources, event->source);

	capture->taken += events;
	if (event->time < capture->since)
		return;
	if (event->lost) {
		deliver_gap(capture, event->cpu, ordered_events_lost_since(&capture->order),
			    event->time, event->lost);
	} else if (source) {
		capture->accounted[event->cpu] += events;
		deliver_event(capture, source, *event);
	}
}

/* Most events need only their names, and take the short way through this loop. */
bool deliver_events(struct capture *capture, uint64_t time, uint64_t count)
{
	uint64_t delivered = capture->delivered;
	const struct stackring_event *event;
	struct sample sample = { 0 };

	for (; count && (event = ordered_events_peek(&capture->order)) && event->time < time;
	     count--) {
		struct source *source = sources_find(&capture->sources, event->source);

		if (source && source->is_plain && !event->lost && !event->total &&
		    !(event->flags & SR_EVENT_OVERDUE) && event->time >= capture->since) {
			capture->taken++;
			capture->accounted[event->cpu]++;
			name_event(&sample, capture, source, event, event->time);
			sample.user = name_user_stack(capture, event);
			hand_over(capture, source, event, &sample, 1);
		} else {
			deliver_anything(capture, event);
		}
		ordered_events_pop(&capture->order);
		atomic_store_explicit(&capture->delivered, ++delivered, memory_order_relaxed);
	}
	return count;
}
