// SPDX-License-Identifier: GPL-2.0-only
#include "tools/unwind/cfi.h"

/* It is asked only where there is an FDE: a gap would have it read all the others. */
struct cfi_row cfi_read_row(struct cfi *cfi, uint64_t offset)
{
	struct cfi_span span = { 0 };
	struct cfi_row row;
	Dwarf_Addr end;

	eh_frame_span(cfi->table, offset, &span);
	row = (struct cfi_row) { .kind = span.kind, .length = span.length };
	if (!span.described)
		return row;
	if (!cfi->elf) {
		cfi->elf = image_elf(&cfi->table->file->image);
		cfi->libdw = dwarf_getcfi_elf(cfi->elf);
	}
	if (!cfi->libdw || dwarf_cfi_addrframe(cfi->libdw, span.address, &row.frame))
		return (struct cfi_row) { .kind = SR_USER_OPAQUE, .length = span.length };
	if (dwarf_frame_info(row.frame, NULL, &end, &row.signal) >= 0 && !span.borrowed &&
	    end - span.address < row.length)
		row.length = end - span.address ?: 1;
	return row;
}

const struct cfi_row *cfi_row(struct cfi *cfi, uint64_t offset, bool *is_new)
{
	uint64_t *kept = map_at(&cfi->rows, offset);

	*is_new = !*kept;
	if (!*kept) {
		struct cfi_row row = cfi_read_row(cfi, offset);

		*kept = (uintptr_t)xmemdup(&row, sizeof(row), sizeof(row));
	}
	return (const struct cfi_row *)*kept;
}

void cfi_free(struct cfi *cfi)
{
	map_for_each(entry, &cfi->rows) {
		free(((struct cfi_row *)entry->value)->frame);
		free((struct cfi_row *)entry->value);
	}
	map_clear(&cfi->rows);
	if (cfi->libdw)
		dwarf_cfi_end(cfi->libdw);
	elf_end(cfi->elf);
	*cfi = (struct cfi) { cfi->table };
}
