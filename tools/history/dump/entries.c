// SPDX-License-Identifier: GPL-2.0-only
/* history/drain.c says in what order a CPU that stopped anywhere has left things. */
#include "tools/history/dump/entries.h"
#include "tools/history/dump/totals.h"
#include "tools/record/deliver.h"

#define HEADS		(sizeof(struct sr_entry) + sizeof(struct sr_chunk))
#define STEP		(256U << 10)	/* more than any entry or record */
#define STAGE_MAX	(HISTORY_BUFFER / 2)

struct store {
	struct dump *dump;
	uint64_t blocks, slots, tail, head;
	uint32_t floor, epoch;
	struct sr_epoch epochs[SR_EPOCHS];
};

/* Bytes that were claimed, and are still on their CPU's stage. */
struct claim {
	uint64_t index, size;
};

struct recovery {
	struct history_output *output;
	struct dump *dump;
	const struct sr_info *info;
	uint64_t history;
	struct store store;
	VECTOR(struct claim) claims;
	uint8_t *buffer;
	uint64_t damaged;
};

static const struct sr_epoch *epoch_of(const struct store *store, uint32_t epoch)
{
	return &store->epochs[epoch % SR_EPOCHS];
}

/*
 * Raises the floor to the first epoch that begins at or after @index. Returns false if there is
 * none.
 */
static bool skip_to(struct store *store, uint64_t index)
{
	while (epoch_of(store, store->floor)->index < index ||
	       epoch_of(store, store->floor)->index > store->head ||
	       epoch_of(store, store->floor)->index % SR_ENTRY_ALIGN) {
		if (store->floor++ == store->epoch)
			return false;
	}
	return true;
}

/* Returns whether there is anything to read. */
static bool store_open(struct store *store, struct dump *dump, uint64_t address)
{
	*store = (struct store) {
		.dump = dump,
		.blocks = member64(dump, address, SR_STORE_BLOCKS),
		.slots = member64(dump, address, SR_STORE_SLOTS),
		.tail = member64(dump, address, SR_STORE_TAIL),
		.head = member64(dump, address, SR_STORE_HEAD),
		.floor = member32(dump, address, SR_STORE_FLOOR),
		.epoch = member32(dump, address, SR_STORE_EPOCH),
	};
	dump_read(dump, member_at(dump, address, SR_STORE_EPOCHS), store->epochs,
		  sizeof(store->epochs));
	if (store->epoch - store->floor >= SR_EPOCHS)
		store->floor = store->epoch - SR_EPOCHS + 1;
	return store->slots && store->head < INT64_MAX && skip_to(store, store->tail);
}

/* Returns how many bytes it got before the first that is missing. */
static size_t store_read(const struct store *store, uint64_t index, uint8_t *to, size_t size)
{
	uint64_t block = 1ULL << store->dump->anchor.page_shift;
	size_t done = 0;

	for (size_t span; done < size; done += span, index += span) {
		uint64_t page = dump_word(store->dump, store->blocks +
					  index / block % store->slots * sizeof(page));

		span = block - index % block < size - done ? block - index % block : size - done;
		if (dump_read(store->dump, page + index % block, to + done, span) != span)
			break;
	}
	return done;
}

static uint64_t cpu_at(const struct recovery *recovery, uint32_t index)
{
	return dump_word(recovery->dump, member_at(recovery->dump, recovery->history,
						   SR_HISTORY_CPUS) + index * sizeof(uint64_t));
}

static int by_index(const void *left, const void *right)
{
	return compare_values(((const struct claim *)left)->index,
			      ((const struct claim *)right)->index);
}

