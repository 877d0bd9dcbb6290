// SPDX-License-Identifier: GPL-2.0-only
/* Uses /dev/stackring without the CLI, rightly and wrongly. The argument names the case. */
#include <assert.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/lib/stackring.h"

#define SIZED(type, ...) (&(struct type) { .size = sizeof(struct type), __VA_ARGS__ })
#define REFUSED(call, error) assert((long)(call) == -1 && errno == (error))

static int greeted(void)
{
	int fd = open(SR_DEVICE, O_RDWR);

	assert(!ioctl(fd, SR_IOC_HELLO, SIZED(sr_hello, .versions = 1 << SR_ABI_VERSION)));
	return fd;
}

static void versions(void)
{
	struct sr_hello hello = { .size = sizeof(hello), .versions = 1ULL << 40 };
	int fd = open(SR_DEVICE, O_RDWR);

	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config)), EBADFD);
	assert(!ioctl(fd, SR_IOC_HELLO, &hello) && !hello.version && hello.versions == 6);
	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config)), EBADFD);

	hello.versions = ~0ULL;
	assert(!ioctl(fd, SR_IOC_HELLO, &hello) && hello.version == SR_ABI_VERSION);
#ifdef __x86_64__
	assert(hello.features & SR_FEATURE_REPLAY);
#endif
	REFUSED(ioctl(fd, SR_IOC_HELLO, &hello), EBUSY);
	REFUSED(ioctl(fd, SR_IOC_START, NULL), EBADFD);

	fd = open(SR_DEVICE, O_RDWR);
	hello.versions = 1 << 1;
	assert(!ioctl(fd, SR_IOC_HELLO, &hello) && hello.version == 1);
	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config, .flags = SR_CONFIG_USER_STACKS |
					       SR_CONFIG_USER_RULES)), EINVAL);
	assert(!ioctl(fd, SR_IOC_CREATE, SIZED(sr_config, .flags = SR_CONFIG_USER_STACKS)));
}

static void arguments(void)
{
	struct { struct sr_config known; __u64 future; } newer = { { .size = sizeof(newer) }, 1 };
	struct sr_add_event *event = SIZED(sr_add_event, .system = "sched", .name = "sched_switch");
	int fd = greeted();

	REFUSED(ioctl(fd, _IO(SR_IOC_TYPE, 200), NULL), ENOTTY);
	REFUSED(ioctl(fd, SR_IOC_CREATE, NULL), EFAULT);
	REFUSED(ioctl(fd, SR_IOC_CREATE, &(struct sr_config) { .size = 8 }), EINVAL);
	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config, .flags = 1U << 31)), EINVAL);
	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config, .when_full = 3)), EINVAL);
	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config, .ring_size = 4096)), ERANGE);
	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config, .ring_size = ~0ULL)), ERANGE);
	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config, .max_depth = 513)), ERANGE);
	REFUSED(ioctl(fd, SR_IOC_CREATE, &newer), E2BIG);
	newer.future = 0;
	assert(!ioctl(fd, SR_IOC_CREATE, &newer));
	REFUSED(ioctl(fd, SR_IOC_CREATE, &newer), EBUSY);

	REFUSED(ioctl(fd, SR_IOC_FOLLOW, SIZED(sr_follow, .pid = 1)), EINVAL);
	REFUSED(ioctl(fd, SR_IOC_STATS, SIZED(sr_stats, .cpu = -1)), ENXIO);
	REFUSED(ioctl(fd, SR_IOC_SYMBOL, SIZED(sr_symbol, .address = 1)), ENOENT);
	REFUSED(ioctl(fd, SR_IOC_ADD_EVENT, SIZED(sr_add_event, .name = "none")), ENOENT);
	REFUSED(ioctl(fd, SR_IOC_ADD_EVENT, SIZED(sr_add_event, .freeze_filter = "unused")),
		EINVAL);
	event->flags = SR_ADD_AT_ENTRY;
	REFUSED(ioctl(fd, SR_IOC_ADD_EVENT, event), EINVAL);
	event->flags = 0;
	assert(ioctl(fd, SR_IOC_ADD_EVENT, event) == 0);
	REFUSED(ioctl(fd, SR_IOC_ADD_EVENT, event), EEXIST);
	memset(event->name, 'x', sizeof(event->name));
	REFUSED(ioctl(fd, SR_IOC_ADD_EVENT, event), EINVAL);
}

