// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/histogram.h"

#define PRECISION_BITS 7

/* The last value of the bucket that holds @value. */
static uint64_t bucket_end(uint64_t value)
{
	int spare = 64 - PRECISION_BITS - __builtin_clzll(value | 1);

	return spare > 0 ? value | ((1ULL << spare) - 1) : value;
}

void histogram_add(struct histogram *histogram, uint64_t value, uint64_t count)
{
	uint64_t end = bucket_end(value);
	size_t next = vector_upper_bound(&histogram->buckets, largest, end);
	struct bucket *at = histogram->buckets.at;

	histogram->count += count;
	if (next && bucket_end(at[next - 1].largest) == end) {
		at[next - 1].largest = value > at[next - 1].largest ? value : at[next - 1].largest;
		at[next - 1].count += count;
		return;
	}
	vector_reserve(&histogram->buckets, 1);
	at = histogram->buckets.at;
	memmove(at + next + 1, at + next, (histogram->buckets.count++ - next) * sizeof(*at));
	at[next] = (struct bucket) { .largest = value, .count = count };
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	vector_for_each(bucket, &other->buckets)
		histogram_add(histogram, bucket->largest, bucket->count);
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	uint64_t seen = 0;

	vector_for_each(bucket, &histogram->buckets) {
		seen += bucket->count;
		if (seen * 100 >= histogram->count * percent)
			return bucket->largest;
	}
	return 0;
}
