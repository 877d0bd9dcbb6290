// SPDX-License-Identifier: GPL-2.0-only
/* habits NAME [ARGUMENT]: does what ordinary programs do, and tracers get wrong. See main(). */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define MS		1000000LL
#define BLOCK		4096
#define REQUESTS	6

static const char *argument;

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void *become_sleep(void *unused)
{
	execl("/bin/sleep", "sleep", "0.3", NULL);
	err(1, "sleep");
}

static void exec_from_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, become_sleep, NULL);
	pause();
}

static jmp_buf handler;

int evaluate(int depth)
{
	if (!depth)
		longjmp(handler, 1);
	usleep(50000);
	if (!setjmp(handler))
		evaluate(depth - 1);
	return depth;
}

static void jump(void)
{
	long long start = now(CLOCK_MONOTONIC);

	for (int i = 0; i < 3; i++)
		evaluate(1);
	printf("%lld\n", now(CLOCK_MONOTONIC) - start);
}

static ucontext_t scheduler;

static void in_fiber(void)
{
	for (int i = 0; i < 5; i++)
		getppid();
}

static void fiber(void)
{
	static char stack[1 << 16];
	ucontext_t context;

	getcontext(&context);
	context.uc_stack = (stack_t) { .ss_sp = stack, .ss_size = sizeof(stack) };
	context.uc_link = &scheduler;
	makecontext(&context, in_fiber, 0);
	swapcontext(&scheduler, &context);
}

/* It prints how many nanoseconds its requests took. */
static void use_disk(int flags)
{
	static char block[BLOCK] __attribute__((aligned(BLOCK)));
	int fd = open(argument, flags | O_DIRECT);
	long long began = now(CLOCK_MONOTONIC);

	for (off_t at = 0; at < REQUESTS << 20; at += 1 << 20) {
		if ((flags ? pwrite(fd, block, BLOCK, at) : pread(fd, block, BLOCK, at)) != BLOCK)
			err(1, "%s", argument);
	}
	printf("%lld\n", now(CLOCK_MONOTONIC) - began);
}

static void read_disk(void) { use_disk(O_RDONLY); }
static void write_disk(void) { use_disk(O_WRONLY | O_DSYNC); }

static long long waited(int schedstat)
{
	char text[80] = "";

	if (pread(schedstat, text, sizeof(text) - 1, 0) <= 0)
		err(1, "schedstat");
	return atoll(strchr(text, ' '));
}

/* Between a getppid() and a getpgid(), it works and sleeps. It prints the scheduler's own sums. */
static void work(void)
{
	int fd = open("/proc/self/schedstat", O_RDONLY);
	long long wall = now(CLOCK_MONOTONIC), ran = now(CLOCK_THREAD_CPUTIME_ID);
	long long wait = waited(fd);

	getppid();
	for (int i = 0; i < 4; i++) {
		for (long long end = now(CLOCK_THREAD_CPUTIME_ID) + 20 * MS;
		     now(CLOCK_THREAD_CPUTIME_ID) < end;) {
			for (volatile int n = 0; n < 10000; n++)
				;
		}
		usleep(30000);
	}
	getpgid(0);
	printf("{\"wall\": %lld, \"running\": %lld, \"runnable\": %lld, \"waited\": %lld}\n",
	       now(CLOCK_MONOTONIC) - wall, now(CLOCK_THREAD_CPUTIME_ID) - ran, waited(fd) - wait,
	       waited(fd));
}

static void move_to(int cpu)
{
	unsigned long cpus = 1UL << cpu;

	syscall(SYS_sched_setaffinity, 0, sizeof(cpus), &cpus);
}

static void wander(void)
{
	move_to(0);
	move_to(1);
	usleep(300000);
	move_to(0);
	getppid();
}

static void knock(void)
{
	const struct sockaddr_in nobody = { AF_INET, htons(9), { htonl(INADDR_LOOPBACK) } };

	for (int i = 0; i < 3; i++)
		sendto(socket(AF_INET, SOCK_DGRAM, 0), "?", 1, 0, &nobody, sizeof(nobody));
	if (!connect(socket(AF_INET, SOCK_STREAM, 0), &nobody, sizeof(nobody)))
		errx(1, "somebody listens on port 9");
}

static void call(void)
{
	syscall(atoi(argument), -1, 0, 0, 0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} habits[] = {
		{ "exec", exec_from_thread }, { "jump", jump }, { "fiber", fiber },
		{ "read", read_disk }, { "write", write_disk }, { "work", work },
		{ "wander", wander }, { "knock", knock }, { "call", call },
	};

	argument = argv[argc - 1];
	for (size_t i = 0; argc > 1 && i < sizeof(habits) / sizeof(*habits); i++) {
		if (!strcmp(argv[1], habits[i].name)) {
			habits[i].run();
			return 0;
		}
	}
	errx(2, "no such habit");
}
