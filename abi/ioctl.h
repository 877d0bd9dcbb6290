/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * /dev/stackring: each open file is one session. One that has a name can also be
 * opened as /dev/stackring-NAME. docs/abi.md has the order of calls, the errors,
 * and the rules by which this file may grow.
 *
 * Every structure starts with its size, which the caller sets. The kernel takes
 * missing fields as zero, and refuses unknown ones that are not. A call that has
 * no structure must be given a null pointer.
 */
#ifndef SR_ABI_IOCTL_H
#define SR_ABI_IOCTL_H

#include <linux/ioctl.h>

#include "history.h"
#include "python.h"
#include "rules.h"
#include "source.h"

#define SR_DEVICE		"/dev/stackring"
/* Version 1 differs only in how a session has to ask for salted witnesses and joins. */
#define SR_ABI_VERSION		2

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
#define SR_IOC_ADD_TIMER	_IO(SR_IOC_TYPE, 9)	/* struct sr_add_timer */
#define SR_IOC_SOURCE		_IO(SR_IOC_TYPE, 10)	/* struct sr_source_info */
#define SR_IOC_HISTORY_READ	_IO(SR_IOC_TYPE, 11)	/* struct sr_history_read */
#define SR_IOC_HISTORY_STATUS	_IO(SR_IOC_TYPE, 12)	/* struct sr_history_status */
#define SR_IOC_HISTORY_CLEAR	_IO(SR_IOC_TYPE, 13)
#define SR_IOC_HISTORY_RESUME	_IO(SR_IOC_TYPE, 14)
#define SR_IOC_HISTORY_END	_IO(SR_IOC_TYPE, 15)
#define SR_IOC_PLACE		_IO(SR_IOC_TYPE, 16)	/* struct sr_place */
#define SR_IOC_RULES		_IO(SR_IOC_TYPE, 17)	/* struct sr_rules */
#define SR_IOC_WANTED		_IO(SR_IOC_TYPE, 18)	/* struct sr_wanted */
#define SR_IOC_FORGET		_IO(SR_IOC_TYPE, 19)	/* struct sr_forget */
#define SR_IOC_HISTORY_NOTE	_IO(SR_IOC_TYPE, 20)	/* struct sr_history_note */
#define SR_IOC_ADD_ROLE		_IO(SR_IOC_TYPE, 21)	/* struct sr_role */
#define SR_IOC_SETTLE		_IO(SR_IOC_TYPE, 22)	/* see SR_ADD_EVERYONE */
#define SR_IOC_LOADS		_IO(SR_IOC_TYPE, 23)	/* struct sr_loads */
#define SR_IOC_HISTORY_RECALL	_IO(SR_IOC_TYPE, 24)	/* struct sr_history_note */
#define SR_IOC_SLEEPER		_IO(SR_IOC_TYPE, 25)	/* struct sr_sleeper */
#define SR_IOC_SYSCALL		_IO(SR_IOC_TYPE, 26)	/* struct sr_syscall_name */
/* The caller's process is only saving the history: its own events are left out from here on. */
#define SR_IOC_HISTORY_SAVING	_IO(SR_IOC_TYPE, 27)
#define SR_IOC_HOOKING		_IO(SR_IOC_TYPE, 28)	/* struct sr_hooking */
#define SR_IOC_PYTHON		_IO(SR_IOC_TYPE, 29)	/* struct sr_python */

/* These depend on how the kernel was built. */
#define SR_FEATURE_REPLAY	0x1	/* kernel stacks come from learnt rules */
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
/*
 * User stacks follow frame pointers unless one of the next two is set. With both, a copy may stop
 * at a struct sr_join. With rules, the reader has to call SR_IOC_FORGET. Shared memory that never
 * had a name, such as a memfd's, counts as anonymous, and a file on btrfs keeps its places only
 * while it is held open.
 */
#define SR_CONFIG_USER_RULES	0x20	/* replay rules; SR_CONFIG_VERIFY adds a copy to compare */
#define SR_CONFIG_USER_COPIES	0x40	/* copy the stack from where there is no rule */
/*
 * Each module that is loaded waits for the reader to add its events; see struct sr_loads. Those do
 * not keep it from being unloaded, and go with it. Not for a history. It needs CAP_SYS_MODULE.
 */
#define SR_CONFIG_AWAIT_MODULES	0x200
/* The kernel adds events up, and sends their totals; see total.h. */
#define SR_CONFIG_AGGREGATE	0x400
/* Events in deferred work go by who queued that; see cause.h. Not with the one above. */
#define SR_CONFIG_CAUSES	0x800

#define SR_RING_SIZE_MIN	(64ULL << 10)
#define SR_RING_SIZE_MAX	(1ULL << 30)
#define SR_HISTORY_MIN		(64ULL << 10)
#define SR_HISTORY_MAX		(64ULL << 30)
#define SR_HISTORY_DEFAULT	(64ULL << 20)
#define SR_AGE_MIN		100000000ULL		/* 0.1 s */
#define SR_AGE_MAX		2592000000000000ULL	/* 30 days */
#define SR_NAME_SIZE		32
#define SR_NAME_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define SR_NAMES_MAX		32
#define SR_COMMS_MAX		8
#define SR_COMM_SIZE		16

/*
 * What a write() of a marker does when its ring is full, and a reader is attached or it is a
 * history's.
 */
enum sr_when_full {
	SR_FULL_DROP,
	SR_FULL_STALL,			/* for up to 30 s, and then it fails */
	SR_FULL_STALL_THEN_DROP,	/* for up to 1 s; then drop, until one gets in again */
};

enum sr_reader_state {
	SR_READER_PENDING,		/* no ring has been mapped yet */
	SR_READER_ATTACHED,
	SR_READER_DETACHED,
	SR_READER_KERNEL,		/* a history session */
};

