/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * /dev/stackring: each open file is one session. docs/abi.md has the order of
 * calls, the errors, and the rules by which this file may grow.
 *
 * Every structure starts with its size, which the caller sets. The kernel takes
 * missing fields as zero, and refuses unknown ones that are not.
 */
#ifndef SR_ABI_IOCTL_H
#define SR_ABI_IOCTL_H

#include <linux/ioctl.h>

#include "record.h"

#define SR_DEVICE		"/dev/stackring"
#define SR_ABI_VERSION		1

#define SR_IOC_TYPE		0xbe
#define SR_IOC_HELLO		_IO(SR_IOC_TYPE, 0)	/* struct sr_hello */
#define SR_IOC_CREATE		_IO(SR_IOC_TYPE, 1)	/* struct sr_config */
#define SR_IOC_INFO		_IO(SR_IOC_TYPE, 2)	/* struct sr_info */
#define SR_IOC_ADD_EVENT	_IO(SR_IOC_TYPE, 3)	/* struct sr_add_event */
#define SR_IOC_FOLLOW		_IO(SR_IOC_TYPE, 4)	/* struct sr_follow */
#define SR_IOC_START		_IO(SR_IOC_TYPE, 5)
#define SR_IOC_STOP		_IO(SR_IOC_TYPE, 6)
#define SR_IOC_STATS		_IO(SR_IOC_TYPE, 7)	/* struct sr_stats */
#define SR_IOC_SYMBOL		_IO(SR_IOC_TYPE, 8)	/* struct sr_symbol */

#define SR_FEATURE_REPLAY	0x1	/* kernel stacks come from learnt rules */
#define SR_FEATURE_USER_STACKS	0x2
#define SR_FEATURE_PLAIN_PROBES	0x4	/* SR_ADD_NO_FIELDS bypasses perf */

/**
 * struct sr_hello - agrees on a version; the first call on a file
 * @size: of this structure
 * @version: out: the newest that both sides speak, or 0 if there is none
 * @versions: bit N stands for version N. In: the caller's. Out: the module's.
 * @features: out: SR_FEATURE_*
 */
struct sr_hello {
	__u32 size;
	__u32 version;
	__u64 versions;
	__u64 features;
};

SR_ASSERT_SIZE(sr_hello, 24);

#define SR_CONFIG_KERNEL_STACKS	0x01
#define SR_CONFIG_USER_STACKS	0x02
#define SR_CONFIG_FOLLOW	0x04	/* only the processes given to SR_IOC_FOLLOW */
#define SR_CONFIG_OWN_EVENTS	0x08	/* also those of the process that creates it */
#define SR_CONFIG_VERIFY	0x10	/* check each kernel stack against the kernel's own */

#define SR_RING_SIZE_MIN	(64ULL << 10)
#define SR_RING_SIZE_MAX	(1ULL << 30)

/**
 * struct sr_config - creates the session and its rings
 * @size: of this structure
 * @flags: SR_CONFIG_*
 * @ring_size: bytes per CPU, rounded up to a power of two; 0 for the default
 * @max_depth: frames per stack, up to SR_DEPTH_MAX; 0 for the default
 * @reserved: zero
 */
struct sr_config {
	__u32 size;
	__u32 flags;
	__u64 ring_size;
	__u32 max_depth;
	__u32 reserved;
};

SR_ASSERT_SIZE(sr_config, 24);

/**
 * struct sr_info - a session's geometry; all out, but for @size
 * @size: of this structure
 * @cpus: one more than the highest possible CPU number
 * @writers: per ring
 * @clock: the clockid_t of event times
 * @chunks: per ring
 * @chunk_size: in bytes
 * @header_size: from the start of a mapping to its first chunk
 * @max_depth: frames per stack
 * @map_size: the length to pass to mmap()
 * @map_stride: CPU N's ring is at offset N * @map_stride
 * @cpu_memory: bytes that the session holds for each CPU, its ring included
 * @stats: how many counters SR_IOC_STATS has
 * @hotplugs: how often a CPU has come online. poll() gives POLLPRI until this
 *	call has reported the current value.
 */
