// SPDX-License-Identifier: GPL-2.0-only
#include "tools/symbols/symtab.h"

#define SKIP_TO		(1U << 31)	/* in place of an empty chain: the last one before it that is not */
#define CODE_TYPES	(1U << STT_FUNC | 1U << STT_GNU_IFUNC | 1U << STT_NOTYPE)

struct symbol {
	const struct symbol_table *table;	/* NULL for none */
	GElf_Sym entry;
};

/* A file need not have aligned them. */
typedef Elf32_Sym __attribute__((aligned(1))) narrow_entry;
typedef Elf64_Sym __attribute__((aligned(1))) wide_entry;

#define FIELD(table, number, name) \
	((table)->is_64_bit ? ((const wide_entry *)(table)->symbols)[number].name : \
			      ((const narrow_entry *)(table)->symbols)[number].name)

static __always_inline GElf_Sym read_entry(const struct symbol_table *table, size_t number)
{
	return (GElf_Sym) {
		FIELD(table, number, st_name), FIELD(table, number, st_info), 0,
		FIELD(table, number, st_shndx), FIELD(table, number, st_value), FIELD(table, number, st_size)
	};
}

static inline bool is_code(const GElf_Sym *entry)
{
	return entry->st_shndx != SHN_UNDEF && CODE_TYPES >> GELF_ST_TYPE(entry->st_info) & 1;
}

/* Its name need not end in a NUL: it is *@length long. */
static const char *name_of(const struct symbol *symbol, size_t *length)
{
	const struct symbol_table *table = symbol->table;
	uint64_t at = symbol->entry.st_name < table->strings_size ? symbol->entry.st_name : table->strings_size;

	*length = strnlen(table->strings + at, table->strings_size - at);
	return table->strings + at;
}

/* Where it ends, or 0 if it is no function. An assembler's label has no size: it reaches to the next symbol. */
static uint64_t end_of(const struct symbol *symbol)
{
	const GElf_Sym *entry = &symbol->entry;
	char first = entry->st_name < symbol->table->strings_size ? symbol->table->strings[entry->st_name] : 0;
	GElf_Shdr home;

	if (!first || first == '$')
		return 0;
	if (entry->st_size)
		return entry->st_value + entry->st_size;
	return gelf_getshdr(elf_getscn(symbol->table->elf, entry->st_shndx), &home) &&
	       home.sh_flags & SHF_EXECINSTR ? home.sh_addr + home.sh_size : 0;
}

/* Of read, __read and __libc_read, people look for the first. The lowest wins. */
static int alias_rank(const struct symbol *symbol, const char *name, size_t length)
{
	const char *version = memchr(name, '@', length);
	size_t underscores = 0;

	while (underscores < length && name[underscores] == '_')
		underscores++;
	return (underscores & 0xff) << 16 | (GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL) << 15 |
	       ((version ? (size_t)(version - name) : length) & 0x7fff);
}

static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
	size_t a_length, b_length;
	const char *a_name = name_of(a, &a_length), *b_name = name_of(b, &b_length);

	return (alias_rank(a, a_name, a_length) - alias_rank(b, b_name, b_length) ?:
		memcmp(a_name, b_name, a_length < b_length ? a_length : b_length) ?:
		compare_values(a_length, b_length)) < 0;
}

static void add_tables(struct symtab *symtab, Elf *elf, struct image *image)
{
	GElf_Shdr symbols, strings;
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section))) {
		struct symbol_table table = { elf, image, .is_64_bit = gelf_getclass(elf) == ELFCLASS64 };

		if (!gelf_getshdr(section, &symbols) ||
		    (symbols.sh_type != SHT_SYMTAB && symbols.sh_type != SHT_DYNSYM) ||
		    !gelf_getshdr(elf_getscn(elf, symbols.sh_link), &strings) || strings.sh_type != SHT_STRTAB)
			continue;
		table.symbols = image_at(image, symbols.sh_offset, symbols.sh_size);
		table.count = symbols.sh_size / gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
		table.strings = image_at(image, strings.sh_offset, strings.sh_size);
		table.strings_size = strings.sh_size;
		/* A file has one of each kind. */
		if (table.symbols && table.strings && table.count < SKIP_TO && symtab->tables.count < 4)
			vector_push(&symtab->tables, table);
	}
}

