// SPDX-License-Identifier: GPL-2.0-only
/*
 * On a panic, prints each history session's last events, with the likely culprit's first.
 * The other CPUs have been stopped wherever they were, so this takes no lock, allocates
 * nothing, changes no ring, and checks every size.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/nmi.h>
#include <linux/panic_notifier.h>
#include <linux/vmalloc.h>

#include "history/drain.h"
#include "history/print.h"
#include "ringbuf/stream.h"

#define SR_PANIC_EVENTS	8	/* in each group */
#define SR_PANIC_FRAMES	24
#define SR_PANIC_FIELDS	1024
#define SR_PANIC_TEXT	200

/* An event is in the first group that it fits. */
enum sr_group { SR_OF_TASK, SR_OF_CPU, SR_OF_OTHERS, SR_GROUPS };

struct sr_last {
	u64 time;
	u32 cpu, writer, generation;
	struct sr_event event;
	struct sr_task task;
	u32 depth, size;
	u64 frames[SR_PANIC_FRAMES];
	u8 fields[SR_PANIC_FIELDS];
};

static struct sr_dump {
	u32 cpu, writer;
	u64 tag;
	u64 culprit;	/* the generation and id under which this writer knows the current task */
	struct sr_latest {
		struct sr_last last[SR_PANIC_EVENTS];	/* in no order; time 0 for none */
	} latest[SR_GROUPS];
	struct sr_printer printer;
	char line[SR_LINE_SIZE(SR_PANIC_TEXT)];
	u8 chunk[SR_CHUNK_SIZE_MAX] __aligned(8);
	u8 messages[SR_STREAM_BUFFER] __aligned(8);
} *sr_dump;

typedef void sr_visit_fn(struct sr_dump *dump, const struct sr_record *record, u32 size);

static u64 sr_qualified(const struct sr_dump *dump, u32 id)
{
	return (u64)SR_TAG_GENERATION(dump->tag) << 32 | id;
}

static struct sr_last *sr_oldest(struct sr_latest *latest)
{
	struct sr_last *oldest = latest->last;

	for (u32 i = 1; i < SR_PANIC_EVENTS; i++) {
		if (latest->last[i].time < oldest->time)
			oldest = &latest->last[i];
	}
	return oldest;
}

static enum sr_group sr_group_of(const struct sr_dump *dump, const struct sr_event *event)
{
	if (sr_qualified(dump, event->task) == dump->culprit)
		return SR_OF_TASK;
	return dump->cpu == raw_smp_processor_id() ? SR_OF_CPU : SR_OF_OTHERS;
}

static void sr_keep_if_recent(struct sr_dump *dump, const struct sr_record *record, u32 size)
{
	const struct sr_definition *definition = (const struct sr_definition *)record;
	const struct sr_event *event = (const struct sr_event *)record;
	struct sr_last *last;

	/* Every CPU's idle task is number 0. */
	if (record->type == SR_RECORD_TASK &&
	    size >= sizeof(*definition) + sizeof(struct sr_task) && current->pid &&
	    ((const struct sr_task *)(definition + 1))->tid == current->pid)
		dump->culprit = sr_qualified(dump, definition->id);
	if (record->type != SR_RECORD_EVENT || size < sizeof(*event))
		return;

	last = sr_oldest(&dump->latest[sr_group_of(dump, event)]);
	if (SR_TAG_TIME(dump->tag, event->time) < last->time)
		return;
	last->time = SR_TAG_TIME(dump->tag, event->time);
	last->cpu = dump->cpu;
	last->writer = dump->writer;
	last->generation = SR_TAG_GENERATION(dump->tag);
	last->event = *event;
	last->task = (struct sr_task) { 0 };
	last->depth = 0;
	last->size = size - sizeof(*event);
	memcpy(last->fields, event + 1, min_t(u32, last->size, SR_PANIC_FIELDS));
}

