/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells a wait for a lock from one for a result. Whoever makes a result has been on the way to it
 * all along, but a lock's holder has only happened to be in the way.
 */
#ifndef ANALYSIS_SCHED_LOCK_WAIT_H
#define ANALYSIS_SCHED_LOCK_WAIT_H

#include "tools/analysis/sched/lives.h"

/* @span is a sleep of @life, which has been fed all its events. */
bool is_lock_wait(struct model *model, const struct life *life, const struct span *span);

#endif
