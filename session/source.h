/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A source is where events come from. Each kind embeds this structure at the start of its own, and
 * has a table of operations. The table is for set-up alone: a kind's probe calls sr_event().
 */
#ifndef SR_SESSION_SOURCE_H
#define SR_SESSION_SOURCE_H

#include <linux/module.h>
#include <linux/trace_events.h>

#include "abi/ioctl.h"

struct sr_filter;
struct sr_keying;
struct sr_session;

struct sr_source {
	/* The event path reads these, which are fixed before the source is attached. */
	struct sr_session *session;
	struct sr_filter *filter;	/* NULL if the session's choice of tasks is all there is */
	struct sr_keying *keying;	/* NULL if its totals keep no fields */
	u32 fields_max;			/* bytes of fields to keep */
	u16 id;
	bool fires_on_faults;		/* and so on those of our own user walk */

	/* These are under the session's lock. */
	const struct sr_source_ops *ops;
	struct list_head node;
	struct trace_event_call *call;	/* NULL if tracefs does not know it, or it has gone */
	const void *identity;		/* a session has one source of each; or NULL */
	enum sr_hook hook;
	bool is_gone;			/* with its module; it keeps its number and label */
	char label[SR_LABEL_SIZE];
	char purpose[SR_LABEL_SIZE];
};

/**
 * struct sr_source_ops - one kind of source
 * @size: of the kind's structure
 * @takes: says whether a request is for this kind. @call is NULL unless tracefs has the event.
 * @create: checks the request, and takes over @file even if it fails. Nothing fires yet.
 * @attach: lets it fire, or fails with nothing attached
 * @detach: stops it. Its probe may go on running until a grace period has passed.
 * @destroy: lets go of all that @create and @attach took, once no probe is running
 * @cpu_online: optional; a CPU has come online
 * @describe: optional; adds what is particular to the kind
 * @print: optional; formats a record, which may be any bytes, if its event's own printer cannot
 * @is_in_module: optional; says whether it has to go with @module, or with that one's init text
 *
 * All but @takes and @create run under the session's lock.
 */
struct sr_source_ops {
	size_t size;
	bool (*takes)(const struct sr_add_event *request, const struct trace_event_call *call);
	int (*create)(struct sr_source *source, const struct sr_add_event *request,
		      struct trace_event_file *file);
	int (*attach)(struct sr_source *source);
	void (*detach)(struct sr_source *source);
	void (*destroy)(struct sr_source *source);
	void (*cpu_online)(struct sr_source *source);
	void (*describe)(const struct sr_source *source, struct sr_source_info *info);
	void (*print)(const struct sr_source *source, struct trace_seq *out, const void *record,
		      u32 size);
	bool (*is_in_module)(const struct sr_source *source, const struct module *module,
			     bool only_init);
};

struct sr_source *sr_source_alloc(struct sr_session *session, const struct sr_source_ops *ops);
void sr_source_free(struct sr_source *source);
int sr_source_install(struct sr_source *source);
struct sr_source *sr_source_find(struct sr_session *session, u32 id);
int sr_source_describe(struct sr_session *session, struct sr_source_info *info);

void sr_sources_cpu_online(struct sr_session *session);
void sr_sources_drop(struct sr_session *session, const struct module *module, bool only_init);
void sr_sources_remove(struct sr_session *session);

#endif
