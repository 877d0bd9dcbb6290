// SPDX-License-Identifier: GPL-2.0-only
/*
 * On a panic, prints each history session's last events. The other CPUs have been
 * stopped wherever they were, so this takes no lock, allocates nothing, changes
 * no ring, and checks every size.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/nmi.h>
#include <linux/panic_notifier.h>
#include <linux/vmalloc.h>

#include "ringbuf/stream.h"
#include "session/cpu.h"
#include "session/sources/source.h"

#define SR_PANIC_EVENTS	16
#define SR_PANIC_FRAMES	24
#define SR_PANIC_TEXT	120

struct sr_last {
	u64 time;
	u32 cpu, writer, generation;
	struct sr_event event;
	struct sr_task task;
	u32 depth, text_size;
	u64 frames[SR_PANIC_FRAMES];
	char text[SR_PANIC_TEXT];
};

static struct sr_dump {
	u32 cpu, writer, count;
	u64 tag;
	struct sr_last last[SR_PANIC_EVENTS];	/* oldest first */
	u8 chunk[SR_CHUNK_SIZE_MAX] __aligned(8);
	u8 messages[SR_STREAM_BUFFER];
} *sr_dump;

typedef void sr_visit_fn(struct sr_dump *dump, const struct sr_record *record, u32 size);

static void sr_keep_if_recent(struct sr_dump *dump, const struct sr_record *record, u32 size)
{
	const struct sr_event *event = (const struct sr_event *)record;
	struct sr_last *last = dump->last;
	u64 time;
	u32 at;

	if (record->type != SR_RECORD_EVENT || size < sizeof(*event))
		return;
	time = SR_TAG_TIME(dump->tag, event->time);
	if (dump->count == SR_PANIC_EVENTS) {
		if (time < last->time)
			return;
		memmove(last, last + 1, --dump->count * sizeof(*last));
	}
	for (at = dump->count++; at && last[at - 1].time > time; at--)
		last[at] = last[at - 1];

	last[at] = (struct sr_last) { time, dump->cpu, dump->writer, SR_TAG_GENERATION(dump->tag), *event };
	if (event->source == SR_SOURCE_MARKER) {
		last[at].text_size = strnlen((const char *)(event + 1),
					     min_t(u32, size - sizeof(*event), SR_PANIC_TEXT));
		memcpy(last[at].text, event + 1, last[at].text_size);
	}
}

static void sr_fill_in(struct sr_dump *dump, const struct sr_record *record, u32 size)
{
	const struct sr_definition *definition = (const struct sr_definition *)record;

	if ((record->type != SR_RECORD_TASK && record->type != SR_RECORD_KERNEL_STACK) ||
	    size < sizeof(*definition))
		return;
	size -= sizeof(*definition);
	for (struct sr_last *last = dump->last; last < dump->last + dump->count; last++) {
		if (last->cpu != dump->cpu || last->writer != dump->writer ||
		    last->generation != SR_TAG_GENERATION(dump->tag))
			continue;
		if (definition->id == last->event.task)
			memcpy(&last->task, definition + 1, min_t(u32, size, sizeof(last->task)));
		if (definition->id == last->event.kernel) {
			last->depth = min_t(u32, size / sizeof(u64), SR_PANIC_FRAMES);
			memcpy(last->frames, definition + 1, last->depth * sizeof(u64));
		}
	}
}

static bool sr_is_wanted(const struct sr_dump *dump, const struct sr_ring *ring, u32 word)
{
	return sr_word_writer(word) == dump->writer && word & SR_CHUNK_BYTES &&
	       (word & SR_CHUNK_BYTES) <= sr_ring_payload(ring);
}

static void sr_visit_chunk(struct sr_dump *dump, struct sr_stream *stream,
			   const struct sr_chunk *chunk, sr_visit_fn *visit)
{
	struct sr_run run;
	u32 size;

	if (!sr_stream_feed(stream, chunk, &run))
		return;
	dump->tag = run.tag;
	for (u32 at = 0; at + sizeof(struct sr_record) <= run.size; at += size) {
		const struct sr_record *record = (const struct sr_record *)(run.data + at);

		size = record->units * SR_RECORD_UNIT;
		if (!size || size > run.size - at)
			break;
		visit(dump, record, size);
	}
}

