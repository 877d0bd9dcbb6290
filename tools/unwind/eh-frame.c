// SPDX-License-Identifier: GPL-2.0-only
/* The layout is that of the Linux Standard Base's "Exception Frames". */
#include <dwarf.h>

#include "tools/unwind/eh-frame.h"

#define ENTRY_CODE_MAX	256
#define CLONE_GAP_MAX	32
#define SYSCALL		"\x0f\x05"
/* glibc's __start_context(): "mov %rbx,%rsp; mov (%rsp),%rdi", perhaps after an endbr64. */
#define START_CONTEXT	"\x48\x89\xdc\x48\x8b\x3c\x24"
#define START_CONTEXT_MIN 24
#define START_CONTEXT_MAX 32
#define PADDING_MAX	16

static uint64_t address_of(const struct eh_frame *table, const uint8_t *at)
{
	return table->address + (at - table->section.at);
}

/* Reads the bare value, before any base is added. */
static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding)
{
	switch (encoding & 0xf) {
	case DW_EH_PE_sdata4:
		return (int32_t)cursor_fixed(cursor, 4);
	case DW_EH_PE_udata4:
		return cursor_fixed(cursor, 4);
	case DW_EH_PE_sdata2:
		return (int16_t)cursor_fixed(cursor, 2);
	case DW_EH_PE_udata2:
		return cursor_fixed(cursor, 2);
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		return cursor_leb128(cursor, encoding & DW_EH_PE_signed);
	default:
		return cursor_fixed(cursor, 8);
	}
}

static inline uint64_t read_address(struct cursor *cursor, uint8_t encoding)
{
	struct cursor rest = *cursor;
	uint64_t value;

	if ((encoding & 0xf) == DW_EH_PE_sdata4)
		return (int32_t)cursor_fixed(cursor, 4);
	value = read_encoded(&rest, encoding);
	*cursor = rest;
	return value;
}

/* The body of the entry that lies @offset bytes into the section. */
static inline struct cursor entry_at(const struct eh_frame *table, uint64_t offset)
{
	struct cursor rest = table->section;
	uint64_t size;

	cursor_take(&rest, offset);
	size = cursor_fixed(&rest, 4);
	return cursor_take(&rest, size == UINT32_MAX ? cursor_fixed(&rest, 8) : size);
}

static bool read_augmentation(struct cie *cie, struct cursor letters, struct cursor data)
{
	for (uint8_t letter; (letter = cursor_fixed(&letters, 1));) {
		if (letter == 'R')
			cie->encoding = cursor_fixed(&data, 1);
		else if (letter == 'P')
			read_encoded(&data, cursor_fixed(&data, 1));
		else if (letter == 'L')
			cursor_fixed(&data, 1);
		else if (letter == 'S')
			cie->signal = true;
		else if (letter != 'B' && letter != 'G') /* arm64's key and tags */
			return false;
	}
	return (cie->encoding & 0xf0) <= DW_EH_PE_pcrel;
}

/* A guess, from the bytes alone. */
static inline bool has_no_return(struct cursor program)
{
	for (; program.end - program.at >= 2; program.at++) {
		if (program.at[0] == DW_CFA_undefined && program.at[1] == SR_REG_IP)
			return true;
	}
	return false;
}

static __noinline bool read_cie(const struct eh_frame *table, uint64_t offset, struct cie *cie)
{
	struct cursor body = entry_at(table, offset);
	uint32_t id = cursor_fixed(&body, 4);
	uint8_t version = cursor_fixed(&body, 1);
	struct cursor letters = body, data = { 0 };

	*cie = (struct cie) { 0 };
	while (cursor_fixed(&body, 1))
		;
	/* The sizes of an address and of a segment. */
	cursor_take(&body, version == 4 ? 2 : 0);
	cie->code_factor = cursor_uleb(&body);
	cie->data_factor = cursor_sleb(&body);
	cie->return_register = version == 1 ? cursor_fixed(&body, 1) : cursor_uleb(&body);
	cie->augmented = !cursor_is_spent(&letters) && *letters.at == 'z';
	if (cie->augmented) {
		letters.at++;
		data = cursor_take(&body, cursor_uleb(&body));
	}
	cie->program = body;
	cie->outermost = has_no_return(body);
	if (id == (table->debug_elf ? UINT32_MAX : 0) && version && version <= 4 &&
	    read_augmentation(cie, letters, data))
		cie->at = table->section.at + offset;
	return cie->at;
}

/* @fde holds zeroes or the last one read, which likely has the same CIE. */
static bool read_fde(const struct eh_frame *table, uint64_t offset, struct fde *fde)
{
	struct cursor body = entry_at(table, offset);
	uint64_t here = body.at - table->section.at, back = cursor_fixed(&body, 4);

	/* .debug_frame counts from the start of the section, and not back from here. */
	if (table->debug_elf)
		back = back < here ? here - back : 0;
	if (!back || back > here)
		return false;
	if (fde->cie.at != table->section.at + (here - back) &&
	    !read_cie(table, here - back, &fde->cie))
		return false;
	fde->start = fde->cie.encoding & DW_EH_PE_pcrel ? address_of(table, body.at) : 0;
	fde->start += read_address(&body, fde->cie.encoding);
	fde->size = read_address(&body, fde->cie.encoding);
	if (fde->cie.augmented)
		cursor_take(&body, cursor_uleb(&body));
	fde->program = body;
	return true;
}

