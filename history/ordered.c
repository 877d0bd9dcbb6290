// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <linux/xarray.h>

#include "history/ordered.h"
#include "ringbuf/stream.h"
#include "session/cpu.h"

#define SR_WRITERS	(SR_LEVELS + 1)
#define SR_COPY_TRIES	8
#define SR_ORDERED_MAX	SZ_4G

/* One writer's entries are in time order. In the copy, the CPU of each is a link to the next. */
struct sr_lane {
	struct sr_entry *next, *last;
	struct sr_stream stream;
	struct sr_run run;		/* what is left of it */
	u64 lost;			/* by its entries so far */
	u64 untold, drained;		/* a gap that is still to be given, and its latest time */
	u32 generation;
	struct xarray definitions;
	struct sr_item item;
	bool has_item;
};

struct sr_ordered {
	u8 *copy;
	u64 since;
	struct sr_lane *taken;		/* whose item was the last to be given */
	u32 count;
	struct sr_lane lanes[];
};

/* The writers recycle the oldest bytes first, and so can only overtake us right at the start. */
static ssize_t sr_copy_store(struct sr_store *store, struct sr_store_view *view, u8 **copy)
{
	struct kvec buffer = { };
	struct iov_iter to;
	int err = -ESTALE;
	size_t size;

	for (u32 tries = SR_COPY_TRIES; tries && err == -ESTALE; tries--) {
		sr_store_view(store, 0, view);
		if (!*copy || view->end - view->first > buffer.iov_len) {
			vfree(*copy);
			size = PAGE_ALIGN((view->end - view->first) * 9 / 8 + 1);
			*copy = size > SR_ORDERED_MAX || size / PAGE_SIZE > si_mem_available() / 2 ?
				NULL : __vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
			if (!*copy)
				return -ENOMEM;
			buffer = (struct kvec) { *copy, size };
			continue;
		}
		size = view->end - view->first;
		iov_iter_kvec(&to, READ, &buffer, 1, size);
		err = sr_store_peek(store, view->first, size, &to);
	}
	return err == -ESTALE ? -EBUSY : err ?: (ssize_t)size;
}

static int sr_link_entries(struct sr_ordered *ordered, size_t size, u32 floor, u32 chunk_size)
{
	const size_t heads = sizeof(struct sr_entry) + sizeof(struct sr_chunk);
	struct sr_entry *entry;

	for (size_t at = 0; at < size; at += entry->size) {
		const struct sr_chunk *chunk;
		struct sr_lane *lane;

		entry = (struct sr_entry *)(ordered->copy + at);
		chunk = (struct sr_chunk *)(entry + 1);
		if (size - at < heads || !sr_entry_is_sound(entry, chunk_size) ||
		    entry->size > size - at || entry->size % SR_ENTRY_ALIGN ||
		    entry->size < heads + (chunk->state & SR_CHUNK_BYTES) ||
		    entry->cpu >= nr_cpu_ids || sr_word_writer(chunk->state) >= SR_WRITERS)
			return -EBADMSG;
		if (SR_EPOCH_BEFORE(chunk->epoch, floor))
			continue;
		lane = &ordered->lanes[entry->cpu * SR_WRITERS + sr_word_writer(chunk->state)];
		entry->cpu = 0;
		if (lane->last)
			lane->last->cpu = (u8 *)entry - (u8 *)lane->last;
		else
			lane->next = entry;
		lane->last = entry;
		cond_resched();
	}
	return 0;
}

static void sr_forget_definitions(struct sr_lane *lane)
{
	unsigned long id;
	void *definition;

	xa_for_each(&lane->definitions, id, definition)
		kfree(definition);
	xa_destroy(&lane->definitions);
}

static int sr_take_entry(struct sr_lane *lane)
{
	struct sr_entry *entry = lane->next;
	struct sr_chunk *chunk = (struct sr_chunk *)(entry + 1);

	lane->next = entry->cpu ? (void *)entry + entry->cpu : NULL;
	lane->drained = chunk->lost ? entry->drained : lane->drained;
	/* Entries count the losses since the last, and a stream counts from the start. */
	lane->lost += chunk->lost;
	chunk->lost = lane->lost;
	if (chunk->state & SR_CHUNK_HEAD && !lane->stream.buffer) {
		lane->stream.buffer = kvmalloc(SR_STREAM_BUFFER, GFP_KERNEL_ACCOUNT);
		if (!lane->stream.buffer)
			return -ENOMEM;
	}
	if (!(chunk->state & SR_CHUNK_BYTES) || !sr_stream_feed(&lane->stream, chunk, &lane->run)) {
		lane->run.size = 0;
		return 0;
	}
	lane->untold += lane->run.lost;
	if (lane->generation != SR_TAG_GENERATION(lane->run.tag))
		sr_forget_definitions(lane);
	lane->generation = SR_TAG_GENERATION(lane->run.tag);
	return 0;
}

/* It is copied, since a long message passes through the stream's buffer. */
static int sr_define(struct sr_lane *lane, const struct sr_definition *definition, u32 size)
{
	void *copy = kmemdup(definition, size, GFP_KERNEL_ACCOUNT), *old;

	old = copy ? xa_store(&lane->definitions, definition->id, copy, GFP_KERNEL_ACCOUNT) : NULL;
	kfree(xa_is_err(old) ? copy : old);
	return copy ? xa_err(old) : -ENOMEM;
}

