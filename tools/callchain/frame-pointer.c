// SPDX-License-Identifier: GPL-2.0-only
#include "tools/callchain/frame-pointer.h"
#include "tools/unwind/prologue.h"

static bool has_unwind_data(struct dso *dso, uint64_t offset)
{
	const struct unwind_data *data = dso_unwind_data(dso);
	struct cfi_span span = { 0 };

	if (data)
		unwind_data_span(data, offset, &span);
	return data && !span_follows_frame_pointer(&span);
}

static bool code_has_frame(struct dso *dso, uint64_t offset, bool exact, bool has_called,
			   bool is_last)
{
	const struct image *image = &dso->binary.symtab.image;
	struct found_symbol symbol;
	bool is_named = binary_find_symbol(&dso->binary, offset, &symbol);
	uint64_t before = is_named ? symbol.into : MIN(offset, LOOK_BACK_MAX);
	const uint8_t *start = image_at(image, offset - before, before + 1);
	struct cursor code = { .at = start, .end = start ? start + before : NULL };
	struct cursor after = { .at = code.end, .end = image->bytes + image->size };

	/*
	 * A signal's handler seems to have been called from here, and the frame that was
	 * interrupted is left out.
	 */
	if (is_named && !strcmp(symbol.name, "__kernel_rt_sigreturn"))
		return false;
	/* The chain of frame pointers begins in _start, with a null. */
	if (is_last && is_named && !strcmp(symbol.name, "_start"))
		return true;
	/*
	 * A function that calls another has to save its return address, and arm64's ABI has it make
	 * a frame then.
	 */
	if (has_called && HAS_LINK)
		return true;
	if (!start || !before || (exact && is_in_epilogue(code, after)))
		return false;
	return (is_named ? prologue_length(code) : prologue_lies_before(code)) &&
	       image_is_intact(&dso->binary.symtab.image);
}

/* Returns whether a frame in a file keeps its frame pointer. Each frame is examined only once. */
static bool is_sound(const struct user_frame *frame, bool all_chained, bool is_first, bool is_last)
{
	struct dso *dso = frame->mapping->dso;
	uint64_t offset = user_frame_offset(frame);
	uint64_t *verdict = map_at(&dso->names.sound, offset << 4 | is_first << 3 |
				   frame->exact << 2 | all_chained << 1 | is_last);

	if (!*verdict)
		*verdict = 1 + ((!all_chained && has_unwind_data(dso, offset)) ||
				code_has_frame(dso, offset, frame->exact,
					       !frame->exact && !is_first, is_last));
	return *verdict - 1;
}

bool may_have_skipped(const struct user_stack *stack, struct jits *jits, struct jit_place place)
{
	/* The last of a stack that was cut has led nowhere. */
	uint32_t count = stack->count - (stack->flags & SR_STACK_TRUNCATED && stack->count);

	for (uint32_t i = !!(stack->flags & SR_STACK_AT_ENTRY); i < count; i++) {
		const struct user_frame *frame = &stack->frames[i];
		const struct dso *dso = frame->mapping ? dso_needed(frame->mapping->dso) : NULL;
		bool in_file = dso && dso->binary.symtab.segments.count;

		place.address = frame->address - !frame->exact;
		if (in_file &&
		    is_sound(frame, stack->flags & STACK_ALL_CHAINED, !i, i + 1 == stack->count))
			continue;
		if (!frame->mapping || !jits_has_frame(jits, place, frame->exact, in_file))
			return true;
	}
	return false;
}
