/* SPDX-License-Identifier: GPL-2.0-only */
/* The thread that empties the rings, and does nothing else. */
#ifndef RECORD_DRAINER_H
#define RECORD_DRAINER_H

#include "tools/record/queue.h"

struct drainer {
	/* The owner sets these. */
	struct stackring *session;
	struct queue *out;
	_Atomic size_t *backlog;
	uint64_t period;	/* between passes, at most */

	uint64_t last_pass;
	struct load load;
	char *failure;
	int stop_fd;
	pthread_t thread;
};

void drainer_start(struct drainer *drainer);
/*
 * Asks it to stop the session and make a final pass. Any thread may call this, any number of times.
 */
void drainer_stop(struct drainer *drainer);
/* Afterwards nobody may call drainer_stop(). */
void drainer_join(struct drainer *drainer);

#endif