static void find_claims(struct recovery *recovery)
{
	struct dump *dump = recovery->dump;

	for (uint32_t i = 0; i < recovery->info->cpus; i++) {
		uint64_t cpu = cpu_at(recovery, i), index = member64(dump, cpu, SR_CPU_PUSH_INDEX);

		if (cpu && index != SR_PUSH_DONE &&
		    member32(dump, cpu, SR_CPU_STAGE_FIRST) < member32(dump, cpu, SR_CPU_STAGE_END))
			vector_push(&recovery->claims, (struct claim) {
				.index = index, .size = member32(dump, cpu, SR_CPU_PUSH_SIZE)
			});
	}
	vector_sort(&recovery->claims, by_index);
}

/*
 * Reads the store from its floor on. Returns where it stopped, which is the head unless it met
 * damage.
 */
static uint64_t read_store(struct recovery *recovery)
{
	const struct store *store = &recovery->store;
	uint64_t index = epoch_of(store, store->floor)->index;
	size_t next = 0;

	while (index < store->head) {
		uint64_t end = store->head;
		size_t used, got;

		while (next < recovery->claims.count && recovery->claims.at[next].index < index)
			next++;
		if (next < recovery->claims.count && recovery->claims.at[next].index == index) {
			index += recovery->claims.at[next++].size;
			continue;
		}
		if (next < recovery->claims.count && recovery->claims.at[next].index < end)
			end = recovery->claims.at[next].index;
		got = store_read(store, index, recovery->buffer,
				 end - index < STEP ? end - index : STEP);
		if (history_output_add(recovery->output, recovery->buffer, got, &used) || !used)
			return index + used;
		index += used;
	}
	return store->head;
}

/* After damage it goes on with the next epoch, since the rest of this one may lack its stacks. */
static void recover_store(struct recovery *recovery)
{
	struct store *store = &recovery->store;
	struct capture *capture = recovery->output->capture;
	uint64_t stored = 0, missed = 0, stop;

	capture->since = epoch_of(store, store->floor)->time;
	history_output_start(recovery->output, store->floor);
	while ((stop = read_store(recovery)) < store->head) {
		uint32_t from = store->floor;
		bool more = skip_to(store, stop + 1);

		recovery->damaged += (more ? epoch_of(store, store->floor)->index : store->head) -
				     stop;
		for (; from != store->floor; from++)
			stored += (uint32_t)epoch_of(store, from)->records;
		history_output_flush(recovery->output);
		if (stored > capture->taken + missed) {
			deliver_gap(capture, 0, 0,
				    epoch_of(store, more ? store->floor : store->epoch)->time,
				    stored - capture->taken - missed);
			missed = stored - capture->taken;
		}
		/*
		 * The newest events are worth a try all the same. Those that lack their stacks will
		 * not decode.
		 */
		history_output_start(recovery->output, more ? store->floor : store->epoch);
		if (!more)
			break;
	}
}

static void add_entries(struct recovery *recovery, size_t size)
{
	size_t used;

	history_output_add(recovery->output, recovery->buffer, size, &used);
	recovery->damaged += size - used;
}

static bool has_data(const struct sr_chunk *chunk)
{
	uint32_t state = chunk->state & SR_CHUNK_STATE;

	return (state == SR_CHUNK_WRITING || state == SR_CHUNK_COMPLETE) &&
	       chunk->state & SR_CHUNK_BYTES;
}

/* This holds one CPU's ring, and what its drain knew of each writer's losses. */
struct ring {
	uint32_t index;
	uint64_t header;
	uint64_t lost[WRITERS_MAX + 1], untold[WRITERS_MAX + 1];
	/* Each is an epoch whose stacks the store has refused, or UINT64_MAX. */
	uint64_t refused[WRITERS_MAX + 1];
	struct dead_totals totals[WRITERS_MAX + 1];
};

