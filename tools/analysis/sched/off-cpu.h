/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs each switch in which a thread blocks with the one in which it runs again. */
#ifndef ANALYSIS_SCHED_OFF_CPU_H
#define ANALYSIS_SCHED_OFF_CPU_H

#include "tools/trace/fields.h"

#define SWITCH_EVENT	"sched:sched_switch"
#define WAKING_EVENT	"sched:sched_waking"

struct blockage {
	struct sample blocked;
	struct sample waker;		/* without fields; with a time of 0 if there was none */
	uint64_t fields[12];		/* of @blocked */
	uint64_t ns;
	int64_t state;			/* prev_state */
};

/* All zeroes to begin with. */
struct off_cpu {
	struct map blocked;		/* a thread's id, to its struct blockage */
	size_t next_left;
	uint64_t last_time;
	bool has_switches;
};

/* Returns whether @sample ended a blockage, and so filled @ended. */
bool off_cpu_feed(struct off_cpu *off_cpu, struct fields *fields, const struct sample *sample,
		  struct blockage *ended);
/* After the last sample: each thread that is still blocked, until this fails. */
bool off_cpu_next_left(struct off_cpu *off_cpu, struct blockage *left);
/*
 * Returns whether a thread that sleeps in @state on this kernel stack is a kernel thread waiting
 * for work.
 */
bool is_idle(struct model *model, model_id stack, int64_t state);
void off_cpu_free(struct off_cpu *off_cpu);

#endif
