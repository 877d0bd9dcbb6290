/* SPDX-License-Identifier: GPL-2.0-only */
/* What people type because perf takes it. */
#ifndef CLI_PERF_HABITS_H
#define CLI_PERF_HABITS_H

#include "tools/util/values.h"

/* Takes the value of record's --call-graph, and returns whether it asks for frame pointers. */
bool perf_call_graph(const char *value);
void perf_refuse_thread(void *target, const char *tid) __noreturn;
void perf_refuse_user(void *target, const char *name) __noreturn;
/* Returns what to write in place of an option of perf's that @command does not take, or NULL. */
const char *perf_equivalent(const char *command, const char *option);

#endif
