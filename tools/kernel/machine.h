/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recorder asks of the running kernel, when a memory dump has to answer instead. */
#ifndef KERNEL_MACHINE_H
#define KERNEL_MACHINE_H

#include "tools/lib/stackring.h"
#include "tools/util/util.h"

struct noted_source {
	struct sr_source_info info;
	char *layout;			/* or NULL */
};

struct postmortem {
	struct sr_info info;
	VECTOR(struct noted_source) sources;
	const char *host, *release, *machine;
	uint64_t page_size;
	int64_t realtime;		/* as from realtime_offset() */

	/* As SR_IOC_SYMBOL. */
	bool (*symbol)(const struct postmortem *postmortem, struct sr_symbol *symbol);
	/* As kernel_read(). */
	size_t (*read)(const struct postmortem *postmortem, uint64_t address, void *to, size_t size);
	/* False if the task of @event was running another program than the one whose mappings are known. */
	bool (*knows)(const struct postmortem *postmortem, const struct stackring_event *event);
};

#endif
