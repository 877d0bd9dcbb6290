// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/moments.h"

/* Past that, a bucket is longer than any trace. */
#define SHIFT_MAX	56
#define SHIFT_STEP	2

static void merge(struct moments *moments, struct moment moment)
{
	uint64_t *index;
	struct moment *sum;

	moment.from = moment.from >> moments->shift << moments->shift;
	moment.to = moment.to >> moments->shift << moments->shift;
	index = map_at(&moments->index_of, hash_bytes(&moment, offsetof(struct moment, count), 0));
	if (!*index) {
		*index = 1 + vector_push(&moments->list, moment);
		return;
	}
	sum = &moments->list.at[*index - 1];
	add_weight(&sum->count, moment.count);
	add_weight(&sum->weight, moment.weight);
	sum->most = MAX(sum->most, moment.most);
}

/* So many rows and threads may be at work that only a higher limit helps. */
static void coarsen(struct moments *moments)
{
	struct moments old = *moments;
	uint64_t first = UINT64_MAX, last = 0;

	vector_for_each(moment, &old.list) {
		first = MIN(first, moment->from);
		last = MAX(last, moment->from);
	}
	*moments = (struct moments) { .limit = old.limit, .shift = old.shift };
	while (moments->shift < SHIFT_MAX && (last - first) >> moments->shift > 4096)
		moments->shift += SHIFT_STEP;
	vector_for_each(moment, &old.list)
		merge(moments, *moment);
	moments->limit = MAX(moments->limit, 2 * moments->list.count);
	moments_free(&old);
}

void moments_add(struct moments *moments, struct moment moment)
{
	merge(moments, moment);
	if (moments->limit && moments->list.count > moments->limit)
		coarsen(moments);
}

void moments_free(struct moments *moments)
{
	free(moments->list.at);
	map_clear(&moments->index_of);
	*moments = (struct moments) { .limit = moments->limit };
}
