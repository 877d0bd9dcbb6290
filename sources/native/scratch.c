// SPDX-License-Identifier: GPL-2.0-only
/* Room for the records that are too large for the stack, or whose size varies. */
#include "sources/native/native.h"
#include "sources/scratch.h"

struct sr_scratch __percpu *sr_scratch[SR_LEVELS];

void *sr_native_reserve(const struct sr_source *source, size_t size)
{
	struct sr_cpu *cpu = sr_this_cpu(source->session);
	void *record;

	if (!sr_event_may_want(source))
		return NULL;
	if (unlikely(size > SR_SCRATCH_SIZE)) {
		sr_count_lost(cpu, &cpu->oversize);
		return NULL;
	}
	record = sr_scratch_take(source);
	return likely(record) ? memset(record, 0, size) : NULL;
}

void sr_native_release(void)
{
	sr_scratch_release();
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
