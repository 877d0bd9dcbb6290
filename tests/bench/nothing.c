// SPDX-License-Identifier: GPL-2.0-only
/*
 * Exits, with no loader and no libc: a recording of it costs the tool's start-up, and learns
 * nothing.
 */
#include "tests/programs/call.h"

void _start(void)
{
	CALL(60, 0, 0, 0);
}
