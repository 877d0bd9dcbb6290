/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a session's events come from: a tracefs event, a timer or a watchpoint. */
#ifndef SR_SESSION_SOURCE_H
#define SR_SESSION_SOURCE_H

#include <linux/perf_event.h>
#include <linux/trace_events.h>

#include "context/kernel/unwind.h"
#include "session/session.h"

struct sr_source {
	/* Read by the event path, and fixed before it is attached. */
	struct sr_session *session;
	struct sr_text dispatcher;
	u32 fields_max;			/* bytes to keep */
	u32 record_size;		/* of a system call's */
	u16 id;
	u16 type;			/* the event's, in tracefs */
	bool tracepoint;		/* and so perf's registers are made up */
	bool kprobe;
	bool at_entry;			/* of a function, which has no frame yet */
	bool selective;			/* it has any of the rest */
	bool page_fault;		/* which our own user walk can fire */
	bool anywhere;			/* SR_ADD_ANYWHERE */
	bool everyone;			/* SR_ADD_EVERYONE */
	bool each;			/* SR_ADD_EACH */
	bool own_user_stack;		/* SR_ADD_OWN_USER_STACK */
	u8 without;			/* SR_CONFIG_*_STACKS */
	struct sr_roles *roles;
	u32 subject;
	u32 freeze;			/* SR_ADD_FREEZE or SR_ADD_ONLY_FREEZE */
	struct trace_event_file *filter;	/* the event in the instances that hold its filters */
	struct trace_event_file *freeze_filter;
	unsigned long address;		/* of a watchpoint, or 0 */
	u8 length;

	/* Under the session's lock. */
	struct list_head node;
	struct trace_event_file *file;	/* pins the event and its module; or NULL */
	struct module *unpinned;	/* that module, if every reference to it is given back; see modules.c */
	bool is_gone;			/* with its module, and so detached */
	bool watches_reads;
	u32 hz;
	enum sr_hook hook;
	void *probe;			/* that is on its tracepoint, or NULL */
	struct perf_event **counters;	/* by CPU, for SR_HOOK_PERF */
	char label[SR_LABEL_SIZE];
	char purpose[SR_LABEL_SIZE];
};

static inline bool sr_source_is_on_all_cpus(const struct sr_source *source)
{
	return source->anywhere || source->everyone;
}

int sr_source_init(void);
void sr_source_exit(void);

int sr_source_add(struct sr_session *session, const struct sr_add_event *request);
int sr_source_add_timer(struct sr_session *session, const struct sr_add_timer *request);
int sr_source_add_role(struct sr_session *session, const struct sr_role *role);
struct sr_source *sr_source_find(struct sr_session *session, u32 id);
int sr_source_describe(struct sr_session *session, struct sr_source_info *info);
void sr_sources_revive(struct sr_session *session);
void sr_sources_remove(struct sr_session *session);

int sr_watchpoint_init(struct sr_source *source, const struct sr_add_event *request);

typedef int sr_catalog_fn(const char *system, const char *name, void *argument);
int sr_catalog_for_each(const char *systems, const char *names, sr_catalog_fn *visit, void *argument);

int sr_format_note(const struct sr_source *source);

int sr_scratch_init(void);
void sr_scratch_exit(void);

bool sr_syscall_is_native(const struct trace_event_call *call);
int sr_syscall_attach(struct sr_source *source);
void sr_syscall_detach(struct sr_source *source);

int sr_counters_attach(struct sr_source *source);
void sr_counters_revive(struct sr_source *source);
void sr_counters_detach(struct sr_source *source);

/* The ways into the event path; sources/native/native.h has another. */
bool sr_source_may_want(const struct sr_source *source);
void sr_syscall_event(const struct sr_source *source, void *record, u32 size);
void sr_plain_probe(void *data);
void sr_tracepoint_probe(struct perf_event *counter, struct perf_sample_data *sample,
			 struct pt_regs *regs);
void sr_counter_probe(struct perf_event *counter, struct perf_sample_data *sample,
		      struct pt_regs *regs);
void sr_timer_probe(struct perf_event *counter, struct perf_sample_data *sample,
		    struct pt_regs *regs);
void sr_watchpoint_probe(struct perf_event *counter, struct perf_sample_data *sample,
			 struct pt_regs *regs);

#endif
