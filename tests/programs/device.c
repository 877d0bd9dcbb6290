// SPDX-License-Identifier: GPL-2.0-only
/* Uses /dev/stackring without the CLI, rightly and wrongly. The argument names the case. */
#include <assert.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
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
	assert(!ioctl(fd, SR_IOC_HELLO, &hello) && !hello.version && hello.versions == 2);
	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config)), EBADFD);

	hello.versions = ~0ULL;
	assert(!ioctl(fd, SR_IOC_HELLO, &hello) && hello.version == SR_ABI_VERSION);
	assert(hello.features & SR_FEATURE_REPLAY);
	REFUSED(ioctl(fd, SR_IOC_HELLO, &hello), EBUSY);
	REFUSED(ioctl(fd, SR_IOC_START, NULL), EBADFD);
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
	REFUSED(ioctl(fd, SR_IOC_CREATE, SIZED(sr_config, .reserved = 1)), EINVAL);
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
	REFUSED(mmap(NULL, info.map_size, both, MAP_SHARED, fd, info.cpus * info.map_stride), ENXIO);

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

int main(int argc, char **argv)
{
	static const struct { const char *name; void (*run)(void); } cases[] = {
		{ "versions", versions }, { "arguments", arguments }, { "mappings", mappings },
		{ "polling", polling }, { "corruption", corruption },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	errx(2, "no such case");
}
