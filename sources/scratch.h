/* SPDX-License-Identifier: GPL-2.0-only */
/* Each CPU has room for a record at each level. Any context, with preemption off. */
#ifndef SR_SOURCES_SCRATCH_H
#define SR_SOURCES_SCRATCH_H

#include <linux/perf_event.h>

#include "event/event.h"

/* A record is limited to the same size as in perf. */
#define SR_SCRATCH_SIZE PERF_MAX_TRACE_SIZE

struct sr_scratch {
	u64 words[SR_SCRATCH_SIZE / sizeof(u64)];
};

extern struct sr_scratch __percpu *sr_scratch[SR_LEVELS];

/*
 * Returns room that is in any state, until sr_scratch_release(). If there is none, it is a loss.
 * A record is filled in before its event takes a level, so these are counted apart.
 */
static __always_inline void *sr_scratch_take(const struct sr_source *source)
{
	unsigned int used = raw_cpu_read(sr_local.scratch_used);

	if (unlikely(used >= SR_LEVELS)) {
		struct sr_cpu *cpu = sr_this_cpu(source->session);

		sr_count_lost(cpu, &cpu->nested);
		return NULL;
	}
	/* An interrupt between the load and the store leaves the count as it found it. */
	raw_cpu_write(sr_local.scratch_used, used + 1);
	barrier();
	return raw_cpu_ptr(sr_scratch[used]);
}

static __always_inline void sr_scratch_release(void)
{
	barrier();
	raw_cpu_write(sr_local.scratch_used, raw_cpu_read(sr_local.scratch_used) - 1);
}

#endif
