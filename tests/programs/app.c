// SPDX-License-Identifier: GPL-2.0-only
/* The ./app of the manual: it allocates, blocks and spins. An argument makes it allocate more. */
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/programs/call.h"

static int channel[2];
static struct iovec pieces[512];

/* The kernel copies the vector: 8,192 bytes. */
static void allocate_much(int fd)
{
	CALL(SYS_writev, fd, pieces, 512);
}

/* And here 256. */
static void allocate_often(int fd)
{
	CALL(SYS_writev, fd, pieces, 16);
}

static void wait_for_child(void)
{
	CALL(SYS_read, channel[0], pieces, 1);
}

static void nap_briefly(void)
{
	CALL(SYS_nanosleep, &(struct timespec) { .tv_nsec = 200000000 }, NULL, 0);
}

static void wake_parent(void)
{
	CALL(SYS_write, channel[1], "", 1);
}

static void leave(int number)
{
	_exit(0);
}

static void spin(void)
{
	signal(SIGALRM, leave);
	setitimer(ITIMER_REAL, &(struct itimerval) { .it_value.tv_usec = 600000 }, NULL);
	for (;;)
		asm volatile("");
}

int main(int argc, char **argv)
{
	int null = open("/dev/null", O_WRONLY);

	for (int i = 0; i < 100 * argc; i++)
		allocate_much(null);
	for (int i = 0; i < 1000; i++)
		allocate_often(null);
	if (pipe(channel))
		return 1;
	if (!fork()) {
		nap_briefly();
		usleep(300000);
		wake_parent();
		_exit(0);
	}
	wait_for_child();
	spin();
}
