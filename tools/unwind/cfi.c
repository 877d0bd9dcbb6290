// SPDX-License-Identifier: GPL-2.0-only
#include "tools/unwind/cfi.h"

static Dwarf_CFI *reader_for(struct cfi *cfi, const struct cfi_span *span)
{
	const struct symtab *file = cfi->data->eh_frame.file;
	GElf_Shdr header;

	if (!cfi->elf) {
		cfi->elf = image_elf(&file->image);
		cfi->libdw = dwarf_getcfi_elf(cfi->elf);
	}
	if (span->in_debug_frame && !cfi->debug_elf) {
		cfi->debug_elf = image_elf(find_section(cfi->elf, ".debug_frame", &header) ?
					   &file->image : &file->debug.image);
		cfi->dwarf = dwarf_begin_elf(cfi->debug_elf, DWARF_C_READ, NULL);
	}
	return span->in_debug_frame ? dwarf_getcfi(cfi->dwarf) : cfi->libdw;
}

/* It is asked only where there is an FDE: a gap would have it read all the others. */
struct cfi_row cfi_read_row(struct cfi *cfi, uint64_t offset)
{
	struct cfi_span span = { 0 };
	struct cfi_row row;
	Dwarf_Addr end;

	unwind_data_span(cfi->data, offset, &span);
	row = (struct cfi_row) { .rule = span.rule, .length = span.length };
	if (!span.described)
		return row;
	if (dwarf_cfi_addrframe(reader_for(cfi, &span), span.address, &row.frame))
		return (struct cfi_row) { .rule.kind = SR_USER_OPAQUE, .length = span.length };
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
	dwarf_end(cfi->dwarf);
	elf_end(cfi->debug_elf);
	*cfi = (struct cfi) { .data = cfi->data };
}
