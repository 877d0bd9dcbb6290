// SPDX-License-Identifier: GPL-2.0-only
#include "tools/callchain/resolve.h"
#include "tools/kernel/kernel-image.h"

#define STRING_MAX 256

/* What sysfs said of the kernel or a module. */
struct build {
	uint64_t read_at;
	char id[BUILD_ID_TEXT];
};

/* What we keep in the decoder's cookies. */
enum { COOKIE_ID, COOKIE_UNTIL };

model_id resolve_task(struct resolver *resolver, struct stackring_task *task)
{
	struct model *model = resolver->model;

	if (!model_has(model, task->cookie[COOKIE_ID]))
		task->cookie[COOKIE_ID] = MODEL_ADD(model, KIND_TASK, task, task->local_pid,
						    task->local_tid, model_add_string(model, task->comm));
	return task->cookie[COOKIE_ID];
}

/* Fills in @symbol from its address and time, as SR_IOC_SYMBOL does. */
static bool find_kernel_symbol(struct resolver *resolver, struct sr_symbol *symbol)
{
	const struct postmortem *dump = resolver->postmortem;
	bool found = dump ? dump->symbol(dump, symbol) : !stackring_symbol(resolver->how.session, symbol);
	uint64_t until = found || dump ? symbol->until : now_ns();
	enum ksymbol_verdict verdict;
	struct ksymbol program;

	/* The padding before a function is no place of its own. */
	if (found && (!strncmp(symbol->name, "__pfx_", 6) || !strncmp(symbol->name, "__cfi_", 6))) {
		memmove(symbol->name, symbol->name + 6, sizeof(symbol->name) - 6);
		symbol->start += symbol->length;
	}
	if (until == UINT64_MAX || dump)
		return found;
	verdict = ksymbols_find(resolver->ksymbols, symbol->address, symbol->time, found && !strncmp(symbol->name, "bpf_", 4) &&
				(!*symbol->module || !strcmp(symbol->module, "bpf")), &program, &until);
	symbol->until = until;
	if (verdict != KSYMBOL_FOUND)
		return found && verdict == KSYMBOL_UNCHANGED;
	symbol->start = program.start;
	strcpy(symbol->name, program.name);
	strcpy(symbol->module, "bpf");
	return true;
}

/* The module gives the build id of code that has gone. Any other was there from the symbol's time until now. */
static model_id build_id_of(struct resolver *resolver, struct sr_symbol symbol)
{
	static const uint8_t none[SR_BUILD_ID_SIZE];
	struct build *build = map_state(&resolver->builds, hash_bytes(symbol.module, strlen(symbol.module), 0), sizeof(*build));
	char gone[BUILD_ID_TEXT];

	if (!resolver->postmortem && !memcmp(symbol.build_id, none, sizeof(none)) && build->read_at < symbol.time) {
		build->read_at = *symbol.module ? now_ns() : UINT64_MAX;
		kernel_build_id(symbol.module, build->id);
		/* It may have gone meanwhile, and another build have come. */
		if (*symbol.module)
			stackring_symbol(resolver->how.session, &symbol);
	}
	if (!memcmp(symbol.build_id, none, sizeof(none)))
		return model_add_string(resolver->model, build->id);
	format_build_id(symbol.build_id, sizeof(symbol.build_id), gone);
	return model_add_string(resolver->model, gone);
}

static __noinline const struct kernel_frame *name_kernel_frame(struct resolver *resolver, uint64_t address,
							       bool exact, uint64_t time)
{
	struct sr_symbol symbol = { .size = sizeof(symbol), .address = address - !exact, .time = time };
	uint64_t *number = map_at(&resolver->by_address[exact], address);
	struct kernel_frame known = { 0 };
	struct frame frame = { .address = address };
	struct model *model = resolver->model;
	char path[sizeof(symbol.module) + 2] = "[";

	if (find_kernel_symbol(resolver, &symbol)) {
		known.is_named = true;
		known.is_ours = !strncmp(symbol.name, "perf_event_mmap", strlen("perf_event_mmap"));
		known.is_entry_code = is_entry_code(symbol.name);
		strcpy(stpcpy(path + 1, *symbol.module ? symbol.module : "kernel.kallsyms"), "]");
		frame.object = MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, path), build_id_of(resolver, symbol));
		frame.function = MODEL_ADD(model, KIND_FUNCTION, function,
					   model_add_string(model, symbol.name), frame.object);
		frame.offset = address > symbol.start ? address - symbol.start : 0;
	}
	known.until = symbol.until;
	known.id = model_add(model, KIND_FRAME, &frame, sizeof(frame));
	*number = *number ?: 1 + vector_push(&resolver->kernel_frames, known);
	resolver->kernel_frames.at[*number - 1] = known;
	return &resolver->kernel_frames.at[*number - 1];
}

