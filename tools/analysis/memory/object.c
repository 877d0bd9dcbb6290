// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/memory/leaks.h"
#include "tools/analysis/memory/object.h"
#include "tools/trace/notes.h"

/* An object of unknown size may begin this far below the address. It is slab's largest size. */
#define REACH_MAX 8192

static struct object_event event_of(const struct input *input, const struct memory_change *change)
{
	struct object_event event = {
		.sample = *change->sample,
		.allocator = change->allocator,
		.is_free = change->is_free,
		.is_deferred = change->is_deferred,
		.start = change->address,
	};

	event.sample.fields_size = 0;
	event.bytes = change->is_free && change->allocator != PAGES ? 0 : change->bytes;
	if (change->allocator == PAGES)
		event.start = input->merge.direct_map + change->address * input->merge.page_size;
	return event;
}

/*
 * One that was allocated before the trace began is known only by its free, until its place is
 * handed out again.
 */
static void note_allocation(struct object_history *history, const struct object_event *event)
{
	history->known[address_space_of(event->allocator)] = *event;
	if (history->nearest.start == event->start) {
		size_t at = vector_push(&history->events, history->nearest);

		for (; at && history->events.at[at - 1].sample.time > history->nearest.sample.time;
		     at--)
			history->events.at[at] = history->events.at[at - 1];
		history->events.at[at] = history->nearest;
		history->events.at[at].bytes = event->bytes;
	}
	history->nearest.start = 0;
}

/* In an interrupt, vfree() leaves the work to a worker, which calls it once more. */
static bool is_left_to_worker(struct model *model, const struct sample *sample)
{
	for (size_t i = 0; i < MIN(model_depth(model, sample->kernel), 3); i++) {
		model_id frame = model_stack(model, sample->kernel)->frames[i];

		if (!strcmp(model_frame_name(model, frame), "delayed_vfree_work"))
			return true;
	}
	return false;
}

/* vunmap() may call remove_vm_area(), and vfree() vfree_atomic(). The two tell of one free. */
static bool repeats_free(const struct object_history *history, const struct object_event *event)
{
	const struct object_event *last;

	if (!history->events.count)
		return false;
	last = &history->events.at[history->events.count - 1];
	return last->is_free && last->start == event->start &&
	       last->sample.format != event->sample.format &&
	       last->sample.task == event->sample.task;
}

static bool concerns(struct object_history *history, const struct memory_change *change,
		     struct object_event *event)
{
	const struct object_event *known = &history->known[change->allocator];
	uint64_t into = history->address - event->start;

	if (change->is_inner ||
	    (change->allocator == PAGES && !history->analysis.input->merge.direct_map))
		return false;
	if (!change->is_free) {
		if (into < event->bytes)
			note_allocation(history, event);
		return into < event->bytes;
	}
	/* The free of a page that slab had is none of its objects'. */
	if (change->allocator == PAGES)
		return into < event->bytes &&
		       known->sample.time >= history->known[SLAB].sample.time;
	/* Every vfree() unmaps its area too. */
	if (change->allocator == VMAP &&
	    (known->start != event->start || repeats_free(history, event)))
		return false;
	if (change->allocator == VMALLOC &&
	    (repeats_free(history, event) ||
	     is_left_to_worker(history->analysis.input->fields->model, change->sample)))
		return false;
	if (change->is_deferred && history->known[VMALLOC].start == event->start)
		known = &history->known[VMALLOC];
	if (known->start == event->start || !into) {
		event->bytes = known->start == event->start ? known->bytes : 0;
		event->allocator = change->allocator == VMAP ? known->allocator : event->allocator;
		return true;
	}
	if (!known->start && change->allocator == SLAB && into < REACH_MAX && event->start >=
	    history->nearest.start && input_selects(history->analysis.input, change->sample, NULL))
		history->nearest = *event;
	return false;
}

static void note_loss(struct object_history *history, const struct sample *gap)
{
	size_t count = history->events.count;

	history->lost += gap->lost;
	if (count && history->events.at[count - 1].sample.lost)
		history->events.at[count - 1].sample.lost += gap->lost;
	else
		vector_push(&history->events, (struct object_event) { .sample = *gap });
}

static void object_begin(struct analysis *analysis)
{
	memory_check(analysis->input, "--object");
}

static void object_feed(struct analysis *analysis, const struct sample *sample)
{
	struct object_history *history = object_history_of(analysis);
	struct memory_change change;
	struct object_event event;

	if (sample->lost)
		note_loss(history, sample);
	if (!memory_feed(&history->memory, analysis->input, sample, &change))
		return;
	event = event_of(analysis->input, &change);
	if (!concerns(history, &change, &event))
		return;
	history->has_any = true;
	if (input_selects(analysis->input, change.sample, NULL))
		vector_push(&history->events, event);
}

static void object_finish(struct analysis *analysis)
{
	struct object_history *history = object_history_of(analysis);

	/* Even an address that slab once had may have been a page's since. */
	if (!analysis->input->merge.direct_map)
		notes_add(&analysis->input->caveats, NOTE_CAVEAT, "whole pages were not searched: "
			  "the recorder needs /proc/kcore to find them");
	history->nearest.is_guess = true;
	if (!history->has_any && history->nearest.start)
		vector_push(&history->events, history->nearest);
	/* If nothing held the address, that is not the fault of the selection. */
	analysis->input->selected += !history->has_any;
	memory_free(&history->memory);
}

static void object_free(struct analysis *analysis)
{
	free(object_history_of(analysis)->events.at);
}

/* An oops prints an address with no 0x, and jq prints one in decimal. */
static void take_address(void *target, const char *value)
{
	char *digits = trimmed(value, strlen(value)), *end;
	bool is_decimal = strlen(digits) > 16 && !digits[strspn(digits, "0123456789")];
	struct object_history *history = target;

	errno = 0;
	history->address = strtoull(digits, &end, is_decimal ? 10 : 16);
	if (errno || *end || !history->address || *digits == '-')
		die_usage("--object: \"%s\" is not an address; write one like 0xffff888004a3c018",
			  value);
	free(digits);
}

/* Whoever has been looking at leaks may well leave --leaks on the line. */
static bool object_combine(struct analysis *analysis, struct analysis *other)
{
	return other->ops == &leaks_analysis;
}

static const struct option_spec object_options[] = {
	{
		.name = "object", .value = "ADDRESS", .take = take_address,
		.help = "each allocation and free of what held this address",
	},
	{ 0 }
};

const struct analysis_ops object_analysis = {
	.options = object_options,
	.size = sizeof(struct object_history),
	.begin = object_begin,
	.feed = object_feed,
	.finish = object_finish,
	.free = object_free,
	.combine = object_combine,
};
