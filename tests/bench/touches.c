// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plugin for QEMU 10 that counts what an x86-64 guest with one CPU touches. It works in QEMU's
 * current folder.
 *
 * At a workload's MARK_START, it looks for the file "probes". That has a name, and then the
 * addresses of some functions. Up to MARK_STOP, it then watches two kinds of *window*: an "event"
 * is a call of one of those functions, and a "turn" runs from one MARK_TURN to the next. For each,
 * NAME.event or NAME.turn gets a line with its instructions, its cache lines of data, those that
 * were written, its lines of code, its pages of data, and its locked instructions. NAME.event.last
 * and NAME.turn.last list the lines of the last whole window, each with the instruction that first
 * touched it. NAME.profile has each instruction's address, how often it ran, and how often in an
 * event. Starts and stops may nest.
 */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/qemu.h"

int qemu_plugin_version = 4;

#define LINE_SHIFT	6
#define PAGE_SHIFT	12
#define SLOTS		65536
#define LISTED_MAX	1024
#define PROBES_MAX	16384
#define THUNK_MAX	8

/* As in loops.c. */
enum mark { MARK_START, MARK_TURN, MARK_STOP };

enum kind { DATA, WRITTEN, CODE, PAGE, KINDS };

struct touch {
	uint64_t key;			/* the line or page, times KINDS, plus the kind */
	uint64_t by;
};

struct list {
	size_t count;
	struct touch touches[LISTED_MAX];
};

struct window {
	const char *name;
	FILE *out;
	bool is_open;
	uint64_t serial;
	uint64_t instructions, locked, counts[KINDS];
	struct { uint64_t key, serial; } slots[SLOTS];
	struct list lists[2];
	bool whole;			/* the index of the last whole window's list */
};

struct instruction {
	struct instruction *next;
	uint64_t address, runs, runs_in_events;
	uint8_t size;
	bool is_call, is_locked, is_probe;
};

static struct window event = { .name = "event" }, turn = { .name = "turn" };
static struct window *const windows[] = { &event, &turn };
static uint64_t plugin, probes[PROBES_MAX], after_last_call, since_last_call, event_returns_to;
static struct instruction *instructions;
static size_t probe_count, starts;
static char name[128];

#define for_each_window(window) \
	for (struct window *const *at = windows, *window; at < windows + 2 && (window = *at); at++)

static void touch_in(struct window *window, uint64_t key, uint64_t by)
{
	struct list *list = &window->lists[!window->whole];
	size_t slot = key * 0x9e3779b97f4a7c15 >> 48;

	for (; window->slots[slot].serial == window->serial; slot = (slot + 1) % SLOTS) {
		if (window->slots[slot].key == key)
			return;
	}
	window->slots[slot].key = key;
	window->slots[slot].serial = window->serial;
	/* Another task has run meanwhile, so this window does not count. */
	if (++window->counts[key % KINDS] > SLOTS / KINDS / 2)
		window->is_open = false;
	if (list->count < LISTED_MAX)
		list->touches[list->count++] = (struct touch) { key, by };
}

static void touch(enum kind kind, uint64_t address, size_t size, uint64_t by)
{
	int shift = kind == PAGE ? PAGE_SHIFT : LINE_SHIFT;

	for_each_window(window) {
		if (window->is_open) {
			touch_in(window, (address >> shift) * KINDS + kind, by);
			touch_in(window, ((address + size - 1) >> shift) * KINDS + kind, by);
		}
	}
}

static void open_window(struct window *window)
{
	window->is_open = true;
	window->serial++;
	window->lists[!window->whole].count = 0;
	window->instructions = window->locked = 0;
	memset(window->counts, 0, sizeof(window->counts));
}

static void close_window(struct window *window)
{
	if (!window->is_open)
		return;
	window->is_open = false;
	window->whole = !window->whole;
	fprintf(window->out, "%" PRIu64, window->instructions);
	for (int kind = 0; kind < KINDS; kind++)
		fprintf(window->out, " %" PRIu64, window->counts[kind]);
	fprintf(window->out, " %" PRIu64 "\n", window->locked);
}

static void on_instruction(unsigned int cpu, void *argument)
{
	struct instruction *instruction = argument;

	if (instruction->address == event_returns_to)
		close_window(&event);
	/* If the last call is further back, an interrupt has come between it and the probe. */
	if (instruction->is_probe && !event.is_open && since_last_call < THUNK_MAX) {
		event_returns_to = after_last_call;
		open_window(&event);
	}
	since_last_call++;
	if (instruction->is_call) {
		after_last_call = instruction->address + instruction->size;
		since_last_call = 0;
	}
	instruction->runs++;
	instruction->runs_in_events += event.is_open;
	for_each_window(window) {
		window->instructions++;
		window->locked += instruction->is_locked;
	}
	touch(CODE, instruction->address, instruction->size, instruction->address);
}

static void on_access(unsigned int cpu, uint32_t access, uint64_t address, void *argument)
{
	const struct instruction *instruction = argument;
	size_t size = 1 << qemu_plugin_mem_size_shift(access);

	touch(DATA, address, size, instruction->address);
	touch(PAGE, address, size, instruction->address);
	if (qemu_plugin_mem_is_store(access))
		touch(WRITTEN, address, size, instruction->address);
}

