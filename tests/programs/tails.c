// SPDX-License-Identifier: GPL-2.0-only
/* Functions whose returns are hard to find. It is stripped, but for its dynamic symbols. */
#include <stdio.h>

#define APART __attribute__((noipa))

int APART twice(int number)
{
	return 2 * number;
}

int APART passes_on(int number)
{
	return twice(number + 1);
}

static int APART __attribute__((cold)) rarely(int number)
{
	return number / 3;
}

/* The compiler moves the case that calls a cold function away, where only the table leads. */
int APART choose(int way, int number)
{
	switch (way) {
	case 0:
		return number + 1;
	case 1:
		return number * 7;
	case 2:
		return number ^ 55;
	case 3:
		return rarely(number) + 1;
	case 4:
		return number << 4;
	case 5:
		return -number;
	case 6:
		return number % 9;
	}
	__builtin_unreachable();
}

#ifdef __aarch64__
#define JUMP "b"
#else
#define JUMP "jmp"
#endif
#define FUNCTION(name, body) \
	".globl " #name "; .type " #name ", %function; " #name ": " body \
	"; .size " #name ", . - " #name ";"

asm(".text;" FUNCTION(host, "nop; 1: nop; ret") FUNCTION(intruder, "nop; " JUMP " 1b"));

int main(void)
{
	for (int way = 0; way < 7; way++)
		printf("%d\n", choose(way, 100));
	return 0;
}
