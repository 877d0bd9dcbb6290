// SPDX-License-Identifier: GPL-2.0-only
// Halves each number on standard input. An odd one throws through halve().
#include <cstdio>

static void __attribute__((noinline)) check(int number)
{
	if (number % 2)
		throw number;
}

extern "C" int __attribute__((noinline)) halve(int number)
{
	check(number);
	return number / 2;
}

int main(void)
{
	for (int number; scanf("%d", &number) == 1; fflush(stdout)) {
		try {
			printf("%d\n", halve(number));
		} catch (int) {
			puts("odd");
		}
	}
	return 0;
}
