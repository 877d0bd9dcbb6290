/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a trace of a history in a memory dump. */
#ifndef HISTORY_DUMP_RECOVER_H
#define HISTORY_DUMP_RECOVER_H

#include "tools/trace/output-file.h"

/*
 * @name may be NULL if the dump has only one. Returns an exit status, or dies before it has written
 * anything.
 */
int recover_history(const char *path, const char *name, const struct output *output);

#endif
