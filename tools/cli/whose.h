/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say whose events to take. */
#ifndef CLI_WHOSE_H
#define CLI_WHOSE_H

#include "tools/cli/record-opts.h"

extern const struct option_spec whose_options[];

typedef void child_visitor(int pid, void *argument);

/* With --children: visits the descendants that the -p processes have now, parents first. */
void whose_visit_children(const struct record_opts *opts, child_visitor *visit, void *argument);

#endif