static void mappings(void)
{
	struct sr_info info = { .size = sizeof(info) };
	int fd = greeted(), status, both = PROT_READ | PROT_WRITE;
	char *ring;

	REFUSED(mmap(NULL, 4096, both, MAP_SHARED, fd, 0), EBADFD);
	assert(!ioctl(fd, SR_IOC_CREATE, SIZED(sr_config)) && !ioctl(fd, SR_IOC_INFO, &info));
	assert(info.map_size == info.header_size + (size_t)info.chunks * info.chunk_size);
	REFUSED(mmap(NULL, 4096, both, MAP_SHARED, fd, 0), EINVAL);
	REFUSED(mmap(NULL, info.map_size, both, MAP_PRIVATE, fd, 0), EINVAL);
	REFUSED(mmap(NULL, info.map_size, both, MAP_SHARED, fd, 4096), EINVAL);
	REFUSED(mmap(NULL, info.map_size, both, MAP_SHARED, fd, info.cpus * info.map_stride),
		ENXIO);

	ring = mmap(NULL, info.map_size, both, MAP_SHARED, fd, 0);
	assert(ring != MAP_FAILED && !ring[0] && !memcmp(ring, ring + 1, info.map_size - 1));
	REFUSED(munmap(ring, 4096), EINVAL);
	REFUSED(mremap(ring, info.map_size, 2 * info.map_size, MREMAP_MAYMOVE), EFAULT);
	if (!fork())
		_exit(msync(ring, 4096, MS_ASYNC) == -1 ? 0 : 1);
	assert(wait(&status) > 0 && !status);

	close(fd);
	assert(system("rmmod stackring 2>/dev/null") && !ring[0]);
}

/*
 * Root may not read, or ask about, a history through a file that an unprivileged user has opened.
 */
static void opener(void)
{
	struct sr_hello *hello = SIZED(sr_hello, .versions = 1 << SR_ABI_VERSION);
	char bytes[1 << 16];
	int fd;

	assert(!seteuid(65534));
	fd = open(SR_DEVICE "-h", O_RDWR);
	assert(fd >= 0 && !seteuid(0) && !ioctl(fd, SR_IOC_HELLO, hello));
	REFUSED(read(fd, bytes, sizeof(bytes)), EACCES);
	REFUSED(ioctl(fd, SR_IOC_INFO, SIZED(sr_info)), EACCES);
}

static struct stackring *trace_own_getppid(void)
{
	struct stackring *session;

	assert(!stackring_open(&session, SIZED(sr_config, .ring_size = SR_RING_SIZE_MIN,
					       .flags = SR_CONFIG_FOLLOW | SR_CONFIG_OWN_EVENTS)));
	assert(stackring_add_event(session, "syscalls", "sys_enter_getppid", 0) == 0);
	assert(stackring_follow(session, getpid(), 0) == getpid() && !stackring_start(session));
	return session;
}

static void call_on(int cpu, int count)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	assert(!sched_setaffinity(0, sizeof(set), &set));
	while (count--)
		getppid();
}

static void ignore(struct stackring_batch *batch, void *unused)
{
}

static void polling(void)
{
	struct stackring *session = trace_own_getppid();
	uint64_t stats[SR_STATS];

	call_on(0, 1);
	assert(stackring_wait(session, 100) == 0 && stackring_drain(session, ignore, NULL) == 1);
	if (!fork()) {
		usleep(200000);
		call_on(0, 1000);
		_exit(0);
	}
	assert(stackring_wait(session, 20000) == 1 && wait(NULL) > 0);
	assert(stackring_drain(session, ignore, NULL) > 0 && stackring_wait(session, 0) == 0);
	assert(!stackring_stats(session, 0, stats, SR_STATS));
	assert(stats[SR_STAT_RECORDS] == 1001 && stats[SR_STAT_WAKEUPS] == 1);
}

