// SPDX-License-Identifier: GPL-2.0-only
/*
 * The benchmark's workloads. Each runs in new processes, so that a trace can be
 * searched for their ids, and prints: NANOSECONDS FIRST-PID LAST-PID.
 *
 *	loops getppid|open|pingpong|paths ITERATIONS
 *	loops command PROGRAM ARGUMENT...	also prints its peak memory, in KiB
 *
 * "loops lateness -" instead prints the most milliseconds by which a line from
 * "stackring watch" came after its event.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* These NOPs, which no compiler makes, tell the plugin in touches.c where we are. */
enum mark { MARK_START, MARK_TURN, MARK_STOP };

#ifdef __x86_64__
#define MARK(which) __asm__ volatile(".ascii \"\\x0f\\x1f\\x80SRM\"; .byte %c0" : : "i" (which))
#else
#define MARK(which) ((void)(which))
#endif

static int ping[2], pong[2];

static void call_getppid(void)
{
	getppid();
}

static void open_and_close(void)
{
	close(open("/dev/null", O_RDONLY));
}

static void serve(void)
{
	char byte = 0;

	if (write(ping[1], &byte, 1) != 1 || read(pong[0], &byte, 1) != 1)
		err(1, "serve");
}

static void answer(void)
{
	char byte;

	if (read(ping[0], &byte, 1) != 1 || write(pong[1], &byte, 1) != 1)
		err(1, "answer");
}

/* Each path has a stack pointer of its own. */
static void branch(unsigned int path, unsigned int bit)
{
	volatile char room[1 + (path & bit) * 16];

	*room = 0;
	if (!bit)
		getppid();
	else if (path & bit)
		branch(path, bit >> 1);
	else
		branch(path | bit, bit >> 1);
}

static void take_next_path(void)
{
	static unsigned int path;

	branch(path++, 64);
}

/* Ten frames, with the step and its libc wrapper above them. */
static void descend(int depth, void (*step)(void))
{
	if (depth > 1)
		descend(depth - 1, step);
	else
		step();
}

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int repeat(void (*step)(void), int iterations)
{
	int first = getpid(), last = first;
	long long start;

	if (step == serve) {
		if (pipe(ping) || pipe(pong))
			err(1, "pipe");
		last = fork();
		step = last ? serve : answer;
	}
	MARK(MARK_START);
	start = now();
	for (int i = 0; i < iterations; i++) {
		if (last)
			MARK(MARK_TURN);
		descend(10, step);
	}
	MARK(MARK_STOP);
	if (last)
		printf("%lld %d %d\n", now() - start, first, last);
	return 0;
}

/* A command waits for files, and a counting guest's clock jumps then: take its CPU time. */
static int time_command(char **command)
{
	int first = fork(), status, last;
	struct rusage usage;

	if (!first) {
		MARK(MARK_START);
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	if (wait4(first, &status, 0, &usage) < 0 || status)
		errx(1, "%s failed", command[0]);
	MARK(MARK_STOP);
	last = vfork();
	if (!last)
		_exit(0);
	printf("%lld %d %d %ld\n", (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000LL +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000LL, first, last - 1,
	       usage.ru_maxrss);
	return 0;
}

static int lateness(void)
{
	double time, worst = -1;
	char line[1024];

	while (fgets(line, sizeof(line), stdin)) {
		if (sscanf(line, "loops %*d [%*d] %lf:", &time) == 1 && now() / 1e9 - time > worst)
			worst = now() / 1e9 - time;
	}
	printf("%.0f\n", worst * 1000);
	return worst < 0;
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 3)
		errx(2,
		     "usage: loops getppid|open|pingpong ITERATIONS, or loops command PROGRAM...");
	if (!strcmp(argv[1], "command"))
		return time_command(argv + 2);
	if (!strcmp(argv[1], "lateness"))
		return lateness();
	if (fork())
		return wait(&status) < 0 || status;
	if (!strcmp(argv[1], "paths"))
		return repeat(take_next_path, atoi(argv[2]));
	return repeat(!strcmp(argv[1], "getppid") ? call_getppid :
		      !strcmp(argv[1], "open") ? open_and_close : serve, atoi(argv[2]));
}