static bool read_indexed(const struct eh_frame *table, size_t number, struct fde *fde)
{
	return number < table->index.count &&
	       read_fde(table,
			table->index_address + table->index.at[number].entry - table->address, fde);
}

static uint64_t start_of(const struct eh_frame *table, size_t number)
{
	return table->index_address + table->index.at[number].start;
}

/*
 * Returns how many functions start at or before @address. When code is read in order, @hint is that
 * or one less.
 */
static size_t search(const struct eh_frame *table, uint64_t address, size_t hint)
{
	for (size_t next = hint; hint && next <= hint + 1 && next < table->index.count; next++) {
		if (start_of(table, next - 1) <= address && address < start_of(table, next))
			return next;
	}
	return vector_upper_bound(&table->index, start, (int64_t)(address - table->index_address));
}

/*
 * The rows of glibc's clone() stop short of its system call, since they would be wrong
 * in the child. That call is where the parent's events are. The child's FDE comes next
 * and has no return address, which spares us reading the code after every function.
 */
static bool ends_in_clone(const struct eh_frame *table, uint64_t offset, size_t next,
			  const struct cie *cie)
{
	const void *code = image_at(&table->file->image, offset, 2);
	struct fde child;

	child.cie = *cie;
	return !HAS_LINK && code && read_indexed(table, next, &child) &&
	       (child.cie.outermost || has_no_return(cursor_take(&child.program, 2))) &&
	       !memcmp(code, SYSCALL, 2);
}

/*
 * makecontext() ends a fiber's stack with the address of __start_context()'s first byte, and a
 * return address goes by the byte before it: the padding. The size is tested first, which spares us
 * reading the code of every function.
 */
static bool is_start_context(const struct eh_frame *table, uint64_t offset, size_t number,
			     const struct cie *cie)
{
	const void *code = image_at(&table->file->image, offset, START_CONTEXT_MIN);
	struct fde fde;

	fde.cie = *cie;
	return !HAS_LINK && code && read_indexed(table, number, &fde) &&
	       fde.size >= START_CONTEXT_MIN && fde.size <= START_CONTEXT_MAX &&
	       memmem(code, 4 + strlen(START_CONTEXT), START_CONTEXT, strlen(START_CONTEXT));
}

static void describe(const struct eh_frame *table, uint64_t offset, uint64_t address,
		     struct cfi_span *span)
{
	size_t next = search(table, address, span->next);
	uint64_t length = next < table->index.count ? start_of(table, next) - address : SR_WINDOW;
	bool after_one = next && (next == span->next || read_indexed(table, next - 1, &span->fde));
	uint64_t into = address - span->fde.start, past = into - span->fde.size;

	span->next = after_one ? next : 0;
	if (after_one && into < span->fde.size) {
		span->described = true;
		span->address = address;
		if (next == table->index.count || span->fde.size - into < length)
			length = span->fde.size - into;
	} else if (after_one && past < 2 && length + past >= 2 && length < CLONE_GAP_MAX &&
		   ends_in_clone(table, offset - past, next, &span->fde.cie)) {
		span->described = true;
		span->borrowed = true;
		span->address = address - past - 1;
		length = 2 - past;
	} else if (after_one && length + past < PADDING_MAX &&
		   is_start_context(table, offset + length, next, &span->fde.cie)) {
		span->rule.kind = SR_USER_END;
	} else if (address - table->entry < table->entry_size) {
		span->rule.kind = SR_USER_END;
		length = table->entry + table->entry_size - address;
	} else if (table->entry - address < length) {
		length = table->entry - address ?: length;
	}
	span->length = length < span->length ? length ?: 1 : span->length;
}

void eh_frame_span(const struct eh_frame *table, uint64_t offset, struct cfi_span *span)
{
	span->described = false;
	span->borrowed = false;
	span->in_debug_frame = table->debug_elf;
	span->rule = (struct sr_user_rule) {
		.kind = table->index.count ? SR_USER_GAP : SR_USER_CHAIN
	};
	span->length = UINT32_MAX;
	if (!table->file)
		return;
	vector_for_each(segment, &table->file->segments) {
		uint64_t into = offset - segment->p_offset;

		if (into < segment->p_filesz) {
			span->length = segment->p_filesz - into;
			describe(table, offset, segment->p_vaddr + into, span);
			return;
		}
		if (segment->p_offset > offset && -into < span->length)
			span->length = -into;
	}
}

bool eh_frame_extent(const struct eh_frame *table, uint64_t *first, uint64_t *last)
{
	if (!table->index.count)
		return false;
	*first = start_of(table, 0);
	*last = start_of(table, table->index.count - 1);
	return true;
}

