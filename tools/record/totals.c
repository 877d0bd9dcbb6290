// SPDX-License-Identifier: GPL-2.0-only
#include "tools/record/totals.h"

/* This bounds the memory. More keys than that in a second are written more often. */
#define HELD_BYTES_MAX (16U << 20)

static bool has_same_key(const struct totals *totals, const struct total *total,
			 const struct sample *sample)
{
	return samples_are_alike(&total->sample, sample) &&
	       !memcmp(totals->bytes.at + total->fields_at, sample->fields, sample->fields_size);
}

static void hold(struct totals *totals, const struct sample *sample)
{
	uint64_t *newest = map_at(&totals->by_hash, hash_bytes(sample->fields, sample->fields_size,
							       sample_hash(sample)));

	for (size_t number = *newest; number; number = totals->held.at[number - 1].same_hash) {
		struct total *total = &totals->held.at[number - 1];

		if (has_same_key(totals, total, sample)) {
			total->sample.count += sample->count;
			add_weight(&total->sample.sum, sample->sum);
			return;
		}
	}
	*newest = 1 + vector_push(&totals->held, (struct total) {
		.sample = *sample, .fields_at = totals->bytes.count, .same_hash = *newest
	});
	memcpy(vector_reserve(&totals->bytes, sample->fields_size), sample->fields,
	       sample->fields_size);
	totals->bytes.count += sample->fields_size;
}

void totals_add(struct totals *totals, struct trace_writer *writer, const struct sample *sample)
{
	bool is_full = totals->bytes.count + totals->held.count * sizeof(*totals->held.at) >
		       HELD_BYTES_MAX;

	totals_write(totals, writer, is_full ? UINT64_MAX : sample->time);
	totals->last_time = sample->time;
	if (!sample->count) {
		trace_write_sample(writer, sample);
		return;
	}
	if (!totals->held.count)
		totals->due = sample->time + NS_PER_S;
	hold(totals, sample);
}

void totals_write(struct totals *totals, struct trace_writer *writer, uint64_t time)
{
	if (!totals->held.count || time < totals->due)
		return;
	vector_for_each(total, &totals->held) {
		/* The trace's very first keeps its time, which says when the events began. */
		if (writer->events || writer->lost)
			total->sample.time = totals->last_time;
		total->sample.fields = totals->bytes.at + total->fields_at;
		trace_write_sample(writer, &total->sample);
	}
	free(totals->held.at);
	free(totals->bytes.at);
	map_clear(&totals->by_hash);
	*totals = (struct totals) { 0 };
}