static FILE *create(const char *what, const char *suffix)
{
	char path[sizeof(name) + 16];

	snprintf(path, sizeof(path), "%s.%s%s", name, what, suffix);
	return fopen(path, "w") ?: (err(1, "%s", path), NULL);
}

static int by_address(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static bool start(void)
{
	FILE *in = fopen("probes", "r");

	if (!in)
		return false;
	if (fscanf(in, "%127s", name) != 1)
		errx(1, "the file \"probes\" has no name");
	for (probe_count = 0; probe_count < PROBES_MAX &&
	     fscanf(in, "%" SCNx64, &probes[probe_count]) == 1;)
		probe_count++;
	qsort(probes, probe_count, sizeof(*probes), by_address);
	fclose(in);
	unlink("probes");
	for_each_window(window)
		window->out = create(window->name, "");
	return true;
}

static void stop(struct window *window)
{
	static const char *const kinds[] = { "data", "written", "code" };
	const struct list *list = &window->lists[window->whole];
	FILE *out = create(window->name, ".last");

	for (const struct touch *at = list->touches; at < list->touches + list->count; at++) {
		if (at->key % KINDS != PAGE)
			fprintf(out, "%s %016" PRIx64 " %016" PRIx64 "\n", kinds[at->key % KINDS],
				at->key / KINDS << LINE_SHIFT, at->by);
	}
	fclose(out);
	fclose(window->out);
	window->out = NULL;
	window->is_open = false;
}

static void write_profile(void)
{
	FILE *out = create("profile", "");

	for (const struct instruction *at = instructions; at; at = at->next) {
		if (at->runs)
			fprintf(out, "%016" PRIx64 " %" PRIu64 " %" PRIu64 "\n", at->address,
				at->runs, at->runs_in_events);
	}
	fclose(out);
	instructions = NULL;
}

static void listen_afresh(uint64_t id);

/* Counting is slow, so all code is translated again as it starts and stops. */
static void on_mark(unsigned int cpu, void *argument)
{
	enum mark mark = (uintptr_t)argument;

	if (mark == MARK_STOP)
		turn.is_open = false;
	if (mark == MARK_TURN && turn.out) {
		close_window(&turn);
		open_window(&turn);
	} else if (mark == MARK_START && (starts || start()) && !starts++) {
		qemu_plugin_reset(plugin, listen_afresh);
	} else if (mark == MARK_STOP && starts && !--starts) {
		write_profile();
		for_each_window(window)
			stop(window);
		qemu_plugin_reset(plugin, listen_afresh);
	}
}

/* An exchange with memory is locked without a prefix. */
static struct instruction *describe(uint64_t address, const uint8_t *bytes, size_t size)
{
	static const uint8_t prefixes[] = { 0xf0, 0x2e, 0x3e, 0x65, 0x66 };
	static const uint8_t retpoline[] = { 0xe8, 1, 0, 0, 0 };
	struct instruction *instruction = calloc(1, sizeof(*instruction));

	if (!instruction)
		err(1, "calloc");
	instruction->next = instructions;
	instructions = instruction;
	instruction->address = address;
	instruction->size = size;
	instruction->is_probe = bsearch(&address, probes, probe_count, sizeof(*probes), by_address);
	for (; memchr(prefixes, *bytes, sizeof(prefixes)) || *bytes >> 4 == 4; bytes++)
		instruction->is_locked |= *bytes == 0xf0;
	instruction->is_locked |= (*bytes | 1) == 0x87 && bytes[1] >> 6 != 3;
	instruction->is_call = *bytes == 0xe8 || (*bytes == 0xff && (bytes[1] >> 3 & 7) == 2);
	/* The call inside a retpoline never returns. */
	instruction->is_call &= memcmp(bytes, retpoline, sizeof(retpoline)) != 0;
	return instruction;
}

static void on_translation(uint64_t id, struct block *block)
{
	static const uint8_t mark[] = { 0x0f, 0x1f, 0x80, 'S', 'R', 'M' };

	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct translated *translated = qemu_plugin_tb_get_insn(block, i);
		uint8_t bytes[32] = { 0 };
		size_t size = qemu_plugin_insn_data(translated, bytes, sizeof(bytes) / 2);
		struct instruction *instruction;

		if (size == sizeof(mark) + 1 && !memcmp(bytes, mark, sizeof(mark)))
			qemu_plugin_register_vcpu_insn_exec_cb(translated, on_mark, 0,
							       (void *)(uintptr_t)bytes[size - 1]);
		if (!turn.out)
			continue;
		instruction = describe(qemu_plugin_insn_vaddr(translated), bytes, size);
		qemu_plugin_register_vcpu_insn_exec_cb(translated, on_instruction, 0, instruction);
		qemu_plugin_register_vcpu_mem_cb(translated, on_access, 0, READS_AND_WRITES,
						 instruction);
	}
}

static void listen_afresh(uint64_t id)
{
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	plugin = id;
	listen_afresh(id);
	return 0;
}
