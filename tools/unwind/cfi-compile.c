// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs an FDE's program (DWARF 5, 6.4.2) for the few registers that a rule knows. A row
 * that is more than a base, an offset and some pushes is *odd*, and left to libdw.
 */
#include <dwarf.h>

#include "tools/unwind/cfi-compile.h"
#include "tools/unwind/cfi-probe.h"

#define REMEMBERED_MAX	8
#define ODD_SLOT	((words_t)-1)
#define ODD		0xff
#define PLT		0xfe

/* Where a register is saved: in that many words below the CFA, 0 for nowhere, or ODD_SLOT. */
enum { SLOT_IP, SLOT_BP, SLOT_BX, SLOT_SP, SLOT_OTHER, SLOTS };

struct row {
	uint64_t offset;
	uint8_t base;			/* SR_USER_SP, SR_USER_BP, SR_USER_BX, ODD or PLT */
	uint8_t pushed_from;	/* for PLT: the first byte of an entry that has pushed a word */
	words_t slots[SLOTS];
};

struct compiler {
	struct cfi *cfi;
	struct sr_user_rule *rules;
	uint32_t count;
	uint64_t offset;		/* in the file, of the first */
	uint64_t done;			/* bytes from there */

	const uint8_t *cie;		/* whose program gave @initial */
	struct row initial;
};

/* An FDE's program, as it runs. */
struct program {
	struct cursor code;
	const struct cie *cie;
	const struct row *initial;
	struct row row;
	uint32_t depth;
	struct row remembered[REMEMBERED_MAX];
};

static inline uint8_t base_of(uint64_t number)
{
	if (number == DWARF_SP)
		return SR_USER_SP;
	if (number == DWARF_BP)
		return SR_USER_BP;
	return number == DWARF_BX ? SR_USER_BX : ODD;
}

static inline size_t slot_of(uint64_t number)
{
	if (number == DWARF_BX)
		return SLOT_BX;
	if (number == DWARF_BP)
		return SLOT_BP;
	if (number == DWARF_RETURN)
		return SLOT_IP;
	return number == DWARF_SP ? SLOT_SP : SLOT_OTHER;
}

static inline void save(struct program *program, uint64_t number, uint64_t factored)
{
	uint64_t below = -(factored * program->cie->data_factor);

	program->row.slots[slot_of(number)] = below % 8 == 0 && below / 8 - 1 < ODD_SLOT ?
					      below / 8 : ODD_SLOT;
}

/* Every PLT has this one: sp + 8 + ((ip & 15) >= N ? 8 : 0). */
static void define_by_expression(struct row *row, struct cursor expression)
{
	static const uint8_t before[] = { DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and };
	static const uint8_t after[] = { DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus };

	row->base = ODD;
	if (expression.end - expression.at != sizeof(before) + 1 + sizeof(after) ||
	    memcmp(expression.at, before, sizeof(before)) ||
	    memcmp(expression.at + sizeof(before) + 1, after, sizeof(after)))
		return;
	row->pushed_from = expression.at[sizeof(before)] - DW_OP_lit0;
	row->base = row->pushed_from < 16 ? PLT : ODD;
}

/* The instructions that compilers seldom use. Fails for one that we do not follow. */
static bool execute_rare(struct program *program, uint8_t opcode)
{
	struct cursor *code = &program->code;
	struct row *row = &program->row;
	uint64_t number;

	switch (opcode) {
	case DW_CFA_def_cfa:
		row->base = base_of(cursor_uleb(code));
		row->offset = cursor_uleb(code);
		return true;
	case DW_CFA_def_cfa_register:
		number = cursor_uleb(code);
		/* After an expression there is no offset to keep. */
		row->base = row->base < PLT ? base_of(number) : ODD;
		return true;
	case DW_CFA_def_cfa_expression:
		define_by_expression(row, cursor_take(code, cursor_uleb(code)));
		return true;
	case DW_CFA_remember_state:
		if (program->depth == REMEMBERED_MAX)
			return false;
		program->remembered[program->depth++] = *row;
		return true;
	case DW_CFA_restore_state:
		if (!program->depth)
			return false;
		*row = program->remembered[--program->depth];
		return true;
	case DW_CFA_undefined:
	case DW_CFA_same_value:
		number = cursor_uleb(code);
		row->slots[slot_of(number)] = HAS_LINK && opcode == DW_CFA_undefined &&
					      number == DWARF_RETURN ? ODD_SLOT : 0;
		return true;
	case DW_CFA_AARCH64_negate_ra_state:
		return HAS_LINK;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		number = cursor_uleb(code);
		save(program, number, cursor_leb128(code, opcode == DW_CFA_offset_extended_sf));
		return true;
	case DW_CFA_register:
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		row->slots[slot_of(cursor_uleb(code))] = ODD_SLOT;
		number = cursor_uleb(code);
		cursor_take(code, opcode == DW_CFA_register ? 0 : number);
		return true;
	case DW_CFA_GNU_args_size:
		cursor_uleb(code);
		return true;
	default:
		return false;
	}
}

/*
 * Makes the row that holds @skip bytes on, and returns for how many more. The last one holds for
 * ever.
 */
