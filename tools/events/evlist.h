/* SPDX-License-Identifier: GPL-2.0-only */
/* From the events that were asked for to a session's sources: each event once. */
#ifndef EVENTS_EVLIST_H
#define EVENTS_EVLIST_H

#include "tools/kernel/kernel-image.h"
#include "tools/kernel/module-results.h"
#include "tools/kernel/tracefs-objects.h"
#include "tools/lib/stackring.h"
#include "tools/trace/preset.h"
#include "tools/util/map.h"
#include "tools/util/values.h"

/* One pattern of an -e or a --freeze-on, or one part of a preset. */
struct event_spec {
	char *pattern;
	char *filter;		/* or NULL */
	bool freeze;
	const struct preset *preset;	/* or NULL */
	const struct part *part;
	uint64_t freeze_over;	/* or 0 */
};

static inline bool is_for_errors(const struct event_spec *spec)
{
	return spec->part && spec->part->flags & PART_ERRORS;
}

static inline bool is_of_syscalls(const struct event_spec *spec)
{
	return spec->part && spec->part->flags & PART_SYSCALL;
}

static inline bool is_gated(const struct event_spec *spec)
{
	return spec->part && spec->part->flags & (PART_ROOT | PART_BENEATH);
}

/* What --aggregate is to keep. The owner sets the first three. */
struct totals_wanted {
	const struct list *kept;	/* names of fields; NULL without --aggregate */
	const char *summed;		/* or NULL */
	bool may_be_count;		/* that is a bare "count", which needs no field */
	uint32_t found;			/* a bit for each of @kept that an event has */
	bool has_weight;
	char *example;			/* an event and its fields, for a message */
};

struct evlist {
	/* The owner sets these, and leaves the rest zero. */
	struct stackring *session;
	struct kernel *kernel;
	struct tracefs_objects *tracefs;
	const struct event_spec *specs;
	size_t count;
	uint32_t flags;		/* SR_ADD_*, for every event */
	uint16_t depth;		/* of --calls, or 0 */
	int pid;		/* the first of -p, or 0 */
	bool follows_command;	/* and nothing narrower was asked for */
	bool leaves_cpus_out;
	bool awaits_modules;
	struct totals_wanted totals;
	struct module_results results;	/* its folders */
	char *notes;		/* see trace/notes.h; attaching adds to them */

	struct sr_loads loads;
	bool *was_met;		/* by spec */
	struct map attached;	/* by an event's key: its source, plus one */
	struct map singles;	/* the functions that have sources of their own, by probes_key() */
	uint8_t hooks_offered[2];	/* for entries and returns: an sr_hook plus one, or 0 */
	size_t sources;
	_Atomic size_t awaited;	/* specs that no module has met yet; any thread may read it */
	unsigned int passes;
	bool has_failed;
};

/* Dies if a spec cannot be met, unless a module may yet meet it. */
void evlist_attach(struct evlist *evlist);
/*
 * Attaches what modules have brought since. If it returns true they are still waiting, until it is
 * called again.
 */
bool evlist_attach_loaded(struct evlist *evlist);
/* After that has died: lets the modules that are waiting go on. */
void evlist_give_up(struct evlist *evlist);
/* At the end: says what no module brought, and then fails. */
bool evlist_diagnose(struct evlist *evlist);
void evlist_free(struct evlist *evlist);

#endif
