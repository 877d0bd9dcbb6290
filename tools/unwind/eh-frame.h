/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the entry of .eh_frame that describes a byte of code (its FDE), by a search of
 * .eh_frame_hdr that reads nothing else; or the same in .debug_frame. Only for this machine's
 * files.
 */
#ifndef UNWIND_EH_FRAME_H
#define UNWIND_EH_FRAME_H

#include "tools/symbols/symtab.h"
#include "tools/unwind/arch.h"
#include "tools/util/cursor.h"

/* Both are from @index_address. */
struct fde_key {
	int32_t start;
	int32_t entry;
} __attribute__((packed));

/* All zeroes is a file with no unwind data. Once it is open, any thread may read it. */
struct eh_frame {
	const struct symtab *file;
	struct cursor section;
	uint64_t address;		/* of @section */
	VECTOR(struct fde_key) index;	/* in the file, unless it has a capacity */
	uint64_t index_address;
	uint64_t entry, entry_size;	/* start-up code that has no FDE */
	Elf *debug_elf;			/* only for .debug_frame, whose bytes it holds */
};

/* A CIE holds what many FDEs have in common. */
struct cie {
	const uint8_t *at;		/* NULL until one has been read */
	struct cursor program;
	uint64_t code_factor;
	int64_t data_factor;
	uint64_t return_register;
	uint8_t encoding;		/* of addresses */
	bool augmented;			/* its FDEs have data of their own */
	bool outermost;			/* they may have no return address */
	bool signal;			/* they are signals' return trampolines */
};

struct fde {
	uint64_t start, size;
	struct cursor program;
	struct cie cie;
};

/* A stretch of code. Zero it once; used again for the next stretch, it saves a search. */
struct cfi_span {
	uint64_t length;		/* at least 1 */
	bool described;
	struct sr_user_rule rule;	/* if not */
	struct fde fde;			/* if so */
	bool in_debug_frame;
	uint64_t address;		/* whose row holds at the first byte */
	bool borrowed;			/* and at all the others, since they lie just past @fde */
	size_t next;			/* in the index, after @fde; 0 if that holds nothing */
};

void eh_frame_open(struct eh_frame *table, const struct symtab *file);
/* Opens the section in the file itself, or else in its debug file. Fails if neither has it. */
bool debug_frame_open(struct eh_frame *table, const struct symtab *file);
/* The stretch that begins at @offset in the file. */
void eh_frame_span(const struct eh_frame *table, uint64_t offset, struct cfi_span *span);
/* The addresses of the first function and of the last. Fails if there are none. */
bool eh_frame_extent(const struct eh_frame *table, uint64_t *first, uint64_t *last);
void eh_frame_free(struct eh_frame *table);

#endif
