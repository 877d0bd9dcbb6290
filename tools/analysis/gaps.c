// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/gaps.h"

bool gaps_note(struct gaps *gaps, const struct input *input)
{
	if (!input->gap.to || input->gap.is_of_kprobes)
		return false;
	if (gaps)
		vector_push(&gaps->list, input->gap);
	return true;
}

static int by_start(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return compare_values(a->from, b->from);
}

void gaps_join(struct gaps *gaps)
{
	struct gap *last = gaps->list.at;

	vector_sort(&gaps->list, by_start);
	vector_for_each(gap, &gaps->list) {
		if (gap->from > last->to)
			*++last = *gap;
		else if (gap->to > last->to)
			last->to = gap->to;
	}
	gaps->list.count = last ? last + 1 - gaps->list.at : 0;
}

void gaps_read(struct gaps *gaps, struct input *input)
{
	struct sample sample;

	while (input_read(input, &sample))
		gaps_note(gaps, input);
	gaps_join(gaps);
	input_rewind(input);
}

bool gaps_overlap(const struct gaps *gaps, uint64_t from, uint64_t to)
{
	size_t next = vector_upper_bound(&gaps->list, from, to);

	return next && gaps->list.at[next - 1].to > from;
}
