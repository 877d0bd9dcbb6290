// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls an indirect function, and two that libc has in an old version too, 50 times each. Then it
 * may spin in its PLT.
 */
#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void calls(char *text)
{
	static pthread_cond_t condition;

	for (int i = 0; i < 50; i++) {
		free(realpath("/", NULL));
		pthread_cond_signal(&condition);
		*(volatile double *)text = floor(strspn(text + 8, "x") + 0.5);
	}
}

static void spin(void)
{
	for (alarm(2);;)
		(toascii)(0);
}

int main(int argc, char **argv)
{
	static char text[16] __attribute__((aligned(8)));

	calls(text);
	if (argc > 1)
		spin();
	return 0;
}