/**
 * struct sr_config - creates the session and its rings
 * @size: of this structure
 * @flags: SR_CONFIG_*
 * @ring_size: bytes per CPU, rounded up to a power of two; 0 for the default
 * @max_depth: frames per stack, up to SR_DEPTH_MAX; 0 for the default
 * @when_full: an &enum sr_when_full
 * @history: the store's limit in bytes, or 0 for a session that is read by mmap().
 *	A history session needs a name, and once started it outlives this file.
 * @max_age: the store's other limit, in nanoseconds, or 0
 * @cgroup: the id of the cgroup v2 to which events are limited, or 0
 * @cpus: the address of a list of the CPUs to trace, such as "0,4-7", or 0 for all
 * @name: of SR_NAME_LETTERS; or empty
 * @interval: with SR_CONFIG_AGGREGATE: the nanoseconds after which totals leave; 0 for the default
 * @comms: if the first is not empty, events are limited to the threads that have one of these names
 *	just then, or whose process does. A '*' stands for the rest of a name.
 */
struct sr_config {
	__u32 size;
	__u32 flags;
	__u64 ring_size;
	__u32 max_depth;
	__u32 when_full;
	__u64 history;
	__u64 max_age;
	__u64 cgroup;
	__u64 cpus;
	char name[SR_NAME_SIZE];
	__u64 interval;
	char comms[SR_COMMS_MAX][SR_COMM_SIZE];
};

SR_ASSERT_SIZE(sr_config, 224);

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
 * @cpu_memory: bytes that the session holds for each CPU: its ring, its tables, and
 *	its share of the cache of mappings
 * @stats: how many counters SR_IOC_STATS has
 * @hotplugs: how often a CPU has come online. poll() gives POLLPRI until this
 *	call has reported the current value.
 * @flags: SR_CONFIG_*
 * @sources: one more than the highest source number
 * @reader: an &enum sr_reader_state
 * @when_full: an &enum sr_when_full
 * @created: when; tells a session from an earlier one of the same name
 * @rules_memory: bytes that rules for user code may take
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
	__u32 flags;
	__u32 sources;
	__u32 reader;
	__u32 when_full;
	__u64 created;
	__u64 rules_memory;
};

SR_ASSERT_SIZE(sr_info, 96);

#define SR_FOLLOW_FROM_EXEC	0x1	/* begin at its next successful exec */
#define SR_FOLLOW_NEVER		0x2 /* leave it out instead, but not its children; in any session */
#define SR_IGNORED_MAX		16	/* such processes at a time */

/**
 * struct sr_follow - adds a process, and the children that it forks from then on
 * @size: of this structure
 * @flags: SR_FOLLOW_*
 * @pid: any of its threads, in the caller's pid namespace. The call returns the
 *	process's id in the initial one.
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
	SR_STAT_THROTTLES,
	SR_STAT_STALLS,
	SR_STAT_STALL_NS,
	/* Counted by whoever reads the ring: the kernel for a history, or else libstackring. */
	SR_STAT_CHUNKS_READ,
	SR_STAT_POSITIONS_SKIPPED,
	SR_STAT_CHUNKS_MALFORMED,
	SR_STAT_DRAIN_PASSES,
	SR_STAT_DRAIN_NS,
	/* The kernel's again. */
	SR_STAT_USER_REPLAYED,
	SR_STAT_USER_COPIED,
	SR_STAT_USER_GUESSED,
	SR_STAT_USER_RECALLED,
	SR_STAT_PAIRS_UNTIMED,
	SR_STAT_DROPPED_HIDDEN,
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
 * @time: in: when code was at that address, since modules come and go; 0 for now
 * @until: out: the answer holds for every time from @time up to this
 * @start: out: where the symbol begins
 * @length: out: how far it reaches
 * @module: out: empty for the kernel itself
 * @name: out
 * @build_id: out: that of the module if the code has gone, or else zeroes; sysfs has the others
 * @reserved: out: zero
 */
struct sr_symbol {
	__u32 size;
	__u32 flags;
	__u64 address;
	__u64 time;
	__u64 until;
	__u64 start;
	__u64 length;
	char module[64];
	char name[512];
	__u8 build_id[SR_BUILD_ID_SIZE];
	__u32 reserved;
};

SR_ASSERT_SIZE(sr_symbol, 648);

#define SR_SLEEPER_PYTHON_MAX	65536

/**
 * struct sr_sleeper - describes a thread that the session wants, if that is asleep
 * @size: of this structure
 * @local_tid: in: the thread, in the caller's pid namespace
 * @tid: out: the same, in the initial one
 * @state: out: as sched_switch's prev_state
 * @switches: out: how often it has left a CPU. While that stays the same, so does the rest.
 * @syscall: out: the number of the system call that it is in, or -1
 * @flags: out: SR_EVENT_32_BIT or 0
 * @known: out: bit N says that it has register N. A kernel thread has none.
 * @cpu: out: the one that it last ran on
 * @registers: out: those of its user code, as in &struct sr_copy
 * @python: in: 0, or the address of a buffer for its Python stack. That gets the definitions of
 *	the stack, whose anchors are addresses, and of its texts.
 * @python_size: in: of the buffer. Out: how much is used.
 * @python_id: out: of that stack, or 0 if the thread runs no Python
 */
struct sr_sleeper {
	__u32 size;
	__u32 local_tid;
	__u32 tid;
	__u32 state;
	__u64 switches;
	__s32 syscall;
	__u32 flags;
	__u32 known;
	__u32 cpu;
	__u64 registers[SR_REGS];
	__u64 python;
	__u32 python_size;
	__u32 python_id;
};

SR_ASSERT_SIZE(sr_sleeper, 192);

#endif
