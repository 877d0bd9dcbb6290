// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/memory/object.h"

/* How far below the address an object of unknown size may begin: the largest that slab has. */
#define REACH_MAX 8192

struct reader {
	struct object_history *history;
	struct input *input;
	struct memory memory;
	struct object_event known[ALLOCATORS];	/* the last allocation that held it */
	struct object_event nearest;		/* the nearest free below it, while there is none */
};

static struct object_event event_of(const struct input *input, const struct memory_change *change)
{
	struct object_event event = { *change->sample, change->allocator, change->is_free, change->is_deferred, .start = change->address };

	event.sample.fields_size = 0;
	event.bytes = change->is_free && change->allocator != PAGES ? 0 : change->bytes;
	if (change->allocator == PAGES)
		event.start = input->merge.direct_map + change->address * input->merge.page_size;
	return event;
}

/* One that was allocated before the trace began is known only by its free, until its place is handed out again. */
static void note_allocation(struct reader *reader, const struct object_event *event)
{
	struct object_history *history = reader->history;

	reader->known[event->allocator] = *event;
	if (reader->nearest.start == event->start) {
		size_t at = vector_push(&history->events, reader->nearest);

		for (; at && history->events.at[at - 1].sample.time > reader->nearest.sample.time; at--)
			history->events.at[at] = history->events.at[at - 1];
		history->events.at[at] = reader->nearest;
		history->events.at[at].bytes = event->bytes;
	}
	reader->nearest.start = 0;
}

static bool concerns(struct reader *reader, const struct memory_change *change, struct object_event *event)
{
	const struct object_event *known = &reader->known[change->allocator];
	uint64_t into = reader->history->address - event->start;

	if (change->is_inner || (change->allocator == PAGES && !reader->input->merge.direct_map))
		return false;
	if (!change->is_free) {
		if (into < event->bytes)
			note_allocation(reader, event);
		return into < event->bytes;
	}
	/* The free of a page that slab had is none of its objects'. */
	if (change->allocator == PAGES)
		return into < event->bytes && known->sample.time >= reader->known[SLAB].sample.time;
	if (change->is_deferred && reader->known[VMALLOC].start == event->start)
		known = &reader->known[VMALLOC];
	if (known->start == event->start || !into) {
		event->bytes = known->start == event->start ? known->bytes : 0;
		return true;
	}
	if (!known->start && change->allocator == SLAB && into < REACH_MAX && event->start >= reader->nearest.start &&
	    input_selects(reader->input, change->sample, NULL))
		reader->nearest = *event;
	return false;
}

void object_read(struct object_history *history, struct input *input)
{
	struct reader reader = { history, input };
	struct memory_change change;
	struct sample sample;
	bool has_any = false;

	memory_check(input, "--object");
	while (input_read(input, &sample)) {
		struct object_event *last = history->events.count ? &history->events.at[history->events.count - 1] : NULL, event;

		history->lost += sample.lost;
		if (sample.lost && last && last->sample.lost)
			last->sample.lost += sample.lost;
		else if (sample.lost)
			vector_push(&history->events, (struct object_event) { sample });
		if (!memory_feed(&reader.memory, input, &sample, &change))
			continue;
		event = event_of(input, &change);
		if (concerns(&reader, &change, &event)) {
			has_any = true;
			if (input_selects(input, change.sample, NULL))
				vector_push(&history->events, event);
		}
	}
	reader.nearest.is_guess = true;
	if (!has_any && reader.nearest.start)
		vector_push(&history->events, reader.nearest);
	input->selected += !has_any;
	memory_free(&reader.memory);
}
