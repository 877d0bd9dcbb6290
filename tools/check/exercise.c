// SPDX-License-Identifier: GPL-2.0-only
/*
 * A thread on each CPU makes system calls from stacks of many shapes. Each call carries a digest of
 * what backtrace() gives there, so that libgcc's unwinder is a witness that shares nothing with
 * ours. The thread then sends itself a packet, for a softirq, and waits out a timer, for an
 * interrupt.
 */
#include <alloca.h>
#include <execinfo.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "tools/check/check.h"

#define CPUS_MAX	8192
#define ROUNDS		3
#define CALLS		16	/* in a round, each one frame deeper than the last */
#define POLL_US		50000
#define TIMER_NS	100000
#define MAGIC		0x5354414b52494e47UL

struct worker {
	pthread_t thread;
	const struct exercise *exercise;
	int socket, timer;
	long round;
};

/* An offset in a file has the same low bits as its address. */
static uint64_t digest_frame(uint64_t digest, uint64_t address)
{
	return digest * 4099 + (address & 0xfff) + 1;
}

static void wait_out_timer(int timer)
{
	const struct itimerspec soon = { .it_value.tv_nsec = TIMER_NS };
	uint64_t until;

	timerfd_settime(timer, 0, &soon, NULL);
	until = now_ns() + 2 * TIMER_NS;
	while (now_ns() < until)
		;
}

static __noinline void fire(const struct worker *worker)
{
	void *frames[SR_DEPTH_DEFAULT];
	int count = backtrace(frames, ARRAY_SIZE(frames));
	uint64_t digest = 0;
	char byte = 0;

	/* Begin at the caller, since this function's next call returns to another place. */
	for (int i = 0; i < count; i++) {
		if (digest || frames[i] == __builtin_return_address(0))
			digest = digest_frame(digest, (uintptr_t)frames[i]);
	}
	syscall(SYS_getppid, MAGIC, digest, worker->round);
	send(worker->socket, &byte, 1, MSG_DONTWAIT);
	recv(worker->socket, &byte, 1, MSG_DONTWAIT);
	wait_out_timer(worker->timer);
}

static void descend(const struct worker *worker, int depth);

/* Its frame has no fixed size, and so takes another kind of rule. */
static __noinline void descend_widely(const struct worker *worker, int depth)
{
	volatile char *room = alloca(depth * 64);

	descend(worker, depth - 1);
	*room = 0;
}

static __noinline void descend(const struct worker *worker, int depth)
{
	if (!depth)
		fire(worker);
	else if (depth % 3)
		descend(worker, depth - 1);
	else
		descend_widely(worker, depth);
	/* This keeps those from being tail calls. */
	__asm__ volatile("");
}

/* Returns a socket that talks to itself. If that fails, its softirqs are found to be missing. */
static int open_loop(void)
{
	struct sockaddr_in self = {
		.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)
	};
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	socklen_t size = sizeof(self);

	if (!bind(fd, (struct sockaddr *)&self, size) &&
	    !getsockname(fd, (struct sockaddr *)&self, &size) &&
	    !connect(fd, (struct sockaddr *)&self, size))
		return fd;
	close(fd);
	return -1;
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	worker->socket = open_loop();
	worker->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	for (; worker->round < ROUNDS; worker->round++) {
		/* Then the ring is empty again, and the kernel has the rules for this code. */
		for (uint64_t now = now_ns(); worker->round && worker->exercise->caught_up < now;)
			usleep(POLL_US);
		for (int depth = 0; depth < CALLS; depth++)
			descend(worker, depth);
	}
	close(worker->timer);
	close(worker->socket);
	return NULL;
}

/* The threads get a network of their own, where the loopback is up and no firewall sees them. */
static void leave_network(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = unshare(CLONE_NEWNET) ? -1 : socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd >= 0) {
		ioctl(fd, SIOCSIFFLAGS, &loopback);
		close(fd);
	}
}

