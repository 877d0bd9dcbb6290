/* SPDX-License-Identifier: GPL-2.0-only */
/* What a session has on one CPU. */
#ifndef SR_SESSION_CPU_H
#define SR_SESSION_CPU_H

#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/smp.h>
#include <asm/local.h>

#include "context/context.h"
#include "ringbuf/writer.h"
#include "session/session.h"
#include "session/totals.h"

struct sr_level {
	struct sr_writer writer;
	struct sr_context context;
	struct sr_totals totals;
	u64 hit[16];			/* see sr_level_hit() */
} ____cacheline_aligned;

/* The reader can write to the ring's pages, and sees nothing else of this. */
struct sr_cpu {
	struct sr_level levels[SR_LEVELS];
	struct sr_ring ring;
	local_t filtered;		/* these are written by this CPU, at any level */
	local_t nested;
	local_t oversize;		/* before they took a level */
	local_t hidden;			/* by perf */
	local_t wakeups;
	local_t throttles;
	local_t stalls;
	local_t stall_ns;
	local_t pairs_untimed;
	atomic_t attach_failures;
	struct irq_work wakeup;
	call_single_data_t flush;	/* see flush.c */
	struct sr_session *session;
	u32 index;
	u32 wakeups_in_a_row;		/* a consumer counts them, and a task that runs resets it */
};

/* The caller has preemption off. */
static __always_inline struct sr_cpu *sr_this_cpu(const struct sr_session *session)
{
	return raw_cpu_read(*session->cpus);
}

/* Says whether the session's sources are not wanted here. The caller has preemption off. */
static __always_inline bool sr_ignores_this_cpu(const struct sr_session *session)
{
	return unlikely(session->target.some_cpus) &&
	       !cpumask_test_cpu(raw_smp_processor_id(), &session->target.cpus);
}

void *sr_alloc_on(int node, size_t size);
int sr_cpu_create(struct sr_session *session, unsigned int cpu);
void sr_cpu_destroy(struct sr_cpu *cpu);
struct sr_cpu *sr_cpu_find(struct sr_session *session, unsigned long cpu);
int sr_cpu_map(struct sr_cpu *cpu, struct vm_area_struct *vma);
void sr_cpu_stats(struct sr_cpu *cpu, u64 stats[SR_STATS]);

#endif
