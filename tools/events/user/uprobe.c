// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's return probe puts its own address in place of the function's return address, in
 * every process that runs the file. That kills a program which reads its own stack, as Go's runtime
 * and C++'s exceptions do. It also kills one that switches stacks, and nothing in a file rules
 * that out. So a uretprobe is made of ordinary probes on the return instructions, or is refused.
 */
#include <unistd.h>

#include "tools/events/user/arguments.h"
#include "tools/events/user/uprobe.h"
#include "tools/symbols/locate.h"
#include "tools/trace/preset.h"
#include "tools/unwind/function-body.h"

#ifdef __aarch64__
#define RESULT_REGISTER "%x0"
#define GO_REGISTER	"%x28"
#else
#define RESULT_REGISTER "%ax"
#define GO_REGISTER	"%r14"
#endif

/* Go keeps the running goroutine in a register, and that begins with the bounds of its stack. */
#define GO_VALUES " " GOROUTINE_FIELD "=" GO_REGISTER " " STACK_TOP_FIELD "=+8(" GO_REGISTER ")"

static bool has_any_symbol(const struct symtab *file, const char *const *prefixes)
{
	vector_for_each(table, &file->tables) {
		for (uint32_t number = 1; number < table->count; number++) {
			const struct symbol symbol = {
				.table = table, .entry = read_entry(table, number)
			};
			size_t length;
			const char *name = name_of(&symbol, &length);

			for (const char *const *prefix = prefixes; *prefix; prefix++) {
				if (length >= strlen(*prefix) && starts_with(name, *prefix))
					return true;
			}
		}
	}
	return false;
}

/* Returns a clause on what is known to read this file's return addresses, or NULL. */
static const char *known_stack_reader(const struct symtab *file)
{
	static const char *const throwing[] = {
		"__cxa_throw", "__cxa_rethrow", "__gxx_personality", "rust_eh_personality", NULL
	};
	GElf_Shdr section;

	if (find_section(file->elf, ".go.buildinfo", &section) ||
	    find_section(file->elf, ".gopclntab", &section))
		return "Go's runtime reads its return addresses";
	if (has_any_symbol(file, throwing))
		return "its exceptions read its return addresses";
	return NULL;
}

static char *with_result_register(const char *fetch)
{
	const char *at = strstr(fetch, "$retval");
	char *rest, *whole;

	if (!at)
		return xstrdup(fetch);
	rest = with_result_register(at + strlen("$retval"));
	whole = xasprintf("%.*s%s%s", (int)(at - fetch), fetch, RESULT_REGISTER, rest);
	free(rest);
	return whole;
}

static void add_place(struct uprobe *uprobe, uint64_t offset, const char *values)
{
	vector_push(&uprobe->places, (struct uprobe_place) {
		.offset = offset, .values = xstrdup(values)
	});
}

static void plan_returns(struct uprobe *uprobe, uint64_t entry, const char *values)
{
	struct returns returns = function_returns(&uprobe->target.file, entry);
	char *spelt = with_result_register(values);

	if (returns.obstacle)
		uprobe->refusal = concat(returns.obstacle, ". Probe the return of its caller or "
					 "its callee, or its entry with uprobe:", NULL);
	vector_for_each(place, &returns.places)
		add_place(uprobe, *place, spelt);
	free(returns.places.at);
	free(spelt);
}

/* A breakpoint in data or inside an instruction would change what the program does. */
static void check_offset(struct symtab *file, uint64_t offset, const char *pattern, bool is_return)
{
	uint64_t start;

	if (!symtab_address(file, offset, &start))
		die("%s: the file has no code at that offset; "
		    "\"objdump -dF\" shows the offsets of its functions", pattern);
	start = is_return ? function_start(file, offset) : instruction_start(file, offset);
	if (start != offset)
		die("%s lies inside %s, and would corrupt the program; that begins at %#" PRIx64,
		    pattern, is_return ? "a function" : "an instruction", start);
}

static bool is_go_code(const struct symtab *file, uint64_t offset)
{
	struct go_function function;
	uint64_t address;

	return symtab_address(file, offset, &address) &&
	       go_function_at(&file->go, address, &function);
}

static void open_file(struct symtab *file, int fd, const char *path)
{
	*file = (struct symtab) { 0 };
	symtab_open(file, fd, 0);
	symtab_find_debug_file(file, "", path);
	symtab_finish(file);
}

static struct user_arguments arguments_at(struct symtab *file, uint64_t offset, bool is_entry)
{
	if (!is_entry)
		return (struct user_arguments) {
			.limit = "arguments are known only at a function's entry; fetch it there"
		};
	if (gelf_getclass(file->elf) != ELFCLASS64)
		return (struct user_arguments) {
			.limit = "the program has 32 bits; fetch it from the stack, as "
				 "+4($stack):u32"
		};
	return arguments_of_call(is_go_code(file, offset));
}

void uprobe_plan(struct uprobe *uprobe, const char *pattern, const char *values, bool is_return)
{
	const char *function = uprobe->target.name, *fault = NULL;
	struct symtab *file = &uprobe->target.file;
	struct user_arguments arguments;
	char *end, *spelt;
	uint64_t offset = strtoull(function, &end, 16);
	bool by_name = !starts_with(function, "0x") || *end;

	if (by_name)
		fault = locate_function(file, function, &offset);
	else
		check_offset(file, offset, pattern, is_return);
	if (fault) {
		uprobe->refusal = xasprintf("no function \"%s\" in %s can be probed; %s", function,
					    uprobe->target.path, fault);
		return;
	}
	arguments = arguments_at(file, offset,
				 !is_return && (by_name || function_start(file, offset) == offset));
	spelt = arguments_spell(&arguments, values, pattern);
	if (strstr(values, " " SP_FIELD "=") && is_go_code(file, offset))
		spelt = reconcat(spelt, spelt, GO_VALUES, NULL);
	if (is_return)
		plan_returns(uprobe, offset, spelt);
	else
		add_place(uprobe, by_name ? function_entry(file, offset) : offset, spelt);
	uprobe->has_no_frame = by_name || is_return;
	free(spelt);
}

void uprobe_free(struct uprobe *uprobe)
{
	user_target_close(&uprobe->target);
	vector_for_each(place, &uprobe->places)
		free(place->values);
	free(uprobe->places.at);
	free(uprobe->refusal);
	free(uprobe->left_out);
}

/* A line of uprobe_events is such as "r:group/name /usr/bin/program:0x1130". */
void uprobe_check_defined(const char *definitions, const char *system, const char *name)
{
	char *head = xasprintf("r:%s/%s ", system, name);

	for (const char *at = definitions; at && (at = strstr(at, head));) {
		const char *reader;
		struct symtab file;
		struct stat status;
		char *path;
		int fd;

		at += strlen(head);
		path = xstrndup(at, (strstr(at, ":0x") ?: at) - at);
		fd = open_regular(path, 0, &status);
		open_file(&file, fd, path);
		reader = known_stack_reader(&file);
		if (reader)
			die("%s:%s is the kernel's return probe, and could kill %s, since %s; "
			    "write uretprobe:%s:FUNCTION", system, name, path, reader, path);
		symtab_free(&file);
		close(fd);
		free(path);
	}
	free(head);
}
