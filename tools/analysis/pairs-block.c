// SPDX-License-Identifier: GPL-2.0-only
/*
 * A bio is a range of sectors. The block layer merges bios into requests and splits them, and may issue a
 * request again. So a bio is over once completions have covered all of it, whatever happened in between.
 */
#include "tools/analysis/pairs.h"

/* Of one device. A driver that never tells of its completions would leave them all open. */
#define OPEN_MAX 16384

/* The chain at @key has a device's open bios, the oldest first. */
void block_begin(struct pairer *pairer, uint64_t key, struct pair *pair)
{
	uint64_t *slot = map_at(&pairer->open, key);
	struct pair *first = (struct pair *)*slot, **link = &first;
	size_t open = 0;

	for (; *link; link = &(*link)->outer, open++) {
		if (pair->part->role == SR_ROLE_BEGIN_ONCE && (*link)->first + (*link)->count == pair->first + pair->count) {
			free(pair);
			return;
		}
	}
	*link = pair;
	*slot = (uintptr_t)(open < OPEN_MAX ? first : first->outer);
	if (open >= OPEN_MAX)
		pair_finish(pairer, first, NULL, PAIR_ABANDONED);
}

static uint64_t overlap(const struct pair *a, const struct pair *b)
{
	uint64_t from = a->first > b->first ? a->first : b->first;
	uint64_t to = a->first + a->count < b->first + b->count ? a->first + a->count : b->first + b->count;

	return to > from ? to - from : 0;
}

/* If @is_whole, @completion is of one bio, which may have been worked through up to its end. */
void block_end(struct pairer *pairer, uint64_t key, struct pair *completion, bool is_whole)
{
	struct pair *first = (struct pair *)map_get(&pairer->open, key), **link = &first, *pair;
	uint64_t *slot = first ? map_at(&pairer->open, key) : NULL;

	while ((pair = *link)) {
		bool is_exact = pair->first + pair->count == completion->first + completion->count &&
				(is_whole || (!pair->count && !completion->left));
		uint64_t covered = is_whole ? 0 : overlap(pair, completion);

		if (pair->is_write != completion->is_write || (!is_exact && !covered)) {
			link = &pair->outer;
			continue;
		}
		covered = covered < pair->left ? covered : pair->left;
		pair->left -= covered;
		completion->left -= covered < completion->left ? covered : completion->left;
		if (is_exact || !pair->left) {
			*link = pair->outer;
			pair_finish(pairer, pair, completion->end, PAIR_ENDED);
		} else {
			link = &pair->outer;
		}
		/* Two bios for the same sectors have a completion each. */
		if (is_exact || !completion->left)
			break;
	}
	if (slot)
		*slot = (uintptr_t)first;
	free(completion);
}
