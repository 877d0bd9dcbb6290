// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/ioctl.h>

#include "tools/lib/private.h"

static const char *const names[SR_STATS] = {
	[SR_STAT_RECORDS]		= "records",
	[SR_STAT_BYTES]			= "bytes",
	[SR_STAT_FILTERED]		= "filtered",
	[SR_STAT_DROPPED_FULL]		= "dropped_full",
	[SR_STAT_DROPPED_NESTED]	= "dropped_nested",
	[SR_STAT_DROPPED_OVERSIZE]	= "dropped_oversize",
	[SR_STAT_DROPPED_STOPPED]	= "dropped_stopped",
	[SR_STAT_REWRITES]		= "rewrites",
	[SR_STAT_WAKEUPS]		= "wakeups",
	[SR_STAT_STACKS_DEFINED]	= "stacks_defined",
	[SR_STAT_STACKS_REUSED]		= "stacks_reused",
	[SR_STAT_GENERATIONS]		= "generations",
	[SR_STAT_UNWIND_HITS]		= "unwind_hits",
	[SR_STAT_UNWIND_MISSES]		= "unwind_misses",
	[SR_STAT_VERIFIED]		= "verified",
	[SR_STAT_MISMATCHES]		= "mismatches",
	[SR_STAT_ATTACH_FAILURES]	= "attach_failures",
	[SR_STAT_THROTTLES]		= "throttles",
	[SR_STAT_STALLS]		= "stalls",
	[SR_STAT_STALL_NS]		= "stall_ns",
	[SR_STAT_CHUNKS_READ]		= "chunks_read",
	[SR_STAT_POSITIONS_SKIPPED]	= "positions_skipped",
	[SR_STAT_CHUNKS_MALFORMED]	= "chunks_malformed",
	[SR_STAT_DRAIN_PASSES]		= "drain_passes",
	[SR_STAT_DRAIN_NS]		= "drain_ns",
	[SR_STAT_USER_REPLAYED]		= "user_replayed",
	[SR_STAT_USER_COPIED]		= "user_copied",
	[SR_STAT_USER_GUESSED]		= "user_guessed",
	[SR_STAT_USER_RECALLED]		= "user_recalled",
	[SR_STAT_PAIRS_UNTIMED]		= "pairs_untimed",
	[SR_STAT_DROPPED_HIDDEN]	= "dropped_hidden",
};

const char *stackring_stat_name(uint32_t stat)
{
	return stat < SR_STATS ? names[stat] : NULL;
}

int stackring_stats(struct stackring *session, uint32_t cpu, uint64_t *values, uint32_t count)
{
	const struct sr_mapped *mapped = cpu < session->info.cpus ? session->cpus[cpu] : NULL;
	uint64_t all[SR_STATS] = { 0 };
	struct sr_stats request = {
		.size = sizeof(request),
		.cpu = cpu,
		.values = (uintptr_t)all,
		.count = SR_STATS,
	};

	if (ioctl(session->fd, SR_IOC_STATS, &request))
		return sr_fail(errno, "no statistics for CPU %u: %m", cpu);
	if (mapped) {
		all[SR_STAT_CHUNKS_READ] = mapped->reader.chunks;
		all[SR_STAT_POSITIONS_SKIPPED] = mapped->reader.skipped;
		all[SR_STAT_CHUNKS_MALFORMED] = mapped->reader.malformed;
		for (uint32_t writer = 0; writer < session->info.writers; writer++)
			all[SR_STAT_CHUNKS_MALFORMED] += mapped->streams[writer].malformed;
		all[SR_STAT_DRAIN_PASSES] = mapped->reader.passes;
		all[SR_STAT_DRAIN_NS] = mapped->drain_ns;
		request.error = request.error ?: mapped->ring.error;
	}
	for (uint32_t stat = 0; stat < count; stat++)
		values[stat] = stat < SR_STATS ? all[stat] : 0;
	return request.error;
}
