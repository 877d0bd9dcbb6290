/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A live session as a stream of samples, in time order and with names.
 *
 * Draining and naming are separate steps with a bounded queue between them, so
 * that the rings are emptied first when a burst comes.
 */
#ifndef TRACE_CAPTURE_H
#define TRACE_CAPTURE_H

#include "tools/trace/order.h"
#include "tools/trace/resolve.h"
#include "tools/trace/sideband.h"

struct capture_source {
	char *name;
	char *layout;
	char *strings;
	VECTOR(uint32_t) pointers;	/* offsets of the fields that may need a symbol */
	model_id format;
};

/* What has come out for one CPU. */
struct capture_count {
	uint64_t events;
	uint64_t lost;
};

typedef void sample_fn(const struct sample *sample, void *argument);

struct capture {
	struct stackring *session;
	struct model *model;
	sample_fn *deliver;		/* the owner sets these two before the first step */
	void *argument;
	bool user_stacks;

	VECTOR(struct capture_source) sources;
	struct order order;
	struct resolver resolver;
	struct processes processes;
	struct sideband sideband;
	struct capture_count *counts;
	uint64_t drained_at;		/* when the last pass began */
	bool heard;			/* the sideband woke the last step */
	uint32_t hotplugs;
	uint64_t sideband_lost;
};

/* These all die with the cause if they fail. */
void capture_open(struct capture *capture, const struct sr_config *config, struct model *model);
/* But for this one, which returns libstackring's error. */
int capture_add_event(struct capture *capture, const char *system, const char *name, bool fields);
/* @pid is 0 for a session that follows everything. */
void capture_follow(struct capture *capture, int pid, uint32_t flags);
void capture_start(struct capture *capture);
/* Waits for work or for @fd, for a moment at most, and does some. Returns whether @fd is ready. */
bool capture_step(struct capture *capture, int fd, uint64_t deadline);
/* Stops the session and delivers the rest. Events plus losses then equal what the kernel took. */
void capture_stop(struct capture *capture);
void capture_close(struct capture *capture);

#endif
