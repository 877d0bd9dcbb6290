/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A file mapped into memory, so that only the pages which are looked at cost anything.
 *
 * Its owner can change it at any moment. So whoever reads it checks every offset that it
 * takes from there, and asks image_is_intact() before trusting what it found.
 */
#ifndef SYMBOLS_IMAGE_H
#define SYMBOLS_IMAGE_H

#include <gelf.h>

#include "tools/util/cursor.h"

#define IMAGE_SMALL (1U << 20)

/* All zeroes is an empty one. Any thread may read it. */
struct image {
	const uint8_t *bytes;
	uint64_t size;
	int fd;				/* the caller's; -1 for one that lies in memory */
	uint64_t base;			/* of @bytes, in the file */
	struct timespec written;
	_Atomic uint64_t looked_at;
	_Atomic bool spoilt;
	bool is_detached;		/* from its file, but still our mapping */
};

/* From @base on, which is a multiple of the page size. */
void image_open(struct image *image, int fd, uint64_t base);
void image_open_memory(struct image *image, const void *bytes, uint64_t size);
void image_open_vdso(struct image *image);
/*
 * It makes no more use of its descriptor. With @for_good, nor of the file: it is spoilt, and reads
 * as zeroes.
 */
void image_detach(struct image *image, bool for_good);
/*
 * Returns whether the file is unchanged since it was opened, and all this thread's reads of it
 * worked.
 */
bool image_is_intact(struct image *image);
/* The second half of that alone, for a reader that can bear a change. It makes no system call. */
void image_note_faults(struct image *image);
/* A new handle for its headers, which keeps copies of what it reads; or NULL. */
Elf *image_elf(const struct image *image);
void image_close(struct image *image);

/* The section of that name, if it has bytes in the file; or NULL. */
Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* The bytes from @address to the end of what is loaded with it; or none. */
struct cursor image_loaded_at(const struct image *image, Elf *elf, uint64_t address);

/* Returns NULL unless all of the range is in the file. */
static inline const void *image_at(const struct image *image, uint64_t offset, uint64_t size)
{
	return image->bytes && offset <= image->size && size <= image->size - offset ?
	       image->bytes + offset : NULL;
}

#endif
