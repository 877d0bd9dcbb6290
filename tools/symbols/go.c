// SPDX-License-Identifier: GPL-2.0-only
/* The layout is that of pcHeader, moduledata, functab and _func in Go's runtime. */
#include "tools/symbols/dynamic.h"
#include "tools/symbols/go.h"

#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1
#define FRAME_SIZES_AT	16
#define HEADER_TEXT_AT	24
#define MODULE_TEXT_AT	176

static bool read_header(struct go_table *table, const struct cursor whole)
{
	struct cursor header = whole;
	uint32_t magic = cursor_fixed(&header, 4), sizes = cursor_fixed(&header, 4);
	uint64_t words[8];

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || sizes & 0xffff ||
	    sizes >> 24 != sizeof(*words))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = cursor_fixed(&header, sizeof(*words));
	*table = (struct go_table) {
		.functions = cursor_past(whole, words[7]),
		.names = cursor_past(whole, words[3]),
		.steps = cursor_past(whole, words[6]),
		.quantum = sizes >> 16 & 0xff,
		.flags_at = magic == MAGIC_1_18 ? 37 : 41,
	};
	table->count = words[0] < cursor_left(&table->functions) / 8 ? words[0] : 0;
	return table->count;
}

/* It may be left for the loader to fill in. */
static uint64_t pointer_at(const struct image *image, Elf *elf, uint64_t address)
{
	struct cursor word = image_loaded_at(image, elf, address);
	uint64_t pointer = cursor_fixed(&word, 8);
	Elf64_Rela relocation;

	if (!pointer && dynamic_relocation(image, elf, address, &relocation))
		return relocation.r_addend;
	return pointer;
}

/* The address of the first header that is no more than @reach into the section, or 0. */
static uint64_t find_header(struct go_table *table, const struct image *image, Elf *elf,
			    const char *name, uint64_t reach)
{
	GElf_Shdr section;
	const uint8_t *bytes = find_section(elf, name, &section) ?
			       image_at(image, section.sh_offset, section.sh_size) : NULL;

	for (uint64_t at = 0; bytes && at < section.sh_size && at <= reach; at += 8) {
		struct cursor rest = { .at = bytes + at, .end = bytes + section.sh_size };

		if (read_header(table, rest))
			return section.sh_addr + at;
	}
	return 0;
}

bool go_table_open(struct go_table *table, const struct image *image, Elf *elf)
{
	GElf_Shdr section;
	uint64_t header;

	*table = (struct go_table) { 0 };
	if (!find_section(elf, ".go.buildinfo", &section))
		return false;
	/* The system's linker merges the second into the third. */
	header = find_header(table, image, elf, ".gopclntab", 0) ?:
		 find_header(table, image, elf, ".data.rel.ro.gopclntab", 0) ?:
		 find_header(table, image, elf, ".data.rel.ro", UINT64_MAX);
	/*
	 * With cgo, C comes first in .text. Since Go 1.26 only the module says where Go's code
	 * begins.
	 */
	if (header)
		table->text = pointer_at(image, elf, find_section(elf, ".go.module", &section) ?
					 section.sh_addr + MODULE_TEXT_AT :
					 header + HEADER_TEXT_AT);
	table->count = table->text ? table->count : 0;
	return table->count;
}

static uint32_t word_at(struct cursor cursor, uint64_t offset)
{
	cursor = cursor_past(cursor, offset);
	return cursor_fixed(&cursor, 4);
}

/* There is one more than there are functions, for the end of the last. */
static uint64_t start_of(const struct go_table *table, uint64_t number)
{
	return table->text + word_at(table->functions, 8 * number);
}

struct go_function go_function(const struct go_table *table, uint64_t number)
{
	struct cursor record = cursor_past(table->functions,
					   word_at(table->functions, 8 * number + 4));
	struct cursor name = cursor_past(table->names, word_at(record, 4));
	uint32_t steps = word_at(record, FRAME_SIZES_AT);

	return (struct go_function) {
		.start = start_of(table, number), .end = start_of(table, number + 1),
		.name = cursor_take(&name, strnlen((const char *)name.at, cursor_left(&name))),
		.frame_sizes = cursor_past(table->steps, steps ?: UINT64_MAX),
		.flags = word_at(record, table->flags_at - 1) >> 8,
	};
}

bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function)
{
	uint64_t low = 0, high = table->count;

	function->start = table->count && address < start_of(table, 0) ? start_of(table, 0) :
			  UINT64_MAX;
	if (!table->count || address < start_of(table, 0) ||
	    address >= start_of(table, table->count))
		return false;
	while (high - low > 1) {
		uint64_t middle = (low + high) / 2;

		*(start_of(table, middle) <= address ? &low : &high) = middle;
	}
	*function = go_function(table, low);
	return address - function->start < function->end - function->start;
}

/* Pairs of steps: in the size, zigzag-coded and from -1, and in the address. */
bool go_frame_size(const struct go_table *table, const struct go_function *function,
		   uint64_t address, uint32_t *size, uint64_t *length)
{
	struct cursor steps = function->frame_sizes;
	uint64_t end = function->start;
	uint32_t step;

	for (*size = -1; end <= address && (step = cursor_uleb(&steps));) {
		*size += step >> 1 ^ -(step & 1);
		end += cursor_uleb(&steps) * table->quantum;
	}
	*length = (end > address && end < function->end ? end : function->end) - address;
	return end > address && *size < INT32_MAX;
}
