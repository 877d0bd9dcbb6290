// SPDX-License-Identifier: GPL-2.0-only
#include "tools/history/dump/totals.h"

/* A table has 16-bit offsets. */
#define WORDS_MAX 65536U

struct message {
	struct sr_total total;
	struct sr_event event;
};

static size_t size_of(const struct message *message)
{
	return sizeof(message->total) + message->event.record.units * SR_RECORD_UNIT;
}

/* Returns the total at *@at and moves that past it, or returns NULL if no whole one is there. */
static struct message *step(const struct dead_totals *totals, size_t *at)
{
	struct message *message;

	if (totals->size - *at < sizeof(*message))
		return NULL;
	message = (struct message *)(totals->bytes + *at);
	if (message->total.record.type != SR_RECORD_TOTAL || size_of(message) < sizeof(*message) ||
	    size_of(message) > totals->size - *at)
		return NULL;
	*at += (size_of(message) + 7) & -8;
	return message;
}

void dead_totals_read(struct dead_totals *totals, struct dump *dump, uint64_t cpu, uint32_t writer)
{
	uint64_t level = member64(dump, cpu, SR_CPU_LEVELS) +
			 (uint64_t)writer * dump->anchor.offsets[SR_LEVEL_SIZE];
	uint32_t words = member32(dump, level, SR_LEVEL_TOTALS_WORDS);
	struct message *message;

	*totals = (struct dead_totals) {
		.size = MIN(words, WORDS_MAX) * sizeof(uint64_t),
		.time = member64(dump, level, SR_LEVEL_TIME),
		.generation = member32(dump, level, SR_LEVEL_GENERATION),
		.epoch = member32(dump, level, SR_LEVEL_EPOCH),
	};
	totals->bytes = xcalloc(1, totals->size);
	dump_read(dump, member64(dump, level, SR_LEVEL_TOTALS), totals->bytes, totals->size);
	for (size_t at = 0; (message = step(totals, &at));) {
		if (message->event.time)
			totals->leaving = (uint8_t *)message;
	}
}

void dead_totals_skip_sent(struct dead_totals *totals, const struct sr_chunk *chunk)
{
	struct message *message = (struct message *)totals->leaving;

	if (message &&
	    memmem(chunk->data, chunk->state & SR_CHUNK_BYTES, message, size_of(message)))
		message->total.count = 0;
}

bool dead_totals_next(struct dead_totals *totals, struct sr_chunk *chunk, size_t chunk_size)
{
	struct message *message;

	do {
		message = step(totals, &totals->done);
	} while (message && !message->total.count);
	if (!message || sizeof(*chunk) + size_of(message) > chunk_size)
		return false;
	message->event.time = totals->time;
	*chunk = (struct sr_chunk) {
		.state = SR_CHUNK_COMPLETE | size_of(message),
		.epoch = totals->epoch,
		.tag = SR_TAG(totals->generation, totals->time),
	};
	memcpy(chunk->data, message, size_of(message));
	return true;
}
