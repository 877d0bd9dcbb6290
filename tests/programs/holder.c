// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: holder file | mutex | semaphore
 *
 * The main thread works for a second. Half way it waits for a lock, which another thread holds for
 * 40 ms more.
 */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t semaphore;
static struct timespec start;
static char kind;

static void sleep_until(long ms)
{
	long ns = start.tv_nsec + ms * 1000000;
	struct timespec end = { start.tv_sec + ns / 1000000000, ns % 1000000000 };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

static int take(void)
{
	int fd = open("/dev/null", O_RDONLY);

	if (kind == 'f')
		flock(fd, LOCK_EX);
	else if (kind == 'm')
		pthread_mutex_lock(&mutex);
	else
		sem_wait(&semaphore);
	return fd;
}

static void give(int fd)
{
	if (kind == 'm')
		pthread_mutex_unlock(&mutex);
	sem_post(&semaphore);
	close(fd);
}

static void idle(void)
{
	sleep_until(300);
}

static void hold(void)
{
	int fd = take();

	sleep_until(540);
	give(fd);
}

static void *help(void *unused)
{
	idle();
	hold();
	return unused;
}

static void work(long until)
{
	sleep_until(until);
}

int main(int argc, char **argv)
{
	pthread_t helper;

	kind = *argv[1];
	sem_init(&semaphore, 0, 1);
	clock_gettime(CLOCK_MONOTONIC, &start);
	pthread_create(&helper, NULL, help, NULL);
	work(500);
	give(take());
	work(1040);
	return pthread_join(helper, NULL);
}
