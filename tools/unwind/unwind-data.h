/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that a file says about its frames: .eh_frame, and for what that leaves out, Go's table,
 * .debug_frame and the PLT.
 */
#ifndef UNWIND_UNWIND_DATA_H
#define UNWIND_UNWIND_DATA_H

#include "tools/unwind/eh-frame.h"

/* All zeroes is a file with none. Once it is open, any thread may read it. */
struct unwind_data {
	struct eh_frame eh_frame;
	struct go_table go;
	struct eh_frame debug_frame;
	struct plt plt;
};

/* After the file's debug file has been looked for. */
void unwind_data_open(struct unwind_data *data, const struct symtab *file);
/* The stretch that begins at @offset in the file. */
void unwind_data_span(const struct unwind_data *data, uint64_t offset, struct cfi_span *span);
/* The addresses of the first function and of the last, where that is known. */
void unwind_data_extent(const struct unwind_data *data, uint64_t *first, uint64_t *last);
/* Returns whether any entry begins after the offset @from, and up to @to. */
bool unwind_data_divides(const struct unwind_data *data, uint64_t from, uint64_t to);
void unwind_data_free(struct unwind_data *data);

static inline bool span_follows_frame_pointer(const struct cfi_span *span)
{
	return !span->described &&
	       (span->rule.kind == SR_USER_CHAIN || span->rule.kind == SR_USER_GAP);
}

#endif
