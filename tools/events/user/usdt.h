/* SPDX-License-Identifier: GPL-2.0-only */
/* From a program's static tracepoint to uprobes: one at each place where it was compiled in. */
#ifndef EVENTS_USER_USDT_H
#define EVENTS_USER_USDT_H

#include "tools/events/user/arguments.h"
#include "tools/events/user/uprobe.h"

/* Returns the arguments of its first place, without those that any other lacks. */
struct user_arguments usdt_arguments(const struct user_target *target);
/* Each event has arg1 and so on, and then @values. */
void usdt_plan(struct uprobe *uprobe, const char *pattern, const char *values);

#endif