/* Valid until the next call. */
static inline const struct kernel_frame *kernel_frame(struct resolver *resolver, uint64_t address, bool exact,
						      uint64_t time)
{
	uint64_t number = map_get(&resolver->by_address[exact], address);
	const struct kernel_frame *known = number ? &resolver->kernel_frames.at[number - 1] : NULL;

	return known && model_has(resolver->model, known->id) && time <= known->until ? known :
	       name_kernel_frame(resolver, address, exact, time);
}

model_id resolve_kernel_stack(struct resolver *resolver, struct stackring_stack *stack, uint64_t time)
{
	model_id frames[SR_DEPTH_MAX];
	bool is_ours = false, is_named = true;
	uint32_t flags;

	if (!stack)
		return 0;
	if (model_has(resolver->model, stack->cookie[COOKIE_ID]) && time <= stack->cookie[COOKIE_UNTIL])
		return stack->cookie[COOKIE_ID];

	*frames = 0;
	stack->cookie[COOKIE_UNTIL] = UINT64_MAX;
	for (uint32_t i = 0, exact = !!(stack->flags & SR_STACK_EXACT); i < stack->count; i++) {
		const struct kernel_frame *frame = kernel_frame(resolver, stack->frames[i], exact, time);

		frames[i] = frame->id;
		exact = frame->is_entry_code;
		is_ours |= frame->is_ours;
		is_named &= frame->is_named;
		if (frame->until < stack->cookie[COOKIE_UNTIL])
			stack->cookie[COOKIE_UNTIL] = frame->until;
	}
	/* Of generated code that ORC does not know, only BPF's has names. */
	flags = stack->flags & ~(SR_STACK_CHAINED | (stack->flags & SR_STACK_CHAINED && is_named ? SR_STACK_INCOMPLETE : 0));
	stack->cookie[COOKIE_ID] = model_add_stack(resolver->model, flags, frames, stack->count);
	if (is_ours)
		*map_at(&resolver->own_stacks, stack->cookie[COOKIE_ID]) = true;
	return stack->cookie[COOKIE_ID];
}

model_id resolve_returned(struct resolver *resolver, model_id stack, uint64_t *function, uint64_t time)
{
	model_id frames[SR_DEPTH_MAX] = { kernel_frame(resolver, *function, true, time)->id };
	const struct stack *callers = model_stack(resolver->model, stack);
	size_t depth = model_depth(resolver->model, stack), kept = depth - (depth == SR_DEPTH_MAX);

	*function -= model_frame(resolver->model, *frames)->offset;
	memcpy(frames + 1, callers->frames, kept * sizeof(*frames));
	return model_add_stack(resolver->model, callers->flags | SR_STACK_EXACT | (kept < depth || !stack ? SR_STACK_TRUNCATED : 0),
			       frames, 1 + kept);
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

/* It is read once for each @symbol that its address has, since modules take turns. */
static model_id string_frame(struct resolver *resolver, uint64_t address, model_id symbol)
{
	char text[STRING_MAX + 1] = "";
	uint64_t *known = map_at(&resolver->strings, symbol);

	if (!*known) {
		if (resolver->postmortem)
			resolver->postmortem->read(resolver->postmortem, address, text, STRING_MAX);
		else
			kernel_read(address, text, STRING_MAX);
		*known = MODEL_ADD(resolver->model, KIND_FRAME, frame, .address = address,
				   .file = model_add_string(resolver->model, text));
	}
	return *known;
}

void resolve_address(struct resolver *resolver, uint64_t address, uint64_t time, struct pointer_field *field)
{
	const struct kernel_frame *known = kernel_frame(resolver, address, true, time);
	model_id before, frame = known->id;

	field->last = address;
	field->frame = known->until == UINT64_MAX ? frame : 0;
	frame = field->is_string ? string_frame(resolver, address, frame) : frame;
	before = map_get(&resolver->pointers, address);
	if (frame != before) {
		MODEL_ADD(resolver->model, KIND_POINTER, pointer, frame, before ? resolver->model->entries.count : 0);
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
	map_for_each(entry, &resolver->builds)
		free((void *)entry->value);
	map_clear(&resolver->builds);
}
