/* SPDX-License-Identifier: GPL-2.0-only */
/* What a session should tell its user: each kind of loss, and what would avoid it. */
#ifndef RECORD_DIAGNOSTICS_H
#define RECORD_DIAGNOSTICS_H

#include "tools/record/capture.h"
#include "tools/util/values.h"

void add_up_stats(struct stackring *session, uint64_t total[SR_STATS]);
/* Warns, once for each source, if a BPF program may be hiding its events. */
void warn_of_bpf(struct capture *capture);
/* Says which frames have no name, and why. Call these two after the last sample. */
void diagnose_names(struct capture *capture);
void print_diagnostics(struct capture *capture);

#endif
