// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program with no libc, so that its whole stack is known, for 32 and 64 bits:
 * 100 getppid calls through _start, run, outer and inner.
 */
#ifdef __x86_64__
#define SYSCALL "syscall"
enum { GETPPID = 110, EXIT = 60 };
#else
#define SYSCALL "int $0x80"
enum { GETPPID = 64, EXIT = 1 };
#endif

#define CALL(number) ({								\
	long result = number;							\
										\
	asm volatile(SYSCALL : "+a"(result) : "D"(0), "b"(0) : "cx", "memory");	\
})

static void inner(void)
{
	CALL(GETPPID);
}

static void outer(void)
{
	inner();
}

void run(void)
{
	for (int i = 0; i < 100; i++)
		outer();
	CALL(EXIT);
}

asm(".globl _start; .type _start, @function; _start: xor %ebp, %ebp; call run; hlt\n"
	".size _start, . - _start");
