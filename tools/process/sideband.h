/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hears of every fork, exec, exit and executable mapping, and of BPF programs, from a perf dummy
 * event per CPU.
 */
#ifndef PROCESS_SIDEBAND_H
#define PROCESS_SIDEBAND_H

#include <linux/perf_event.h>

#include "abi/ioctl.h"
#include "tools/kernel/ksymbols.h"
#include "tools/process/process.h"

/* An exec maps many files: after one wakeup, wait this long for the rest of them. */
#define SIDEBAND_PAUSE (5 * NS_PER_MS)

struct sideband_cpu {
	int fd;
	struct perf_event_mmap_page *page;
};

struct sideband {
	struct news news;
	struct ksymbols ksymbols;
	int poll_fd;			/* readable when there is news */
	VECTOR(struct sideband_cpu) cpus;	/* empty until it listens */
	uint32_t hotplugs;
	uint64_t lost;
	uint64_t made_up_for;		/* of those */
	uint64_t scanned_at;
	uint64_t whole_until; /* when it was last known to hear every CPU; the owner moves it on */
	int error;			/* why a CPU could not be listened to, or 0 */
	bool was_deaf;			/* to a CPU that had come online */
};

void sideband_init(struct sideband *sideband);
/* If this fails, the CPUs that were heard before still are. */
bool sideband_listen(struct sideband *sideband, const struct sr_info *info);
/* Makes @sideband->poll_fd wait for the next news. */
void sideband_rearm(struct sideband *sideband);
void sideband_drain(struct sideband *sideband);
/* Drains, and makes up from /proc for what a hotplug or an overflow may have hidden. */
void sideband_update(struct sideband *sideband, const struct sr_info *info,
		     const struct processes *known);
void sideband_free(struct sideband *sideband);

#endif
