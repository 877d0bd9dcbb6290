// SPDX-License-Identifier: GPL-2.0-only
#include <capstone.h>
#include <dlfcn.h>
#include <elf.h>

#include "tools/unwind/disassemble.h"

#define ARM64_BRANCHES_TO_REGISTER(word)	((word) >> 25 == 0x6b)

#ifdef STATIC_BUILD
#define CAPSTONE(function) function
#else
#define CAPSTONE(function) ((__typeof__(function) *)capstone_symbol(#function))

/* Capstone has 77,000 relocations, which would slow down the start of every other command. */
static void *capstone_symbol(const char *name)
{
	void *library = dlopen(short_text("libcapstone.so.%d", CS_API_MAJOR), RTLD_LAZY);
	void *symbol = library ? dlsym(library, name) : NULL;

	if (!symbol)
		die("this probe needs the Capstone disassembler: %s; install it", dlerror());
	return symbol;
}
#endif

static bool is_in_group(const cs_insn *decoded, int group)
{
	return memchr(decoded->detail->groups, group, decoded->detail->groups_count);
}

/* *@sum is the register that two others were last added into, while it still holds that. */
static void classify_x86(const cs_insn *decoded, struct instruction *instruction, unsigned int *sum)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const cs_x86_op *first = &x86->operands[0], *second = &x86->operands[1];
	bool is_direct = x86->op_count == 1 && first->type == X86_OP_IMM;
	bool to_register = x86->op_count && first->type == X86_OP_REG;

	instruction->target = is_direct ? first->imm : 0;
	if (decoded->id == X86_INS_RET) {
		instruction->flow = FLOW_RETURN;
	} else if (decoded->id == X86_INS_CALL) {
		instruction->flow = FLOW_CALL;
	} else if (decoded->id == X86_INS_JMP && first->type == X86_OP_MEM && first->mem.index) {
		instruction->flow = FLOW_TABLE;
		instruction->target = first->mem.base ? 0 : first->mem.disp;
	} else if (decoded->id == X86_INS_JMP && !is_direct) {
		instruction->flow = to_register && first->reg == *sum ? FLOW_SWITCH : FLOW_POINTER;
	} else if (is_direct && (is_in_group(decoded, CS_GRP_JUMP) ||
				 is_in_group(decoded, CS_GRP_BRANCH_RELATIVE))) {
		instruction->flow = decoded->id == X86_INS_JMP ? FLOW_JUMP : FLOW_BRANCH;
	} else if (is_in_group(decoded, CS_GRP_RET) || is_in_group(decoded, CS_GRP_JUMP)) {
		instruction->flow = FLOW_UNKNOWN;
	} else if (decoded->id == X86_INS_UD2 || decoded->id == X86_INS_HLT) {
		instruction->flow = FLOW_TRAP;
	}

	if (decoded->id == X86_INS_ADD && to_register && second->type != X86_OP_IMM)
		*sum = first->reg;
	else if (instruction->flow != FLOW_ON || (to_register && first->reg == *sum))
		*sum = 0;

	if (decoded->id == X86_INS_LEA && second->mem.base == X86_REG_RIP)
		instruction->target = instruction->address + decoded->size + second->mem.disp;
}

static void classify_arm64(const cs_insn *decoded, struct instruction *instruction,
			   unsigned int *sum)
{
	const cs_arm64 *arm64 = &decoded->detail->arm64;
	const cs_arm64_op *first = &arm64->operands[0];
	const cs_arm64_op *last = &arm64->operands[arm64->op_count ? arm64->op_count - 1 : 0];
	bool to_register = arm64->op_count && first->type == ARM64_OP_REG;
	bool is_conditional = arm64->cc != ARM64_CC_INVALID && arm64->cc != ARM64_CC_AL;

	switch (decoded->id) {
	case ARM64_INS_RET:
		instruction->flow = to_register && first->reg != ARM64_REG_LR ? FLOW_UNKNOWN :
				    FLOW_RETURN;
		break;
	case ARM64_INS_BL:
	case ARM64_INS_BLR:
		instruction->flow = FLOW_CALL;
		instruction->target = to_register ? 0 : last->imm;
		break;
	case ARM64_INS_B:
	case ARM64_INS_CBZ:
	case ARM64_INS_CBNZ:
	case ARM64_INS_TBZ:
	case ARM64_INS_TBNZ:
		instruction->flow = to_register || is_conditional ? FLOW_BRANCH : FLOW_JUMP;
		instruction->target = last->imm;
		break;
	case ARM64_INS_BR:
		instruction->flow = first->reg == *sum ? FLOW_SWITCH : FLOW_POINTER;
		break;
	case ARM64_INS_BRK:
		instruction->flow = FLOW_TRAP;
	}

	if (decoded->id == ARM64_INS_ADD && last->type == ARM64_OP_REG)
		*sum = first->reg;
	else if (instruction->flow != FLOW_ON || (to_register && first->reg == *sum))
		*sum = 0;
}

/*
 * Capstone lacks arm64's newer instructions. Their length is known all the same, and the only ones
 * that branch are those with pointer authentication, where no uprobe can go.
 */
static void check_arm64_word(struct cursor code, struct instruction *instruction)
{
	uint32_t word = cursor_fixed(&code, sizeof(word));

	instruction->size = sizeof(word);
	if (instruction->flow == FLOW_ON && ARM64_BRANCHES_TO_REGISTER(word))
		instruction->flow = FLOW_UNKNOWN;
}

struct instructions disassemble(struct cursor code, uint64_t address, int machine)
{
	__typeof__(cs_disasm_iter) *decode_next = CAPSTONE(cs_disasm_iter);
	cs_mode x86_mode = machine == EM_386 ? CS_MODE_32 : CS_MODE_64;
	bool is_arm64 = machine == EM_AARCH64;
	struct instructions result = { 0 };
	unsigned int sum = 0;
	cs_insn *decoded;
	csh handle;

	if (CAPSTONE(cs_open)(is_arm64 ? CS_ARCH_ARM64 : CS_ARCH_X86,
			      is_arm64 ? CS_MODE_ARM : x86_mode, &handle))
		die("the Capstone disassembler was built without this architecture; "
		    "install another");
	CAPSTONE(cs_option)(handle, CS_OPT_DETAIL, CS_OPT_ON);
	decoded = CAPSTONE(cs_malloc)(handle);
	while (!cursor_is_spent(&code)) {
		struct instruction instruction = { .address = address, .size = 1 };
		size_t left = cursor_left(&code);

		if (decode_next(handle, &(const uint8_t *) { code.at }, &left,
				&(uint64_t) { address }, decoded)) {
			instruction.size = decoded->size;
			(is_arm64 ? classify_arm64 : classify_x86)(decoded, &instruction, &sum);
		} else if (!is_arm64) {
			instruction.flow = FLOW_UNKNOWN;
			code.end = code.at;
		}
		if (is_arm64)
			check_arm64_word(code, &instruction);
		vector_push(&result.list, instruction);
		code = cursor_past(code, instruction.size);
		address += instruction.size;
	}
	CAPSTONE(cs_free)(decoded, 1);
	CAPSTONE(cs_close)(&handle);
	return result;
}
