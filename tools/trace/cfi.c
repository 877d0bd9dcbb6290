// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <unistd.h>

#include "tools/trace/cfi.h"

#define ENTRY_CODE_MAX	256
#define SYSCALL		"\x0f\x05"

static Dwarf_Frame *find_frame(const struct cfi *cfi, uint64_t address)
{
	Dwarf_Frame *frame;

	return dwarf_cfi_addrframe(cfi->table, address, &frame) ? NULL : frame;
}

static bool has_frame(const struct cfi *cfi, uint64_t address)
{
	Dwarf_Frame *frame = find_frame(cfi, address);

	free(frame);
	return frame;
}

static bool is_code(const struct cfi *cfi, uint64_t address)
{
	vector_for_each(segment, &cfi->file->segments) {
		if (address - segment->p_vaddr < segment->p_filesz)
			return true;
	}
	return false;
}

/* libdw cannot say where a gap ends. Every linker writes the index in this one encoding. */
static void find_index(struct cfi *cfi, Elf *elf)
{
	static const uint8_t usual[] = {
		1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4
	};
	const size_t header = 3 * sizeof(uint32_t);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		Elf_Data *data = segment.p_type != PT_GNU_EH_FRAME ? NULL :
				 elf_getdata_rawchunk(elf, segment.p_offset, segment.p_filesz, ELF_T_WORD);
		const uint32_t *words = data && data->d_size >= header ? data->d_buf : NULL;

		if (words && !memcmp(words, usual, sizeof(usual)) &&
		    words[2] <= (data->d_size - header) / sizeof(struct cfi_function)) {
			cfi->index.at = (const struct cfi_function *)(words + 3);
			cfi->index.count = words[2];
			cfi->index_address = segment.p_vaddr;
		}
	}
}

/* How many bytes from @address on are sure to have no row either. */
static uint64_t gap_length(const struct cfi *cfi, uint64_t address)
{
	int64_t relative = address - cfi->index_address;
	size_t next = vector_upper_bound(&cfi->index, start, relative);

	if (next < cfi->index.count)
		return cfi->index.at[next].start - relative;
	return cfi->index.count ? SR_WINDOW : 1;
}

/* The loader's has no rows. An old library's entry point means nothing, and is just where .text starts. */
static void find_entry_code(struct cfi *cfi, Elf *elf, const GElf_Ehdr *header)
{
	Elf_Scn *at = NULL;
	uint64_t size = 0;
	GElf_Shdr section;

	while (header->e_type == ET_DYN && (at = elf_nextscn(elf, at))) {
		if (gelf_getshdr(at, &section) && section.sh_addr == header->e_entry)
			return;
	}
	while (size < ENTRY_CODE_MAX && is_code(cfi, header->e_entry + size) &&
	       !has_frame(cfi, header->e_entry + size))
		size++;
	cfi->entry = header->e_entry;
	cfi->entry_size = size % ENTRY_CODE_MAX;
}

void cfi_open(struct cfi *cfi, const struct symtab *file, int fd)
{
	GElf_Ehdr header;

	*cfi = (struct cfi) { .file = file, .fd = fd };
	if (gelf_getehdr(file->elf, &header) && header.e_machine == EM_X86_64)
		cfi->table = dwarf_getcfi_elf(file->elf);
	if (!cfi->table)
		return;
	find_index(cfi, file->elf);
	find_entry_code(cfi, file->elf, &header);
}

/*
 * The rows of glibc's clone() stop short of its system call, since they would be
 * wrong in the child. That call is where the parent's events are.
 */
static struct cfi_row bridge_system_call(const struct cfi *cfi, uint64_t offset, uint64_t address)
{
	char code[3];

	if (pread(cfi->fd, code, sizeof(code), offset - 1) == sizeof(code)) {
		if (!memcmp(code + 1, SYSCALL, 2))
			return (struct cfi_row) { .frame = find_frame(cfi, address - 1), .length = 2 };
		if (!memcmp(code, SYSCALL, 2) && !has_frame(cfi, address - 1))
			return (struct cfi_row) { .frame = find_frame(cfi, address - 2), .length = 1 };
	}
	return (struct cfi_row) { 0 };
}

static struct cfi_row read_gap(const struct cfi *cfi, uint64_t offset, uint64_t address)
{
	struct cfi_row row = bridge_system_call(cfi, offset, address);

	if (row.frame)
		return row;
	if (address - cfi->entry < cfi->entry_size)
		return (struct cfi_row) { .kind = SR_USER_END, .length = cfi->entry + cfi->entry_size - address };
	row = (struct cfi_row) { .kind = SR_USER_GAP, .length = gap_length(cfi, address) };
	if (address < cfi->entry && cfi->entry - address < row.length)
		row.length = cfi->entry - address;
	return row;
}

struct cfi_row cfi_read_row(const struct cfi *cfi, uint64_t offset)
{
	struct cfi_row row = { .kind = SR_USER_GAP, .length = 1 };
	uint64_t address;
	Dwarf_Addr end;

	if (!cfi->table)
		return (struct cfi_row) { .kind = SR_USER_CHAIN, .length = SR_WINDOW };
	if (!symtab_address(cfi->file, offset, &address))
		return row;
	row.frame = find_frame(cfi, address);
	if (!row.frame)
		return read_gap(cfi, offset, address);
	if (dwarf_frame_info(row.frame, NULL, &end, &row.signal) >= 0 && end > address)
		row.length = end - address;
	return row;
}

const struct cfi_row *cfi_row(struct cfi *cfi, uint64_t offset)
{
	uint64_t *kept = map_at(&cfi->rows, offset);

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
	if (cfi->table)
		dwarf_cfi_end(cfi->table);
}
