// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>

#include "tools/symbolize/srcline.h"

struct srcline_file {
	const struct symtab *symtab;
	struct kernel_debug kernel;	/* in place of that */
	char *module;			/* with that; empty for the kernel itself */
	Dwarf *dwarf;			/* NULL if there is nothing to be had */
	struct debug_file shared;
	Elf *shared_elf;
	Dwarf *shared_dwarf;
	uint64_t lacks_scopes;		/* for so many frames */
};

struct frames {
	model_id at[SR_DEPTH_MAX];
	size_t count;
	bool cut;
};

static void open_kernel_file(struct srclines *srclines, struct srcline_file *file, const char *path,
			     const char *build_id)
{
	const struct kernel_debug *debug = &file->kernel;
	const char *name;

	file->module = model_module_name(path);
	name = *file->module ? file->module : "the kernel";
	kernel_debug_open(&file->kernel, &srclines->places, file->module, build_id);
	file->dwarf = debug->dwarf;
	if (file->dwarf || !strcmp(file->module, "bpf") ||
	    !strncmp(file->module, "__builtin", strlen("__builtin")))
		return;
	if (!*build_id &&
	    (srclines->places.vmlinux || srclines->places.search->folders->items.count))
		warn("no source lines for %s: the trace has no build id to check a file against; "
		     "record it again", name);
	else if (debug->rejected && debug->is_stale)
		warn("no source lines for %s: %s is of another build than %s; "
		     "give that one's folder with --debug-dir", name, debug->rejected, build_id);
	else if (debug->rejected)
		say("no source lines for %s: %s has no debug information; "
		    "install its debug package, or keep it unstripped", name, debug->rejected);
	else if (*build_id)
		say("no source lines for %s: no file here has its build id; %s", name,
		    *file->module ? "give the folder of its .ko with --debug-dir" :
		    "install its debug package, or give --vmlinux");
}

/* dwz moves what a package's files have in common into one more. */
static void open_shared_part(struct srclines *srclines, struct srcline_file *file)
{
	char build_id[BUILD_ID_TEXT];
	const char *path;
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &path, &id);

	if (size <= 0)
		return;
	format_build_id(id, size, build_id);
	if (!debug_search_open(srclines->places.search, &file->shared, build_id, path, DEBUG_LINES))
		return;
	file->shared_elf = image_elf(&file->shared.image);
	file->shared_dwarf = dwarf_begin_elf(file->shared_elf, DWARF_C_READ, NULL);
	if (file->shared_dwarf)
		dwarf_setalt(file->dwarf, file->shared_dwarf);
}

static struct srcline_file *srcline_file(struct srclines *srclines, model_id id, bool is_kernel)
{
	const struct object *object = model_object(srclines->model, id);
	const char *path = model_string(srclines->model, object->path);
	const char *build_id = model_string(srclines->model, object->build_id);
	uint64_t *cached = map_at(&srclines->files, id);
	struct srcline_file *file = (struct srcline_file *)*cached;

	if (file)
		return file;
	file = xcalloc(1, sizeof(*file));
	*cached = (uintptr_t)file;
	if (is_kernel && *path == '[')
		open_kernel_file(srclines, file, path, build_id);
	if (*path != '/')
		return file;
	file->symtab = &later_binary(srclines->later, id)->symtab;
	file->dwarf = dwarf_begin_elf(file->symtab->elf, DWARF_C_READ, NULL);
	if (file->dwarf)
		open_shared_part(srclines, file);
	else if (*build_id && srclines->places.search->folders->items.count)
		say("no source lines for %s: no file under --debug-dir has its build id, %s, and "
		    "lines that elfutils can read", path, build_id);
	else if (*build_id)
		say("no source lines for %s: no file here has both its build id and lines; "
		    "use --debug-dir or --debuginfod", path);
	else
		say("no source lines for %s: it has no build id to find a file by; "
		    "link it with --build-id", path);
	return file;
}

