// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program with no libc, so that its whole stack is known, for 32 and 64 bits:
 * 100 getppid calls through _start, run, outer and inner.
 */
#include "tests/programs/call.h"

#if defined(__x86_64__)
enum { GETPPID = 110, EXIT = 60 };
#define START "xor %ebp, %ebp; call run; hlt"
#elif defined(__i386__)
enum { GETPPID = 64, EXIT = 1 };
#define START "xor %ebp, %ebp; call run; hlt"
#else
enum { GETPPID = 173, EXIT = 93 };
#define START "mov x29, 0; bl run; brk 0"
#endif

static void inner(void)
{
	CALL(GETPPID, 0, 0, 0);
}

static void outer(void)
{
	inner();
}

void run(void)
{
	for (int i = 0; i < 100; i++)
		outer();
	CALL(EXIT, 0, 0, 0);
}

asm(".globl _start; .type _start, %function; _start: " START "; .size _start, . - _start");
