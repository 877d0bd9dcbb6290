/* SPDX-License-Identifier: GPL-2.0-only */
/* Machine code as a list of instructions, with what each does to the flow of control. */
#ifndef UNWIND_DISASSEMBLE_H
#define UNWIND_DISASSEMBLE_H

#include "tools/util/cursor.h"

/* The first three may go on to the next instruction. */
enum flow {
	FLOW_ON,		/* to the next instruction */
	FLOW_CALL,		/* of @target, or through a pointer if that is 0 */
	FLOW_BRANCH,		/* to @target, or on */
	FLOW_JUMP,		/* to @target */
	FLOW_SWITCH,		/* to a sum that was just computed, as from a table of offsets */
	FLOW_TABLE,	/* through an array of pointers, which is at @target if that is not 0 */
	FLOW_POINTER,		/* through any other pointer */
	FLOW_RETURN,
	FLOW_TRAP,		/* nowhere */
	FLOW_UNKNOWN,
};

struct instruction {
	uint64_t address;
	uint64_t target;	/* with FLOW_ON, an address that x86-64 code takes with LEA, or 0 */
	uint8_t size;
	uint8_t flow;
};

struct instructions {
	VECTOR(struct instruction) list;
};

/*
 * Decodes @code, which is loaded at @address, from its first byte on. @machine is ELF's. On x86 the
 * list ends early with FLOW_UNKNOWN if an instruction is not known, since its length is not.
 */
struct instructions disassemble(struct cursor code, uint64_t address, int machine);

#endif