static void corruption(void)
{
	struct stackring *broken = trace_own_getppid(), *other = trace_own_getppid();
	size_t size = stackring_info(broken)->map_size;
	void *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, stackring_fd(broken), 0);
	uint64_t stats[SR_STATS];

	call_on(0, 10);
	memset(ring, 0xff, size);
	call_on(0, 10);
	call_on(1, 10);

	assert(stackring_drain(broken, ignore, NULL) >= 0);
	assert(stackring_stats(broken, 0, stats, SR_STATS) == SR_RING_BAD_STATE);
	assert(stats[SR_STAT_RECORDS] == 10 && stats[SR_STAT_DROPPED_STOPPED] == 10);
	assert(!stackring_stats(broken, 1, stats, SR_STATS) && stats[SR_STAT_RECORDS] == 10);
	assert(!stackring_stats(other, 0, stats, SR_STATS) && stats[SR_STAT_RECORDS] == 20);
}

/* Fills a ring with markers. Returns how often that stalled. */
static uint64_t flood(int fd, enum sr_reader_state expected)
{
	struct sr_info info = { .size = sizeof(info) };
	int marks = open(SR_DEVICE "-m", O_WRONLY);
	static const char text[1000];
	uint64_t stats[SR_STATS];

	assert(!ioctl(fd, SR_IOC_INFO, &info) && info.reader == expected);
	for (int i = 0; i < 100; i++)
		assert(write(marks, text, sizeof(text)) == sizeof(text));
	assert(!ioctl(fd, SR_IOC_STATS,
		      SIZED(sr_stats, .values = (uintptr_t)stats, .count = SR_STATS)));
	assert(stats[SR_STAT_DROPPED_FULL]);
	return stats[SR_STAT_STALLS];
}

static void flood_from_child(int fd, enum sr_reader_state expected)
{
	int status;

	if (!fork())
		_exit(flood(fd, expected));
	assert(wait(&status) > 0 && !status);
}

