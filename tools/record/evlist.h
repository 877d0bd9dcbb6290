/* SPDX-License-Identifier: GPL-2.0-only */
/* From the events that were asked for to a session's sources: each event once. */
#ifndef RECORD_EVLIST_H
#define RECORD_EVLIST_H

#include "tools/lib/stackring.h"
#include "tools/trace/preset.h"

/* One pattern of an -e or a --freeze-on, or one part of a preset. */
struct event_spec {
	char *pattern;
	char *filter;		/* or NULL */
	bool freeze;
	const char *subject;	/* the field with the thread that it is about, or NULL */
	const struct preset *preset;	/* or NULL */
	const struct part *part;
	uint64_t freeze_over;	/* or 0 */
};

/* Dies if a spec cannot be met. @flags are SR_ADD_*, for every event. */
void evlist_attach(struct stackring *session, const struct event_spec *specs, size_t count, uint32_t flags);

#endif
