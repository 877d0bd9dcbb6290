// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs code that it has put in memory itself. The thread's name is always the right one for that
 * code. Usage: jit STEP...
 *
 *	anonymous, memfd	makes room for the code
 *	framed, frameless	writes it, with a frame pointer or without
 *	+NAME, =NAME		adds it to the map; or writes the map anew
 *	?NAME			only takes the name
 *	filler			adds 200,000 other entries, downwards
 *	run, pause, fork	calls it ten times; waits a second; goes on in a child
 *	@FILE			takes the code of the library that lies a page into FILE
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096

static char *writable, *code;

static void leaf(void)
{
	getppid();
}

static void run(void)
{
	for (int i = 0; i < 10; i++) {
		((void (*)(void (*)(void)))code)(leaf);
		usleep(20000);
	}
}

static void make_room(int is_shared)
{
	int fd = is_shared ? memfd_create("jit", 0) : -1;
	int flags = is_shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;

	if (is_shared && ftruncate(fd, PAGE))
		err(1, "ftruncate");
	code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC | (is_shared ? 0 : PROT_WRITE), flags, fd, 0);
	writable = is_shared ? mmap(NULL, PAGE, PROT_WRITE, flags, fd, 0) : code;
}

static void write_map(const char *step)
{
	char path[32];
	FILE *map;

	sprintf(path, "/tmp/perf-%d.map", getpid());
	map = fopen(path, *step == '=' ? "w" : "a");
	for (long i = 200000; *step == 'f' && i; i--)
		fprintf(map, "%lx 40 filler%ld\n", 0x10000000 + i * 0x40, i);
	if (*step != 'f')
		fprintf(map, "%lx 10 %s\n", (long)code, step + 1);
	fclose(map);
}

/*
 * As Android maps a library out of its archive. Its code is its second page, and begins with the
 * function.
 */
static void map_in_place(const char *path)
{
	code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, open(path, O_RDONLY), 2 * PAGE);
}

int main(int argc, char **argv)
{
	for (const char *step; (step = *++argv);) {
		if (!strcmp(step, "anonymous") || !strcmp(step, "memfd"))
			make_room(*step == 'm');
		else if (!strcmp(step, "framed"))
			memcpy(writable, "\x55\x48\x89\xe5\xff\xd7\x5d\xc3", 8);
		else if (!strcmp(step, "frameless"))
			memcpy(writable, "\x50\xff\xd7\x58\xc3", 5);
		else if (*step == '+' || *step == '=' || !strcmp(step, "filler"))
			write_map(step);
		else if (*step == '@')
			map_in_place(step + 1);
		else if (!strcmp(step, "run"))
			run();
		else if (!strcmp(step, "pause"))
			sleep(1);
		else if (!strcmp(step, "fork") && fork())
			return wait(NULL) < 0;
		if (strchr("+=?", *step))
			prctl(PR_SET_NAME, step + 1);
	}
	return 0;
}
