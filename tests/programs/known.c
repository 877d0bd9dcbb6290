// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls getppid in known ways. Usage: known WAY COUNT
 *
 *	chain	COUNT times through main, chain, alpha, beta and gamma_
 *	deep	once, under COUNT frames of descend
 *	family	COUNT times each in the process, a thread, a child and a grandchild
 *	paths	once along each of COUNT different paths, and then all over again
 *	spelt	never, but getpgid with each number below COUNT, along the path of its last six bits
 *	broken	COUNT times with each of several bad frame pointers
 *	linger	as chain, and then sleeps
 *	spin	never, but keeps busy for COUNT milliseconds
 *	named	once under each of several awkward names
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/programs/call.h"

static void gamma_(void)
{
	CALL(SYS_getppid, 0, 0, 0);
}

static void beta(void)
{
	gamma_();
}

static void alpha(void)
{
	beta();
}

static void *chain(void *count)
{
	for (long i = 0; i < (long)count; i++)
		alpha();
	return NULL;
}

static void descend(long depth)
{
	if (depth > 1)
		descend(depth - 1);
	else
		gamma_();
}

static void family(long count)
{
	pthread_t thread;

	pthread_create(&thread, NULL, chain, (void *)count);
	pthread_join(thread, NULL);
	for (int generation = 0; generation < 2 && !fork(); generation++)
		;
	chain((void *)count);
	wait(NULL);
}

static long serial = -1;

static void step(long path);

static void zero(long path)
{
	step(path);
}

static void one(long path)
{
	step(path);
}

/* The stack spells the number out in binary, so that a misnamed one shows. */
static void step(long path)
{
	if (path == 1 && serial >= 0)
		CALL(SYS_getpgid, serial, 0, 0);
	else if (path == 1)
		gamma_();
	else if (path & 1)
		one(path >> 1);
	else
		zero(path >> 1);
}

static void with_frame_pointer(void *fp)
{
#ifdef __x86_64__
	long number = SYS_getppid;

	asm volatile("xchg %1, %%rbp; syscall; xchg %1, %%rbp"
		     : "+a"(number), "+b"(fp) : : "rcx", "r11", "memory");
#else
	asm volatile("mov x9, x29; mov x29, %0; mov x8, %1; svc 0; mov x29, x9"
		     : : "r"(fp), "i"(SYS_getppid) : "x0", "x8", "x9", "memory");
#endif
}

static void broken(long count)
{
	void *loop[2] = { loop, (char *)alpha + 1 }, *data[2] = { NULL, data };
	void *unmapped = (void *)0x7fffffffe000, *leaves[2] = { unmapped, (char *)alpha + 1 };
	void *bad[] = { NULL, (void *)1, (void *)-8L, unmapped, (char *)loop + 1, loop, data,
			leaves };

	for (size_t i = 0; i < count * sizeof(bad) / sizeof(*bad); i++)
		with_frame_pointer(bad[i / count]);
}

static void named(void)
{
	static const char *const names[] = {
		"a;b c", "line\nbreak", "\033[31mred", "q\"b\\s", "\xff\xfe", "\302\2331m",
		"größe", "#x", ""
	};

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		prctl(PR_SET_NAME, names[i]);
		gamma_();
	}
}

static void leave(int number)
{
	_exit(0);
}

static void spin(long ms)
{
	signal(SIGALRM, leave);
	setitimer(ITIMER_REAL, &(struct itimerval) { .it_value = { ms / 1000, ms % 1000 * 1000 } },
		  NULL);
	for (;;)
		asm volatile("");
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? atol(argv[2]) : 0;

	if (!count)
		errx(2, "usage: known WAY COUNT");
	if (!strcmp(argv[1], "chain") || !strcmp(argv[1], "linger"))
		chain((void *)count);
	if (!strcmp(argv[1], "linger"))
		sleep(1000);
	if (!strcmp(argv[1], "spin"))
		spin(count);
	if (!strcmp(argv[1], "deep"))
		descend(count);
	if (!strcmp(argv[1], "family"))
		family(count);
	for (long i = 0; !strcmp(argv[1], "paths") && i < 2 * count; i++)
		step(1 + i % count);
	while (!strcmp(argv[1], "spelt") && ++serial < count)
		step(64 + serial % 64);
	if (!strcmp(argv[1], "broken"))
		broken(count);
	if (!strcmp(argv[1], "named"))
		named();
	return 0;
}
