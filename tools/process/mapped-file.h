/* SPDX-License-Identifier: GPL-2.0-only */
/* From what the kernel says of a mapping to the very file behind it. */
#ifndef PROCESS_MAPPED_FILE_H
#define PROCESS_MAPPED_FILE_H

#include "tools/symbols/maps.h"

/*
 * Subvolumes and layers repeat each other's device and inode, and by now the path may lead
 * elsewhere.
 */
struct file_hint {
	uint32_t pid;
	uint32_t thread; /* the first may have exited, and /proc then says nothing under @pid */
	const char *path;
	uint64_t device;
	uint64_t inode;
	uint64_t generation;		/* or 0 */
	uint64_t time;			/* of the mapping */
	bool is_shared;
};

/* Returns a descriptor; or -1, with errno set. */
int mapped_file_open(const struct file_hint *hint, const struct mapping *mapping,
		     struct stat *file);
/* Where the ELF file that holds @offset begins, in an archive that is mapped in place; or 0. */
uint64_t mapped_file_base(int fd, uint64_t offset);
/* Returns whether the thread has a mount namespace other than ours. */
bool is_in_container(uint32_t thread);

#endif
