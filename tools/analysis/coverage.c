// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "tools/analysis/coverage.h"
#include "tools/trace/notes.h"

void coverage_init(struct coverage *coverage, const char *notes)
{
	char *cpus = notes_get(notes, NOTE_CPUS), *tasks = notes_get(notes, NOTE_TASKS);

	for (char *at = cpus; isdigit((unsigned char)*at); at += !!*at) {
		struct cpu_range range = { .first = strtoull(at, &at, 10) };

		range.last = *at == '-' ? strtoull(at + 1, &at, 10) : range.first;
		vector_push(&coverage->cpus, range);
	}
	coverage->has_all_tasks = !strcmp(tasks, "all");
	free(tasks);
	free(cpus);
}

/* Gaps are told of as they end, so a new one can only reach back over the latest. */
void coverage_add_gap(struct coverage *coverage, struct gap gap)
{
	while (coverage->gaps.count && coverage->gaps.at[coverage->gaps.count - 1].to >= gap.from) {
		const struct gap *last = &coverage->gaps.at[--coverage->gaps.count];

		gap = (struct gap) { .from = MIN(gap.from, last->from),
				     .to = MAX(gap.to, last->to) };
	}
	vector_push(&coverage->gaps, gap);
}

void coverage_trim(struct coverage *coverage)
{
	if (coverage->gaps.count > 1) {
		*coverage->gaps.at = coverage->gaps.at[coverage->gaps.count - 1];
		coverage->gaps.count = 1;
	}
}

bool coverage_has_gap(const struct coverage *coverage, uint64_t from, uint64_t to)
{
	size_t next = vector_upper_bound(&coverage->gaps, from, to);

	return next && coverage->gaps.at[next - 1].to > from;
}

bool coverage_has_cpu(const struct coverage *coverage, uint32_t cpu)
{
	vector_for_each(range, &coverage->cpus) {
		if (cpu >= range->first && cpu <= range->last)
			return true;
	}
	return !coverage->cpus.count;
}

void coverage_free(struct coverage *coverage)
{
	free(coverage->gaps.at);
	free(coverage->cpus.at);
}
