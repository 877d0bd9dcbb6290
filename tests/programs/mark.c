// SPDX-License-Identifier: GPL-2.0-only
/* mark DEVICE COUNT SIZE: writes markers, each its number and then x's, in one call each. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "tests/programs/call.h"

static long put_marker(int fd, const char *text, size_t size)
{
	long result = CALL(SYS_write, fd, text, size);

	errno = -result;
	return result;
}

static void interrupt(int signal)
{
}

int main(int argc, char **argv)
{
	static char text[1 << 17];
	int fd = argc == 4 ? open(argv[1], O_WRONLY) : -1;

	if (fd < 0)
		err(2, "usage: mark DEVICE COUNT SIZE");
	sigaction(SIGUSR1, &(struct sigaction) { .sa_handler = interrupt }, NULL);
	memset(text, 'x', sizeof(text));
	for (int i = 0; i < atoi(argv[2]); i++) {
		text[sprintf(text, "%d", i)] = 'x';
		if (put_marker(fd, text, atoi(argv[3])) != atoi(argv[3]))
			err(1, "marker %d", i);
	}
	return 0;
}
