// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's return probe puts its own address in place of the function's return address, in
 * every process that runs the file. That kills a program which reads its own stack, as Go's runtime
 * and C++'s exceptions do. So a uretprobe is made of ordinary probes on the return instructions,
 * and the kernel's is left for a tail call in a program that has no means to look.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "tools/record/uprobe.h"
#include "tools/symbols/dynamic.h"
#include "tools/symbols/locate.h"
#include "tools/unwind/function-body.h"

#ifdef __aarch64__
#define RESULT_REGISTER "%x0"
#else
#define RESULT_REGISTER "%ax"
#endif

static bool matches_any(const char *const *globs, const char *name)
{
	while (*globs && fnmatch(*globs, name, 0))
		globs++;
	return *globs;
}

/* The first symbol that matches, defined or not, as a short_text(); or NULL. */
static const char *find_any_symbol(const struct symtab *file, const char *const *globs)
{
	vector_for_each(table, &file->tables) {
		for (uint32_t number = 1; number < table->count; number++) {
			const struct symbol symbol = { .table = table, .entry = read_entry(table, number) };
			size_t length;
			const char *name = name_of(&symbol, &length);

			name = short_text("%.*s", (int)length, name);
			if (matches_any(globs, name))
				return short_text("%.*s", (int)strcspn(name, "@"), name);
		}
	}
	return NULL;
}

/* What is known to read this file's return addresses, as a clause; or NULL. */
static const char *known_stack_reader(const struct symtab *file)
{
	static const char *const throwing[] = {
		"__cxa_throw*", "__cxa_rethrow*", "__gxx_personality*", "rust_eh_personality*", NULL
	};
	GElf_Shdr section;

	if (find_section(file->elf, ".go.buildinfo", &section) ||
	    find_section(file->elf, ".gopclntab", &section))
		return "Go's runtime reads its return addresses";
	if (find_any_symbol(file, throwing))
		return "its exceptions read its return addresses";
	return NULL;
}

/* Likewise, for all that may. */
static const char *possible_stack_reader(const struct symtab *file)
{
	static const char *const readers[] = {
		"_Unwind_*", "_U[Lx]*_step*", "unw_*", "backtrace*", "pthread_cancel*", "pthread_exit*",
		"*context", "*context@*", "dl*open*", "dl*sym*", NULL
	};
	static const char *const plain_libraries[] = {
		"libc.so*", "libm.so*", "libpthread.so*", "librt.so*", "libdl.so*", "ld-linux*", NULL
	};
	const char *name = find_any_symbol(file, readers);
	GElf_Shdr section;

	if (!file->is_program)
		return "any program that uses this library may read its return addresses";
	if (name)
		return short_text("it may read its return addresses, by %s", name);
	if (find_section(file->elf, ".gcc_except_table", &section) || !dynamic_needed(&file->image, file->elf, 0))
		return "it may have an unwinder that reads its return addresses";
	for (size_t i = 0; (name = dynamic_needed(&file->image, file->elf, i)); i++) {
		if (!matches_any(plain_libraries, name))
			return short_text("%.24s may read its return addresses", name);
	}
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

static void plan_returns(struct uprobe *uprobe, struct symtab *file, uint64_t entry, const char *pattern,
			 const char *fetch)
{
	struct returns returns = function_returns(file, entry);
	const char *reader;

	if (!returns.obstacle) {
		vector_for_each(place, &returns.places)
			vector_push(&uprobe->places, *place);
		uprobe->fetch = with_result_register(fetch);
		uprobe->has_no_frame = true;
		free(returns.places.at);
		return;
	}
	reader = known_stack_reader(file);
	if (!reader)
		reader = returns.reads_return_address ? "it reads its return address" :
							possible_stack_reader(file);
	if (reader)
		die("cannot make %s: %s. The kernel's return probe could kill the program, since %s. Probe the return of its caller or its callee, or its entry with uprobe:",
		    pattern, returns.obstacle, reader);
	vector_push(&uprobe->places, entry);
	uprobe->fetch = xstrdup(fetch);
	uprobe->by_kernel = true;
	free(returns.places.at);
	free(returns.obstacle);
}

/* A breakpoint in data or inside an instruction would change what the program does. */
static void check_offset(struct symtab *file, uint64_t offset, const char *pattern, bool is_return)
{
	uint64_t start;

	if (!symtab_address(file, offset, &start))
		die("%s: the file has no code at that offset; \"objdump -dF\" shows the offsets of its functions",
		    pattern);
	start = is_return ? function_start(file, offset) : instruction_start(file, offset);
	if (start != offset)
		die("%s lies inside %s, and would corrupt the program; that begins at %#" PRIx64, pattern,
		    is_return ? "a function" : "an instruction", start);
}

static void open_file(struct symtab *file, int fd, const char *path)
{
	*file = (struct symtab) { 0 };
	symtab_open(file, fd, 0);
	symtab_find_debug_file(file, "", path);
	symtab_finish(file);
}

struct uprobe uprobe_plan(const char *pattern, const char *target, const char *fetch, bool is_return)
{
	char *path = xstrdup(target), *function = strrchr(path, ':'), *end;
	struct uprobe uprobe = { 0 };
	const char *fault = NULL;
	struct symtab file;
	uint64_t offset;
	bool by_name;

	if (!function || !function[1])
		die_usage("%s names no function; write uprobe:PATH:FUNCTION", pattern);
	*function++ = '\0';
	uprobe.fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (uprobe.fd < 0)
		die("%s: cannot open %s: %m; give the path of a program or a library", pattern, path);
	open_file(&file, uprobe.fd, path);
	offset = strtoull(function, &end, 16);
	by_name = !starts_with(function, "0x") || *end;
	if (by_name)
		fault = locate_function(&file, function, &offset);
	else
		check_offset(&file, offset, pattern, is_return);
	if (fault)
		die("%s: no function \"%s\" in %s can be probed; %s", pattern, function, path, fault);

	if (is_return) {
		plan_returns(&uprobe, &file, offset, pattern, fetch);
	} else {
		vector_push(&uprobe.places, by_name ? function_entry(&file, offset) : offset);
		uprobe.fetch = xstrdup(fetch);
		uprobe.has_no_frame = by_name;
	}
	symtab_free(&file);
	free(path);
	return uprobe;
}

void uprobe_free(struct uprobe *uprobe)
{
	close(uprobe->fd);
	free(uprobe->places.at);
	free(uprobe->fetch);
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
			die("%s:%s is the kernel's return probe, and could kill %s, since %s; write uretprobe:%s:FUNCTION",
			    system, name, path, reader, path);
		symtab_free(&file);
		close(fd);
		free(path);
	}
	free(head);
}
