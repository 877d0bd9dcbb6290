// SPDX-License-Identifier: GPL-2.0-only
/*
 * A bio is a range of sectors. The block layer merges bios into requests and splits them, and may
 * issue a request again. So a bio is over once completions have covered all of it, whatever
 * happened in between.
 */
#include "tools/analysis/pairs/pairs.h"

/* This limits the open requests of one device, since a driver may never report its completions. */
#define OPEN_MAX 16384

struct pair *block_begin(struct pair **chain, struct pair *bio)
{
	struct pair **link = chain, *oldest = *chain;
	size_t open = 0;

	for (; *link; link = &(*link)->outer, open++) {
		if (bio->part->role == SR_ROLE_BEGIN_ONCE &&
		    (*link)->first + (*link)->count == bio->first + bio->count) {
			free(bio);
			return NULL;
		}
	}
	*link = bio;
	if (open < OPEN_MAX)
		return NULL;
	*chain = oldest->outer;
	oldest->outer = NULL;
	return oldest;
}

static uint64_t overlap(const struct pair *a, const struct pair *b)
{
	uint64_t from = a->first > b->first ? a->first : b->first;
	uint64_t to = a->first + a->count < b->first + b->count ? a->first + a->count :
		      b->first + b->count;

	return to > from ? to - from : 0;
}

struct pair *block_end(struct pair **chain, struct pair *completion, bool is_whole)
{
	struct pair **link = chain, *ended = NULL, *pair;

	while ((pair = *link)) {
		bool is_exact = pair->first +
				pair->count == completion->first + completion->count &&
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
			pair->outer = ended;
			ended = pair;
		} else {
			link = &pair->outer;
		}
		/* Two bios for the same sectors have a completion each. */
		if (is_exact || !completion->left)
			break;
	}
	free(completion);
	return ended;
}
