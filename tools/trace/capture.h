/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session as a stream of samples, in time order and with names.
 *
 * Draining and naming are separate steps with a bounded queue between them, so
 * that the rings are emptied first when a burst comes.
 */
#ifndef TRACE_CAPTURE_H
#define TRACE_CAPTURE_H

#include "tools/trace/order.h"
#include "tools/trace/resolve.h"
#include "tools/trace/sideband.h"
#include "tools/trace/source.h"
#include "tools/trace/tutor.h"

typedef void sample_fn(const struct sample *sample, void *argument);

struct capture {
	struct model *model;		/* may be reset between samples */
	struct sideband sideband;
	struct tutor tutor;

	/* The owner sets these before the first sample. */
	sample_fn *deliver;
	void *argument;
	uint64_t delay;			/* how long after its time an event may still be published */

	/* From capture_connect() to capture_disconnect(). */
	struct stackring *session;
	struct sources sources;
	struct order order;
	struct resolver resolver;
	uint64_t *accounted;		/* by CPU: events delivered, or told of as lost */
	struct user_counts *user_counts;	/* by CPU */
	uint64_t since;			/* earlier events are passed over */
	uint64_t drained_at;		/* when the last pass began */
	bool heard;			/* the sideband woke the last step */
};

/* Dies with libstackring's message if @result is an error, and otherwise returns it. */
int checked(int result);
uint64_t count_dropped(const uint64_t stats[SR_STATS]);

void capture_init(struct capture *capture, struct model *model);
/* Takes over @session, which has all of its sources. */
void capture_connect(struct capture *capture, struct stackring *session);
/* @pid is 0 for a session that follows everything. */
void capture_follow(struct capture *capture, int pid, uint32_t flags);
/* So that a trace also names the events that never fired. */
void capture_name_sources(struct capture *capture);

/* Waits for work or for @fd, for a moment at most, and does some. Returns whether @fd is ready. */
bool capture_step(struct capture *capture, int fd, uint64_t deadline);
/* Stops the session and delivers the rest. Events plus losses then equal what the kernel took. */
void capture_stop(struct capture *capture);

/* For a history: takes what it holds from @since on, and then delivers that. */
void capture_take_history(struct capture *capture, uint64_t since);
void capture_deliver_all(struct capture *capture);

void capture_disconnect(struct capture *capture);
void capture_free(struct capture *capture);

#endif
