// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/resolve.h"

/* What we keep in the decoder's cookies. */
enum { COOKIE_ID, COOKIE_VERSION, COOKIE_UNTIL = COOKIE_VERSION };

model_id resolve_task(struct resolver *resolver, struct stackring_task *task)
{
	struct model *model = resolver->model;

	if (!model_has(model, task->cookie[COOKIE_ID]))
		task->cookie[COOKIE_ID] = MODEL_ADD(model, KIND_TASK, task, task->local_pid,
						    task->local_tid, model_add_string(model, task->comm));
	return task->cookie[COOKIE_ID];
}

/* Modules come and go, so this also leaves the time up to which it holds in @resolver->until. */
static model_id kernel_frame(struct resolver *resolver, uint64_t address, bool exact, uint64_t time)
{
	uint64_t *cached = map_at(&resolver->kernel_frames[exact], address);
	uint64_t *until = map_at(&resolver->until[exact], address);
	struct sr_symbol symbol = { .address = address - !exact, .time = time };
	struct frame frame = { .address = address };
	struct model *model = resolver->model;
	char path[sizeof(symbol.module) + 2];

	if (model_has(model, *cached) && time <= *until)
		return *cached;
	*until = now_ns();
	if (!stackring_symbol(resolver->session, &symbol)) {
		*until = symbol.until;
		snprintf(path, sizeof(path), "[%s]",
			 *symbol.module ? symbol.module : "kernel.kallsyms");
		frame.object = MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, path), 0);
		frame.function = MODEL_ADD(model, KIND_FUNCTION, function,
					   model_add_string(model, symbol.name), frame.object);
		frame.offset = address - symbol.start;
	}
	*cached = model_add(model, KIND_FRAME, &frame, sizeof(frame));
	return *cached;
}

/* The frame beyond an interrupt's entry code is where it struck, and no return address. */
static bool is_entry_code(struct model *model, model_id frame)
{
	const char *name = model_frame_name(model, frame);

	return !strncmp(name, "asm_", 4) || !strcmp(name, "end_repeat_nmi");
}

model_id resolve_kernel_stack(struct resolver *resolver, struct stackring_stack *stack, uint64_t time)
{
	model_id frames[SR_DEPTH_MAX];

	if (!stack)
		return 0;
	if (model_has(resolver->model, stack->cookie[COOKIE_ID]) && time <= stack->cookie[COOKIE_UNTIL])
		return stack->cookie[COOKIE_ID];

	stack->cookie[COOKIE_UNTIL] = UINT64_MAX;
	for (uint32_t i = 0; i < stack->count; i++) {
		bool exact = i ? is_entry_code(resolver->model, frames[i - 1]) :
				 stack->flags & SR_STACK_EXACT;
		uint64_t until;

		frames[i] = kernel_frame(resolver, stack->frames[i], exact, time);
		until = map_get(&resolver->until[exact], stack->frames[i]);
		if (until < stack->cookie[COOKIE_UNTIL])
			stack->cookie[COOKIE_UNTIL] = until;
	}
	stack->cookie[COOKIE_ID] = model_add_stack(resolver->model, stack->flags, frames,
						   stack->count);
	return stack->cookie[COOKIE_ID];
}

static model_id name_user_stack(struct model *model, const struct stackring_stack *stack,
				struct process *process)
{
	uint32_t flags = stack->flags, depth;
	model_id frames[SR_DEPTH_MAX];

	for (depth = 0; depth < stack->count; depth++) {
		const struct mapping *mapping = NULL;
		uint64_t address = stack->frames[depth];
		bool exact = !depth && flags & SR_STACK_EXACT;

		if (process) {
			mapping = address_space_find(&process->now, address - !exact);
			/* Until an exec ends, the registers are still the old program's. */
			if (!mapping && !depth)
				mapping = address_space_find(&process->before_exec, address);
		}
		/* No code there: the walk took something else for a frame pointer. */
		if (process && !mapping && depth) {
			flags = (flags & ~SR_STACK_TRUNCATED) | SR_STACK_INCOMPLETE;
			break;
		}
		if (mapping && mapping->binary)
			frames[depth] = binary_frame(mapping->binary, model,
						     address - mapping->start + mapping->offset,
						     exact);
		else if (mapping)
			frames[depth] = jit_frame(&process->jit, model, address, exact);
		else
			frames[depth] = MODEL_ADD(model, KIND_FRAME, frame, .address = address);
	}
	return model_add_stack(model, flags, frames, depth);
}

/* The same addresses can mean other code in another process, or after a dlopen(). */
model_id resolve_user_stack(struct resolver *resolver, struct stackring_stack *stack,
			    struct process *process)
{
	uint64_t version = process ? process->version << 24 ^ jit_refresh(&process->jit) : 0;

	if (!model_has(resolver->model, stack->cookie[COOKIE_ID]) ||
	    stack->cookie[COOKIE_VERSION] != version) {
		stack->cookie[COOKIE_ID] = name_user_stack(resolver->model, stack, process);
		stack->cookie[COOKIE_VERSION] = version;
	}
	return stack->cookie[COOKIE_ID];
}

void resolve_pointer(struct resolver *resolver, uint64_t address, uint64_t time)
{
	model_id before, frame;

	/* Kernel and module images lie in the top 2 GiB. */
	if ((int64_t)address < INT32_MIN || (int64_t)address >= -4096)
		return;
	frame = kernel_frame(resolver, address, true, time);
	before = map_get(&resolver->pointers, address);
	if (frame != before) {
		MODEL_ADD(resolver->model, KIND_POINTER, pointer, frame);
		*map_at(&resolver->pointers, address) = frame;
	}
}

void resolver_free(struct resolver *resolver)
{
	for (int exact = 0; exact < 2; exact++) {
		map_clear(&resolver->kernel_frames[exact]);
		map_clear(&resolver->until[exact]);
	}
	map_clear(&resolver->pointers);
}
