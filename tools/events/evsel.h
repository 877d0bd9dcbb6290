/* SPDX-License-Identifier: GPL-2.0-only */
/* What evlist.c and probes.c share: the events that one pass over the specs has chosen. */
#ifndef EVENTS_EVSEL_H
#define EVENTS_EVSEL_H

#include "tools/events/evlist.h"
#include "tools/kernel/catalog.h"

/* These stand in struct evlist in place of a source's number. */
#define NOT_ATTACHED	UINT32_MAX
#define NOT_PROBED	(UINT32_MAX - 1)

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
	const char *otherwise;	/* see struct part */
	bool is_one_of_many;	/* a glob has matched it */
	bool is_optional;
	char *refusal;		/* why it cannot be made, or NULL */
};

struct evsel {
	uint64_t key;
	struct sr_add_event request;
	struct probe probe;
	struct use asked, freeze;	/* by -e, and by --freeze-on */
	VECTOR(const struct event_spec *) parts;	/* those of presets that asked for it */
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
	struct catalog catalog;
	char *uprobes;		/* those that are defined in tracefs, or NULL */
};

/* The event called @key, now wanted by @spec too. Valid until the next call. */
struct evsel *evsel_get(struct pass *pass, const char *key, const struct event_spec *spec);
/* Returns the filter to record it under, which the caller frees; or NULL. */
char *evsel_filter(struct evlist *evlist, const struct evsel *event);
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
/* Defines the probes that were added. Those that the kernel will not make get a refusal. */
void pass_define_probes(struct pass *pass);

#endif
