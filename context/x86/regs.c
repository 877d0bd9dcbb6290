// SPDX-License-Identifier: GPL-2.0-only
#include <asm/unwind.h>

#include "context/kernel.h"

/*
 * The kernel's own unwinder, started from registers: stack_trace_save() cannot
 * get past the trampoline of an optimised kprobe. Any context.
 */
void sr_unwind_from_regs(struct sr_cursor *cursor, struct pt_regs *regs)
{
	unsigned long address = regs->ip;
	struct unwind_state state;

	unwind_start(&state, current, regs, NULL);
	while (address && sr_cursor_push(cursor, address)) {
		address = unwind_get_return_address(&state);
		unwind_next_frame(&state);
	}
}
