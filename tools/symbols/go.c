// SPDX-License-Identifier: GPL-2.0-only
/* The layout is that of pcHeader, functab and _func in Go's runtime. */
#include "tools/symbols/go.h"

#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1
#define FRAME_SIZES_AT	16

static bool read_header(struct go_table *table, const struct cursor whole, uint64_t text)
{
	struct cursor header = whole;
	uint32_t magic = cursor_fixed(&header, 4), sizes = cursor_fixed(&header, 4);
	uint64_t words[8];

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || sizes & 0xffff || sizes >> 24 != sizeof(*words))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = cursor_fixed(&header, sizeof(*words));
	*table = (struct go_table) {
		.functions = cursor_past(whole, words[7]),
		.names = cursor_past(whole, words[3]),
		.steps = cursor_past(whole, words[6]),
		/* It may be left for the loader to fill in. */
		.text = words[2] ?: text,
		.flags_at = magic == MAGIC_1_18 ? 37 : 41,
	};
	table->count = words[0] < cursor_left(&table->functions) / 8 ? words[0] : 0;
	return table->count;
}

static struct cursor section_bytes(const struct image *image, Elf *elf, const char *name)
{
	GElf_Shdr header;
	const uint8_t *bytes = find_section(elf, name, &header) ? image_at(image, header.sh_offset, header.sh_size) : NULL;

	return (struct cursor) { bytes, bytes ? bytes + header.sh_size : NULL };
}

bool go_table_open(struct go_table *table, const struct image *image, Elf *elf)
{
	GElf_Shdr text;

	*table = (struct go_table) { 0 };
	if (!find_section(elf, ".go.buildinfo", &text) || !find_section(elf, ".text", &text))
		return false;
	if (read_header(table, section_bytes(image, elf, ".gopclntab"), text.sh_addr) ||
	    read_header(table, section_bytes(image, elf, ".data.rel.ro.gopclntab"), text.sh_addr))
		return true;
	/* The system's linker merges that section into this one. */
	for (struct cursor rest = section_bytes(image, elf, ".data.rel.ro"); cursor_left(&rest); cursor_take(&rest, 8)) {
		if (read_header(table, rest, text.sh_addr))
			return true;
	}
	return false;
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
	struct cursor record = cursor_past(table->functions, word_at(table->functions, 8 * number + 4));
	struct cursor name = cursor_past(table->names, word_at(record, 4));
	uint32_t steps = word_at(record, FRAME_SIZES_AT);

	return (struct go_function) {
		start_of(table, number), start_of(table, number + 1),
		cursor_take(&name, strnlen((const char *)name.at, cursor_left(&name))),
		cursor_past(table->steps, steps ?: UINT64_MAX),
		word_at(record, table->flags_at - 1) >> 8,
	};
}

bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function)
{
	uint64_t low = 0, high = table->count;

	function->start = table->count && address < start_of(table, 0) ? start_of(table, 0) : UINT64_MAX;
	if (!table->count || address < start_of(table, 0) || address >= start_of(table, table->count))
		return false;
	while (high - low > 1) {
		uint64_t middle = (low + high) / 2;

		*(start_of(table, middle) <= address ? &low : &high) = middle;
	}
	*function = go_function(table, low);
	return address - function->start < function->end - function->start;
}

/* Pairs of steps: in the size, zigzag-coded and from -1, and in the address. */
bool go_frame_size(const struct go_function *function, uint64_t address, uint32_t *size, uint64_t *length)
{
	struct cursor steps = function->frame_sizes;
	uint64_t end = function->start;
	uint32_t step;

	for (*size = -1; end <= address && (step = cursor_uleb(&steps));) {
		*size += step >> 1 ^ -(step & 1);
		end += cursor_uleb(&steps);
	}
	*length = (end > address && end < function->end ? end : function->end) - address;
	return end > address && *size < INT32_MAX;
}