/* From @address to the end of what is loaded with it. */
static bool set_section(struct eh_frame *table, Elf *elf, uint64_t address)
{
	table->section = image_loaded_at(&table->file->image, elf, address);
	table->address = address;
	return table->section.at;
}

/* Every linker writes the index in this one encoding. */
static bool find_index(struct eh_frame *table, Elf *elf)
{
	struct {
		uint8_t encodings[4];
		int32_t section;
		uint32_t count;
	} head;
	static const uint8_t usual[] = {
		1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
		DW_EH_PE_datarel | DW_EH_PE_sdata4
	};
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		const uint8_t *bytes = image_at(&table->file->image, segment.p_offset,
						segment.p_filesz);

		if (segment.p_type != PT_GNU_EH_FRAME || !bytes || segment.p_filesz < sizeof(head))
			continue;
		memcpy(&head, bytes, sizeof(head));
		if (memcmp(head.encodings, usual, sizeof(usual)) ||
		    head.count > (segment.p_filesz - sizeof(head)) / sizeof(struct fde_key) ||
		    !set_section(table, elf, segment.p_vaddr + sizeof(usual) + head.section))
			return false;
		table->index.at = (struct fde_key *)(bytes + sizeof(head));
		table->index.count = head.count;
		table->index_address = segment.p_vaddr;
		return true;
	}
	return false;
}

static int by_start(const void *left, const void *right)
{
	const struct fde_key *a = left, *b = right;

	return compare_values(a->start, b->start);
}

/* The linker leaves the FDEs of code that it has dropped, at address 0. */
static void make_index(struct eh_frame *table)
{
	const struct symtab *file = table->file;
	struct fde fde = { 0 };

	table->index_address = table->address;
	for (uint64_t offset = 0; offset < cursor_left(&table->section);
	     offset = entry_at(table, offset).end - table->section.at) {
		if (read_fde(table, offset, &fde) && fde.size && fde.start &&
		    fde.start - file->code_start < file->code_size)
			vector_push(&table->index, (struct fde_key) {
				.start = fde.start - table->address, .entry = offset
			});
	}
	vector_sort(&table->index, by_start);
}

/* A static program has no index unless it was asked for. */
static bool index_section(struct eh_frame *table, Elf *elf)
{
	GElf_Shdr header;

	if (!find_section(elf, ".eh_frame", &header) || !set_section(table, elf, header.sh_addr))
		return false;
	table->section = cursor_take(&table->section, header.sh_size);
	make_index(table);
	return true;
}

/*
 * The loader's has no FDE. An old library's entry point means nothing, and is just where .text
 * starts.
 */
static void find_entry_code(struct eh_frame *table, Elf *elf, const GElf_Ehdr *header)
{
	struct cfi_span span = { 0 };
	Elf_Scn *at = NULL;
	GElf_Shdr section;

	vector_for_each(segment, &table->file->segments) {
		if (header->e_entry - segment->p_vaddr < segment->p_filesz)
			eh_frame_span(table, header->e_entry - segment->p_vaddr + segment->p_offset,
				      &span);
	}
	if (span.described || !span.length || span.length >= ENTRY_CODE_MAX)
		return;
	while (header->e_type == ET_DYN && (at = elf_nextscn(elf, at))) {
		if (gelf_getshdr(at, &section) && section.sh_addr == header->e_entry)
			return;
	}
	table->entry = header->e_entry;
	table->entry_size = span.length;
}

void eh_frame_open(struct eh_frame *table, const struct symtab *file)
{
	Elf *elf = image_elf(&file->image);
	GElf_Ehdr header;

	*table = (struct eh_frame) { .file = file };
	if (!gelf_getehdr(elf, &header) || header.e_machine != OUR_MACHINE)
		table->file = NULL;
	else if (find_index(table, elf) || index_section(table, elf))
		find_entry_code(table, elf, &header);
	elf_end(elf);
}

static bool read_debug_frame(struct eh_frame *table, const struct image *image)
{
	Elf *elf = image_elf(image);
	GElf_Shdr header;
	Elf_Scn *section = find_section(elf, ".debug_frame", &header);
	const Elf_Data *data = NULL;

	/*
	 * libelf would write to the header, which in a file inside another is mapped for reading.
	 */
	if (section && (!(header.sh_flags & SHF_COMPRESSED) ||
			(!image->base && elf_compress(section, 0, 0) > 0)))
		data = elf_getdata(section, NULL);
	if (!data || !data->d_buf) {
		elf_end(elf);
		return false;
	}
	table->debug_elf = elf;
	table->section = (struct cursor) {
		.at = data->d_buf, .end = (const uint8_t *)data->d_buf + data->d_size
	};
	return true;
}

bool debug_frame_open(struct eh_frame *table, const struct symtab *file)
{
	*table = (struct eh_frame) { .file = file, .address = file->code_start };
	if (read_debug_frame(table, &file->image) ||
	    (read_debug_frame(table, &file->debug.image) && debug_file_matches(&file->debug)))
		make_index(table);
	return table->index.count;
}

void eh_frame_free(struct eh_frame *table)
{
	if (table->index.capacity)
		free(table->index.at);
	elf_end(table->debug_elf);
}
