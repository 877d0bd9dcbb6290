// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/step.h"
#include "tools/trace/unwind.h"

static struct user_frame locate(const struct address_space *space, uint64_t address, bool exact)
{
	return (struct user_frame) {
		.address = address,
		.mapping = space ? address_space_find(space, address - !exact) : NULL,
		.exact = exact,
	};
}

static const struct cfi_row *row_of(const struct user_frame *frame)
{
	static const struct cfi_row anonymous = { .kind = SR_USER_CHAIN };

	if (!frame->mapping || !frame->mapping->binary)
		return &anonymous;
	return cfi_row(binary_cfi(frame->mapping->binary), user_frame_offset(frame));
}

/* Its last frames are gone, so it no longer reaches the depth limit. */
static void cut(struct user_stack *stack, uint32_t count)
{
	stack->count = count;
	stack->flags = (stack->flags & ~SR_STACK_TRUNCATED) | SR_STACK_INCOMPLETE;
}

void user_stack_init(struct user_stack *stack, const struct stackring_stack *from,
		     const struct address_space *space)
{
	bool exact = from && from->flags & SR_STACK_EXACT;

	stack->flags = from ? from->flags : 0;
	for (stack->count = 0; from && stack->count < from->count; stack->count++) {
		struct user_frame *frame = &stack->frames[stack->count];

		*frame = locate(space, from->frames[stack->count], exact);
		/* No code there: the walk took something else for a return address. */
		if (space && !frame->mapping && stack->count) {
			cut(stack, stack->count);
			break;
		}
		frame->signal = stack->count < SR_WITNESS_FRAMES(from->witness) && row_of(frame)->signal;
		exact = frame->signal;
	}
}

bool user_stack_vouch(struct user_stack *stack, uint64_t witness, struct stackring *session)
{
	uint32_t count = SR_WITNESS_FRAMES(witness);
	uint64_t places = 0;

	for (uint32_t i = 0; i < count && i < stack->count; i++) {
		const struct user_frame *frame = &stack->frames[i];
		struct binary *binary = frame->mapping ? frame->mapping->binary : NULL;

		/* Nothing speaks against the frames, but nothing for them either. */
		if (!frame->mapping || (binary && !binary_place(binary, session))) {
			stack->flags |= SR_STACK_INCOMPLETE;
			return false;
		}
		places += binary ? binary->place + user_frame_offset(frame) : 0;
	}
	if (SR_WITNESS(places, count) == witness)
		return true;
	cut(stack, 1);
	return false;
}

static bool load_from_copy(const struct machine *machine, uint64_t address, uint64_t *word)
{
	const struct stackring_copy *copy = machine->memory;
	uint64_t at = address - copy->head.start;

	if (at > copy->size || copy->size - at < sizeof(*word))
		return false;
	memcpy(word, (const char *)copy->bytes + at, sizeof(*word));
	return true;
}

static enum step return_from(struct machine *machine, uint64_t address)
{
	machine->registers[SR_REG_SP] = address + 8;
	return machine->load(machine, address, &machine->registers[SR_REG_IP]) ? STEPPED : STEP_FAILED;
}

/* For code with no rows. It must do as sr_step_rarely() does in the kernel. */
static enum step step_by_frame_pointer(struct user_stack *stack, struct machine *machine,
				       enum sr_user_rule_kind kind)
{
	const struct user_frame *frame = &stack->frames[stack->count - 1];
	uint64_t *registers = machine->registers, bp = registers[SR_REG_BP];
	const struct stackring_copy *copy = machine->memory;

	if (stack->count == 1 && copy->head.record.flags & SR_COPY_AT_ENTRY)
		return return_from(machine, registers[SR_REG_SP]);
	if (!machine_knows(machine, SR_REG_BP))
		return STEP_FAILED;
	if (!bp && kind == SR_USER_CHAIN && stack->count > 1 && !row_of(frame - 1)->frame)
		return STEP_ENDED;
	if (kind == SR_USER_GAP && frame->exact)
		stack->flags |= SR_STACK_INCOMPLETE;
	if (bp < registers[SR_REG_SP] || !machine->load(machine, bp, &registers[SR_REG_BP]))
		return STEP_FAILED;
	machine->known = 1U << SR_REG_BP | 1U << SR_REG_SP | 1U << SR_REG_IP;
	return return_from(machine, bp + 8);
}

/* Steps past @frame, the last of @stack, and flags what is a guess. */
static enum step step_past(struct user_stack *stack, struct user_frame *frame, struct machine *machine)
{
	uint64_t sp = machine->registers[SR_REG_SP];
	const struct cfi_row *row = row_of(frame);
	enum step result;

	if (!frame->mapping || (frame->mapping->binary && !frame->mapping->binary->has_cfi))
		stack->flags |= SR_STACK_INCOMPLETE;
	if (!row->frame)
		return row->kind == SR_USER_END ? STEP_ENDED : step_by_frame_pointer(stack, machine, row->kind);
	frame->signal = row->signal;
	result = step_by_row(machine, row);
	return result == STEPPED && !row->signal && machine->registers[SR_REG_SP] < sp ? STEP_FAILED : result;
}

void user_stack_unwind(struct user_stack *stack, const struct stackring_copy *copy,
		       const struct address_space *space, uint32_t depth)
{
	struct machine machine = { .known = copy->head.known, .load = load_from_copy, .memory = copy };
	bool exact = copy->head.record.flags & SR_COPY_EXACT;
	enum step result = STEPPED;

	memcpy(machine.registers, copy->head.registers, sizeof(machine.registers));
	if (!stack->count)
		stack->flags = exact ? SR_STACK_EXACT : 0;
	while (result == STEPPED) {
		struct user_frame *frame = &stack->frames[stack->count];

		*frame = locate(space, machine.registers[SR_REG_IP], exact);
		if (space && !frame->mapping) {
			stack->count += !stack->count;
			break;
		}
		if (stack->count >= depth) {
			stack->flags |= SR_STACK_TRUNCATED;
			return;
		}
		stack->count++;
		result = step_past(stack, frame, &machine);
		exact = frame->signal;
	}
	if (result != STEP_ENDED)
		stack->flags |= SR_STACK_INCOMPLETE;
}