static void *run_workers(void *argument)
{
	struct exercise *exercise = argument;
	size_t size = exercise->cpus_size;
	struct worker *workers = xcalloc(CPU_COUNT_S(size, exercise->cpus), sizeof(*workers));
	cpu_set_t *one = xmalloc(size);
	pthread_attr_t pinned;
	size_t count = 0;

	leave_network();
	pthread_attr_init(&pinned);
	for (int cpu = 0; cpu < CPUS_MAX; cpu++) {
		if (!CPU_ISSET_S(cpu, size, exercise->cpus))
			continue;
		CPU_ZERO_S(size, one);
		CPU_SET_S(cpu, size, one);
		pthread_attr_setaffinity_np(&pinned, size, one);
		workers[count].exercise = exercise;
		count += !pthread_create(&workers[count].thread, &pinned, work, &workers[count]);
	}
	while (count--)
		pthread_join(workers[count].thread, NULL);
	pthread_attr_destroy(&pinned);
	free(one);
	free(workers);
	exercise->is_over = true;
	return NULL;
}

void exercise_start(struct exercise *exercise)
{
	exercise->cpus_size = CPU_ALLOC_SIZE(CPUS_MAX);
	exercise->cpus = xcalloc(1, exercise->cpus_size);
	exercise->seen = xcalloc(CPUS_MAX, sizeof(*exercise->seen));
	if (sched_getaffinity(0, exercise->cpus_size, exercise->cpus))
		die("cannot tell which CPUs there are: %m");
	/* Its first call loads libgcc. */
	backtrace(&(void *) { NULL }, 1);
	start_thread(&exercise->thread, run_workers, exercise);
}

static void compare(struct exercise *exercise, const struct model *model, model_id stack,
		    uint64_t expected, bool has_rules)
{
	const struct stack *user = model_stack(model, stack);
	uint64_t digest = 0;

	/* Until there are rules, a stack depends on room for its copy, as in any first run. */
	if (stack && user->flags & SR_STACK_INCOMPLETE) {
		exercise->incomplete += has_rules;
		return;
	}
	/* The first two are in syscall() and fire(). */
	for (size_t i = 2; i < model_depth(model, stack); i++)
		digest = digest_frame(digest, model_frame(model, user->frames[i])->address);
	exercise->verified++;
	exercise->mismatches += digest != expected;
}

void exercise_take(struct exercise *exercise, const struct model *model,
		   const struct sample *sample)
{
	struct { uint64_t number, magic, digest, round; } call;

	if (sample->lost || sample->context >= CONTEXTS || sample->cpu >= CPUS_MAX)
		return;
	exercise->events[sample->context]++;
	exercise->seen[sample->cpu] |= 1 << sample->context;
	if (sample->fields_size < sizeof(call))
		return;
	memcpy(&call, sample->fields, sizeof(call));
	if (call.number == SYS_getppid && call.magic == MAGIC && call.digest)
		compare(exercise, model, sample->user, call.digest, call.round);
}

void exercise_finish(struct exercise *exercise, struct list *warnings)
{
	static const char *const contexts[CONTEXTS] = { "a task", "a softirq", "an interrupt" };
	int allowed = CPU_COUNT_S(exercise->cpus_size, exercise->cpus);
	int online = sysconf(_SC_NPROCESSORS_ONLN);

	pthread_join(exercise->thread, NULL);
	if (allowed < online)
		vector_push(&warnings->items,
			    xasprintf("only %d of the %d CPUs were checked; for all, run this with "
				      "taskset -c 0-%d, outside any cpuset", allowed, online,
				      (int)sysconf(_SC_NPROCESSORS_CONF) - 1));
	for (int context = 0; context < CONTEXTS; context++) {
		int without = 0;

		for (int cpu = 0; cpu < CPUS_MAX; cpu++)
			without += CPU_ISSET_S(cpu, exercise->cpus_size, exercise->cpus) &&
				   !(exercise->seen[cpu] & 1 << context);
		if (without)
			vector_push(&warnings->items,
				    xasprintf("%d CPUs had no event in %s, so that is unchecked "
					      "there; run this as root, on a quiet machine",
					      without, contexts[context]));
	}
	free(exercise->cpus);
	free(exercise->seen);
}
