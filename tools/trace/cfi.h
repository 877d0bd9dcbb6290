/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's .eh_frame, as libdw reads it: which row holds at an offset. x86-64 only. */
#ifndef TRACE_CFI_H
#define TRACE_CFI_H

#include <elfutils/libdw.h>

#include "abi/unwind.h"
#include "tools/trace/map.h"
#include "tools/trace/symtab.h"

struct cfi_row {
	Dwarf_Frame *frame;		/* from malloc(); or NULL, and then: */
	enum sr_user_rule_kind kind;	/* SR_USER_CHAIN, SR_USER_GAP or SR_USER_END */
	bool signal;			/* it is a signal's return trampoline */
	uint64_t length;		/* it holds for this many bytes, and at least one */
};

struct cfi_function {
	int32_t start;			/* from the index's own address */
	int32_t entry;
};

/* All zeroes is a file with no unwind data. */
struct cfi {
	const struct symtab *file;
	int fd;
	Dwarf_CFI *table;
	VECTOR(const struct cfi_function) index;	/* of .eh_frame_hdr; not ours to free */
	uint64_t index_address;
	uint64_t entry, entry_size;	/* start-up code that has no rows */
	struct map rows;		/* by offset */
};

void cfi_open(struct cfi *cfi, const struct symtab *file, int fd);
/* The caller frees the frame. */
struct cfi_row cfi_read_row(const struct cfi *cfi, uint64_t offset);
/* The same, but kept for next time. */
const struct cfi_row *cfi_row(struct cfi *cfi, uint64_t offset);
void cfi_free(struct cfi *cfi);

#endif
