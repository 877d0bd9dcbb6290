// SPDX-License-Identifier: GPL-2.0-only
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tools/process/sideband.h"

#define DATA_SIZE	(256U << 10)
#define SCAN_INTERVAL	(100 * NS_PER_MS)

/* The records that we ask for. Each ends with its time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, length, offset;
		uint32_t major, minor;
		uint64_t inode, inode_generation;
		uint32_t protection, flags;
		char path[];
	} map;
	struct {
		struct perf_event_header header;
		uint32_t pid, parent, tid, parent_tid;
	} task;
	struct {
		struct perf_event_header header;
		uint64_t id, count;
	} lost;
	struct {
		struct perf_event_header header;
		uint64_t start;
		uint32_t length;
		uint16_t type, flags;
		char name[];
	} ksymbol;
	uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

static size_t map_size(void)
{
	return sysconf(_SC_PAGESIZE) + DATA_SIZE;
}

static void handle_ksymbol(struct sideband *sideband, const union record *record, uint64_t time)
{
	struct ksymbol change = {
		.time = time, .start = record->ksymbol.start, .length = record->ksymbol.length,
		.is_gone = record->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER
	};

	snprintf(change.name, sizeof(change.name), "%.*s", (int)sizeof(change.name) - 1,
		 record->ksymbol.name);
	if (record->ksymbol.type == PERF_RECORD_KSYMBOL_TYPE_BPF)
		ksymbols_add(&sideband->ksymbols, &change);
}

static void handle_map(struct sideband *sideband, const union record *record, uint64_t time)
{
	const struct mapping mapping = {
		.start = record->map.start,
		.end = record->map.start + record->map.length,
		.offset = record->map.offset,
	};

	news_add_map(&sideband->news, mapping, (struct file_hint) {
		.pid = record->map.pid,
		.thread = record->map.tid,
		.path = record->map.path,
		.device = makedev(record->map.major, record->map.minor),
		.inode = record->map.inode,
		.generation = record->map.inode_generation,
		.time = time,
		.is_shared = record->map.flags & MAP_SHARED,
	});
}

static void handle(struct sideband *sideband, const union record *record)
{
	struct change change = {
		.time = record->words[record->header.size / sizeof(uint64_t) - 1],
		.pid = record->task.pid,
	};

	if (record->header.type == PERF_RECORD_LOST) {
		sideband->lost += record->lost.count;
		ksymbols_know_since(&sideband->ksymbols, change.time);
		return;
	}
	if (record->header.type == PERF_RECORD_KSYMBOL) {
		handle_ksymbol(sideband, record, change.time);
		return;
	}
	/* Processes outside our pid namespace all come as 0. */
	if ((int32_t)change.pid <= 0)
		return;
	switch (record->header.type) {
	case PERF_RECORD_MMAP2:
		handle_map(sideband, record, change.time);
		return;
	case PERF_RECORD_COMM:
		if (!(record->header.misc & PERF_RECORD_MISC_COMM_EXEC))
			return;
		change.type = CHANGE_EXEC;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		if (record->task.tid != record->task.pid)
			return;
		change.type = record->header.type == PERF_RECORD_FORK ? CHANGE_FORK : CHANGE_EXIT;
		change.parent = record->task.parent;
		break;
	default:
		return;
	}
	news_add(&sideband->news, change);
}

static void copy_out(void *to, const char *data, uint64_t position, size_t size)
{
	size_t at = position % DATA_SIZE, first = size < DATA_SIZE - at ? size : DATA_SIZE - at;

	memcpy(to, data + at, first);
	memcpy((char *)to + first, data, size - first);
}

