/* SPDX-License-Identifier: GPL-2.0-only */
/* The words for who queued an event's work. */
#ifndef OUTPUT_CAUSE_H
#define OUTPUT_CAUSE_H

#include "tools/trace/model.h"

/* Returns such as "[queued as work]", which stands between two stacks that are shown as one. */
model_id cause_step(struct model *model, model_id cause);
/* Returns @user with the stacks of @cause beyond it, for formats that know nothing of causes. */
model_id cause_join(struct model *model, model_id user, model_id cause);
/* Prints such as "queued as work by cp 812:" as a line. */
void print_cause_title(const struct model *model, model_id cause, int indent);

#endif
