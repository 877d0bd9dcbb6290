// SPDX-License-Identifier: GPL-2.0-only
#include "tools/symbols/dynamic.h"
#include "tools/symbols/symtab.h"

#define SKIP_TO SYMBOLS_MAX	/* in place of an empty chain: the last one before it that is not */

/*
 * Where it ends, or 0 if it is no function. A label has no size: at most, it reaches to the next
 * symbol.
 */
static uint64_t end_of(const struct symbol *symbol)
{
	const GElf_Sym *entry = &symbol->entry;
	char first = entry->st_name < symbol->table->strings_size ?
		     symbol->table->strings[entry->st_name] : 0;
	GElf_Shdr home;

	if (!first || first == '$')
		return 0;
	if (entry->st_size)
		return entry->st_value + entry->st_size;
	return gelf_getshdr(elf_getscn(symbol->table->elf, entry->st_shndx), &home) &&
	       home.sh_flags & SHF_EXECINSTR ? home.sh_addr + home.sh_size : 0;
}

/* Ranks aliases, and the lowest wins. People look for read, and not for __read or __libc_read. */
static int alias_rank(const struct symbol *symbol, const char *name, size_t length)
{
	const char *version = memchr(name, '@', length);
	size_t underscores = 0;

	while (underscores < length && name[underscores] == '_')
		underscores++;
	return (underscores & 0xff) << 16 | (GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL) <<
	       15 | ((version ? (size_t)(version - name) : length) & 0x7fff);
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
		struct symbol_table table = {
			.elf = elf, .image = image, .is_64_bit = gelf_getclass(elf) == ELFCLASS64
		};

		if (!gelf_getshdr(section, &symbols) ||
		    (symbols.sh_type != SHT_SYMTAB && symbols.sh_type != SHT_DYNSYM) ||
		    !gelf_getshdr(elf_getscn(elf, symbols.sh_link), &strings) ||
		    strings.sh_type != SHT_STRTAB)
			continue;
		table.symbols = image_at(image, symbols.sh_offset, symbols.sh_size);
		table.count = symbols.sh_size / gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
		table.strings = image_at(image, strings.sh_offset, strings.sh_size);
		table.strings_size = strings.sh_size;
		table.is_dynamic = symbols.sh_type == SHT_DYNSYM;
		/* A file has one of each kind. */
		if (table.symbols && table.strings && table.count < SKIP_TO &&
		    symtab->tables.count < 4)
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
	struct symbol_table dynamic = {
		.elf = symtab->elf,
		.image = &symtab->image,
		.is_64_bit = gelf_getclass(symtab->elf) == ELFCLASS64,
	};

	add_tables(symtab, symtab->elf, &symtab->image);
	if (!symtab->tables.count && dynamic_symbols(&dynamic))
		vector_push(&symtab->tables, dynamic);
	vector_for_each(table, &symtab->tables) {
		size_t size = table->count * gelf_fsize(symtab->elf, ELF_T_SYM, 1, EV_CURRENT);

		if (!copy)
			break;
		table->symbols = memcpy(xmalloc(size), table->symbols, size);
		table->strings = memcpy(xmalloc(table->strings_size), table->strings,
					table->strings_size);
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

/* Builds the index in one pass, with about as many chains as symbols. */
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

bool symtab_find_debug_file(struct symtab *symtab, const char *root, const char *path)
{
	return debug_file_find(&symtab->debug, root, debug_store(root),
			       image_is_intact(&symtab->image) ? symtab->elf : NULL, path,
			       symtab->build_id);
}

void symtab_finish(struct symtab *symtab)
{
	struct image *more = NULL;

	if (!symtab->is_read)
		read_tables(symtab, false);
	if (debug_file_matches(&symtab->debug))
		more = &symtab->debug.image;
	else if (unpack_mini_debug_info(&symtab->unpacked, symtab->elf) &&
		 image_is_intact(&symtab->image))
		more = &symtab->unpacked;
	if (more) {
		symtab->debug_elf = image_elf(more);
		add_tables(symtab, symtab->debug_elf, more);
	}
	vector_for_each(table, &symtab->tables)
		index_table(symtab, table);
	go_table_open(&symtab->go, &symtab->image, symtab->elf);
	image_note_faults(&symtab->image);
}

void symtab_open_image(struct symtab *symtab)
{
	uint64_t start = UINT64_MAX, end = 0;
	GElf_Phdr segment;
	GElf_Ehdr header;

	symtab->elf = image_elf(&symtab->image);
	read_build_id(symtab->elf, symtab->build_id);
	for (int i = 0; gelf_getphdr(symtab->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		vector_push(&symtab->segments, segment);
		start = segment.p_vaddr < start ? segment.p_vaddr : start;
		end = segment.p_vaddr + segment.p_filesz > end ?
		      segment.p_vaddr + segment.p_filesz : end;
	}
	symtab->is_program = gelf_getehdr(symtab->elf, &header) &&
			     (header.e_type == ET_EXEC ||
			      dynamic_value(symtab->elf, DT_FLAGS_1) & DF_1_PIE);
	symtab->code_start = start;
	symtab->code_size = end > start ? end - start : 0;
}

void symtab_open(struct symtab *symtab, int fd, uint64_t base)
{
	image_open(&symtab->image, fd, base);
	symtab_open_image(symtab);
}

void symtab_open_vdso(struct symtab *symtab)
{
	image_open_vdso(&symtab->image);
	symtab_open_image(symtab);
}

bool symtab_offset(const struct symtab *symtab, uint64_t address, uint64_t *offset)
{
	vector_for_each(segment, &symtab->segments) {
		*offset = address - segment->p_vaddr + segment->p_offset;
		if (address - segment->p_vaddr < segment->p_filesz)
			return true;
	}
	return false;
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
static void find_nearest(const struct symtab *symtab, const struct symbol_table *table,
			 uint64_t address, struct nearest *nearest)
{
	uint64_t floor = nearest->sized.entry.st_value;

	for (uint64_t chain = ((address - symtab->code_start) >> table->shift) + 1; chain--;) {
		chain = skip_empty(table->heads, chain);
		for (uint32_t number = table->heads[chain]; number; number = table->links[number]) {
			if (SYMBOL_FIELD(table, number, st_value) - floor > address - floor)
				continue;
			consider(nearest, (struct symbol) {
				.table = table, .entry = read_entry(table, number)
			}, address);
			floor = nearest->sized.entry.st_value;
		}
		if (nearest->sized.table && floor - symtab->code_start >= chain << table->shift)
			return;
	}
}

/* Fails if @image, which the name is from, has changed. */
static bool set_name(struct symtab *symtab, const void *name, size_t length, const char *suffix,
		     struct image *image)
{
	strcpy(mempcpy(vector_reserve(&symtab->name, length + strlen(suffix) + 1), name, length),
	       suffix);
	return length && (!image || image_is_intact(image));
}

static bool set_name_of(struct symtab *symtab, const struct symbol *symbol, const char *suffix)
{
	size_t length;
	const char *name = name_of(symbol, &length);

	return set_name(symtab, name, length, suffix, symbol->table->image);
}

static struct symbol find_symbol(const struct symtab *symtab, uint64_t address)
{
	struct nearest nearest = { 0 };
	const struct symbol *symbol = &nearest.sized;

	if (address - symtab->code_start >= symtab->code_size)
		return nearest.sized;
	vector_for_each(table, &symtab->tables) {
		if (!table->image || !table->image->spoilt)
			find_nearest(symtab, table, address, &nearest);
		if (table->image)
			image_note_faults(table->image);
	}
	/* A label inside a function does not count. */
	if (nearest.label.table &&
	    (!symbol->table || nearest.label.entry.st_value >= end_of(symbol)))
		symbol = &nearest.label;
	return symbol->table && address < end_of(symbol) ? *symbol : (struct symbol) { 0 };
}

bool symtab_range(const struct symtab *symtab, uint64_t address, uint64_t *start, uint64_t *end)
{
	struct symbol symbol = find_symbol(symtab, address);
	struct go_function function;

	if (go_function_at(&symtab->go, address, &function)) {
		*start = function.start;
		*end = function.end;
		return true;
	}
	*start = symbol.entry.st_value;
	*end = symbol.entry.st_value + symbol.entry.st_size;
	return symbol.entry.st_size;
}

/*
 * Finds where a stub leads: to a symbol of another file or, with no number, to an indirect function
 * of this one.
 */
static struct symbol find_stubs_target(const struct symtab *symtab, const struct plt_stub *stub)
{
	uint64_t slot = plt_slot(&symtab->plt, stub);
	Elf64_Rela relocation;

	if (!slot || !dynamic_relocation(&symtab->image, symtab->elf, slot, &relocation))
		return (struct symbol) { 0 };
	if (!ELF64_R_SYM(relocation.r_info))
		return find_symbol(symtab, relocation.r_addend);
	vector_for_each(table, &symtab->tables) {
		if (table->is_dynamic && ELF64_R_SYM(relocation.r_info) < table->count)
			return (struct symbol) {
				.table = table,
				.entry = read_entry(table, ELF64_R_SYM(relocation.r_info)),
			};
	}
	return (struct symbol) { 0 };
}

static bool find_stub(struct symtab *symtab, uint64_t address, struct found_symbol *found)
{
	struct plt_stub stub;
	struct symbol target;

	if (!symtab->has_plt)
		plt_open(&symtab->plt, &symtab->image, symtab->elf);
	symtab->has_plt = true;
	if (!plt_stub_at(&symtab->plt, address, &stub))
		return false;
	target = find_stubs_target(symtab, &stub);
	found->into = address - stub.start;
	return image_is_intact(&symtab->image) && target.table &&
	       set_name_of(symtab, &target, "@plt");
}

bool symtab_find(struct symtab *symtab, uint64_t offset, struct found_symbol *found)
{
	struct go_function function;
	struct symbol symbol;
	uint64_t address;
	bool named;

	*found = (struct found_symbol) { 0 };
	if (!symtab_address(symtab, offset, &address))
		return false;
	symbol = find_symbol(symtab, address);
	if (go_function_at(&symtab->go, address, &function)) {
		found->into = address - function.start;
		named = set_name(symtab, function.name.at, cursor_left(&function.name), "",
				 &symtab->image);
	} else if (symbol.table) {
		*found = (struct found_symbol) {
			.name = NULL,
			.into = address - symbol.entry.st_value,
			.is_label = !symbol.entry.st_size,
		};
		vector_for_each(table, &symtab->tables)
			found->has_neighbours |= !table->is_dynamic;
		named = set_name_of(symtab, &symbol, "");
	} else {
		named = find_stub(symtab, address, found);
	}
	found->name = named ? symtab->name.at : NULL;
	return named;
}

void symtab_free(struct symtab *symtab)
{
	drop_tables(symtab);
	elf_end(symtab->elf);
	image_close(&symtab->image);
	elf_end(symtab->debug_elf);
	free((void *)symtab->unpacked.bytes);
	debug_file_close(&symtab->debug);
	free(symtab->segments.at);
	free(symtab->tables.at);
	free(symtab->name.at);
}
