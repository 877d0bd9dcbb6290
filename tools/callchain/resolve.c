// SPDX-License-Identifier: GPL-2.0-only
#include "tools/callchain/resolve.h"

#define STRING_MAX 256

model_id resolve_task(struct resolver *resolver, struct stackring_task *task)
{
	struct model *model = resolver->model;

	if (!model_has(model, task->cookie[COOKIE_ID]))
		task->cookie[COOKIE_ID] = MODEL_ADD(model, KIND_TASK,
						    task, task->local_pid, task->local_tid,
						    model_add_string(model, task->comm));
	return task->cookie[COOKIE_ID];
}

/* The padding before a function has a symbol of its own, but counts as part of that function. */
static void skip_padding(struct sr_symbol *symbol)
{
	const size_t prefix = strlen("__pfx_");

	if (starts_with(symbol->name, "__pfx_") || starts_with(symbol->name, "__cfi_")) {
		memmove(symbol->name, symbol->name + prefix, sizeof(symbol->name) - prefix);
		symbol->start += symbol->length;
	}
}

void resolve_kernel_function(struct resolver *resolver, const struct sr_symbol *symbol,
			     struct frame *frame)
{
	char path[sizeof(symbol->module) + 2] = "[", build_id[BUILD_ID_TEXT];
	struct model *model = resolver->model;

	resolver->machine->ops->build_id(resolver->machine, *symbol, build_id);
	strcpy(stpcpy(path + 1, *symbol->module ? symbol->module : "kernel.kallsyms"), "]");
	frame->object = MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, path),
				  model_add_string(model, build_id));
	frame->function = MODEL_ADD(model, KIND_FUNCTION, function,
				    model_add_string(model, symbol->name), frame->object);
}

static __noinline const struct kernel_frame *name_kernel_frame(struct resolver *resolver,
							       uint64_t address, bool exact,
							       uint64_t time)
{
	struct sr_symbol symbol = {
		.size = sizeof(symbol), .address = address - !exact, .time = time
	};
	uint64_t *number = map_at(&resolver->by_address[exact], address);
	struct kernel_frame known = { 0 };
	struct frame frame = { .address = address };
	struct machine *machine = resolver->machine;

	if (machine->ops->symbol(machine, &symbol)) {
		skip_padding(&symbol);
		resolve_kernel_function(resolver, &symbol, &frame);
		known.is_named = true;
		known.is_ours = !strncmp(symbol.name, "perf_event_mmap", strlen("perf_event_mmap"));
		known.is_entry_code = is_entry_code(symbol.name);
		frame.offset = address > symbol.start ? address - symbol.start : 0;
	}
	known.until = symbol.until;
	known.id = model_add(resolver->model, KIND_FRAME, &frame, sizeof(frame));
	*number = *number ?: 1 + vector_push(&resolver->kernel_frames, known);
	resolver->kernel_frames.at[*number - 1] = known;
	return &resolver->kernel_frames.at[*number - 1];
}

/* The result is valid until the next call. */
static inline const struct kernel_frame *kernel_frame(struct resolver *resolver, uint64_t address,
						      bool exact, uint64_t time)
{
	uint64_t number = map_get(&resolver->by_address[exact], address);
	const struct kernel_frame *known = number ? &resolver->kernel_frames.at[number - 1] : NULL;

	return known && model_has(resolver->model, known->id) && time <= known->until ? known :
	       name_kernel_frame(resolver, address, exact, time);
}

/* Is @address, which was in the link register, in a caller of the frame @first? */
static bool is_caller(struct resolver *resolver, uint64_t address, model_id first, uint64_t time)
{
	model_id link = kernel_frame(resolver, address, true, time)->id;
	struct model *model = resolver->model;
	const char *name = model_frame_name(model, link), *callee = model_frame_name(model, first);
	size_t length = function_name_length(name);

	/* No call returns to a symbol's start, but a return hook puts its trampoline's there. */
	if (!model_frame(model, link)->offset)
		return false;
	/* A function's cold part has a symbol of its own. */
	if (strstr(name, ".cold") || strstr(callee, ".cold"))
		return length != function_name_length(callee) || strncmp(name, callee, length);
	return model_frame(model, link)->function != model_frame(model, first)->function;
}

