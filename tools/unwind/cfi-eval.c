// SPDX-License-Identifier: GPL-2.0-only
/*
 * libdw gives each rule as a DWARF expression. These are the operations that compilers and libc
 * use.
 */
#include <dwarf.h>

#include "tools/unwind/cfi-eval.h"

#define DEPTH_MAX	16

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

static bool from_register(const struct registers *regs, uint64_t number, uint64_t add,
			  uint64_t *value)
{
	number = register_of(number);
	*value = registers_know(regs, number) ? regs->values[number] + add : 0;
	return registers_know(regs, number);
}

/* Returns the new depth of @stack, which has room for one more, or 0 on failure. */
static size_t operate(const struct registers *regs, const Dwarf_Op *op, uint64_t top,
		      uint64_t *stack, size_t depth)
{
	uint64_t *next = stack + depth;

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		*next = top;
		return depth + 1;
	case DW_OP_lit0 ... DW_OP_lit31:
		*next = op->atom - DW_OP_lit0;
		return depth + 1;
	case DW_OP_const1u ... DW_OP_consts:
		*next = op->number;
		return depth + 1;
	case DW_OP_breg0 ... DW_OP_breg31:
		return from_register(regs, op->atom - DW_OP_breg0, op->number, next) ? depth + 1 :
		       0;
	case DW_OP_bregx:
	case DW_OP_regx:
		return from_register(regs, op->number, op->atom == DW_OP_bregx ? op->number2 : 0,
				     next) ? depth + 1 : 0;
	case DW_OP_stack_value:
		return depth;
	case DW_OP_plus_uconst:
		return depth && combine(DW_OP_plus, next - 1, op->number) ? depth : 0;
	case DW_OP_deref:
		return depth && regs->load(regs, next[-1], next - 1) ? depth : 0;
	default:
		return depth > 1 && combine(op->atom, next - 2, next[-1]) ? depth - 1 : 0;
	}
}

/* @top is the caller's sp, which DWARF calls the CFA. */
static bool evaluate(const struct registers *regs, const Dwarf_Op *ops, size_t count, uint64_t top,
		     uint64_t *result)
{
	uint64_t stack[DEPTH_MAX];
	size_t depth = 0;

	for (size_t i = 0; i < count; i++) {
		depth = operate(regs, &ops[i], top, stack, depth);
		if (!depth || depth == DEPTH_MAX)
			return false;
	}
	*result = depth ? stack[depth - 1] : 0;
	return depth;
}

/* The caller's value of a register. STEP_ENDED means that the row has no rule for it. */
static enum step restore(const struct registers *regs, Dwarf_Frame *frame, int number, uint64_t top,
			 uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return STEP_FAILED;
	/* With no operations, libdw gives NULL for "the same value". */
	if (!count && !ops && HAS_LINK && number == DWARF_RETURN)
		return from_register(regs, number, 0, value) ? STEPPED : STEP_FAILED;
	if (!count)
		return STEP_ENDED;
	/* Nearly all are pushed, and this is quicker. */
	if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
		*value = top + ops[1].number;
	else if (!evaluate(regs, ops, count, top, value))
		return STEP_FAILED;
	if (ops[count - 1].atom == DW_OP_stack_value || ops[count - 1].atom == DW_OP_regx)
		return STEPPED;
	return regs->load(regs, *value, value) ? STEPPED : STEP_FAILED;
}

enum step step_by_row(struct registers *regs, const struct cfi_row *row)
{
	uint32_t kept = (row->signal ? ~0U : CALLEE_SAVED | 1U << SR_REG_SP) & ~regs->ignored;
	struct registers caller = *regs;
	enum step result;
	Dwarf_Op *ops;
	size_t count;
	uint64_t top;

