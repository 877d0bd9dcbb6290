/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session as a stream of samples, in time order and with names.
 *
 * Three threads work in a line, with a queue between each two. The drainer empties the
 * rings, the learner deals with what cannot wait, and the caller's own thread puts the
 * events in order, names them and delivers them. A history's snapshot needs the last alone.
 */
#ifndef RECORD_CAPTURE_H
#define RECORD_CAPTURE_H

#include "tools/callchain/resolve.h"
#include "tools/kernel/module.h"
#include "tools/record/attacher.h"
#include "tools/record/calls.h"
#include "tools/record/clones.h"
#include "tools/record/drainer.h"
#include "tools/record/errors.h"
#include "tools/record/firsts.h"
#include "tools/record/known-events.h"
#include "tools/record/learner.h"
#include "tools/record/links.h"
#include "tools/record/ordered-events.h"
#include "tools/record/sleepers.h"
#include "tools/record/source.h"
#include "tools/record/unnamed.h"

/* A virtual CPU can stall for a long time. */
#define CAPTURE_DELAY (500 * NS_PER_MS)

typedef void sample_fn(const struct sample *sample, void *argument);

struct capture {
	struct model *model;	/* may be reset between samples, by capture_retire_model() */
	struct learner learner;
	struct processes processes;	/* as they were at the event being named */
	_Atomic size_t backlog;

	/* The owner sets these before the first sample. */
	sample_fn *deliver;
	void *argument;

	struct kernel kernel;
	struct tracefs_objects tracefs;
	struct evlist evlist;		/* of a session that it has set up itself */
	struct map hidden_sources;	/* those that the user has been warned of */

	/* From capture_connect() to capture_disconnect(). */
	struct machine *machine;
	struct stackring *session;	/* the machine's */
	char *notes;			/* see trace/notes.h */
	struct sources sources;
	struct ordered_events order;
	struct resolver resolver;
	uint64_t *accounted;		/* by CPU: events delivered, or told of as lost */
	struct user_counts *user_counts;	/* by CPU */
	struct unnamed unnamed;
	struct errors errors;
	struct calls calls;
	struct clones clones;
	struct firsts firsts;
	struct links links;
	struct known_events known;
	struct sleepers sleepers;	/* the owner may take some before capture_start() */
	_Atomic uint64_t ended_at;	/* when the chosen tasks' events stopped, or 0 */
	struct misses probe_misses;	/* told of as lost */
	uint64_t taken;			/* events, whether delivered or not */
	uint64_t overdue;		/* samples that were due with interrupts off */
	uint64_t since;			/* earlier events are passed over */

	/* From capture_start() on. */
	bool has_threads;
	struct drainer drainer;
	struct attacher attacher;	/* if it awaits modules */
	struct queue drained, learnt;
	uint64_t delay;	/* how long after its time an event may still be published */
	uint64_t misses_counted_at;
	uint64_t complete_until;	/* every event from before this has come */
	bool is_final;			/* and so have all the others */
	bool is_behind;
	char *failure;			/* why the drainer gave up, or NULL */
	_Atomic uint64_t delivered;	/* samples; any thread may watch it grow */
};

uint64_t count_dropped(const uint64_t stats[SR_STATS]);

void capture_init(struct capture *capture, struct model *model);
/* Takes over @session, which has all of its sources. */
void capture_connect(struct capture *capture, struct stackring *session);
/* Connects to any machine, and takes it over. */
void capture_open(struct capture *capture, struct machine *machine);
/* @pid is 0 for a session that follows everything. */
void capture_follow(struct capture *capture, int pid, uint32_t flags);
/* The second half of that: learns what a process has mapped, or with 0 what all have. */
void capture_learn(struct capture *capture, int pid);
/* Adds every source to the model, so that a trace also names the events that never fired. */
void capture_name_sources(struct capture *capture);
/* Returns the presets that it records or awaits a module for, a line each. The caller frees it. */
char *capture_presets(const struct capture *capture);
/* Works as model_retire() does, on the capture's model. */
struct model capture_retire_model(struct capture *capture);

/* Starts the session and the threads, which inherit the caller's mask of signals. */
void capture_start(struct capture *capture, uint64_t delay);
/*
 * Waits for work, for a moment at most, and does some. Returns false once the session has stopped.
 */
bool capture_step(struct capture *capture);
/* Notes that the chosen tasks are no longer recorded, unless that has been noted. Any thread. */
void capture_note_end(struct capture *capture);
/* Asks for the session to stop. From any thread, until capture_disconnect(). */
void capture_stop(struct capture *capture);
/* Stops the session and delivers the rest. Events plus losses then equal what the kernel took. */
void capture_finish(struct capture *capture);

/* With no threads: takes in the news of processes. */
void capture_hear(struct capture *capture);
/* A history calls this to add a copy of @batch to those that wait. */
void capture_take_batch(struct capture *capture, const struct stackring_batch *batch);
/* Delivers up to @count of the earliest events that wait. Returns true only if none is left. */
bool capture_deliver(struct capture *capture, uint64_t count);

/* Ends the threads, and closes the session. What is known of processes stays. */
void capture_disconnect(struct capture *capture);
void capture_free(struct capture *capture);

#endif