static void sr_fill_in(struct sr_dump *dump, const struct sr_record *record, u32 size)
{
	const struct sr_definition *definition = (const struct sr_definition *)record;

	if ((record->type != SR_RECORD_TASK && record->type != SR_RECORD_KERNEL_STACK) ||
	    size < sizeof(*definition))
		return;
	size -= sizeof(*definition);
	for (u32 i = 0; i < SR_GROUPS * SR_PANIC_EVENTS; i++) {
		struct sr_last *last = &dump->latest[i / SR_PANIC_EVENTS].last[i % SR_PANIC_EVENTS];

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
	for (u32 at = 0; (size = sr_record_size(run.data + at, run.size - at)); at += size)
		visit(dump, (const struct sr_record *)(run.data + at), size);
}

/* Visits one writer's recent records: in the store, on the stage, and still in its ring. */
static void sr_visit_writer(struct sr_dump *dump, const struct sr_cpu *cpu, sr_visit_fn *visit)
{
	const struct sr_store *store = &cpu->session->history->store;
	struct sr_stream stream = { .buffer = dump->messages };
	struct sr_chunk *chunk = (struct sr_chunk *)dump->chunk;
	const struct sr_drain *drain = sr_drain_of(cpu);
	const struct sr_ring *ring = &cpu->ring;
	u64 positions = ring->header->positions;
	struct sr_entry entry;

	dump->culprit = U64_MAX;
	for (u64 index = sr_store_recent(store);
	     (index = sr_store_skip_unfinished(store, index)) < store->head; index += entry.size) {
		sr_store_copy(store, index, &entry, sizeof(entry));
		if (!sr_entry_is_sound(&entry, ring->chunk_size))
			break;
		if (entry.cpu != dump->cpu)
			continue;
		sr_store_copy(store, index + sizeof(entry), chunk, entry.size - sizeof(entry));
		if (sr_is_wanted(dump, ring, chunk->state))
			sr_visit_chunk(dump, &stream, chunk, visit);
	}
	for (u32 at = drain->first; at < min(drain->end, cpu->session->geometry.stage_size) &&
	     sr_entry_is_sound(sr_staged(drain, at), ring->chunk_size);
	     at += sr_staged(drain, at)->size) {
		if (sr_is_wanted(dump, ring, sr_staged_chunk(drain, at)->state))
			sr_visit_chunk(dump, &stream, sr_staged_chunk(drain, at), visit);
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
	bool is_whole = last->size <= SR_PANIC_FIELDS || last->event.source == SR_SOURCE_MARKER;
	struct seq_buf line;

	seq_buf_init(&line, sr_dump->line, sizeof(sr_dump->line));
	sr_print_event(&line, &sr_dump->printer, session, &(struct sr_shown) {
		.time = last->time,
		.cpu = last->cpu,
		.source = last->event.source,
		.task = &last->task,
		.fields = last->fields,
		.size = is_whole ? min_t(u32, last->size, SR_PANIC_FIELDS) : 0,
	}, SR_PANIC_TEXT);
	pr_emerg("%.*s\n", (int)seq_buf_used(&line), sr_dump->line);
	for (u32 i = 0; i < last->depth; i++)
		pr_emerg("    %pS\n", (void *)last->frames[i]);
}

static void sr_print_group(struct sr_session *session, enum sr_group group)
{
	struct sr_latest *latest = &sr_dump->latest[group];
	bool is_first = true;

	for (u32 i = 0; i < SR_PANIC_EVENTS; i++) {
		struct sr_last *last = sr_oldest(latest);

		if (last->time && is_first) {
			if (group == SR_OF_TASK)
				pr_emerg("session %s: the last events of the task that crashed, oldest first:\n",
					 session->name);
			else if (group == SR_OF_CPU)
				pr_emerg("session %s: the last events of other tasks on its CPU:\n",
					 session->name);
			else
				pr_emerg("session %s: the last events of other tasks on other CPUs:\n",
					 session->name);
			is_first = false;
		}
		if (last->time)
			sr_print_last(session, last);
		last->time = U64_MAX;
	}
}

static int sr_on_panic(struct notifier_block *block, unsigned long action, void *message)
{
	struct sr_session *session;

	sr_for_each_named(session, NULL) {
		if (!session->history)
			continue;
		memset(sr_dump->latest, 0, sizeof(sr_dump->latest));
		/* Totals do not say which events came last. */
		if (!(session->flags & SR_CONFIG_AGGREGATE))
			sr_visit_session(sr_dump, session, sr_keep_if_recent);
		sr_visit_session(sr_dump, session, sr_fill_in);
		for (enum sr_group group = 0; group < SR_GROUPS; group++)
			sr_print_group(session, group);
		pr_emerg("session %s: for all of its events, run \"stackring recover\" on a memory dump\n",
			 session->name);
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
