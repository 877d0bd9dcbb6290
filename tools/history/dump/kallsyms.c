// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "tools/history/dump/kallsyms.h"

#define SYMBOLS_MAX	(1U << 21)
#define NAMES_MAX	(96U << 20)
#define NAME_SIZE	512
#define CONSTANTS_MAX	(16U << 20)
#define MODULES_MAX	8192
#define LENGTH_MAX	(1U << 20)
/*
 * A search passes over at most this many symbols that begin nearer to the address: aliases, labels,
 * and unloaded code.
 */
#define OVERLAPS_MAX	4096

static uint32_t add_name(struct dead_symbols *table, const char *name)
{
	size_t at = table->names.count, size = strlen(name) + 1;

	if (at + size > NAMES_MAX)
		return 0;
	memcpy(vector_reserve(&table->names, size), name, size);
	table->names.count += size;
	return at;
}

/* A module's build id follows its name. */
static uint32_t add_module(struct dead_symbols *table, const char *name,
			   const uint8_t build_id[SR_BUILD_ID_SIZE])
{
	uint32_t at = add_name(table, name);

	memcpy(vector_reserve(&table->names, SR_BUILD_ID_SIZE), build_id, SR_BUILD_ID_SIZE);
	table->names.count += SR_BUILD_ID_SIZE;
	return at;
}

/* Returns false once there is no more room. */
static bool add_symbol(struct dead_symbols *table, struct dead_symbol symbol, const char *name)
{
	if (table->symbols.count == SYMBOLS_MAX)
		return false;
	symbol.name = *name ? add_name(table, name) : 0;
	if (symbol.name)
		vector_push(&table->symbols, symbol);
	return true;
}

static uint64_t address_of(const char *vmcoreinfo, const char *name)
{
	const char *line = strstr(vmcoreinfo, short_text("\nSYMBOL(%s)=", name));

	return line ? strtoull(strchr(line, '=') + 1, NULL, 16) : 0;
}

/* The kernel has twice changed what these offsets count from. */
enum encoding { ABSOLUTE_IF_POSITIVE, FROM_BASE, FROM_ITSELF, ENCODINGS };

static uint64_t decode_address(enum encoding encoding, uint64_t base, uint64_t where,
			       int32_t offset)
{
	if (encoding == FROM_ITSELF)
		return where + offset;
	if (encoding == FROM_BASE)
		return base + (uint32_t)offset;
	return offset >= 0 ? (uint64_t)offset : base - 1 - offset;
}

struct tokens {
	uint16_t index[256];
	char table[UINT16_MAX + 2];
};

/*
 * A name is a length and then one token in each byte. Its first letter is the symbol's type.
 * Returns where the next begins, or 0.
 */
static uint64_t decode_name(struct dump *dump, uint64_t at, const struct tokens *tokens,
			    char name[NAME_SIZE + 1])
{
	uint8_t bytes[2 + NAME_SIZE];
	size_t got = dump_read(dump, at, bytes, 64), head = bytes[0] & 0x80 ? 2 : 1, used = 0;
	size_t end = head + (head == 2 ? (bytes[0] & 0x7fU) | bytes[1] << 7 : bytes[0]);

	if (end > sizeof(bytes) || (end > got && dump_read(dump, at, bytes, end) != end))
		return 0;
	for (size_t i = head; i < end; i++) {
		for (const char *letter = tokens->table + tokens->index[bytes[i]];
		     *letter && used < NAME_SIZE; letter++)
			name[used++] = *letter;
	}
	name[used] = '\0';
	name[used ?: 1] = '\0';
	return at + end;
}

static bool load_kernel(struct dead_symbols *table, struct dump *dump, const char *vmcoreinfo,
			struct tokens *tokens)
{
	uint64_t names = address_of(vmcoreinfo, "kallsyms_names");
	uint64_t offsets = address_of(vmcoreinfo, "kallsyms_offsets");
	uint64_t base = dump_word(dump, address_of(vmcoreinfo, "kallsyms_relative_base"));
	uint64_t text = address_of(vmcoreinfo, "_stext");
	uint32_t count = dump_word(dump, address_of(vmcoreinfo, "kallsyms_num_syms"));
	enum encoding encoding = ENCODINGS;
	char name[NAME_SIZE + 1];
	int32_t offset;

