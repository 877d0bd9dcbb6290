/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The work that cannot wait for an event's turn: opening files while they are still there,
 * and keeping the kernel's rules and mappings up to date. A recorder gives it a thread, so
 * that neither slow names nor a blocked output hold it up.
 */
#ifndef RECORD_LEARNER_H
#define RECORD_LEARNER_H

#include "tools/callchain/rule-loader.h"
#include "tools/process/jits.h"
#include "tools/process/process.h"
#include "tools/process/sideband.h"
#include "tools/record/queue.h"

struct learner {
	pthread_mutex_t lock;		/* of the next three, which its thread holds but to wait */
	struct sideband sideband;
	struct processes present;
	struct rule_loader loader;
	struct jits jits;
	_Atomic size_t *backlog;

	/* The owner sets these. */
	struct sr_info info;
	struct queue *in, *out;		/* only for a thread */

	pthread_t thread;
};

void learner_init(struct learner *learner, _Atomic size_t *backlog);
/* Adds the sideband's news to @changes, in time order, and to the backlog. */
void learner_hear(struct learner *learner, struct changes *changes);
/*
 * Brings the present up to @time. With a session, has the kernel forget the mappings that were
 * replaced.
 */
void learner_advance(struct learner *learner, uint64_t time);
/* Calls dso_keep() for the files that it still needs. */
void learner_keep_dsos(struct learner *learner);
/* The thread ends after the final load. */
void learner_start(struct learner *learner);
void learner_join(struct learner *learner);
void learner_free(struct learner *learner);

#endif
