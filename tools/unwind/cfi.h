/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of FDEs in full, as libdw reads them: slow, but with every register and expression. */
#ifndef UNWIND_CFI_H
#define UNWIND_CFI_H

#include <elfutils/libdw.h>

#include "tools/unwind/unwind-data.h"
#include "tools/util/map.h"

struct cfi_row {
	Dwarf_Frame *frame;		/* from malloc(); or NULL, and then: */
	/* This is as in struct cfi_span, or SR_USER_OPAQUE if it cannot be read. */
	struct sr_user_rule rule;
	bool signal;			/* it is a signal's return trampoline */
	uint64_t length;		/* it holds for this many bytes, and at least one */
};

/* Set @data, and leave the rest zero. For one thread at a time. */
struct cfi {
	const struct unwind_data *data;
	Elf *elf;			/* these two are opened for the first row */
	Dwarf_CFI *libdw;
	Elf *debug_elf;			/* and these for the first of .debug_frame */
	Dwarf *dwarf;
	struct cfi_span span;		/* the last one looked at */
	struct map rows;		/* by offset */
};

/* The caller frees the frame. */
struct cfi_row cfi_read_row(struct cfi *cfi, uint64_t offset);
/* Reads a row, and keeps it for next time. *@is_new says whether the file had to be read. */
const struct cfi_row *cfi_row(struct cfi *cfi, uint64_t offset, bool *is_new);
void cfi_free(struct cfi *cfi);

#endif
