/* SPDX-License-Identifier: GPL-2.0-only */
/* From a function's name to the code that its callers reach, for a uprobe. */
#ifndef SYMBOLS_LOCATE_H
#define SYMBOLS_LOCATE_H

#include "tools/util/util.h"

/* Gives the offset in the file, and NULL; or else why not, as a static text. */
const char *locate_function(int fd, const char *path, const char *name, uint64_t *offset);

#endif