static void drop_tables(struct symtab *symtab)
{
	vector_for_each(table, &symtab->tables) {
		if (!table->image) {
			free((void *)table->symbols);
			free((void *)table->strings);
		}
		free(table->heads);
	}
	symtab->tables.count = 0;
}

static void read_tables(struct symtab *symtab, bool copy)
{
	add_tables(symtab, symtab->elf, &symtab->image);
	vector_for_each(table, &symtab->tables) {
		size_t size = table->count * gelf_fsize(symtab->elf, ELF_T_SYM, 1, EV_CURRENT);

		if (!copy)
			break;
		table->symbols = memcpy(xmalloc(size), table->symbols, size);
		table->strings = memcpy(xmalloc(table->strings_size), table->strings, table->strings_size);
		table->image = NULL;
	}
	symtab->is_read = image_is_intact(&symtab->image);
	if (!symtab->is_read)
		drop_tables(symtab);
}

void symtab_keep(struct symtab *symtab)
{
	read_tables(symtab, true);
}

/* One pass, with about as many chains as symbols. */
static void index_table(const struct symtab *symtab, struct symbol_table *table)
{
	const uint64_t start = symtab->code_start, size = symtab->code_size;
	uint32_t shift = 4, *heads, *links;
	const struct symbol_table fixed = *table;

	while (shift < 63 && size >> shift > fixed.count)
		shift++;
	heads = xcalloc((size >> shift) + 1 + fixed.count, sizeof(*heads));
	links = heads + (size >> shift) + 1;
	for (uint32_t number = 1; number < fixed.count; number++) {
		GElf_Sym entry = read_entry(&fixed, number);
		uint64_t into = entry.st_value - start;

		if (into < size && is_code(&entry)) {
			links[number] = heads[into >> shift];
			heads[into >> shift] = number;
		}
	}
	table->heads = heads;
	table->links = links;
	table->shift = shift;
	if (table->image)
		image_note_faults(table->image);
}

void symtab_finish(struct symtab *symtab, const char *path)
{
	if (!symtab->is_read)
		read_tables(symtab, false);
	if (debug_file_find(&symtab->debug, symtab->is_read ? symtab->elf : NULL, path,
			    symtab->build_id)) {
		image_open(&symtab->debug_image, symtab->debug.fd);
		add_tables(symtab, symtab->debug.elf, &symtab->debug_image);
	}
	vector_for_each(table, &symtab->tables)
		index_table(symtab, table);
}

