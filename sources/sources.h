/* SPDX-License-Identifier: GPL-2.0-only */
/* The kinds of source, and the requests that make them. */
#ifndef SR_SOURCES_SOURCES_H
#define SR_SOURCES_SOURCES_H

#include "session/session.h"

extern const struct sr_source_ops sr_watchpoint_ops, sr_tracepoint_ops, sr_syscall_ops,
	sr_probe_ops, sr_functions_ops, sr_linker_ops;

/* These return the source's number, or an error. */
int sr_source_add(struct sr_session *session, const struct sr_add_event *request);
int sr_syscall_number(const struct sr_syscall_name *request);
int sr_sampler_add(struct sr_session *session, const struct sr_add_timer *request);

struct sr_text;
struct tracepoint;

/* Finds the function that calls a tracepoint's probes, when it has several. */
int sr_find_dispatcher(const struct tracepoint *tracepoint, struct sr_text *dispatcher);

#ifdef CONFIG_DYNAMIC_FTRACE
int sr_functions_hooking(struct sr_session *session, struct sr_hooking *request);
int sr_functions_init(void);
void sr_functions_exit(void);
#else
static inline int sr_functions_hooking(struct sr_session *session, struct sr_hooking *request)
{
	request->missed = 0;
	request->starved = 0;
	return 0;
}

static inline int sr_functions_init(void) { return 0; }
static inline void sr_functions_exit(void) { }
#endif

typedef int sr_catalog_fn(const char *system, const char *name, void *argument);
int sr_catalog_for_each(const char *systems, const char *names, sr_catalog_fn *visit,
			void *argument);

#endif
