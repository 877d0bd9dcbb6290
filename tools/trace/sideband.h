/* SPDX-License-Identifier: GPL-2.0-only */
/* Hears of every fork, exec, exit and executable mapping, from a perf dummy event per CPU. */
#ifndef TRACE_SIDEBAND_H
#define TRACE_SIDEBAND_H

#include <linux/perf_event.h>

#include "tools/trace/process.h"

struct sideband_cpu {
	int fd;
	struct perf_event_mmap_page *page;
};

struct sideband {
	struct processes *processes;
	int poll_fd;			/* readable when there is news */
	VECTOR(struct sideband_cpu) cpus;
	uint64_t lost;
};

void sideband_init(struct sideband *sideband, struct processes *processes);
/* Listens on the CPUs now online, of @cpus possible. Again after a hotplug. */
void sideband_listen(struct sideband *sideband, uint32_t cpus, int clock);
void sideband_drain(struct sideband *sideband);
void sideband_free(struct sideband *sideband);

#endif
