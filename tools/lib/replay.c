// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Turns a history's entries back into batches. */
#include <stdlib.h>

#include "tools/lib/private.h"

/* One writer, as the entries tell of it. */
struct trail {
	struct sr_stream stream;
	uint64_t lost;
	uint64_t drained;
};

struct stackring_replay {
	stackring_batch_fn *deliver;
	void *argument;
	uint32_t cpus, per_cpu, chunk_size, floor;
	struct trail trails[];
};

int stackring_replay_begin(struct stackring_replay **result, const struct sr_info *info,
			   uint32_t floor, stackring_batch_fn *deliver, void *argument)
{
	struct stackring_replay *replay = calloc(1, sizeof(*replay) + (size_t)info->cpus *
						 (info->writers + 1) * sizeof(struct trail));

	*result = replay;
	if (!replay)
		return sr_fail(ENOMEM, "out of memory");
	*replay = (struct stackring_replay) {
		.deliver = deliver,
		.argument = argument,
		.cpus = info->cpus,
		.per_cpu = info->writers + 1,
		.chunk_size = info->chunk_size,
		.floor = floor,
	};
	return 0;
}

static int replay_entry(struct stackring_replay *replay, struct sr_entry *entry)
{
	struct sr_chunk *chunk = (struct sr_chunk *)(entry + 1);
	struct trail *trail = &replay->trails[entry->cpu * replay->per_cpu +
					      sr_word_writer(chunk->state)];
	struct sr_run run;

	/* Entries count the losses since the last, and a stream counts from the start. */
	trail->lost += chunk->lost;
	trail->drained = chunk->lost ? entry->drained : trail->drained;
	chunk->lost = trail->lost;
	if (chunk->state & SR_CHUNK_HEAD && !trail->stream.buffer) {
		trail->stream.buffer = malloc(SR_STREAM_BUFFER);
		if (!trail->stream.buffer)
			return sr_fail(ENOMEM, "out of memory");
	}
	if (chunk->state & SR_CHUNK_BYTES && sr_stream_feed(&trail->stream, chunk, &run))
		replay->deliver(&(struct stackring_batch) {
			.data = run.data, .size = run.size, .tag = run.tag, .lost = run.lost,
			.drained = entry->drained, .cpu = entry->cpu,
			.writer = sr_word_writer(chunk->state)
		}, replay->argument);
	return 0;
}

int stackring_replay(struct stackring_replay *replay, void *entries, size_t size, size_t *used)
{
	const size_t heads = sizeof(struct sr_entry) + sizeof(struct sr_chunk);
	int err = 0;

	for (*used = 0; size - *used >= heads && !err;) {
		struct sr_entry *entry = (struct sr_entry *)((u8 *)entries + *used);
		const struct sr_chunk *chunk = (struct sr_chunk *)(entry + 1);

		if (entry->size < heads + (chunk->state & SR_CHUNK_BYTES) ||
		    entry->size % SR_ENTRY_ALIGN ||
		    entry->size > sizeof(*entry) + replay->chunk_size ||
		    entry->cpu >= replay->cpus || sr_word_writer(chunk->state) >= replay->per_cpu)
			return sr_fail(EBADMSG, "the history is damaged; please report this");
		if (entry->size > size - *used)
			break;
		*used += entry->size;
		if (!SR_EPOCH_BEFORE(chunk->epoch, replay->floor) &&
		    (chunk->state & SR_CHUNK_FORMAT) == SR_CHUNK_FORMAT_RECORDS)
			err = replay_entry(replay, entry);
	}
	return err;
}

void stackring_replay_end(struct stackring_replay *replay)
{
	for (uint32_t i = 0; replay && i < replay->cpus * replay->per_cpu; i++) {
		struct trail *trail = &replay->trails[i];
		struct stackring_batch gap = {
			.lost = sr_stream_gap(&trail->stream, trail->lost),
			.drained = trail->drained,
			.cpu = i / replay->per_cpu,
			.writer = i % replay->per_cpu,
		};

		if (gap.lost)
			replay->deliver(&gap, replay->argument);
		free(trail->stream.buffer);
	}
	free(replay);
}