/* One writer's recent records: those in the store, and then those still in its ring. */
static void sr_visit_writer(struct sr_dump *dump, const struct sr_cpu *cpu, sr_visit_fn *visit)
{
	const struct sr_store *store = &cpu->session->history->store;
	struct sr_stream stream = { .buffer = dump->messages };
	struct sr_chunk *chunk = (struct sr_chunk *)dump->chunk;
	const struct sr_ring *ring = &cpu->ring;
	u64 index, end, positions = ring->header->positions;
	struct sr_entry entry;

	for (sr_store_recent(store, &index, &end); index < end; index += entry.size) {
		sr_store_copy(store, index, &entry, sizeof(entry));
		if (entry.size < sizeof(entry) + sizeof(*chunk) ||
		    entry.size > sizeof(entry) + ring->chunk_size)
			break;
		if (entry.cpu != dump->cpu)
			continue;
		sr_store_copy(store, index + sizeof(entry), chunk, entry.size - sizeof(entry));
		if (sr_is_wanted(dump, ring, chunk->state))
			sr_visit_chunk(dump, &stream, chunk, visit);
	}
	for (u32 i = 0; i < min(sr_occupancy(positions), ring->count); i++) {
		const struct sr_chunk *live = sr_ring_chunk(ring, sr_read_position(positions) + i);
		u32 state = live->state & SR_CHUNK_STATE;

		if ((state == SR_CHUNK_WRITING || state == SR_CHUNK_COMPLETE) &&
		    sr_is_wanted(dump, ring, live->state))
			sr_visit_chunk(dump, &stream, live, visit);
	}
	touch_nmi_watchdog();
}

static void sr_visit_session(struct sr_dump *dump, struct sr_session *session, sr_visit_fn *visit)
{
	for (dump->cpu = 0; dump->cpu < nr_cpu_ids; dump->cpu++) {
		const struct sr_cpu *cpu = sr_cpu_find(session, dump->cpu);

		for (dump->writer = 0; cpu && dump->writer < SR_LEVELS; dump->writer++)
			sr_visit_writer(dump, cpu, visit);
	}
}

static void sr_print_last(struct sr_session *session, const struct sr_last *last)
{
	const struct sr_source *source = sr_source_find(session, last->event.source);

	pr_emerg("%llu.%06llu [%03u] %*pE %u: %s%s%*pE\n", last->time / NSEC_PER_SEC,
		 last->time % NSEC_PER_SEC / NSEC_PER_USEC, last->cpu,
		 (int)strnlen(last->task.comm, sizeof(last->task.comm)), last->task.comm,
		 last->task.tid, source ? source->label : "marker", source ? "" : ": ",
		 last->text_size, last->text);
	for (u32 i = 0; i < last->depth; i++)
		pr_emerg("    %pS\n", (void *)last->frames[i]);
}

static int sr_on_panic(struct notifier_block *block, unsigned long action, void *message)
{
	struct sr_session *session;

	sr_for_each_named(session, NULL) {
		if (!session->history)
			continue;
		sr_dump->count = 0;
		sr_visit_session(sr_dump, session, sr_keep_if_recent);
		sr_visit_session(sr_dump, session, sr_fill_in);
		pr_emerg("the last %u events of session %s, oldest first:\n", sr_dump->count,
			 session->name);
		for (u32 i = 0; i < sr_dump->count; i++)
			sr_print_last(session, &sr_dump->last[i]);
	}
	return NOTIFY_DONE;
}

static struct notifier_block sr_panic_notifier = { .notifier_call = sr_on_panic };

int sr_panic_init(void)
{
	sr_dump = vzalloc(sizeof(*sr_dump));
	if (!sr_dump)
		return -ENOMEM;
	atomic_notifier_chain_register(&panic_notifier_list, &sr_panic_notifier);
	return 0;
}

void sr_panic_exit(void)
{
	atomic_notifier_chain_unregister(&panic_notifier_list, &sr_panic_notifier);
	vfree(sr_dump);
}
