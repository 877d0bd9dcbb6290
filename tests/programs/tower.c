// SPDX-License-Identifier: GPL-2.0-only
/*
 * main, base, TOP and getppid, as an optimiser leaves them. Only base has a frame pointer, so a
 * walk by those skips TOP and its caller. It is built in many ways. Usage: tower COUNT
 * [MILLISECONDS]
 */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef TOP
#define TOP top
#endif

#ifdef LABEL
asm(".text; .globl label; .type label, @function; label: ret");
#endif

static void TOP(void)
{
	getppid();
}

static void storey(void)
{
	TOP();
}

void base(int size)
{
	*(volatile char *)alloca(size) = 0;
	storey();
}

#ifndef LIBRARY
static void *keep_on(void *argument)
{
	char **argv = argument;

	for (int left = atoi(argv[1]); left; left--) {
		base(left % 8 + 1);
		if (getenv("PAUSE") && left == atoi(argv[1]) / 2)
			raise(SIGSTOP);
		usleep(argv[2] ? 1000 * atoi(argv[2]) : 0);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (getenv("LEADERLESS") && !pthread_create(&thread, NULL, keep_on, argv))
		pthread_exit(NULL);
	keep_on(argv);
	return 0;
}
#endif
