/* SPDX-License-Identifier: GPL-2.0-only */
/* A system call made in place, and not through libc, whose wrappers keep no frame pointer. */
#ifndef TESTS_CALL_H
#define TESTS_CALL_H

static inline __attribute__((always_inline)) long call(long number, long a, long b, long c)
{
#if defined(__x86_64__)
	asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
	return number;
#elif defined(__i386__)
	asm volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
	return number;
#else
	register long x8 asm("x8") = number, x0 asm("x0") = a, x1 asm("x1") = b, x2 asm("x2") = c;

	asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
	return x0;
#endif
}

#define CALL(number, a, b, c) call(number, (long)(a), (long)(b), (long)(c))

#endif
