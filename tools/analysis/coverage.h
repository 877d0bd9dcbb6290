/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What one recording has seen, and what it has not: the times in which events may be missing, and
 * the CPUs that were left out. Whatever joins two events has to ask here first.
 */
#ifndef ANALYSIS_COVERAGE_H
#define ANALYSIS_COVERAGE_H

#include "tools/util/util.h"

/* A time in which events may be missing. */
struct gap {
	uint64_t from, to;
};

struct cpu_range {
	uint64_t first, last;
};

/* All zeroes has seen everything. */
struct coverage {
	VECTOR(struct gap) gaps;	/* sorted, and none touches another */
	uint64_t missed_until;		/* up to then, kprobes may have missed calls */
	uint64_t entries_missed_until;	/* the same, for those on entries */
	VECTOR(struct cpu_range) cpus;	/* those that were chosen; none stands for all */
	bool has_all_tasks;
	uint64_t last_time;		/* of its samples so far */
};

/* Takes in a recording's notes. */
void coverage_init(struct coverage *coverage, const char *notes);
void coverage_add_gap(struct coverage *coverage, struct gap gap);
/* Forgets all gaps but the last. That is enough for whoever asks only about spans up to now. */
void coverage_trim(struct coverage *coverage);
bool coverage_has_gap(const struct coverage *coverage, uint64_t from, uint64_t to);
bool coverage_has_cpu(const struct coverage *coverage, uint32_t cpu);
void coverage_free(struct coverage *coverage);

#endif
