// SPDX-License-Identifier: GPL-2.0-only
#include "tools/symbolize/later.h"

/*
 * A trace of the first format does not say where the code lay in its file. A linker puts it at the
 * first offset after the segment before that agrees with its address, within its alignment.
 */
static bool infer_code_offset(Elf *elf, uint64_t *offset)
{
	GElf_Phdr segment;

	*offset = 0;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		*offset += (segment.p_vaddr - *offset) % (segment.p_align ?: 1);
		if (segment.p_flags & (PF_X | PF_W))
			return segment.p_flags & PF_X;
		*offset += segment.p_memsz;
	}
	return false;
}

/* objcopy leaves a debug file the addresses of the segments, but not their offsets. */
static void restore_offsets(struct symtab *symtab, const struct object *object)
{
	GElf_Phdr *code = symtab->segments.at;
	uint64_t offset = object->code_offset;

	if (!symtab->segments.count || code->p_filesz == code->p_memsz)
		return;
	symtab->segments.count = object->code_size ? object->code_address == code->p_vaddr :
				 infer_code_offset(symtab->elf, &offset);
	code->p_offset = offset;
	code->p_filesz = code->p_memsz;
	symtab->code_start = code->p_vaddr;
	symtab->code_size = code->p_memsz;
}

struct binary *later_binary(struct later *later, model_id id)
{
	const struct object *object = model_object(later->model, id);
	const char *path = model_string(later->model, object->path);
	uint64_t *known = map_at(&later->binaries, id);
	struct debug_file file;
	struct binary *binary;

	if (*known)
		return (struct binary *)*known;
	binary = xmalloc(sizeof(*binary));
	*known = (uintptr_t)binary;
	binary_init(binary, path, -1);
	binary->debug_file_sought = true;
	/* What a debug file's headers say of its unwind data is left over from the program. */
	binary->unwind_data_opened = true;
	if (!debug_search_open(later->search, &file, model_string(later->model, object->build_id),
			       path, later->wanted))
		return binary;
	free(file.path);
	binary->fd = file.image.fd;
	binary->symtab.image = file.image;
	symtab_open_image(&binary->symtab);
	restore_offsets(&binary->symtab, object);
	return binary;
}

/* A label before the start that the unwind data gave is another function's. */
static model_id name_frame(struct later *later, model_id id, bool exact)
{
	struct frame frame = *model_frame(later->model, id);
	struct binary *binary = later_binary(later, frame.object);
	uint64_t place = frame.address - (!exact && frame.address != frame.start);
	struct found_symbol symbol;

	if (!binary->symtab.segments.count || !binary_find_symbol(binary, place, &symbol) ||
	    (symbol.is_label && place - symbol.into < frame.start))
		return id;
	frame.function = model_add_function(later->model, symbol.name, frame.object);
	frame.offset = symbol.into + frame.address - place;
	frame.start = 0;
	return model_add(later->model, KIND_FRAME, &frame, sizeof(frame));
}

static __noinline model_id name_stack(struct later *later, model_id id)
{
	const struct stack *stack = model_stack(later->model, id);
	size_t depth = model_depth(later->model, id);
	model_id frames[SR_DEPTH_MAX];

	for (size_t i = 0; i < depth; i++) {
		const struct frame *frame = model_frame(later->model, stack->frames[i]);
		bool exact = !i && stack->flags & SR_STACK_EXACT;
		uint64_t *named;

		frames[i] = stack->frames[i];
		if (frame->function || !frame->object)
			continue;
		named = map_at(&later->frames, frames[i] * 2 + exact);
		*named = *named ?: name_frame(later, frames[i], exact);
		frames[i] = *named;
	}
	return model_add_stack(later->model, stack->flags, frames, depth);
}

model_id later_name_stack(struct later *later, model_id user)
{
	uint64_t *named = map_at(&later->stacks, user);

	if (user && !*named)
		*named = name_stack(later, user);
	return *named;
}

void later_free(struct later *later)
{
	map_for_each(entry, &later->binaries) {
		binary_free((struct binary *)entry->value);
		free((void *)entry->value);
	}
	map_clear(&later->binaries);
	map_clear(&later->frames);
	map_clear(&later->stacks);
}