static void open_elf(struct symtab *symtab)
{
	uint64_t start = UINT64_MAX, end = 0;
	GElf_Phdr segment;

	symtab->elf = image_elf(&symtab->image);
	read_build_id(symtab->elf, symtab->build_id);
	for (int i = 0; gelf_getphdr(symtab->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		vector_push(&symtab->segments, segment);
		start = segment.p_vaddr < start ? segment.p_vaddr : start;
		end = segment.p_vaddr + segment.p_filesz > end ? segment.p_vaddr + segment.p_filesz : end;
	}
	symtab->code_start = start;
	symtab->code_size = end > start ? end - start : 0;
}

void symtab_open(struct symtab *symtab, int fd)
{
	image_open(&symtab->image, fd);
	open_elf(symtab);
}

void symtab_open_vdso(struct symtab *symtab)
{
	image_open_vdso(&symtab->image);
	open_elf(symtab);
}

bool symtab_locate(int fd, const char *name, uint64_t *offset)
{
	struct symtab symtab = { 0 };
	bool found = false;

	symtab_open(&symtab, fd);
	read_tables(&symtab, false);
	vector_for_each(table, &symtab.tables) {
		for (uint32_t number = 1; number < table->count; number++) {
			const struct symbol symbol = { table, read_entry(table, number) };
			size_t length;
			const char *text = name_of(&symbol, &length);

			if (!is_code(&symbol.entry) || length != strlen(name) || memcmp(text, name, length) ||
			    !end_of(&symbol))
				continue;
			vector_for_each(segment, &symtab.segments) {
				if (symbol.entry.st_value - segment->p_vaddr < segment->p_filesz) {
					*offset = symbol.entry.st_value - segment->p_vaddr + segment->p_offset;
					found = true;
				}
			}
		}
	}
	found = image_is_intact(&symtab.image) && found;
	symtab_free(&symtab);
	return found;
}

bool symtab_address(const struct symtab *symtab, uint64_t offset, uint64_t *address)
{
	vector_for_each(segment, &symtab->segments) {
		*address = offset - segment->p_offset + segment->p_vaddr;
		if (offset - segment->p_offset < segment->p_filesz)
			return true;
	}
	return false;
}

/* The last symbols to start at or before an address: with a size, and without. */
struct nearest {
	struct symbol sized;
	struct symbol label;
};

/* The last chain up to @chain that is not empty, or 0. The way there is noted for next time. */
static uint64_t skip_empty(uint32_t *heads, uint64_t chain)
{
	uint64_t found = chain;

	while (found && !heads[found])
		found--;
	found = heads[found] & SKIP_TO ? heads[found] - SKIP_TO : found;
	for (; chain > found && !heads[chain]; chain--)
		heads[chain] = SKIP_TO | found;
	return found;
}

static void consider(struct nearest *nearest, struct symbol symbol, uint64_t address)
{
	struct symbol *best = symbol.entry.st_size ? &nearest->sized : &nearest->label;
	int order = best->table ? compare_values(symbol.entry.st_value, best->entry.st_value) : 1;

	if (symbol.entry.st_value <= address && order >= 0 && end_of(&symbol) &&
	    (order || is_better_alias(&symbol, best)))
		*best = symbol;
}

/* Goes back from the chain of @address, until no earlier one can have anything nearer. */
static void find_nearest(const struct symtab *symtab, const struct symbol_table *table, uint64_t address,
			 struct nearest *nearest)
{
	uint64_t floor = nearest->sized.entry.st_value;

	for (uint64_t chain = ((address - symtab->code_start) >> table->shift) + 1; chain--;) {
		chain = skip_empty(table->heads, chain);
		for (uint32_t number = table->heads[chain]; number; number = table->links[number]) {
			if (FIELD(table, number, st_value) - floor > address - floor)
				continue;
			consider(nearest, (struct symbol) { table, read_entry(table, number) }, address);
			floor = nearest->sized.entry.st_value;
		}
		if (nearest->sized.table && floor - symtab->code_start >= chain << table->shift)
			return;
	}
}

const char *symtab_find(struct symtab *symtab, uint64_t offset, uint64_t *into)
{
	struct nearest nearest = { 0 };
	const struct symbol *symbol = &nearest.sized;
	bool sound = true;
	uint64_t address;
	const char *name;
	size_t length;

	if (!symtab_address(symtab, offset, &address) || address - symtab->code_start >= symtab->code_size)
		return NULL;
	vector_for_each(table, &symtab->tables) {
		if (!table->image || !table->image->spoilt)
			find_nearest(symtab, table, address, &nearest);
		if (table->image)
			image_note_faults(table->image);
	}
	/* A label inside a function does not count. */
	if (nearest.label.table && (!symbol->table || nearest.label.entry.st_value >= end_of(symbol)))
		symbol = &nearest.label;
	if (!symbol->table || address >= end_of(symbol))
		return NULL;

	name = name_of(symbol, &length);
	memcpy(vector_reserve(&symtab->name, length + 1), name, length);
	symtab->name.at[length] = '\0';
	if (symbol->table->image)
		sound = image_is_intact(symbol->table->image);
	*into = sound ? address - symbol->entry.st_value : 0;
	return sound ? symtab->name.at : NULL;
}

void symtab_free(struct symtab *symtab)
{
	drop_tables(symtab);
	elf_end(symtab->elf);
	image_close(&symtab->image);
	image_close(&symtab->debug_image);
	debug_file_close(&symtab->debug);
	free(symtab->segments.at);
	free(symtab->tables.at);
	free(symtab->name.at);
}
