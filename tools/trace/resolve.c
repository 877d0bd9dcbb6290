// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/resolve.h"
#include "tools/trace/unwind.h"

/* The kernel and its modules lie above this, and what kmalloc() gives lies below. */
#ifdef __x86_64__
#define IMAGES_START 0xffffffff80000000
#else
#define IMAGES_START 0xffff800000000000
#endif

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
	struct sr_symbol symbol = { .size = sizeof(symbol), .address = address - !exact, .time = time };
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

	return !strncmp(name, "asm_", 4) || !strcmp(name, "end_repeat_nmi") ||
	       (!strncmp(name, "el1h_64_", 8) && !strstr(name, "_handler"));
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

static model_id name_user_frame(struct model *model, struct user_frame frame, struct process *process)
{
	/* A trampoline was never called, so the byte before it belongs to something else. */
	frame.exact |= frame.signal;
	if (!frame.mapping)
		return MODEL_ADD(model, KIND_FRAME, frame, .address = frame.address);
	if (!frame.mapping->binary)
		return jit_frame(&process->jit, model, frame.address, frame.exact);
	return binary_frame(frame.mapping->binary, model, user_frame_offset(&frame) + !frame.exact,
			    frame.exact);
}

static model_id name_user_stack(struct model *model, struct user_stack *stack, struct process *process)
{
	model_id frames[SR_DEPTH_MAX];

	/* Until an exec ends, the registers are still the old program's. */
	if (process && !stack->frames->mapping)
		stack->frames->mapping = address_space_find(&process->before_exec, stack->frames->address);
	for (uint32_t i = 0; i < stack->count; i++)
		frames[i] = name_user_frame(model, stack->frames[i], process);
	return model_add_stack(model, stack->flags, frames, stack->count);
}

/* A copy that runs out early is no disagreement, so long as it agrees that far. */
static bool agrees(const struct user_stack *replayed, const struct user_stack *unwound)
{
	if (unwound->count > replayed->count ||
	    (!(unwound->flags & SR_STACK_INCOMPLETE) &&
	     (unwound->count != replayed->count ||
	      (unwound->flags ^ replayed->flags) & ~SR_STACK_EXACT)))
		return false;
	for (uint32_t i = 0; i < unwound->count; i++) {
		if (unwound->frames[i].address != replayed->frames[i].address)
			return false;
	}
	return true;
}

static void use_copy(struct user_stack *stack, const struct stackring_copy *copy,
		     const struct address_space *space, uint32_t depth, struct user_counts *counts)
{
	struct user_stack unwound;

	if (!(copy->head.record.flags & SR_COPY_CHECK)) {
		user_stack_unwind(stack, copy, space, depth);
		return;
	}
	user_stack_init(&unwound, NULL, NULL);
	user_stack_unwind(&unwound, copy, space, depth);
	counts->verified++;
	counts->mismatches += !agrees(stack, &unwound);
}

/* The same addresses can mean other code in another process, or after a dlopen(). */
model_id resolve_user_stack(struct resolver *resolver, const struct stackring_event *event,
			    struct process *process, struct user_counts *counts)
{
	uint64_t version = process ? process->version << 24 ^ jit_refresh(&process->jit) : 0;
	uint64_t *cookie = event->copy ? NULL : event->user->cookie;
	const struct address_space *space = process ? &process->now : NULL;
	struct user_stack stack;
	bool vouched;
	model_id id;

	if (cookie && model_has(resolver->model, cookie[COOKIE_ID]) &&
	    cookie[COOKIE_VERSION] >> 1 == version) {
		counts->unvouched += cookie[COOKIE_VERSION] & 1;
		return cookie[COOKIE_ID];
	}

	user_stack_init(&stack, event->user, space);
	vouched = !event->user || user_stack_vouch(&stack, event->user->witness, resolver->session);
	counts->unvouched += !vouched;
	if (vouched && event->copy)
		use_copy(&stack, event->copy, space, stackring_info(resolver->session)->max_depth, counts);
	id = name_user_stack(resolver->model, &stack, process);
	if (cookie) {
		cookie[COOKIE_ID] = id;
		cookie[COOKIE_VERSION] = version << 1 | !vouched;
	}
	return id;
}

void resolve_pointer(struct resolver *resolver, uint64_t address, uint64_t time)
{
	model_id before, frame;

	if (address < IMAGES_START || address >= -4096ULL)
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
