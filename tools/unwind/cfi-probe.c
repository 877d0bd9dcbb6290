// SPDX-License-Identifier: GPL-2.0-only
/*
 * A row is run on a made-up machine, whose registers lie far apart and whose every
 * word holds its own address plus LOADED. What comes back shows how it was computed.
 */
#include <dwarf.h>

#include "tools/unwind/cfi-eval.h"
#include "tools/unwind/cfi-probe.h"

#define LOADED		(1ULL << 56)

static bool load_made_up(const struct registers *regs, uint64_t address, uint64_t *word)
{
	*word = address + LOADED;
	return regs;
}

/*
 * Returns how many words below the caller's sp the register was saved: 0 if it is unchanged, and -1
 * if neither.
 */
static int slot_of(const struct registers *before, const struct registers *after, int number)
{
	uint64_t below = after->values[SR_REG_SP] + LOADED - after->values[number];

	if (!registers_know(after, number))
		return -1;
	if (after->values[number] == before->values[number])
		return 0;
	return below && below % 8 == 0 && below <= INT32_MAX ? (int)below / 8 : -1;
}

static bool is_signal_frame(const uint64_t *from, const uint64_t *to)
{
	uint64_t context = from[SR_REG_SP] + LOADED;

	return to[SR_REG_DI] == context + SAVED_DI && to[SR_REG_BP] == context + SAVED_BP &&
	       to[SR_REG_BX] == context + SAVED_BX && to[SR_REG_SP] == context + SAVED_SP &&
	       to[SR_REG_IP] == context + SAVED_IP;
}

static struct sr_user_rule read_off(const struct registers *before, const struct registers *after)
{
	static const uint8_t bases[] = { [SR_USER_SP] = SR_REG_SP, SR_REG_BP, SR_REG_BX };
	int bp = slot_of(before, after, SR_REG_BP), bx = slot_of(before, after, SR_REG_BX);
	const uint64_t *from = before->values, *to = after->values;
	uint64_t top = to[SR_REG_SP], offset = from[SR_REG_BP] + LOADED - top;
	int ip = to[SR_REG_IP] == from[SR_REG_DI] ? 0 : slot_of(before, after, SR_REG_IP) ?: -1;

	if (!HAS_LINK && ip == 1 && offset <= UINT32_MAX &&
	    to[SR_REG_BP] == from[SR_REG_BP] + LOADED)
		return (struct sr_user_rule) { .kind = SR_USER_REALIGNED, .offset = offset };
	for (uint8_t kind = SR_USER_SP; kind <= SR_USER_BX && ip >= 0 && bp >= 0 && bx >= 0;
	     kind++) {
		offset = top - from[bases[kind]];
		if (offset <= UINT32_MAX)
			return rule_of_shape((struct frame_shape) {
				.base = kind, .offset = offset, .ip = ip, .bp = bp, .bx = bx
			});
	}
	return OPAQUE_RULE;
}

/* @salt moves the registers, so that a second try shows up an expression that rounds them. */
static struct sr_user_rule try_row(const struct cfi_row *row, uint64_t ip, uint64_t salt)
{
	struct registers before = {
		.known = 1U << SR_REG_BX | 1U << SR_REG_DI | 1U << SR_REG_BP | 1U << SR_REG_SP |
			 1U << SR_REG_IP,
		.load = load_made_up,
	}, after;
	enum step result;

	before.ignored = ~before.known;
	for (uint64_t number = 0; number < SR_REG_IP; number++)
		before.values[number] = ((number + 1) << 40) + salt;
	before.values[SR_REG_IP] = ip;
	after = before;
	result = step_by_row(&after, row);
	if (result != STEPPED)
		return result == STEP_ENDED ? (struct sr_user_rule) { .kind = SR_USER_END } :
		       OPAQUE_RULE;
	if (!row->signal)
		return read_off(&before, &after);
	return is_signal_frame(before.values, after.values) ?
	       (struct sr_user_rule) { .kind = SR_USER_SIGNAL } : OPAQUE_RULE;
}

static bool uses_ip(const Dwarf_Op *ops, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_breg16 ||
		    (ops[i].atom == DW_OP_bregx && ops[i].number == SR_REG_IP))
			return true;
	}
	return false;
}

/* This may shorten @row, since in a PLT one expression tells the instructions apart by ip. */
static struct sr_user_rule rule_of_row(struct cfi_row *row, uint64_t offset)
{
	struct sr_user_rule rule;
	Dwarf_Op *ops;
	size_t count;

	if (!row->frame)
		return row->rule;
	/*
	 * An offset and its address agree within a page, which is all that an expression can use.
	 */
	rule = try_row(row, offset, 0);
	if (dwarf_frame_cfa(row->frame, &ops, &count) || count == 1)
		return rule;
	if (uses_ip(ops, count))
		row->length = 1;
	return rules_are_same(rule, try_row(row, offset, 8)) ? rule : OPAQUE_RULE;
}

struct sr_user_rule rule_at(struct cfi *cfi, uint64_t offset, uint64_t *length)
{
	struct cfi_row row = cfi_read_row(cfi, offset);
	struct sr_user_rule rule = rule_of_row(&row, offset);

	*length = row.length;
	free(row.frame);
	return rule;
}
