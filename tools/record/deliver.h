/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The end of an event's way through the recorder. The drainer has copied it out of its ring, and
 * the learner has unwound its copy. Here it is taken in its turn, named, and delivered.
 */
#ifndef RECORD_DELIVER_H
#define RECORD_DELIVER_H

#include "tools/record/capture.h"

/* Delivers up to @count events from before @time. Returns whether it got that far. */
bool deliver_events(struct capture *capture, uint64_t time, uint64_t count);
/* Brings the capture's counters up to date, for a call from within a delivery. */
void deliver_settle(struct capture *capture);
void deliver_gap(struct capture *capture, uint32_t cpu, uint64_t since, uint64_t time,
		 uint64_t lost);

#endif