/* Not every compiler writes the table of addresses that dwarf_addrdie() needs. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
	Dwarf_CU *next = NULL;

	if (dwarf_addrdie(dwarf, address, unit))
		return true;
	while (!dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL)) {
		if (dwarf_haspc(unit, address) > 0)
			return true;
	}
	return false;
}

static void push(struct frames *frames, struct model *model, const struct frame *frame)
{
	if (frames->count == SR_DEPTH_MAX)
		frames->cut = true;
	else
		frames->at[frames->count++] = model_add(model, KIND_FRAME, frame, sizeof(*frame));
}

static uint64_t number_of(Dwarf_Die *die, int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

static const char *die_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)) ?:
	       dwarf_diename(die) ?: "[inlined]";
}

/* With split DWARF, the unit in the program is a skeleton, and the scopes are in a .dwo file. */
static Dwarf_Die unit_with_scopes(const Dwarf_Die *unit)
{
	Dwarf_Die split;
	uint8_t type;

	return !dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	       type == DW_UT_skeleton && split.addr ? split : *unit;
}

struct scopes {
	Dwarf_Die inlined[SR_DEPTH_MAX];	/* outermost first */
	size_t count;
};

/*
 * Finds the inlined calls under @parent that hold @address, and says whether any scope does.
 * dwarf_getscopes() fails if an inlined function is declared in another unit, as with LTO.
 */
static bool find_scopes(struct scopes *scopes, Dwarf_Die *parent, uint64_t address, int nesting)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end && nesting < SR_DEPTH_MAX;
	     end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (dwarf_haspc(&die, address) > 0) {
			if (tag == DW_TAG_inlined_subroutine)
				scopes->inlined[scopes->count++] = die;
			find_scopes(scopes, &die, address, nesting + 1);
			return true;
		}
		/*
		 * A method, a lambda or a nested function lies inside what does not hold its code.
		 */
		if (!scopes->count && tag != DW_TAG_inlined_subroutine &&
		    tag != DW_TAG_enumeration_type && dwarf_haschildren(&die) > 0 &&
		    find_scopes(scopes, &die, address, nesting + 1))
			return true;
	}
	return false;
}

/*
 * Pushes the functions inlined at @address, innermost first, and moves @frame to their call. Fails
 * if the unit's scopes are missing, since @frame's line may then be that of another function.
 */
static bool push_inlined(struct frames *frames, struct model *model, Dwarf_Die *unit,
			 uint64_t address, struct frame *frame)
{
	Dwarf_Die whole = unit_with_scopes(unit);
	Dwarf_Files *files = NULL;
	struct scopes scopes;
	uint8_t type = 0;

	scopes.count = 0;
	dwarf_cu_info(whole.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type == DW_UT_skeleton)
		return false;
	find_scopes(&scopes, &whole, address, 0);
	if (dwarf_getsrcfiles(unit, &files, NULL))
		return false;
	while (scopes.count--) {
		Dwarf_Die *call = &scopes.inlined[scopes.count];
		struct frame inlined = *frame;

		inlined.function = model_add_function(model, die_name(call), frame->object);
		inlined.inlined = 1;
		push(frames, model, &inlined);
		frame->file = model_add_string(model, dwarf_filesrc(files,
				number_of(call, DW_AT_call_file), NULL, NULL) ?: "");
		frame->line = number_of(call, DW_AT_call_line);
	}
	return true;
}

static bool find_address(const struct model *model, struct srcline_file *file,
			 const struct frame *frame, bool exact, uint64_t *address)
{
	const char *function = model_string(model, model_function(model, frame->function)->name);

	if (!file->module)
		return symtab_address(file->symtab, frame->address - !exact, address);
	if (!kernel_debug_address(&file->kernel, function, frame->address - frame->offset, address))
		return false;
	*address += frame->offset - (!exact && frame->offset);
	return true;
}

/*
 * On arm64 a kernel function's lines begin after the instructions that are kept for its hook. So
 * this moves *@address past those, if it is at such an @offset.
 */
