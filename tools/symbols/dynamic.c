// SPDX-License-Identifier: GPL-2.0-only
#include "tools/symbols/dynamic.h"

#define VERSION_HIDDEN 0x8000

uint64_t dynamic_value(Elf *elf, int64_t tag)
{
	GElf_Phdr segment;
	GElf_Dyn entry;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		Elf_Data *data = segment.p_type != PT_DYNAMIC ? NULL :
				 elf_getdata_rawchunk(elf, segment.p_offset, segment.p_filesz,
						      ELF_T_DYN);

		for (int j = 0; data && gelf_getdyn(data, j, &entry) && entry.d_tag != DT_NULL;
		     j++) {
			if (entry.d_tag == tag)
				return entry.d_un.d_val;
		}
	}
	return 0;
}

static struct cursor bytes_of(const struct image *image, Elf *elf, int64_t tag)
{
	uint64_t address = dynamic_value(elf, tag);

	return address ? image_loaded_at(image, elf, address) : (struct cursor) { 0 };
}

/* No tag says it. The last symbol ends the hash table's last chain. */
static uint64_t count_by_gnu_hash(struct cursor hash, size_t word)
{
	uint32_t buckets = cursor_fixed(&hash, 4), first = cursor_fixed(&hash, 4);
	uint32_t words = cursor_fixed(&hash, 4);
	uint64_t last = 0;

	cursor_take(&hash, 4 + words * word);
	for (; buckets && cursor_left(&hash); buckets--) {
		uint32_t head = cursor_fixed(&hash, 4);

		last = head > last ? head : last;
	}
	if (last < first)
		return first;
	for (cursor_take(&hash, 4 * (last - first));
	     cursor_left(&hash) && !(cursor_fixed(&hash, 4) & 1);)
		last++;
	return last + 1;
}

/* Fills in @table, with as many symbols as there is room for in the file. */
static bool locate_symbols(struct symbol_table *table)
{
	struct cursor symbols = bytes_of(table->image, table->elf, DT_SYMTAB);
	struct cursor strings = bytes_of(table->image, table->elf, DT_STRTAB);
	size_t size = table->is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);

	strings = cursor_take(&strings, dynamic_value(table->elf, DT_STRSZ));
	table->symbols = symbols.at;
	table->count = MIN(cursor_left(&symbols) / size, SYMBOLS_MAX - 1);
	table->strings = (const char *)strings.at;
	table->strings_size = cursor_left(&strings);
	table->is_dynamic = true;
	return symbols.at && strings.at;
}

bool dynamic_symbols(struct symbol_table *table)
{
	struct cursor hash = bytes_of(table->image, table->elf, DT_HASH);
	size_t word_size = table->is_64_bit ? 8 : 4;
	uint64_t count = hash.at ? cursor_fixed(&hash, 8) >> 32 :
			 count_by_gnu_hash(bytes_of(table->image, table->elf, DT_GNU_HASH),
					   word_size);

	if (!locate_symbols(table) || count > table->count)
		return false;
	table->count = count;
	return true;
}

/* Narrows the symbols from *@first up to *@end down to the chain that would have @name. */
static void narrow_by_gnu_hash(struct cursor table, size_t word, const char *name, uint64_t *first,
			       uint64_t *end)
{
	uint32_t buckets = cursor_fixed(&table, 4), hashed = cursor_fixed(&table, 4);
	uint32_t words = cursor_fixed(&table, 4), hash = 5381;
	struct cursor bucket;

	for (; *name; name++)
		hash = hash * 33 + (uint8_t)*name;
	table = cursor_past(table, 4 + words * word);
	bucket = cursor_past(table, 4ULL * (hash % (buckets ?: 1)));
	*first = cursor_fixed(&bucket, 4);
	table = cursor_past(table, 4 * (buckets + *first - hashed));
	for (*end = *first; *first >= hashed && cursor_left(&table);) {
		++*end;
		if (cursor_fixed(&table, 4) & 1)
			break;
	}
}

bool dynamic_find(struct image *image, Elf *elf, const char *name, GElf_Sym *found)
{
	struct cursor hash = bytes_of(image, elf, DT_GNU_HASH);
	struct symbol_table table = {
		.elf = elf, .image = image, .is_64_bit = gelf_getclass(elf) == ELFCLASS64
	};
	uint64_t number = 0, end = UINT64_MAX;

	if (hash.at)
		narrow_by_gnu_hash(hash, table.is_64_bit ? 8 : 4, name, &number, &end);
	if (number == end || !(hash.at ? locate_symbols(&table) : dynamic_symbols(&table)))
		return false;
	for (; number < end && number < table.count; number++) {
		struct symbol symbol = { .table = &table, .entry = read_entry(&table, number) };
		size_t length;
		const char *text = name_of(&symbol, &length);

		*found = symbol.entry;
		if (found->st_shndx != SHN_UNDEF && length == strlen(name) &&
		    !memcmp(text, name, length))
			return true;
	}
	return false;
}

bool dynamic_is_old_version(const struct image *image, Elf *elf, uint32_t number)
{
	struct cursor version = cursor_past(bytes_of(image, elf, DT_VERSYM), 2ULL * number);

	return cursor_fixed(&version, 2) & VERSION_HIDDEN;
}

bool dynamic_relocation(const struct image *image, Elf *elf, uint64_t address, Elf64_Rela *found)
{
	static const int64_t tags[][2] = { { DT_JMPREL, DT_PLTRELSZ }, { DT_RELA, DT_RELASZ } };

	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		struct cursor all = bytes_of(image, elf, tags[i][0]);

		for (all = cursor_take(&all, dynamic_value(elf, tags[i][1]));
		     cursor_left(&all) >= sizeof(*found);) {
			memcpy(found, cursor_take(&all, sizeof(*found)).at, sizeof(*found));
			if (found->r_offset == address)
				return true;
		}
	}
	return false;
}
