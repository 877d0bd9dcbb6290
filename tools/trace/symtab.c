// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <sys/auxv.h>

#include "tools/trace/symtab.h"

/* Of read, __read and __libc_read, people look for the first. */
static int alias_rank(const GElf_Sym *symbol, const char *name)
{
	return !symbol->st_size << 24 | (strspn(name, "_") & 0xff) << 16 |
	       (GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 15 | (strlen(name) & 0x7fff);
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

static void read_elf(struct symtab *symtab, Elf *elf)
{
	const unsigned char *id;
	GElf_Phdr segment;
	GElf_Shdr header;
	ssize_t id_size;

	symtab->elf = elf;
	if (elf_kind(elf) != ELF_K_ELF)
		return;

	id_size = dwelf_elf_gnu_build_id(elf, (const void **)&id);
	for (ssize_t i = 0; i < id_size && 2 * i + 2 < (ssize_t)sizeof(symtab->build_id); i++)
		sprintf(symtab->build_id + 2 * i, "%02x", id[i]);

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			vector_push(&symtab->segments, segment);
	}
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			add_symbols(symtab, elf, section, header.sh_link);
	}
}

static void read_file(struct symtab *symtab, int fd)
{
	elf_version(EV_CURRENT);
	/* Not mapped: a file that shrank meanwhile would kill us with SIGBUS. */
	read_elf(symtab, elf_begin(fd, ELF_C_READ, NULL));
}

void symtab_load(struct symtab *symtab, int fd)
{
	read_file(symtab, fd);
	settle(symtab);
}

bool symtab_locate(int fd, const char *name, uint64_t *offset)
{
	struct symtab symtab = { 0 };
	bool found = false;

	read_file(&symtab, fd);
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

void symtab_load_vdso(struct symtab *symtab)
{
	Elf64_Ehdr *image = (void *)getauxval(AT_SYSINFO_EHDR);

	elf_version(EV_CURRENT);
	if (image)
		read_elf(symtab, elf_memory((char *)image,
					    image->e_shoff + image->e_shnum * image->e_shentsize));
	settle(symtab);
}

const char *symtab_find(const struct symtab *symtab, uint64_t offset, uint64_t *into)
{
	vector_for_each(segment, &symtab->segments) {
		uint64_t address = offset - segment->p_offset + segment->p_vaddr;
		size_t after;

		if (offset - segment->p_offset >= segment->p_filesz)
			continue;
		after = vector_upper_bound(&symtab->symbols, start, address);
		if (!after || address >= symtab->symbols.at[after - 1].end)
			break;
		*into = address - symtab->symbols.at[after - 1].start;
		return symtab->symbols.at[after - 1].name;
	}
	return NULL;
}

void symtab_free(struct symtab *symtab)
{
	elf_end(symtab->elf);
	free(symtab->segments.at);
	free(symtab->symbols.at);
}
