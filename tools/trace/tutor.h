/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the kernel supplied with the rules for user code. */
#ifndef TRACE_TUTOR_H
#define TRACE_TUTOR_H

#include "tools/lib/stackring.h"
#include "tools/trace/process.h"

/* All zeroes is one that has taught nothing. */
struct tutor {
	VECTOR(struct stackring_copy) copies;	/* their bytes are ours */
	uint32_t restarts;			/* how often the kernel's memory for rules was full */
	uint32_t memory;			/* of that, in use */
};

/* A recorder learns from copies, as they are drained: long before their events' turn comes. */
void tutor_collect(struct tutor *tutor, struct stackring_batch batch);
void tutor_answer(struct tutor *tutor, struct stackring *session, struct processes *processes);

/*
 * A history has no copies. This gives the windows that the kernel has lacked, and
 * then a little more of the same files. Returns whether there was anything to give.
 */
bool tutor_supply(struct tutor *tutor, struct stackring *session, struct binaries *binaries);
void tutor_free(struct tutor *tutor);

#endif
