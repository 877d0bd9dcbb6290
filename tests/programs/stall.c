// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: stall DISK OFFSET
 *
 * One thread reads a disk while it holds a lock, and another waits for that lock. Prints the
 * waiter's id, and the nanoseconds for which it waited.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

static pthread_barrier_t is_held;
static char **arguments;

static int take_lock(void)
{
	int fd = open(*arguments, O_RDONLY);

	if (fd < 0 || flock(fd, LOCK_EX))
		err(1, "%s", *arguments);
	return fd;
}

static void fill_cache(int disk)
{
	static char block[4096] __attribute__((aligned(4096)));

	if (pread(disk, block, sizeof(block), atol(arguments[1])) != sizeof(block))
		err(1, "read");
}

static void *refresh(void *unused)
{
	int disk = open(*arguments, O_RDONLY | O_DIRECT), lock = take_lock();

	pthread_setname_np(pthread_self(), "refresher");
	pthread_barrier_wait(&is_held);
	fill_cache(disk);
	close(lock);
	return unused;
}

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long serve_request(void)
{
	int fd = open(*arguments, O_RDONLY);
	long long began;

	pthread_barrier_wait(&is_held);
	began = now();
	if (flock(fd, LOCK_EX))
		err(1, "flock");
	return now() - began;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 3)
		errx(2, "usage: stall DISK OFFSET");
	arguments = argv + 1;
	/* So that neither call is bound, nor paged in, while it is timed. */
	now();
	close(take_lock());
	pthread_barrier_init(&is_held, NULL, 2);
	pthread_create(&thread, NULL, refresh, NULL);
	printf("%d %lld\n", gettid(), serve_request());
	return pthread_join(thread, NULL);
}