static __always_inline uint64_t next_row(struct program *program, uint64_t skip)
{
	struct cursor code = program->code;
	uint64_t advance = 0, factor = HAS_LINK ? program->cie->code_factor : 1;

	while (advance <= skip && !cursor_is_spent(&code)) {
		uint8_t opcode = *code.at++, operand = opcode & 0x3f;

		if (opcode == DW_CFA_def_cfa_offset) {
			program->row.offset = cursor_uleb(&code);
		} else if ((opcode & 0xc0) == DW_CFA_advance_loc) {
			advance += factor * operand;
		} else if ((opcode & 0xc0) == DW_CFA_offset) {
			save(program, operand, cursor_uleb(&code));
		} else if ((opcode & 0xc0) == DW_CFA_restore) {
			program->row.slots[slot_of(operand)] =
				program->initial->slots[slot_of(operand)];
		} else if (opcode == DW_CFA_advance_loc1) {
			advance += factor * cursor_fixed(&code, 1);
		} else if (opcode == DW_CFA_advance_loc2) {
			advance += factor * cursor_fixed(&code, 2);
		} else if (opcode == DW_CFA_advance_loc4) {
			advance += factor * cursor_fixed(&code, 4);
		} else if (opcode != DW_CFA_nop) {
			program->code = code;
			if (!execute_rare(program, opcode)) {
				program->row.base = ODD;
				program->code.at = code.end;
			}
			code = program->code;
		}
	}
	program->code = code;
	return advance > skip ? advance - skip : UINT64_MAX;
}

/* The rule holds for the next @length bytes, which lie within the window. */
static inline void emit(struct compiler *compiler, struct sr_user_rule rule, uint64_t length)
{
	if (!compiler->count || !rules_are_same(rule, compiler->rules[compiler->count - 1])) {
		rule.from = compiler->done;
		compiler->rules[compiler->count++] = rule;
	}
	compiler->done += length;
}

static void emit_by_libdw(struct compiler *compiler, uint64_t length)
{
	for (uint64_t part; length; length -= part) {
		struct sr_user_rule rule = rule_at(compiler->cfi, compiler->offset + compiler->done,
						   &part);

		part = part < length ? part : length;
		emit(compiler, rule, part);
	}
}

/* An offset and its address agree within a page. */
static void emit_plt(struct compiler *compiler, uint64_t pushed_from, uint64_t length)
{
	for (uint64_t part; length; length -= part) {
		uint64_t into = (compiler->offset + compiler->done) % 16;
		bool pushed = into >= pushed_from;

		part = (pushed ? 16 : pushed_from) - into;
		part = part < length ? part : length;
		emit(compiler, (struct sr_user_rule) {
			.kind = SR_USER_SP, .offset = pushed ? 16 : 8
		}, part);
	}
}

static inline void emit_row(struct compiler *compiler, const struct row *row, uint64_t length)
{
	const words_t *slots = row->slots;
	bool plain = slots[SLOT_IP] != ODD_SLOT && slots[SLOT_BP] != ODD_SLOT &&
		     slots[SLOT_BX] != ODD_SLOT && !slots[SLOT_SP];

	if (plain && row->base < PLT && (HAS_LINK || slots[SLOT_IP]))
		emit(compiler, rule_of_shape((struct frame_shape) {
			.base = row->base,
			.offset = row->offset,
			.ip = slots[SLOT_IP],
			.bp = slots[SLOT_BP],
			.bx = slots[SLOT_BX],
		}), length);
	else if (plain && row->base < PLT)
		emit(compiler, (struct sr_user_rule) { .kind = SR_USER_END }, length);
	else if (plain && row->base == PLT && slots[SLOT_IP] == 1 && !slots[SLOT_BP] &&
		 !slots[SLOT_BX])
		emit_plt(compiler, row->pushed_from, length);
	else
		emit_by_libdw(compiler, length);
}

static void start_program(struct program *program, struct cursor code, const struct cie *cie,
			  const struct row *initial)
{
	program->code = code;
	program->cie = cie;
	program->initial = initial;
	program->row = *initial;
	program->depth = 0;
}

static void run_cie(struct compiler *compiler, const struct cie *cie)
{
	struct program program;

	start_program(&program, cie->program, cie, &(struct row) { .base = ODD });
	next_row(&program, 0);
	compiler->cie = cie->at;
	compiler->initial = program.row;
	/* With a CIE like this, every row is odd. */
	if (!cursor_is_spent(&program.code) ||
	    program.depth || cie->signal || cie->return_register != DWARF_RETURN ||
	    (cie->code_factor != 1 && (!HAS_LINK || cie->code_factor != 4)))
		compiler->cie = NULL;
}

static void emit_fde(struct compiler *compiler, const struct cfi_span *span, uint64_t length)
{
	uint64_t skip = span->address - span->fde.start;
	struct program program;

	if (compiler->cie != span->fde.cie.at)
		run_cie(compiler, &span->fde.cie);
	if (!compiler->cie) {
		emit_by_libdw(compiler, length);
		return;
	}
	start_program(&program, span->fde.program, &span->fde.cie, &compiler->initial);
	while (length) {
		uint64_t part = next_row(&program, skip);

		part = span->borrowed || part > length ? length : part;
		emit_row(compiler, &program.row, part);
		length -= part;
		skip = 0;
	}
}

uint32_t cfi_compile(struct cfi *cfi, uint64_t offset, uint32_t size, struct sr_user_rule *rules)
{
	struct compiler compiler = { .cfi = cfi, .rules = rules, .offset = offset };
	struct cfi_span span = cfi->span;

	while (compiler.done < size) {
		uint64_t length = size - compiler.done;

		unwind_data_span(cfi->data, offset + compiler.done, &span);
		length = span.length < length ? span.length : length;
		if (span.described)
			emit_fde(&compiler, &span, length);
		else
			emit(&compiler, span.rule, length);
	}
	cfi->span = span;
	return compiler.count;
}
