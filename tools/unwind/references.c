// SPDX-License-Identifier: GPL-2.0-only
#include "tools/unwind/references.h"

#define X86_LEA		0x8d
#define X86_CALL	0xe8
#define X86_JMP		0xe9
#define X86_JMP_SHORT	0xeb

static struct cursor code_of(const struct symtab *file, const GElf_Phdr *segment)
{
	const uint8_t *bytes = image_at(&file->image, segment->p_offset, segment->p_filesz);

	return (struct cursor) { .at = bytes, .end = bytes ? bytes + segment->p_filesz : NULL };
}

/* Returns the distance that the operand after @opcode_size bytes spans, from the opcode. */
static int64_t x86_relative(struct cursor code, size_t opcode_size, size_t operand_size)
{
	struct cursor operand = cursor_past(code, opcode_size);
	uint64_t value = cursor_fixed(&operand, operand_size);

	return opcode_size + operand_size + (operand_size == 1 ? (int8_t)value : (int32_t)value);
}

/* These two return how far a jump at @code goes, or 0 if there is none. */
static int64_t x86_jump_distance(struct cursor code)
{
	uint8_t first = *code.at, second = cursor_left(&code) > 1 ? code.at[1] : 0;

	if (first == X86_JMP || first == X86_CALL)
		return x86_relative(code, 1, 4);
	if (first == 0x0f && (second & 0xf0) == 0x80)
		return x86_relative(code, 2, 4);
	/* The others are the conditional jumps, the loops and JRCXZ. */
	if (first == X86_JMP_SHORT || (first & 0xf0) == 0x70 || (first & 0xfc) == 0xe0)
		return x86_relative(code, 1, 1);
	return 0;
}

static int64_t signed_bits(uint32_t word, int lowest, int count)
{
	return (int32_t)(word << (32 - lowest - count)) >> (32 - count);
}

static int64_t arm64_jump_distance(struct cursor code)
{
	uint32_t word = cursor_fixed(&code, sizeof(word));

	if ((word & 0x7c000000) == 0x14000000)					/* B, BL */
		return 4 * signed_bits(word, 0, 26);
	if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000)	/* B.cond, CBZ, CBNZ */
		return 4 * signed_bits(word, 5, 19);
	if ((word & 0x7e000000) == 0x36000000)					/* TBZ, TBNZ */
		return 4 * signed_bits(word, 5, 14);
	return 0;
}

struct jumps find_jumps_into(const struct symtab *file, int machine, uint64_t start, uint64_t end)
{
	bool is_arm64 = machine == EM_AARCH64;
	size_t step = is_arm64 ? 4 : 1;
	struct jumps jumps = { 0 };

	vector_for_each(segment, &file->segments) {
		struct cursor code = code_of(file, segment);

		for (uint64_t at = segment->p_vaddr; !cursor_is_spent(&code); at += step) {
			uint64_t to = at + (is_arm64 ? arm64_jump_distance(code) :
						       x86_jump_distance(code));

			if (to != at && to >= start && to < end)
				vector_push(&jumps.list, (struct jump) { .from = at, .to = to });
			code = cursor_past(code, step);
		}
	}
	return jumps;
}

uint64_t next_address_taken(const struct symtab *file, uint64_t address)
{
	uint64_t next = UINT64_MAX;

	vector_for_each(segment, &file->segments) {
		struct cursor code = code_of(file, segment);

		for (uint64_t at = segment->p_vaddr; cursor_left(&code) > 1; at++, code.at++) {
			/* The second byte says that the operand is relative to the instruction. */
			uint64_t taken = *code.at == X86_LEA && (code.at[1] & 0xc7) == 0x05 ?
					 at + x86_relative(code, 2, 4) : 0;

			if (taken > address && taken < next)
				next = taken;
		}
	}
	return next;
}
