/* SPDX-License-Identifier: GPL-2.0-only */
/* What evlist.c and probes.c share: the events that one pass over the specs has chosen. */
#ifndef EVENTS_EVSEL_H
#define EVENTS_EVSEL_H

#include "tools/events/evlist.h"
#include "tools/kernel/catalog.h"
#include "tools/kernel/prototypes.h"

/* These stand in struct evlist in place of a source's number. */
#define NOT_ATTACHED	UINT32_MAX
#define NOT_PROBED	(UINT32_MAX - 1)

/* This says whether an event is wanted for one purpose, and under which filter. */
struct use {
	bool wanted;
	char *filter;
};

struct evsel {
	uint64_t key;
	struct sr_add_event request;
	struct use record, freeze;
	VECTOR(const struct event_spec *) parts;	/* those of presets that asked for it */
	bool needs_stacks;
	bool needs_any_user_stack;
	bool is_decided;	/* an earlier pass has attached it, or never can */
	bool was_refused; /* in an earlier pass; an init function can be probed only as it loads */
	bool is_refused;	/* a probe that the kernel would not make */
	bool required;		/* it was named, and not just matched by a glob */
};

struct pass {
	struct evlist *evlist;
	VECTOR(struct evsel) events;
	struct map by_key;	/* from its hash, to an index plus one */
	struct catalog catalog;
	char *uprobes;		/* those that are defined in tracefs, or NULL */
	struct prototypes prototypes;
};

/* The event called @key, now wanted by @spec too. Valid until the next call. */
struct evsel *evsel_get(struct pass *pass, const char *key, const struct event_spec *spec);
/* Returns the spec as the user wrote it. */
const char *spec_title(const struct event_spec *spec);
/*
 * Adds a kprobe, a uprobe or a glob of them, or dies. It only fails if the functions have yet to be
 * loaded.
 */
bool evsel_add_probes(struct pass *pass, const struct event_spec *spec);

#endif
