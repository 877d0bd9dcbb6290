// SPDX-License-Identifier: GPL-2.0-only
#include <sys/auxv.h>

#include "tools/trace/symtab.h"

/* Of read, __read and __libc_read, people look for the first. */
static int alias_rank(const GElf_Sym *symbol, const char *name)
{
	return !symbol->st_size << 24 | (strspn(name, "_") & 0xff) << 16 |
	       (GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 15 | (strcspn(name, "@") & 0x7fff);
}

static void add_symbols(struct symtab *symtab, Elf *elf, Elf_Scn *section, size_t strings)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		uint64_t end = symbol.st_value + symbol.st_size;
		const char *name;
		GElf_Shdr home;

		if (symbol.st_shndx == SHN_UNDEF ||
		    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
			continue;
		name = elf_strptr(elf, strings, symbol.st_name);
		if (!name || !*name || *name == '$')
			continue;
		/* An assembler's label has no size: it reaches to the next symbol. */
		if (!symbol.st_size) {
			if (!gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home) ||
			    !(home.sh_flags & SHF_EXECINSTR))
				continue;
			end = home.sh_addr + home.sh_size;
		}
		vector_push(&symtab->symbols, (struct symbol) {
			symbol.st_value, end, name, alias_rank(&symbol, name)
		});
	}
}

static int by_start_then_rank(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_values(a->start, b->start) ?: a->rank - b->rank ?: strcmp(a->name, b->name);
}

/* Sorts the symbols, and drops aliases and the labels inside a function. */
static void settle(struct symtab *symtab)
{
	struct symbol *last = NULL;
	size_t kept = 0;

	vector_sort(&symtab->symbols, by_start_then_rank);
	vector_for_each(symbol, &symtab->symbols) {
		bool is_label = symbol->rank >> 24;

		if (last && (symbol->start == last->start ||
			     (is_label && !(last->rank >> 24) && symbol->start < last->end)))
			continue;
		last = &symtab->symbols.at[kept++];
		*last = *symbol;
	}
	symtab->symbols.count = kept;
}

static void open_elf(struct symtab *symtab, Elf *elf)
{
	GElf_Phdr segment;

	symtab->elf = elf;
	read_build_id(elf, symtab->build_id);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			vector_push(&symtab->segments, segment);
	}
}

void symtab_open(struct symtab *symtab, int fd)
{
	elf_version(EV_CURRENT);
	/* Not mapped: a file that shrank meanwhile would kill us with SIGBUS. */
	open_elf(symtab, elf_begin(fd, ELF_C_READ, NULL));
}

static void add_tables(struct symtab *symtab, Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			add_symbols(symtab, elf, section, header.sh_link);
	}
}

void symtab_read(struct symtab *symtab)
{
	if (!symtab->is_read)
		add_tables(symtab, symtab->elf);
	symtab->is_read = true;
}

void symtab_finish(struct symtab *symtab, const char *path)
{
	if (debug_file_find(&symtab->debug, symtab->is_read ? symtab->elf : NULL, path,
			    symtab->build_id))
		add_tables(symtab, symtab->debug.elf);
	settle(symtab);
}

bool symtab_locate(int fd, const char *name, uint64_t *offset)
{
	struct symtab symtab = { 0 };
	bool found = false;

	symtab_open(&symtab, fd);
	symtab_read(&symtab);
	vector_for_each(symbol, &symtab.symbols) {
		vector_for_each(segment, &symtab.segments) {
			if (!strcmp(symbol->name, name) &&
			    symbol->start - segment->p_vaddr < segment->p_filesz) {
				*offset = symbol->start - segment->p_vaddr + segment->p_offset;
				found = true;
			}
		}
	}
	symtab_free(&symtab);
	return found;
}

void symtab_open_vdso(struct symtab *symtab)
{
	Elf64_Ehdr *image = (void *)getauxval(AT_SYSINFO_EHDR);

	elf_version(EV_CURRENT);
	if (image)
		open_elf(symtab, elf_memory((char *)image,
					    image->e_shoff + image->e_shnum * image->e_shentsize));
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

const char *symtab_find(const struct symtab *symtab, uint64_t offset, uint64_t *into)
{
	uint64_t address;
	size_t after;

	if (!symtab_address(symtab, offset, &address))
		return NULL;
	after = vector_upper_bound(&symtab->symbols, start, address);
	if (!after || address >= symtab->symbols.at[after - 1].end)
		return NULL;
	*into = address - symtab->symbols.at[after - 1].start;
	return symtab->symbols.at[after - 1].name;
}

void symtab_free(struct symtab *symtab)
{
	elf_end(symtab->elf);
	debug_file_close(&symtab->debug);
	free(symtab->segments.at);
	free(symtab->symbols.at);
}
