/* SPDX-License-Identifier: GPL-2.0-only */
/* A tracefs event attached to a session, through perf counters or a plain probe. */
#ifndef SR_SESSION_SOURCE_H
#define SR_SESSION_SOURCE_H

#include <linux/perf_event.h>
#include <linux/trace_events.h>

#include "context/kernel.h"
#include "session/session.h"

struct sr_source {
	/* Read by the event path, and fixed before it is attached. */
	struct sr_session *session;
	struct sr_text dispatcher;
	u32 fields_max;			/* bytes to keep */
	u16 id;
	bool tracepoint;		/* and so perf's registers are made up */
	bool kprobe;
	bool page_fault;		/* which our own user walk can fire */

	/* Under the session's lock. */
	struct list_head node;
	struct trace_event_file *file;	/* pins the event, and its module */
	struct perf_event **counters;	/* by CPU; NULL for a plain probe */
};

int sr_source_add(struct sr_session *session, const struct sr_add_event *request);
void sr_sources_revive(struct sr_session *session);
void sr_sources_detach(struct sr_session *session);
void sr_sources_free(struct sr_session *session);

/* The ways into the event path. */
void sr_plain_probe(void *data);
void sr_counter_probe(struct perf_event *counter, struct perf_sample_data *sample,
		      struct pt_regs *regs);

#endif
