/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The processes that carry our output on. Their events would give us more to print, and that them
 * more to do.
 */
#ifndef RECORD_PIPELINE_H
#define RECORD_PIPELINE_H

#include "tools/lib/stackring.h"

/* Leaves out whoever reads standard output, through any number of pipes and terminals. */
void ignore_pipeline(struct stackring *session);

#endif
