// SPDX-License-Identifier: GPL-2.0-only
/* Has a function that ends in a tail call. With -DLOOKS the program can also read its own stack. */
#include <execinfo.h>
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

int main(void)
{
#ifdef LOOKS
	void *frame;

	backtrace(&frame, 1);
#endif
	for (int i = 0; i < 3; i++)
		printf("%d\n", passes_on(i));
	return 0;
}
