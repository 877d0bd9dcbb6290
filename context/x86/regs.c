// SPDX-License-Identifier: GPL-2.0-only
#include <asm/unwind.h>

#include "context/kernel.h"

/*
 * The kernel's own unwinder, started from registers: stack_trace_save() cannot
 * get past the trampoline of an optimised kprobe. Returns false if it failed or
 * had to guess. @caller is 0, or that of a function with no frame yet. Any context.
 */
bool sr_unwind_from_regs(struct sr_cursor *cursor, const struct sr_origin *origin, unsigned long caller)
{
	unsigned long address = origin->ip;
	struct pt_regs regs = *origin->regs;
	struct unwind_state state;

	/* bp is still the caller's, and so the walk goes on from there. */
	if (caller) {
		sr_cursor_push(cursor, address);
		address = caller;
	}
	regs.ip = address;
	unwind_start(&state, current, &regs, NULL);
	while (address && sr_cursor_push(cursor, address)) {
		address = unwind_get_return_address(&state);
		unwind_next_frame(&state);
	}
	return !unwind_error(&state);
}
