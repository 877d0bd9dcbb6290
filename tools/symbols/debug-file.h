/* SPDX-License-Identifier: GPL-2.0-only */
/* Separate debug files, on this machine's disks alone. */
#ifndef SYMBOLS_DEBUG_FILE_H
#define SYMBOLS_DEBUG_FILE_H

#include <gelf.h>

#include "tools/util/util.h"

#define BUILD_ID_TEXT 129

/* All zeroes is none. */
struct debug_file {
	Elf *elf;
	int fd;
};

/* In hexadecimal; empty if there is none. */
void read_build_id(Elf *elf, char text[BUILD_ID_TEXT]);
/* Looks by @build_id, and then by the debug link of @elf, which is at @path and may be NULL. */
bool debug_file_find(struct debug_file *debug, Elf *elf, const char *path, const char *build_id);
void debug_file_close(struct debug_file *debug);

#endif