static Dwarf_Line *line_at(Dwarf_Die *unit, uint64_t *address, uint64_t offset)
{
	const uint64_t instruction = 4, hook_end = 3 * instruction, start = *address - offset;
	Dwarf_Line *line = dwarf_getsrc_die(unit, *address);
	Dwarf_Addr from;

	if (offset > hook_end)
		return line;
	/* For a return address, @start is a byte early. */
	for (uint64_t at = start + 1 + 2 * instruction; at <= start + 1 + hook_end;
	     at += instruction) {
		if (line && !dwarf_lineaddr(line, &from) && from >= start)
			break;
		*address = at;
		line = dwarf_getsrc_die(unit, at);
	}
	return line;
}

static void expand(struct srclines *srclines, struct frames *frames, struct frame frame, bool exact,
		   bool is_kernel)
{
	struct srcline_file *file = srcline_file(srclines, frame.object, is_kernel);
	Dwarf_Line *line = NULL;
	uint64_t address;
	Dwarf_Die unit;
	int number;

	if (file->dwarf && find_address(srclines->model, file, &frame, exact, &address) &&
	    find_unit(file->dwarf, address, &unit))
		line = line_at(&unit, &address, file->module ? frame.offset : UINT64_MAX);
	if (line && !dwarf_lineno(line, &number)) {
		struct frame placed = frame;

		placed.file = model_add_string(srclines->model,
					       dwarf_linesrc(line, NULL, NULL) ?: "");
		placed.line = number;
		if (push_inlined(frames, srclines->model, &unit, address, &placed))
			frame = placed;
		else if (!file->lacks_scopes++)
			warn("some source lines of %s are left out: its .dwo files are not where "
			     "it was built", model_string(srclines->model,
					model_object(srclines->model, frame.object)->path));
	}
	push(frames, srclines->model, &frame);
}

/* Its line was taken at the event. */
static void push_python(struct frames *frames, struct model *model, struct frame frame)
{
	if (frame.line)
		frame.file = model_object(model, frame.object)->path;
	push(frames, model, &frame);
}

model_id srclines_add(struct srclines *srclines, model_id id, bool is_kernel)
{
	const struct stack *stack = model_stack(srclines->model, id);
	uint64_t *cached = map_at(&srclines->stacks, id);

	if (id && !*cached) {
		struct frames frames = { 0 };
		bool exact = stack->flags & SR_STACK_EXACT;

		for (size_t i = 0; i < model_depth(srclines->model, id); i++) {
			struct frame frame = *model_frame(srclines->model, stack->frames[i]);

			if (is_python_frame(srclines->model, stack->frames[i]))
				push_python(&frames, srclines->model, frame);
			else
				expand(srclines, &frames, frame, exact, is_kernel);
			exact = is_kernel &&
				is_entry_code(model_frame_name(srclines->model, stack->frames[i]));
		}
		*cached = model_add_stack(srclines->model,
					  stack->flags | (frames.cut ? SR_STACK_TRUNCATED : 0),
					  frames.at, frames.count);
	}
	return *cached;
}

static bool has_lines_of(const struct srclines *srclines, const char *module)
{
	map_for_each(entry, &srclines->files) {
		const struct srcline_file *file = (const struct srcline_file *)entry->value;

		if (file->dwarf && file->module && !strcmp(file->module, module))
			return true;
	}
	return false;
}

/* A trace may have two builds of one module, and the folder only the later. */
void srclines_check(const struct srclines *srclines)
{
	map_for_each(entry, &srclines->files) {
		const struct srcline_file *file = (const struct srcline_file *)entry->value;

		if (!file->dwarf && file->kernel.was_given && file->kernel.is_stale &&
		    !has_lines_of(srclines, file->module))
			die("%s is stale: it is not the build that was recorded; record again, "
			    "or leave its folder out of --debug-dir", file->kernel.rejected);
	}
}

void srclines_free(struct srclines *srclines)
{
	map_for_each(entry, &srclines->files) {
		struct srcline_file *file = (struct srcline_file *)entry->value;

		dwarf_end(file->module ? NULL : file->dwarf);
		kernel_debug_close(&file->kernel);
		free(file->module);
		dwarf_end(file->shared_dwarf);
		elf_end(file->shared_elf);
		debug_file_close(&file->shared);
		free(file);
	}
	map_clear(&srclines->files);
	map_clear(&srclines->stacks);
	debug_places_free(&srclines->places);
}