static void readers(void)
{
	struct sr_info info = { .size = sizeof(info) };
	int fd = greeted();
	void *ring;

	call_on(0, 0);
	assert(!ioctl(fd, SR_IOC_CREATE, SIZED(sr_config, .ring_size = SR_RING_SIZE_MIN,
					       .name = "m", .when_full = SR_FULL_STALL)));
	assert(!ioctl(fd, SR_IOC_START, NULL) && !ioctl(fd, SR_IOC_INFO, &info));
	flood_from_child(fd, SR_READER_PENDING);
	ring = mmap(NULL, info.map_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	assert(!flood(fd, SR_READER_ATTACHED));
	munmap(ring, info.map_size);
	flood_from_child(fd, SR_READER_DETACHED);
}

static struct stackring *start_history(void)
{
	struct stackring *session;

	assert(!stackring_open(&session,
			       SIZED(sr_config, .history = SR_HISTORY_MIN, .name = "h",
				     .flags = SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS)));
	assert(!stackring_start(session));
	return session;
}

/* The library goes by the caller's size, and never by the one that it was built with. */
static void sizes(void)
{
	struct { struct sr_history_status known; __u64 future;
		 } newer = { { .size = sizeof(newer) } };
	struct stackring *session = start_history();

	assert(!stackring_history_status(session, &newer.known));
	assert(newer.known.size == sizeof(newer.known) && newer.known.limit == SR_HISTORY_MIN);
	assert(stackring_history_status(session, &(struct sr_history_status) { 0 }) == -EINVAL);
	assert(stackring_add(session, SIZED(sr_add_event, SR_ADD_FREEZE | SR_ADD_ONLY_FREEZE)) ==
	       -EINVAL);
	assert(stackring_add(session, SIZED(sr_add_event, SR_ADD_ONLY_FREEZE,
					    .filter = "unused")) == -EINVAL);
	assert(stackring_source(session, &(struct sr_source_info) { 0 }) == -EINVAL);
	assert(stackring_symbol(session, &(struct sr_symbol) { 0 }) == -EINVAL);
	assert(strstr(stackring_error(), "check its size") && !stackring_history_end(session));
}

/* Leaves a history whose only source is the second that it numbered. */
static void holes(void)
{
	struct stackring *session;

	assert(!stackring_open(&session, SIZED(sr_config, .history = SR_HISTORY_MIN, .name = "h")));
	assert(!stackring_start(session));
	assert(stackring_add_event(session, "irq_vectors", "irq_work_exit", 0) == -EOPNOTSUPP);
	assert(stackring_add_event(session, "syscalls", "sys_enter_getppid", 0) == 1);
	assert(stackring_source(session, SIZED(sr_source_info, .source = 2)) == -ENOENT);
}

static void indexes(void)
{
	struct stackring *session = start_history();
	int fd = stackring_fd(session), marks = open(SR_DEVICE "-h", O_WRONLY);
	static char bytes[SR_HISTORY_MIN], text[1000];
	struct sr_history_read request = { sizeof(request), SR_READ_FLUSH, 0, (uintptr_t)bytes };
	uint64_t index;

#define READ_ON() (request.length = sizeof(bytes), !ioctl(fd, SR_IOC_HISTORY_READ, &request))
#define HAS(text) memmem(bytes, request.length, text, strlen(text))
	REFUSED(mmap(NULL, stackring_info(session)->map_size, PROT_READ, MAP_SHARED, fd, 0), EBUSY);
	assert(write(marks, "first", 5) == 5 && READ_ON() && HAS("first") && !request.recycled);
	assert(READ_ON() && !request.length && !request.recycled);
	assert(write(marks, "second", 6) == 6 && READ_ON() && HAS("second") && !HAS("first"));

	index = request.index;
	for (int i = 0; i < 200; i++)
		assert(write(marks, text, sizeof(text)) == sizeof(text));
	assert(READ_ON() && request.recycled > 100000 && request.index == index + request.recycled);
	assert(READ_ON() && !request.recycled && request.index == request.end);

	request.index = request.end - 8;
	assert(!stackring_history_clear(session) && READ_ON() && request.recycled == 8);
	request.index = request.end + 8;
	assert(!READ_ON() && errno == EINVAL && !stackring_history_end(session));
}

struct check {
	struct stackring_decoder *decoder;
	uint64_t next[2], events;
};

/* Every event resolves, and each writer's numbers follow one another. */
static void check_batch(struct stackring_batch *batch, void *argument)
{
	const struct stackring_event *event;
	struct check *check = argument;
	uint64_t number;
	int result;

	while ((result = stackring_decode(check->decoder, batch, &event))) {
		assert(result == 1 && !event->lost && event->kernel && event->user);
		memcpy(&number, event->fields, sizeof(number));
		assert(!check->next[event->cpu] || number == check->next[event->cpu]);
		check->next[event->cpu] = number + 1;
		check->events++;
	}
}

/* From a depth that keeps changing, so that stacks are defined all through an epoch. */
static void mark_from(int depth, int fd, const void *text, size_t size)
{
	if (depth)
		mark_from(depth - 1, fd, text, size);
	else
		assert(write(fd, text, size) == (ssize_t)size);
}

static void wraps(void)
{
	struct stackring *session = start_history();
	struct sr_history_status status = { .size = sizeof(status) };
	uint64_t snapshots = 0, events = 0, since;
	pid_t writers[2];

	for (int cpu = 0; cpu < 2; cpu++) {
		static uint64_t text[800];
		int marks = open(SR_DEVICE "-h", O_WRONLY);

		writers[cpu] = fork();
		if (writers[cpu])
			continue;
		call_on(cpu, 0);
		for (;; text[0]++)
			mark_from(text[0] % 7, marks, text, 9 + text[0] * 997 % (sizeof(text) - 9));
	}
	while (status.end < 1000 * status.limit || snapshots < 50) {
		struct check check = { 0 };

		assert(!stackring_decoder_new(&check.decoder, 2, stackring_info(session)->writers));
		assert(!stackring_snapshot(session, check_batch, &check, &since));
		assert(!stackring_history_status(session, &status));
		stackring_decoder_free(check.decoder);
		events += check.events;
		/* Any number may be taken before the writers first get to run. */
		snapshots += check.events != 0;
	}
	kill(writers[0], SIGKILL);
	kill(writers[1], SIGKILL);
	warnx("%lu snapshots of %lu events, over %llu wraps", snapshots, events,
	      status.end / status.limit);
	assert(!stackring_history_end(session));
}

int main(int argc, char **argv)
{
	static const struct { const char *name; void (*run)(void); } cases[] = {
		{ "versions", versions }, { "arguments", arguments }, { "mappings", mappings },
		{ "polling", polling }, { "corruption", corruption }, { "readers", readers },
		{ "sizes", sizes }, { "holes", holes }, { "indexes", indexes }, { "wraps", wraps },
		{ "opener", opener },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	errx(2, "no such case");
}
