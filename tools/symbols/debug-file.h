/* SPDX-License-Identifier: GPL-2.0-only */
/* Debug information that lies apart from a file's code, on this machine's disks alone. */
#ifndef SYMBOLS_DEBUG_FILE_H
#define SYMBOLS_DEBUG_FILE_H

#include "tools/symbols/image.h"

#define BUILD_ID_TEXT 129

/* All zeroes is none. Once it is found, any thread may read it. */
struct debug_file {
	char *path;
	struct image image;
	bool has_build_id;		/* and it is the right one */
	uint32_t checksum;		/* that it must have otherwise */
};

/* In hexadecimal; empty if there is none. */
void read_build_id(Elf *elf, char text[BUILD_ID_TEXT]);
void format_build_id(const uint8_t *id, size_t size, char text[BUILD_ID_TEXT]);
bool is_build_id(const char *text);
/* These open @path if it is of that build. The first warns if it is of another. */
bool debug_file_open(struct debug_file *debug, const char *path, const char *build_id);
bool debug_file_open_quietly(struct debug_file *debug, const char *path, const char *build_id);
/* Where the system below @root keeps debug files. */
const char *debug_store(const char *root);
/*
 * Looks in @store below @root by @build_id, and then by the debug link of @elf, which is at @path
 * and may be NULL.
 */
bool debug_file_find(struct debug_file *debug, const char *root, const char *store, Elf *elf,
		     const char *path, const char *build_id);
/* The second half of that alone. */
bool debug_file_find_link(struct debug_file *debug, const char *root, const char *store, Elf *elf,
			  const char *path, const char *build_id);
/*
 * Returns whether there is a debug file of the same build. With no build id, this reads all of it.
 */
bool debug_file_matches(const struct debug_file *debug);
void debug_file_close(struct debug_file *debug);

/*
 * Unpacks the symbols that Fedora and Android leave in .gnu_debugdata. The caller frees
 * @image->bytes.
 */
bool unpack_mini_debug_info(struct image *image, Elf *elf);

#endif