static const struct sr_definition *sr_defined(struct sr_lane *lane, u16 id, u8 type, u32 size)
{
	const struct sr_definition *definition = id ? xa_load(&lane->definitions, id) : NULL;

	return definition && definition->record.type == type &&
	       definition->record.units * SR_RECORD_UNIT >= sizeof(*definition) + size ?
	       definition : NULL;
}

static void sr_make_item(struct sr_lane *lane, const struct sr_event *event, u32 size)
{
	static const struct sr_task unknown = { .comm = "[unknown]" };
	const struct sr_definition *task = sr_defined(lane, event->task, SR_RECORD_TASK,
						      sizeof(unknown));
	struct sr_item *item = &lane->item;

	item->shown.time = SR_TAG_TIME(lane->run.tag, event->time);
	item->shown.source = event->source;
	item->shown.task = task ? (const struct sr_task *)(task + 1) : &unknown;
	item->shown.fields = event + 1;
	/* A total has zeroes in place of most of its fields. */
	item->shown.size = item->count && event->source != SR_SOURCE_MARKER ? 0 :
			   size - sizeof(*event);
	item->kernel = sr_defined(lane, event->kernel, SR_RECORD_KERNEL_STACK, 0);
	item->user = sr_defined(lane, event->user, SR_RECORD_USER_STACK, 0);
	lane->has_item = true;
}

static int sr_take_record(struct sr_lane *lane)
{
	const struct sr_record *record = (const struct sr_record *)lane->run.data;
	u32 size = sr_record_size(record, lane->run.size);

	lane->run.data += size;
	lane->run.size = size ? lane->run.size - size : 0;
	if (size >= sizeof(struct sr_event) && record->type == SR_RECORD_EVENT)
		sr_make_item(lane, (const struct sr_event *)record, size);
	else if (size >= sizeof(struct sr_total) && record->type == SR_RECORD_TOTAL)
		memcpy(&lane->item.count, (const u8 *)record + offsetof(struct sr_total, count),
		       sizeof(u64));
	else if (size >= sizeof(struct sr_definition) && record->type >= SR_RECORD_TASK &&
		 record->type <= SR_RECORD_USER_STACK)
		return sr_define(lane, (const struct sr_definition *)record, size);
	return 0;
}

/* A gap has the time of the event after it. At the end, it has that of its discovery. */
static int sr_advance(struct sr_lane *lane, u64 since)
{
	int err = 0;

	do {
		lane->has_item = false;
		lane->item.count = 0;
		while (!err && !lane->has_item && (lane->run.size || lane->next))
			err = lane->run.size ? sr_take_record(lane) : sr_take_entry(lane);
		if (lane->has_item && lane->item.shown.time < since)
			lane->untold = 0;
		cond_resched();
	} while (lane->has_item && lane->item.shown.time < since);
	if (!lane->has_item) {
		lane->untold += sr_stream_gap(&lane->stream, lane->lost);
		lane->item.shown.time = max(lane->item.shown.time, lane->drained);
	}
	return err;
}

const struct sr_item *sr_ordered_next(struct sr_ordered *ordered)
{
	struct sr_lane *first = NULL, *taken = ordered->taken;
	int err = taken && !taken->item.lost ? sr_advance(taken, ordered->since) : 0;

	if (err)
		return ERR_PTR(err);
	for (u32 i = 0; i < ordered->count; i++) {
		struct sr_lane *lane = &ordered->lanes[i];

		if ((lane->has_item || lane->untold) &&
		    (!first || lane->item.shown.time < first->item.shown.time))
			first = lane;
	}
	ordered->taken = first;
	if (!first)
		return NULL;
	first->item.lost = first->untold;
	first->untold = 0;
	return &first->item;
}

/* @view describes what was copied. */
struct sr_ordered *sr_ordered_create(struct sr_history *history, struct sr_store_view *view)
{
	u32 count = nr_cpu_ids * SR_WRITERS;
	struct sr_ordered *ordered = kvzalloc(struct_size(ordered, lanes, count),
					      GFP_KERNEL_ACCOUNT);
	ssize_t size;
	int err;

	if (!ordered)
		return ERR_PTR(-ENOMEM);
	ordered->count = count;
	for (u32 i = 0; i < count; i++) {
		xa_init(&ordered->lanes[i].definitions);
		ordered->lanes[i].item.shown.cpu = i / SR_WRITERS;
	}
	sr_history_flush(history);
	size = sr_copy_store(&history->store, view, &ordered->copy);
	err = size < 0 ? size : sr_link_entries(ordered, size, view->floor,
						history->session->geometry.chunk_size);
	ordered->since = view->since;
	for (u32 i = 0; i < count && !err; i++)
		err = sr_advance(&ordered->lanes[i], ordered->since);
	if (!err)
		return ordered;
	sr_ordered_destroy(ordered);
	return ERR_PTR(err);
}

void sr_ordered_destroy(struct sr_ordered *ordered)
{
	for (u32 i = 0; i < ordered->count; i++) {
		sr_forget_definitions(&ordered->lanes[i]);
		kvfree(ordered->lanes[i].stream.buffer);
	}
	vfree(ordered->copy);
	kvfree(ordered);
}