struct sr_info {
	__u32 size;
	__u32 cpus;
	__u32 writers;
	__u32 clock;
	__u32 chunks;
	__u32 chunk_size;
	__u32 header_size;
	__u32 max_depth;
	__u64 map_size;
	__u64 map_stride;
	__u64 cpu_memory;
	__u32 stats;
	__u32 hotplugs;
};

SR_ASSERT_SIZE(sr_info, 64);

#define SR_ADD_NO_FIELDS	0x1
#define SR_SOURCES_MAX		8192
#define SR_EVENT_NAME_SIZE	128

/**
 * struct sr_add_event - attaches a tracefs event; the call returns its source number
 * @size: of this structure
 * @flags: SR_ADD_*
 * @system: such as "sched"
 * @name: such as "sched_switch"
 */
struct sr_add_event {
	__u32 size;
	__u32 flags;
	char system[SR_EVENT_NAME_SIZE];
	char name[SR_EVENT_NAME_SIZE];
};

SR_ASSERT_SIZE(sr_add_event, 264);

#define SR_FOLLOW_FROM_EXEC	0x1	/* begin at its next successful exec */

/**
 * struct sr_follow - adds a process, and the children that it forks from then on
 * @size: of this structure
 * @flags: SR_FOLLOW_*
 * @pid: any of its threads, in the caller's pid namespace. The call returns the
 *	process's id as records give it.
 * @reserved: zero
 */
struct sr_follow {
	__u32 size;
	__u32 flags;
	__u32 pid;
	__u32 reserved;
};

SR_ASSERT_SIZE(sr_follow, 16);

/* The counters of one CPU. New ones are added at the end; docs/abi.md explains each. */
enum sr_stat {
	SR_STAT_RECORDS,
	SR_STAT_BYTES,
	SR_STAT_FILTERED,
	SR_STAT_DROPPED_FULL,
	SR_STAT_DROPPED_NESTED,
	SR_STAT_DROPPED_OVERSIZE,
	SR_STAT_DROPPED_STOPPED,
	SR_STAT_REWRITES,
	SR_STAT_WAKEUPS,
	SR_STAT_STACKS_DEFINED,
	SR_STAT_STACKS_REUSED,
	SR_STAT_GENERATIONS,
	SR_STAT_UNWIND_HITS,
	SR_STAT_UNWIND_MISSES,
	SR_STAT_VERIFIED,
	SR_STAT_MISMATCHES,
	SR_STAT_ATTACH_FAILURES,
	/* Counted by whoever reads the ring: the kernel gives zero, libstackring its own. */
	SR_STAT_CHUNKS_READ,
	SR_STAT_POSITIONS_SKIPPED,
	SR_STAT_CHUNKS_MALFORMED,
	SR_STAT_DRAIN_PASSES,
	SR_STAT_DRAIN_NS,
	SR_STATS
};

/**
 * struct sr_stats - reads one CPU's counters
 * @size: of this structure
 * @cpu: a CPU that has a ring
 * @values: the address of an array of __u64, indexed by &enum sr_stat
 * @count: in: the length of that array. Out: how many were written.
 * @error: out: an &enum sr_ring_error
 */
struct sr_stats {
	__u32 size;
	__u32 cpu;
	__u64 values;
	__u32 count;
	__u32 error;
};

SR_ASSERT_SIZE(sr_stats, 24);

/**
 * struct sr_symbol - names a kernel address
 * @size: of this structure
 * @flags: zero
 * @address: in
 * @start: out: where the symbol begins
 * @length: out: how far it reaches
 * @module: out: empty for the kernel itself
 * @name: out
 */
struct sr_symbol {
	__u32 size;
	__u32 flags;
	__u64 address;
	__u64 start;
	__u64 length;
	char module[64];
	char name[512];
};

SR_ASSERT_SIZE(sr_symbol, 608);

#endif