/* Takes the chunk in the buffer as a drain would have. */
static void add_chunk(struct recovery *recovery, struct ring *ring, uint64_t time)
{
	struct sr_entry *entry = (struct sr_entry *)recovery->buffer;
	struct sr_chunk *chunk = (struct sr_chunk *)(entry + 1);
	uint32_t writer = (chunk->state & SR_CHUNK_WRITER) >> SR_CHUNK_WRITER_SHIFT;
	uint64_t lost = chunk->lost;

	if (writer > recovery->info->writers || ring->refused[writer] == chunk->epoch)
		return;
	dead_totals_skip_sent(&ring->totals[writer], chunk);
	chunk->lost = ring->untold[writer] +
		      (lost > ring->lost[writer] ? lost - ring->lost[writer] : 0);
	ring->lost[writer] += chunk->lost - ring->untold[writer];
	ring->untold[writer] = 0;
	*entry = (struct sr_entry) {
		(HEADS + (chunk->state & SR_CHUNK_BYTES) + SR_ENTRY_ALIGN - 1) & -SR_ENTRY_ALIGN,
		ring->index,
		time,
	};
	add_entries(recovery, entry->size);
}

/* Into the buffer, after room for an entry's head. Returns whether it has data. */
static bool read_chunk(struct recovery *recovery, uint64_t address)
{
	struct sr_chunk *chunk = (struct sr_chunk *)(recovery->buffer + sizeof(struct sr_entry));
	size_t got = dump_read(recovery->dump, address, chunk, sizeof(*chunk));
	size_t bytes = chunk->state & SR_CHUNK_BYTES;

	if (got == sizeof(*chunk) && !has_data(chunk))
		return false;
	if (got == sizeof(*chunk) &&
	    dump_read(recovery->dump, address + got, chunk->data, bytes) == bytes)
		return true;
	recovery->damaged += recovery->info->chunk_size;
	return false;
}

static uint64_t chunk_at(const struct recovery *recovery, const struct ring *ring,
			 uint32_t position)
{
	const struct sr_info *info = recovery->info;

	return ring->header + info->header_size +
	       (uint64_t)(position % info->chunks) * info->chunk_size;
}

/* What a writer had added up is younger than all that it had sent. */
static void add_totals(struct recovery *recovery, struct ring *ring, uint32_t writer)
{
	struct sr_chunk *chunk = (struct sr_chunk *)(recovery->buffer + sizeof(struct sr_entry));
	struct dead_totals totals = ring->totals[writer];

	ring->totals[writer] = (struct dead_totals) { 0 };
	while (dead_totals_next(&totals, chunk, recovery->info->chunk_size)) {
		chunk->state |= writer << SR_CHUNK_WRITER_SHIFT;
		add_chunk(recovery, ring, 0);
	}
	recovery->damaged += totals.size - totals.done;
	free(totals.bytes);
}

static void recover_cpu(struct recovery *recovery, uint64_t cpu, struct ring *ring)
{
	struct dump *dump = recovery->dump;
	uint32_t first = member32(dump, cpu, SR_CPU_STAGE_FIRST);
	uint32_t end = member32(dump, cpu, SR_CPU_STAGE_END);
	uint64_t stage = member64(dump, cpu, SR_CPU_STAGE);
	uint64_t positions = dump_word(dump, ring->header);
	uint32_t read = positions >> 32, count = (uint32_t)positions - read;

	for (uint32_t writer = 0; writer <= recovery->info->writers; writer++) {
		uint64_t trail = cpu + writer * dump->anchor.offsets[SR_CPU_TRAIL_SIZE];

		ring->lost[writer] = member64(dump, trail, SR_CPU_LOST);
		ring->untold[writer] = member64(dump, trail, SR_CPU_UNTOLD);
		ring->refused[writer] = (uint8_t)member32(dump, trail, SR_CPU_BROKEN) ?
					member32(dump, trail, SR_CPU_BROKEN_EPOCH) : UINT64_MAX;
		if (writer < recovery->info->writers && dump->anchor.members > SR_CPU_LEVELS)
			dead_totals_read(&ring->totals[writer], dump, cpu, writer);
	}
	if (first < end && end - first <= STAGE_MAX)
		add_entries(recovery,
			    dump_read(dump, stage + first, recovery->buffer, end - first));
	/* One that was being taken is on the stage alone, once the ring no longer has it. */
	if (!read_chunk(recovery, chunk_at(recovery, ring, member32(dump, cpu, SR_CPU_POSITION) -
					   1)) && member32(dump, cpu, SR_CPU_POSITION) != read &&
	    read_chunk(recovery, stage + end + sizeof(struct sr_entry)))
		add_chunk(recovery, ring, 0);
	for (uint32_t i = 0; i < count && i < recovery->info->chunks && dump->ration >= DUMP_PAGE;
	     i++) {
		if (read_chunk(recovery, chunk_at(recovery, ring, read + i)))
			add_chunk(recovery, ring, 0);
	}
	for (uint32_t writer = 0; writer < recovery->info->writers; writer++)
		add_totals(recovery, ring, writer);
}

