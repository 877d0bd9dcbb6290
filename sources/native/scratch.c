// SPDX-License-Identifier: GPL-2.0-only
/* Room for the records of native probes that are too large for the stack, or whose size varies. */
#include <linux/perf_event.h>

#include "event/event.h"
#include "sources/native/native.h"

/* A record is limited to the same size as in perf. */
struct sr_scratch {
	u64 words[PERF_MAX_TRACE_SIZE / sizeof(u64)];
};

static struct sr_scratch __percpu *sr_scratch[SR_LEVELS];
/* A record is filled in before its event takes a level, so these are counted apart. */
static DEFINE_PER_CPU(unsigned int, sr_scratch_used);

void *sr_native_reserve(const struct sr_source *source, size_t size)
{
	unsigned int used = raw_cpu_read(sr_scratch_used);

	if (!sr_event_may_want(source))
		return NULL;
	if (unlikely(used >= SR_LEVELS || size > sizeof(struct sr_scratch))) {
		struct sr_cpu *cpu = sr_this_cpu(source->session);

		sr_count_lost(cpu, used >= SR_LEVELS ? &cpu->nested : &cpu->oversize);
		return NULL;
	}
	/* An interrupt between the load and the store leaves the count as it found it. */
	raw_cpu_write(sr_scratch_used, used + 1);
	barrier();
	return memset(raw_cpu_ptr(sr_scratch[used]), 0, size);
}

void sr_native_release(void)
{
	barrier();
	raw_cpu_write(sr_scratch_used, raw_cpu_read(sr_scratch_used) - 1);
}

int sr_scratch_init(void)
{
	for (int level = 0; level < SR_LEVELS; level++) {
		sr_scratch[level] = alloc_percpu(struct sr_scratch);
		if (!sr_scratch[level]) {
			sr_scratch_exit();
			return -ENOMEM;
		}
	}
	return 0;
}

void sr_scratch_exit(void)
{
	for (int level = 0; level < SR_LEVELS; level++)
		free_percpu(sr_scratch[level]);
}