static void drain_cpu(struct sideband *sideband, struct perf_event_mmap_page *page)
{
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail;
	const char *data = (char *)page + page->data_offset;
	union record record;

	for (tail = page->data_tail; tail != head; tail += record.header.size) {
		copy_out(&record, data, tail, sizeof(record.header));
		copy_out(&record, data, tail, record.header.size);
		handle(sideband, &record);
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

void sideband_rearm(struct sideband *sideband)
{
	struct epoll_event ready[64];

	/* perf stays readable until it is polled. */
	while (epoll_wait(sideband->poll_fd, ready, ARRAY_SIZE(ready), 0) == ARRAY_SIZE(ready))
		;
}

void sideband_drain(struct sideband *sideband)
{
	vector_for_each(cpu, &sideband->cpus)
		drain_cpu(sideband, cpu->page);
}

/* Returns false, with errno set, if user stacks will lack their mappings. */
static bool listen_on(struct sideband *sideband, uint32_t index, const struct sr_info *info)
{
	bool user = info->flags & SR_CONFIG_USER_STACKS;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.mmap = user,
		.mmap2 = user,
		.comm = user,
		.comm_exec = user,
		.task = user,
		.ksymbol = 1,
		.use_clockid = 1,
		.clockid = info->clock,
		/* At once, so that a file is opened while it is still there. */
		.watermark = 1,
		.wakeup_watermark = 1,
	};
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };
	struct sideband_cpu cpu;

	cpu.fd = syscall(SYS_perf_event_open, &attr, -1, index, -1, PERF_FLAG_FD_CLOEXEC);
	/* The CPU may be offline. Kernel stacks can do without, but for the names of BPF frames. */
	if (cpu.fd < 0)
		return errno == ENODEV || !user;
	cpu.page = mmap(NULL, map_size(), PROT_READ | PROT_WRITE, MAP_SHARED, cpu.fd, 0);
	if (cpu.page == MAP_FAILED) {
		close(cpu.fd);
		return false;
	}
	vector_push(&sideband->cpus, cpu);
	return !epoll_ctl(sideband->poll_fd, EPOLL_CTL_ADD, cpu.fd, &wanted);
}

static void close_first(struct sideband *sideband, size_t count)
{
	struct sideband_cpu *cpus = sideband->cpus.at;

	for (size_t i = 0; i < count; i++) {
		munmap(cpus[i].page, map_size());
		close(cpus[i].fd);
	}
	sideband->cpus.count -= count;
	if (count)
		memmove(cpus, cpus + count, sideband->cpus.count * sizeof(*cpus));
}

/*
 * An event dies with its CPU and does not say so, and so all are replaced. The
 * old and the new overlap: hearing of a change twice does no harm.
 */
bool sideband_listen(struct sideband *sideband, const struct sr_info *info)
{
	size_t old = sideband->cpus.count;
	struct rlimit files;

	/* We hold every file that any process runs. */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	sideband->hotplugs = info->hotplugs;
	for (uint32_t cpu = 0; cpu < info->cpus; cpu++) {
		if (!listen_on(sideband, cpu, info)) {
			sideband->error = errno;
			return false;
		}
	}
	sideband_drain(sideband);
	close_first(sideband, old);
	if (!old && sideband->cpus.count) {
		sideband->whole_until = now_ns();
		ksymbols_know_since(&sideband->ksymbols, sideband->whole_until);
	}
	return true;
}

void sideband_update(struct sideband *sideband, const struct sr_info *info,
		     const struct processes *known)
{
	bool hotplug = info->hotplugs != sideband->hotplugs;

	if (!sideband->cpus.count)
		return;
	if (hotplug)
		sideband_listen(sideband, info);
	sideband_drain(sideband);
	/* A scan is slow, and must not be why the next record is lost. */
	if (info->flags & SR_CONFIG_USER_STACKS &&
	    (hotplug || (sideband->lost != sideband->made_up_for &&
			 now_ns() - sideband->scanned_at > SCAN_INTERVAL))) {
		size_t heard = sideband->news.changes.count;

		news_scan(&sideband->news, 0, hotplug ? sideband->whole_until : now_ns());
		/*
		 * A fork or an exec that the other CPUs told of meanwhile would undo what was
		 * found.
		 */
		if (hotplug)
			processes_put_last(known, &sideband->news.changes, heard);
		sideband->was_deaf |= hotplug;
		sideband->made_up_for = sideband->lost;
		sideband->scanned_at = now_ns();
	}
}

void sideband_init(struct sideband *sideband)
{
	*sideband = (struct sideband) {
		.ksymbols = KSYMBOLS_NONE, .poll_fd = epoll_create1(EPOLL_CLOEXEC)
	};
	if (sideband->poll_fd < 0)
		die("cannot create an epoll descriptor: %m");
}

void sideband_free(struct sideband *sideband)
{
	close_first(sideband, sideband->cpus.count);
	close(sideband->poll_fd);
	free(sideband->cpus.at);
	news_free(&sideband->news);
	ksymbols_free(&sideband->ksymbols);
}
