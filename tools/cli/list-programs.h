/* SPDX-License-Identifier: GPL-2.0-only */
/* "stackring list" for a program or a library. */
#ifndef CLI_LIST_PROGRAMS_H
#define CLI_LIST_PROGRAMS_H

#include <stdbool.h>

/* Takes usdt:FILE[:[PROVIDER:]GLOB], uprobe:FILE[:GLOB] or a path. Returns false for all else. */
bool list_program(const char *pattern);

#endif
