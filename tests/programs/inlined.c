// SPDX-License-Identifier: GPL-2.0-only
/* It makes system calls from functions that are inlined, and is built in several ways. */
#include <unistd.h>

static volatile int calls;

static inline __attribute__((always_inline)) void ask(void)
{
	getppid();
	calls++;
}

static inline __attribute__((always_inline)) void ask_twice(void)
{
	ask();
	ask();
}

__attribute__((noipa)) void survey(void)
{
	for (int i = 0; i < calls % 2 + 1; i++)
		ask_twice();
}

int main(void)
{
	survey();
	ask();
	return 0;
}