	dump_read(dump, address_of(vmcoreinfo, "kallsyms_token_index"), tokens->index,
		  sizeof(tokens->index));
	dump_text(dump, address_of(vmcoreinfo, "kallsyms_token_table"), tokens->table,
		  sizeof(tokens->table));
	/*
	 * Until the encoding is known, each has where its offset lies for a start, and that offset
	 * for a length.
	 */
	for (uint32_t i = 0;
	     i < count && i < SYMBOLS_MAX && (names = decode_name(dump, names, tokens, name)) &&
	     dump_read(dump, offsets + 4ULL * i, &offset, sizeof(offset)); i++) {
		add_symbol(table, (struct dead_symbol) {
			.start = offsets + 4ULL * i, .until = UINT64_MAX, .length = offset
		}, name + 1);
		for (enum encoding each = 0; each < ENCODINGS && !strcmp(name + 1, "_stext");
		     each++) {
			if (encoding == ENCODINGS &&
			    decode_address(each, base, offsets + 4ULL * i, offset) == text)
				encoding = each;
		}
	}
	if (encoding == ENCODINGS)
		table->symbols.count = 0;
	vector_for_each(symbol, &table->symbols) {
		symbol->start = decode_address(encoding, base, symbol->start, symbol->length);
		symbol->length = 0;
	}
	/* They are in order. Of aliases, the kernel shows the first. */
	for (size_t i = 0, next; i < table->symbols.count; i = next) {
		struct dead_symbol *symbols = table->symbols.at;

		for (next = i + 1;
		     next < table->symbols.count && symbols[next].start == symbols[i].start;)
			next++;
		if (next < table->symbols.count && symbols[i].start >= text &&
		    symbols[next].start - symbols[i].start <= LENGTH_MAX)
			symbols[i].length = symbols[next].start - symbols[i].start;
	}
	return table->symbols.count;
}

static void find_build_id(struct dump *dump, uint64_t module, uint8_t id[SR_BUILD_ID_SIZE])
{
	static const struct {
		Elf64_Nhdr head;
		char name[4];
	} note = { { sizeof(note.name), SR_BUILD_ID_SIZE, NT_GNU_BUILD_ID }, "GNU" };
	size_t size = member32(dump, module, SR_MODULE_CONSTANTS_SIZE);
	uint8_t *constants = xmalloc(size = size < CONSTANTS_MAX ? size : CONSTANTS_MAX);
	const uint8_t *found;

	size = dump_read(dump, member64(dump, module, SR_MODULE_CONSTANTS), constants, size);
	found = size > SR_BUILD_ID_SIZE ?
		memmem(constants, size - SR_BUILD_ID_SIZE, &note, sizeof(note)) : NULL;
	if (found)
		memcpy(id, found + sizeof(note), SR_BUILD_ID_SIZE);
	free(constants);
}

static void load_module(struct dead_symbols *table, struct dump *dump, uint64_t module)
{
	uint64_t symbols = member64(dump, module, SR_MODULE_SYMBOLS);
	uint64_t entries = member64(dump, symbols, SR_SYMBOLS_TABLE);
	uint64_t names = member64(dump, symbols, SR_SYMBOLS_NAMES);
	uint32_t count = member32(dump, symbols, SR_SYMBOLS_COUNT);
	struct dead_symbol symbol = { .until = UINT64_MAX };
	char name[NAME_SIZE];
	uint8_t build_id[SR_BUILD_ID_SIZE] = { 0 };
	Elf64_Sym entry;

	find_build_id(dump, module, build_id);
	dump_text(dump, member_at(dump, module, SR_MODULE_NAME), name, 56);
	symbol.module = add_module(table, name, build_id);
	for (uint32_t i = 1; i < count &&
	     dump_read(dump, entries + i * sizeof(entry), &entry, sizeof(entry)); i++) {
		if (!entry.st_shndx || !entry.st_size || entry.st_size > LENGTH_MAX)
			continue;
		dump_text(dump, names + entry.st_name, name, sizeof(name));
		symbol.start = entry.st_value;
		symbol.length = entry.st_size;
		if (!add_symbol(table, symbol, name))
			break;
	}
}

static void load_modules(struct dead_symbols *table, struct dump *dump)
{
	uint64_t first = member_at(dump, dump->anchor.module, SR_MODULE_LIST), node = first;

	for (uint32_t i = 0; node && i < MODULES_MAX && (!i || node != first);
	     i++, node = dump_word(dump, node)) {
		uint64_t module = node - dump->anchor.offsets[SR_MODULE_LIST];

		/* The list's head is on it too. */
		if (member64(dump, module, SR_MODULE_SELF) == module)
			load_module(table, dump, module);
	}
}