/*
 * A CPU that hangs with interrupts off cannot drain its ring, and so loses what comes after that is
 * full.
 */
static uint64_t count_last_losses(const struct recovery *recovery, const struct ring *ring)
{
	uint64_t total = 0;

	for (uint32_t writer = 0; writer <= recovery->info->writers && !recovery->output->frozen;
	     writer++) {
		uint64_t lost = dump_word(recovery->dump,
					  ring->header + offsetof(struct sr_ring_header, lost) +
					  writer * sizeof(lost));

		total += ring->untold[writer] +
			 (lost > ring->lost[writer] ? lost - ring->lost[writer] : 0);
	}
	return total;
}

uint64_t entries_recover(struct history_output *output, struct dump *dump, uint64_t history)
{
	struct capture *capture = output->capture;
	struct recovery recovery = {
		.output = output,
		.dump = dump,
		.info = &capture->learner.info,
		.history = history,
		.buffer = xmalloc(HISTORY_BUFFER),
	};
	uint64_t *lost = xcalloc(recovery.info->cpus, sizeof(*lost));

	find_claims(&recovery);
	if (store_open(&recovery.store, dump, member_at(dump, history, SR_HISTORY_STORE))) {
		recover_store(&recovery);
	} else {
		recovery.damaged += sizeof(recovery.store.epochs);
		history_output_start(output, recovery.store.epoch);
	}
	for (uint32_t i = 0; i < recovery.info->cpus; i++) {
		uint64_t cpu = cpu_at(&recovery, i);
		struct ring ring = { .index = i, .header = member64(dump, cpu, SR_CPU_RING) };

		if (cpu) {
			recover_cpu(&recovery, cpu, &ring);
			lost[i] = count_last_losses(&recovery, &ring);
		}
	}
	history_output_flush(output);
	for (uint32_t i = 0; i < recovery.info->cpus; i++) {
		if (lost[i])
			deliver_gap(capture, i, 0, output->last_time, lost[i]);
	}
	free(lost);
	free(recovery.claims.at);
	free(recovery.buffer);
	return recovery.damaged;
}

void entries_read_journal(struct journal_reader *reader, struct dump *dump, uint64_t history)
{
	uint8_t *buffer = xmalloc(STEP);
	struct store store;
	bool more = store_open(&store, dump, member_at(dump, history, SR_HISTORY_JOURNAL));
	uint64_t index = epoch_of(&store, store.floor)->index;
	uint64_t unfinished = member64(dump, history, SR_HISTORY_JOURNAL_PUSH);

	store.head = unfinished < store.head ? unfinished : store.head;
	for (uint64_t left = SR_JOURNAL_SIZE; more && left && index < store.head;) {
		size_t wanted = store.head - index < STEP ? store.head - index : STEP;
		size_t used = journal_read(reader, buffer,
					   store_read(&store, index, buffer, wanted));

		left -= used < left ? used : left;
		index += used;
		if (!used) {
			/*
			 * The missing part may have undone everything before it, so all that is
			 * forgotten.
			 */
			reader->changes.count = 0;
			more = skip_to(&store, index + 1);
			index = epoch_of(&store, store.floor)->index;
		}
	}
	free(buffer);
}
