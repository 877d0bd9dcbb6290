/* SPDX-License-Identifier: GPL-2.0-only */
/* What evlist.c and probes.c share: the events that one pass over the specs has chosen. */
#ifndef EVENTS_EVSEL_H
#define EVENTS_EVSEL_H

#include "tools/events/evlist.h"
#include "tools/events/loads.h"
#include "tools/kernel/catalog.h"

/* These stand in struct evlist in place of a source's number. */
#define NOT_ATTACHED	UINT32_MAX
#define NOT_PROBED	(UINT32_MAX - 1)

/* The functions of a glob get a source each, up to this many; see crowd.c. */
#define FUNCTIONS_MAX	SR_KRETPROBES_MAX

/* This says whether an event is wanted for one purpose, and under which filter. */
struct use {
	bool wanted;
	char *filter;
};

/* A probe is defined once all specs have had their say on what it fetches. */
struct probe {
	char *pattern;		/* such as kprobe:FUNCTION; NULL if the event is no probe */
	char *place;		/* in the kernel's syntax; NULL to take it from @pattern */
	char *symbol;		/* that it is at, or NULL */
	char *fetch;
	char *result;		/* is fetched too, unless that has one; or NULL */
	const char *otherwise;	/* see struct part */
	bool is_one_of_many;	/* a glob has matched it */
	bool is_steady;			/* see SR_HOW_STEADY */
	bool is_optional;
	char *refusal;		/* why it cannot be made, or NULL */
	bool has_advice;	/* that says what to do, too */

	/* These are for a probe that the module may hook by itself. */
	VECTOR(struct sr_function) functions;
	char module[64];	/* that has them, or "" */
	struct loads *loads;	/* NULL unless it does */
	bool is_crowd;
	VECTOR(const struct event_spec *) specs;	/* that want a crowd */
};

struct evsel {
	uint64_t key;
	struct sr_add_event request;
	struct probe probe;
	struct use asked, freeze;	/* by -e, and by --freeze-on */
	VECTOR(const struct event_spec *) parts;	/* those of presets that asked for it */
	VECTOR(struct sr_glob) globs;	/* that its filters ask for */
	bool needs_stacks;
	bool needs_any_user_stack;
	bool is_decided;	/* an earlier pass has attached it, or never can */
	bool was_refused; /* in an earlier pass; an init function can be probed only as it loads */
	bool required;		/* it was named, and not just matched by a glob */
};

/* The probes of one spec, as indexes of a pass's events. */
struct spec_probes {
	const struct event_spec *spec;
	VECTOR(size_t) events;
	bool is_glob;
};

struct pass {
	struct evlist *evlist;
	VECTOR(struct evsel) events;
	struct map by_key;	/* from its hash, to an index plus one */
	VECTOR(struct spec_probes) probes;
	VECTOR(struct probes *) crowds;
	struct map sites[2];	/* of entries and of returns, by their functions' addresses */
	struct map filter_holders;
	bool has_hooks;
	struct catalog catalog;
	char *uprobes;		/* those that are defined in tracefs, or NULL */
};

/* The event called @key, now wanted by @spec too. Valid until the next call. */
struct evsel *evsel_get(struct pass *pass, const char *key, const struct event_spec *spec);
/* Returns the filter to record it under, which the caller frees; or NULL. */
char *evsel_filter(struct evlist *evlist, const struct evsel *event);
/* Returns its format as tracefs has it or would have it, which the caller frees; or NULL. */
char *evsel_format(const struct evsel *event);
/* The same for a system call's event that has strings; or NULL for any other. */
char *evsel_syscall_format(const struct evlist *evlist, const struct evsel *event);
void evsel_free(struct evsel *event);
/* Returns the spec as the user wrote it. */
const char *spec_title(const struct event_spec *spec);
/* Tells of a part of the request that cannot be had, and keeps that for the trace. */
void evlist_caveat(struct evlist *evlist, const char *format, ...) __printf(2, 3);

/*
 * Adds a kprobe, a uprobe or a glob of them, or dies. It only fails if the functions have yet to be
 * loaded.
 */
bool evsel_add_probes(struct pass *pass, const struct event_spec *spec);
/* These follow that in turn. The first makes the events of the specs that have many functions. */
void pass_gather_crowds(struct pass *pass);
/* Defines the probes that need tracefs. Those that the kernel will not make get a refusal. */
void pass_define_probes(struct pass *pass);
/* An entry without its return would look like a call that never ends, so both go if one does. */
void pass_refuse_partners(struct pass *pass);
/* These tell of what was refused. */
void pass_finish_probes(struct pass *pass);
void pass_finish_crowds(struct pass *pass);

#endif
