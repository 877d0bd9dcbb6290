// SPDX-License-Identifier: GPL-2.0-only
#include "tools/symbolize/symbolize.h"

model_id symbolize_object(struct model *model, const struct binary *binary)
{
	const struct symtab *symtab = &binary->symtab;
	const GElf_Phdr *code = symtab->segments.count ? symtab->segments.at : &(GElf_Phdr) { 0 };

	return MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, binary->path),
			 model_add_string(model, symtab->build_id), code->p_vaddr, code->p_offset,
			 symtab->code_size, symtab->is_program);
}

/* Returns the offset at which the unwind data begins the function that has @offset, or 0. */
static uint64_t function_start(struct binary *binary, uint64_t offset)
{
	const struct unwind_data *data = binary_unwind_data(binary);
	struct cfi_span span = { 0 };

	if (data) {
		unwind_data_span(data, offset, &span);
		image_note_faults(&binary->symtab.image);
	}
	return span.described && !span.borrowed ? offset - (span.address - span.fde.start) : 0;
}

model_id symbolize(struct model *model, struct binary *binary, struct frame frame, bool exact)
{
	struct found_symbol symbol;

	if (binary_find_symbol(binary, frame.address - !exact, &symbol)) {
		frame.function = model_add_function(model, symbol.name, frame.object);
		frame.offset = symbol.into + !exact;
	} else {
		frame.start = function_start(binary, frame.address - !exact);
	}
	return model_add(model, KIND_FRAME, &frame, sizeof(frame));
}