	if (dwarf_frame_info(row->frame, NULL, NULL, NULL) != DWARF_RETURN ||
	    dwarf_frame_cfa(row->frame, &ops, &count) || !evaluate(regs, ops, count, 0, &top))
		return STEP_FAILED;
	result = restore(regs, row->frame, DWARF_RETURN, top, &caller.values[SR_REG_IP]);
	if (result != STEPPED)
		return result;

	caller.values[SR_REG_SP] = top;
	caller.known = (regs->known & kept) | 1U << SR_REG_IP;
	for (int number = 0; number < SR_REG_IP; number++) {
		uint64_t value;

		if (!(kept >> number & 1) || dwarf_number(number) < 0)
			continue;
		result = restore(regs, row->frame, dwarf_number(number), top, &value);
		if (result == STEPPED) {
			caller.values[number] = value;
			caller.known |= 1U << number;
		} else if (result == STEP_FAILED) {
			caller.known &= ~(1U << number);
		}
	}
	*regs = caller;
	return registers_know(regs, SR_REG_SP) ? STEPPED : STEP_FAILED;
}

static inline void reload(struct registers *regs, int number, uint64_t address)
{
	if (regs->load(regs, address, &regs->values[number]))
		regs->known |= 1U << number;
	else
		regs->known &= ~(1U << number);
}

static enum step step_out_of_signal(struct registers *regs)
{
	uint64_t context = regs->values[SR_REG_SP];

	reload(regs, SR_REG_DI, context + SAVED_DI);
	reload(regs, SR_REG_BP, context + SAVED_BP);
	reload(regs, SR_REG_BX, context + SAVED_BX);
	reload(regs, SR_REG_SP, context + SAVED_SP);
	reload(regs, SR_REG_IP, context + SAVED_IP);
	return registers_know(regs, SR_REG_SP) && registers_know(regs, SR_REG_IP) ? STEPPED :
	       STEP_FAILED;
}

enum step step_by_rule(struct registers *regs, struct sr_user_rule rule)
{
	static const uint8_t bases[SR_USER_KINDS] = {
		[SR_USER_SP] = SR_REG_SP, [SR_USER_BP] = SR_REG_BP, [SR_USER_BX] = SR_REG_BX,
		[SR_USER_REALIGNED] = SR_REG_BP, [SR_USER_VFORK] = SR_REG_DI,
	};
	const struct frame_shape shape = shape_of_rule(rule);
	uint64_t *registers = regs->values, base = registers[bases[rule.kind]];
	uint64_t top = base + shape.offset;

	if (rule.kind == SR_USER_END)
		return STEP_ENDED;
	if (rule.kind == SR_USER_SIGNAL)
		return step_out_of_signal(regs);
	if (!registers_know(regs, bases[rule.kind]))
		return STEP_FAILED;
	regs->known &= ~(1U << SR_REG_DI);
	if (rule.kind == SR_USER_VFORK) {
		registers[SR_REG_IP] = base;
		registers[SR_REG_SP] += rule.offset;
		return STEPPED;
	}
	if (rule.kind == SR_USER_REALIGNED) {
		if (!regs->load(regs, base - rule.offset, &top))
			return STEP_FAILED;
		reload(regs, SR_REG_BP, base);
		regs->known &= ~(1U << SR_REG_BX);
	}
	if (shape.bp)
		reload(regs, SR_REG_BP, top - shape.bp * 8);
	if (shape.bx)
		reload(regs, SR_REG_BX, top - shape.bx * 8);
	registers[SR_REG_SP] = top;
	return regs->load(regs, top - shape.ip * 8, &registers[SR_REG_IP]) ? STEPPED : STEP_FAILED;
}

bool registers_find_sp(struct registers *regs, struct sr_user_rule rule)
{
	const struct frame_shape shape = shape_of_rule(rule);

	if (rule.kind != SR_USER_SP || !shape.bp)
		return rule.kind == SR_USER_BP || rule.kind == SR_USER_END;
	regs->values[SR_REG_SP] = regs->values[SR_REG_BP] + shape.bp * 8 - shape.offset;
	return true;
}