static void load_gone(struct dead_symbols *table, struct dump *dump)
{
	uint64_t node = dump_word(dump, dump->anchor.gone_code);

	table->forgotten_until = dump_word(dump, dump->anchor.forgotten_until);
	for (uint32_t i = 0; node && i < MODULES_MAX && node != dump->anchor.gone_code;
	     i++, node = dump_word(dump, node)) {
		uint64_t text = node + 2 * sizeof(node);
		struct sr_gone_function function;
		struct sr_gone_text gone;
		char name[NAME_SIZE];
		struct dead_symbol symbol = { 0 };

		dump_read(dump, text, &gone, sizeof(gone));
		gone.module[sizeof(gone.module) - 1] = '\0';
		symbol.module = add_module(table, gone.module, gone.build_id);
		symbol.until = gone.until;
		for (uint32_t j = 0; j < gone.count && j < SYMBOLS_MAX &&
		     dump_read(dump, text + sizeof(gone) + j * sizeof(function), &function,
			       sizeof(function)); j++) {
			dump_text(dump, text + function.name, name, sizeof(name));
			symbol.start = function.start;
			symbol.length = function.length;
			if (function.length <= LENGTH_MAX && !add_symbol(table, symbol, name))
				return;
		}
	}
}

static int by_start(const void *left, const void *right)
{
	const struct dead_symbol *a = left, *b = right;

	return compare_values(a->start, b->start) ?: compare_values(b->name, a->name);
}

void dead_symbols_load(struct dead_symbols *table, struct dump *dump)
{
	struct {
		Elf64_Nhdr head;
		char name[sizeof("VMCOREINFO\0")];
		char text[8192];
	} note;
	struct tokens *tokens = xmalloc(sizeof(*tokens));
	uint8_t build_id[SR_BUILD_ID_SIZE] = { 0 };
	const char *digits;

	*table = (struct dead_symbols) { 0 };
	dump_read_physical(dump, dump->anchor.vmcoreinfo, &note, sizeof(note));
	note.text[note.head.n_descsz < sizeof(note.text) ? note.head.n_descsz :
		  sizeof(note.text) - 1] = '\0';
	digits = strstr(note.text, "BUILD-ID=");
	for (size_t i = 0; digits && strlen(digits) >= strlen("BUILD-ID=") + 2 * SR_BUILD_ID_SIZE &&
	     i < SR_BUILD_ID_SIZE; i++)
		build_id[i] = strtoul(short_text("%.2s", digits + strlen("BUILD-ID=") + 2 * i),
				      NULL, 16);
	add_module(table, "", build_id);
	if (!load_kernel(table, dump, note.text, tokens))
		warn(dump->anchor.vmcoreinfo ? "the kernel's own symbols cannot be read from "
		     "this dump, so its frames are addresses" : "this kernel was built without "
		     "CONFIG_VMCORE_INFO or CONFIG_CRASH_CORE, so its own frames are addresses");
	free(tokens);
	load_modules(table, dump);
	load_gone(table, dump);
	vector_sort(&table->symbols, by_start);
}

bool dead_symbols_find(const struct dead_symbols *table, struct sr_symbol *symbol)
{
	size_t after = vector_upper_bound(&table->symbols, start, symbol->address);
	const struct dead_symbol *best = NULL;

	for (size_t i = after; i && after - i < OVERLAPS_MAX &&
	     symbol->address - table->symbols.at[i - 1].start < LENGTH_MAX; i--) {
		const struct dead_symbol *each = &table->symbols.at[i - 1];

		if (symbol->address - each->start < each->length && each->until >= symbol->time &&
		    (!best || each->until < best->until))
			best = each;
		if (best && !best->module)
			break;
	}
	symbol->until = best ? best->until : UINT64_MAX;
	/* No name is better than that of whatever came next. */
	if ((!best || best->module) && symbol->time <= table->forgotten_until) {
		symbol->until = table->forgotten_until;
		return false;
	}
	if (!best)
		return false;
	symbol->start = best->start;
	symbol->length = best->length;
	snprintf(symbol->name, sizeof(symbol->name), "%s", table->names.at + best->name);
	snprintf(symbol->module, sizeof(symbol->module), "%s", table->names.at + best->module);
	memcpy(symbol->build_id, strchr(table->names.at + best->module, '\0') + 1,
	       SR_BUILD_ID_SIZE);
	return true;
}

void dead_symbols_free(struct dead_symbols *table)
{
	free(table->symbols.at);
	free(table->names.at);
}