model_id resolve_kernel_stack(struct resolver *resolver, struct stackring_stack *stack,
			      uint64_t time)
{
	model_id frames[SR_DEPTH_MAX];
	bool is_ours = false, is_named = true;
	uint32_t flags, count = 0;

	if (!stack)
		return 0;
	if (model_has(resolver->model, stack->cookie[COOKIE_ID]) &&
	    time <= stack->cookie[COOKIE_UNTIL])
		return stack->cookie[COOKIE_ID];

	*frames = 0;
	stack->cookie[COOKIE_UNTIL] = UINT64_MAX;
	for (uint32_t i = 0, exact = !!(stack->flags & SR_STACK_EXACT); i < stack->count; i++) {
		const struct kernel_frame *frame;

		if (i == 1 && stack->flags & SR_STACK_LINKED &&
		    !is_caller(resolver, stack->frames[i], *frames, time))
			continue;
		frame = kernel_frame(resolver, stack->frames[i], exact, time);
		frames[count++] = frame->id;
		exact = frame->is_entry_code;
		is_ours |= frame->is_ours;
		is_named &= frame->is_named;
		if (frame->until < stack->cookie[COOKIE_UNTIL])
			stack->cookie[COOKIE_UNTIL] = frame->until;
	}
	/*
	 * ORC does not know generated code. If every frame has a name, that code was BPF's, which
	 * keeps frame pointers.
	 */
	flags = stack->flags & ~(SR_STACK_CHAINED | (stack->flags & SR_STACK_CHAINED &&
						     is_named ? SR_STACK_INCOMPLETE : 0));
	stack->cookie[COOKIE_ID] = model_add_stack(resolver->model, flags & ~SR_STACK_LINKED,
						   frames, count);
	if (is_ours)
		*map_at(&resolver->own_stacks, stack->cookie[COOKIE_ID]) = true;
	return stack->cookie[COOKIE_ID];
}

static model_id push_frame(struct model *model, model_id frame, model_id stack)
{
	const struct stack *callers = model_stack(model, stack);
	size_t depth = model_depth(model, stack), kept = depth - (depth == SR_DEPTH_MAX);
	model_id frames[SR_DEPTH_MAX] = { frame };

	memcpy(frames + 1, callers->frames, kept * sizeof(*frames));
	return model_add_stack(model, callers->flags | SR_STACK_EXACT |
			       (kept < depth || !stack ? SR_STACK_TRUNCATED : 0), frames, 1 + kept);
}

model_id resolve_returned(struct resolver *resolver, model_id stack, uint64_t *function,
			  uint64_t time, bool needs_stack)
{
	model_id frame = kernel_frame(resolver, *function, true, time)->id;

	*function -= model_frame(resolver->model, frame)->offset;
	return stack || needs_stack ? push_frame(resolver->model, frame, stack) : 0;
}

model_id resolve_overdue(struct resolver *resolver, model_id stack)
{
	struct frame frame = { 0 };

	resolve_kernel_function(resolver, &(struct sr_symbol) { .name = OVERDUE_FRAME }, &frame);
	return push_frame(resolver->model,
			  model_add(resolver->model, KIND_FRAME, &frame, sizeof(frame)), stack);
}

const struct function *resolve_function(struct resolver *resolver, uint64_t address, uint64_t time)
{
	model_id frame = kernel_frame(resolver, address, true, time)->id;

	return model_function(resolver->model, model_frame(resolver->model, frame)->function);
}

const char *resolve_function_name(struct resolver *resolver, uint64_t address, uint64_t time)
{
	return model_string(resolver->model, resolve_function(resolver, address, time)->name);
}

model_id resolve_callers(struct resolver *resolver, model_id stack)
{
	const struct stack *whole = model_stack(resolver->model, stack);
	size_t depth = model_depth(resolver->model, stack);

	if (depth < 2)
		return stack;
	return model_add_stack(resolver->model, whole->flags & ~SR_STACK_EXACT, whole->frames + 1,
			       depth - 1);
}

/* Modules take turns at an address, so its string is read once for each @symbol that it has. */
static model_id string_frame(struct resolver *resolver, uint64_t address, model_id symbol)
{
	char text[STRING_MAX + 1] = "";
	uint64_t *known = map_at(&resolver->strings, symbol);

	if (!*known) {
		resolver->machine->ops->read(resolver->machine, address, text, STRING_MAX);
		*known = MODEL_ADD(resolver->model, KIND_FRAME, frame, .address = address,
				   .file = model_add_string(resolver->model, text));
	}
	return *known;
}

void resolve_address(struct resolver *resolver, uint64_t address, uint64_t time,
		     struct pointer_field *field)
{
	const struct kernel_frame *known = kernel_frame(resolver, address, true, time);
	model_id before, frame = known->id;

	*seen_pointer(resolver, address, field) = (struct seen_pointer) {
		.address = address, .frame = known->until == UINT64_MAX ? frame : 0
	};
	frame = field->is_string ? string_frame(resolver, address, frame) : frame;
	before = map_get(&resolver->pointers, address);
	if (frame != before) {
		MODEL_ADD(resolver->model, KIND_POINTER, pointer, frame,
			  before ? resolver->model->entries.count : 0);
		*map_at(&resolver->pointers, address) = frame;
	}
}

void resolver_free(struct resolver *resolver)
{
	map_clear(&resolver->by_address[0]);
	map_clear(&resolver->by_address[1]);
	free(resolver->kernel_frames.at);
	map_clear(&resolver->pointers);
	map_clear(&resolver->strings);
	map_clear(&resolver->own_stacks);
	free(resolver->late.at);
	pythons_free(&resolver->pythons);
}
