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

#include "function.h"
#include "history.h"
#include "record.h"
#include "total.h"
#include "unwind.h"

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
};

SR_ASSERT_SIZE(sr_config, 96);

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

#define SR_ADD_NO_FIELDS	0x1
#define SR_ADD_FREEZE		0x2	/* it freezes the history, and is then always recorded */
#define SR_ADD_ONLY_FREEZE	0x4	/* the same, and it is not recorded otherwise */
#define SR_ADD_AT_ENTRY		0x8 /* a probe where its function has no frame, as at its entry */
#define SR_ADD_ANYWHERE		0x10	/* it freezes in any task and on any CPU, traced or not */
#define SR_ADD_PERF		0x20	/* through perf, even if there is a faster way */
#define SR_ADD_ONLY_ASK		0x40	/* attach nothing; the call returns an enum sr_hook */
#define SR_ADD_NO_STACKS	0x80
/*
 * It is recorded whoever fires it, the reader included, and on every CPU. Where the session would
 * not have wanted it, it is a bystander's and has no user stack. After SR_IOC_SETTLE only such
 * events are recorded; that call also waits for the RCU callbacks that are queued.
 */
#define SR_ADD_EVERYONE		0x100
/*
 * A kprobe or kretprobe whose first two values are a count and the address of that many words, 64
 * bits each. It is recorded once for each word, which takes the place of the address, or just once
 * if the address is null. Any past SR_EACH_MAX count as one that was too large. So does an event
 * with over 48 bytes of values. Since it reads kernel memory, it needs CAP_SYS_ADMIN.
 */
#define SR_ADD_EACH		0x200
#define SR_ADD_ROLES		0x400	/* SR_IOC_ADD_ROLE will be called for it */
#define SR_ADD_READS		0x800	/* a watchpoint fires on those too */
/* An event in an interrupt gets no user stack, which would be of whichever task was struck. */
#define SR_ADD_OWN_USER_STACK	0x1000
/* With SR_ADD_EACH: each word points to a struct page, and is recorded as that page's number. */
#define SR_ADD_EACH_PAGE	0x2000
#define SR_ADD_ALL_CPUS		0x4000 /* it is recorded even on CPUs that the session leaves out */
/* In its filters, common_pid is the process's or the thread's id, as the creator sees it. */
#define SR_ADD_FILTER_PID	0x8000
#define SR_ADD_FILTER_TID	0x10000
/* In its filters, common_type is 32 during a 32-bit system call, and otherwise 64. */
#define SR_ADD_FILTER_BITS	0x20000
/* With SR_CONFIG_AGGREGATE: each of its events leaves at once, as a total of one. */
#define SR_ADD_SINGLY		0x40000
#define SR_EACH_MAX		8192
#define SR_SOURCES_MAX		8192
#define SR_EVENT_NAME_SIZE	128
#define SR_LABEL_SIZE		256
#define SR_INSTANCE_SIZE	64

/* How the kernel's call reaches the event path. */
enum sr_hook {
	SR_HOOK_PERF,			/* a perf counter on each CPU */
	SR_HOOK_PLAIN,			/* one probe for all tracepoints, which cannot see fields */
	SR_HOOK_NATIVE,	/* a probe that was compiled from the event's trace header */
	SR_HOOK_FTRACE,			/* a function's entry */
	SR_HOOK_FPROBE,			/* its return */
	SR_HOOK_KRETPROBE,		/* the same, on a kernel that has no fprobe */
};

/**
 * struct sr_add_event - adds a source; the call returns its number
 * @size: of this structure
 * @flags: SR_ADD_*
 * @system: such as "sched"
 * @name: such as "sched_switch"
 * @label: what to call it; empty for "system:name"
 * @filter: a tracefs instance. The event's filter there says which ones to record.
 * @freeze_filter: likewise, which ones freeze. Either may be empty, for all.
 * @subject: 0, or the offset in tracefs's layout of a field that holds a thread's
 *	id. The event is then also recorded if that thread is one the session wants.
 * @reserved: zero
 * @purpose: any text, which SR_IOC_SOURCE gives back
 * @address: 0, or that of kernel memory to watch for writes. Such a *watchpoint* has a @label and
 *	no @system, @name, filters or @subject. Its one field is the __u64 that the memory holds
 *	afterwards. It goes with the module that has the memory. It needs x86 and CAP_SYS_ADMIN.
 * @length: of that memory: 1, 2, 4 or 8 bytes, and so aligned
 * @how: 0, or the SR_HOW_* of a source that hooks functions; see function.h. It has a @label, and
 *	needs CAP_SYS_ADMIN. With filters, @system and @name are those of any event that has the
 *	same fields. It fires only once it is armed; see struct sr_hooking.
 * @value_count: the length of @values, up to SR_VALUES_MAX
 * @depth: behind a gate: how far beneath the root to record, or 0 for all the way
 * @function_count: the length of @functions
 * @functions: the address of an array of &struct sr_function, which gets their sites
 * @values: the address of an array of &struct sr_value
 * @keys: with SR_CONFIG_AGGREGATE: the fields that its totals keep, and the one that they add up
 */
struct sr_add_event {
	__u32 size;
	__u32 flags;
	char system[SR_EVENT_NAME_SIZE];
	char name[SR_EVENT_NAME_SIZE];
	char label[SR_LABEL_SIZE];
	char filter[SR_INSTANCE_SIZE];
	char freeze_filter[SR_INSTANCE_SIZE];
	__u32 subject;
	__u32 reserved;
	char purpose[SR_LABEL_SIZE];
	__u64 address;
	__u64 length;
	__u8 how;
	__u8 value_count;
	__u16 depth;
	__u32 function_count;
	__u64 functions;
	__u64 values;
	struct sr_key keys[SR_KEYS_MAX];
};

SR_ASSERT_SIZE(sr_add_event, 1080);

#define SR_BUILD_ID_SIZE	20
#define SR_LOAD_NOTICE_MS	1500
#define SR_LOAD_WAIT_SECONDS	60

/**
 * struct sr_loads - tells of modules that are waiting to be initialised, and lets them go on
 * @size: of this structure
 * @done: in: what @begun was before the reader last looked for events to add; at first, 0
 * @begun: out: how many loads have begun since the session was created. poll() gives POLLRDBAND
 *	while this is not @done.
 * @missed: out: how many went on without the reader. A load waits SR_LOAD_NOTICE_MS for this call,
 *	and then up to SR_LOAD_WAIT_SECONDS for the one that lets it go. Once a load has given
 *	up, none waits until the next call.
 * @module: out: the name of the module that last began to wait, or empty if none is waiting
 * @build_id: out: that module's, which sysfs does not have yet
 * @reserved: out: zero
 */
struct sr_loads {
	__u32 size;
	__u32 done;
	__u32 begun;
	__u32 missed;
	char module[64];
	__u8 build_id[SR_BUILD_ID_SIZE];
	__u32 reserved;
};

SR_ASSERT_SIZE(sr_loads, 104);

#define SR_ROLES_MAX		8	/* of one source */
#define SR_OPEN_PAIRS_MAX	32768	/* in a session; a begin that finds no room is counted */

/* A *pair* is a begin and an end with the same key. */
enum sr_role_kind {
	SR_ROLE_BEGIN,			/* if the pair is open already, its time starts again */
	SR_ROLE_BEGIN_ONCE,		/* or it goes on */
	SR_ROLE_BEGIN_NESTED,		/* or it goes on, and takes one end more */
	SR_ROLE_END,
	SR_ROLE_CANCEL,
	SR_ROLE_KINDS
};

/* The key includes the thread or, in an interrupt, the CPU and the context. */
#define SR_ROLE_BY_THREAD	0x1
#define SR_ROLE_NOT_ZERO	0x2	/* it does not apply if the first field of its key is 0 */
/* A begin is of the source's subject, so it is a cancel unless the session wants that thread. */
#define SR_ROLE_OF_SUBJECT	0x4
/* A begin goes on with the pair that the event's last role has closed, if that had one. */
#define SR_ROLE_CONTINUES	0x8
#define SR_ROLE_FLAGS		0xf	/* all of these */

/* An unsigned field, by tracefs's layout. All zeroes is none, and reads as 0. */
struct sr_field {
	__u16 offset;
	__u16 size;
};

/**
 * struct sr_role - makes a source's events begin or end pairs, which may freeze a history
 * @size: of this structure
 * @source: one that was added with SR_ADD_ROLES. Its roles apply in the order given, to the events
 *	that it records. A begin that only SR_ADD_EVERYONE or SR_ADD_ALL_CPUS let in is a cancel.
 * @kind: an &enum sr_role_kind
 * @flags: SR_ROLE_*
 * @family: any number, which is part of the key
 * @key: two more parts
 * @addend: is added to the second of those
 * @unless: if this has any bit of @unless_mask, the event is a cancel
 * @unless_mask: see @unless
 * @limit: for an end: the nanoseconds over which it freezes
 */
struct sr_role {
	__u32 size;
	__u32 source;
	__u16 kind;
	__u16 flags;
	__u32 family;
	struct sr_field key[2];
	struct sr_field addend;
	struct sr_field unless;
	__u64 unless_mask;
	__u64 limit;
};

SR_ASSERT_SIZE(sr_role, 48);

#define SR_TIMER_HZ_MAX		100000
#define SR_PERIOD_MAX		(1ULL << 40)

enum sr_sample_kind {
	SR_SAMPLE_TIME,		/* by the cycles counter if it has an NMI, or else by a timer */
	SR_SAMPLE_TIMER,	/* by a timer, which also strikes an idle CPU */
	SR_SAMPLE_HARDWARE,	/* its one field is the __u64 period */
};

/* The labels of perf's generic hardware events, by their PERF_COUNT_HW_* numbers. */
#define SR_HARDWARE_NAMES {								\
	"cycles", "instructions", "cache-references", "cache-misses", "branches",	\
	"branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", \
	"ref-cycles"									\
}

/**
 * struct sr_add_timer - samples every CPU; the call returns the source number
 * @size: of this structure
 * @hz: samples a second; 0 for a hardware event
 * @kind: an &enum sr_sample_kind
 * @event: a hardware event's PERF_COUNT_HW_* number
 * @period: how many of that event there are to a sample
 */
struct sr_add_timer {
	__u32 size;
	__u32 hz;
	__u32 kind;
	__u32 event;
	__u64 period;
};

SR_ASSERT_SIZE(sr_add_timer, 24);

#define SR_SOURCE_FIELDS	0x1
#define SR_SOURCE_HIDDEN	0x2	/* a BPF program is attached that can keep events from us */
#define SR_SOURCE_PLAIN		0x4	/* its enum sr_hook, if that is not perf */
#define SR_SOURCE_NATIVE	0x8
#define SR_SOURCE_WATCHPOINT	0x10
#define SR_SOURCE_GONE		0x20	/* with its module; it has no @system or @name any more */
#define SR_SOURCE_AT_ENTRY	0x40	/* it was added with SR_ADD_AT_ENTRY */
#define SR_SOURCE_CHECKED	0x80	/* those that perf keeps from us count as lost */
#define SR_SOURCE_HARDWARE	0x100	/* its samples come from the PMU */
#define SR_SOURCE_FTRACE	0x200	/* it hooks functions, in one of these three ways */
#define SR_SOURCE_FPROBE	0x400
#define SR_SOURCE_KRETPROBE	0x800

/**
 * struct sr_source_info - describes a source
 * @size: of this structure
 * @source: in: its number
 * @flags: out: SR_SOURCE_*
 * @hz: out: for a timer, which has no @system or @name; otherwise 0
 * @system: out
 * @name: out
 * @label: out
 * @purpose: out
 */
struct sr_source_info {
	__u32 size;
	__u32 source;
	__u32 flags;
	__u32 hz;
	char system[SR_EVENT_NAME_SIZE];
	char name[SR_EVENT_NAME_SIZE];
	char label[SR_LABEL_SIZE];
	char purpose[SR_LABEL_SIZE];
};

SR_ASSERT_SIZE(sr_source_info, 784);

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

#define SR_READ_FLUSH		0x1	/* first move all that the rings hold into the store */
#define SR_READ_SINCE		0x2 /* with no index: pass over the epochs that ended by @since */
#define SR_READ_JOURNAL		0x4 /* read the journal instead, which begins with a whole write */

/**
 * struct sr_history_read - copies from the store, while recording goes on
 * @size: of this structure
 * @flags: SR_READ_*
 * @index: in: where to go on, or 0 for the oldest. Out: where to go on next.
 * @buffer: an address
 * @length: in: of the buffer. Out: bytes copied; the last entry may be cut.
 * @recycled: out: bytes after the old @index that are gone. If there were any, or
 *	this is the first call, start afresh: the copy begins with a whole entry,
 *	and @floor and @since apply from here on.
 * @end: out: the index past the newest entry
 * @since: in: for SR_READ_SINCE. Out: on every CPU, the history is whole from this time on.
 * @floor: out: chunks from an earlier epoch lack their stacks, and must be skipped
 * @reserved: out: zero
 * @before: out: how many events were ever stored under an epoch before @floor
 */
struct sr_history_read {
	__u32 size;
	__u32 flags;
	__u64 index;
	__u64 buffer;
	__u64 length;
	__u64 recycled;
	__u64 end;
	__u64 since;
	__u32 floor;
	__u32 reserved;
	__u64 before;
};

SR_ASSERT_SIZE(sr_history_read, 72);

/**
 * struct sr_history_status - the store, after a flush; all out, but for @size
 * @size: of this structure
 * @epoch: the current one
 * @limit: in bytes
 * @max_age: in nanoseconds, or 0
 * @memory: bytes in use
 * @first: the index of the oldest entry that is of use
 * @end: the index past the newest
 * @since: the history is whole from this time on
 * @frozen: when it was frozen, or 0
 * @pushed: events offered to the store: those it holds, plus the next three
 * @recycled: given up for a limit
 * @failed: refused, because it was frozen and full or had no memory
 * @cleared: given up on request
 * @short_of_memory: when it last stopped growing or shrank for the machine's sake, or 0
 * @given_back: bytes, by that shrinking
 * @handovers: how often a CPU has taken the store's lock to add to it
 */
struct sr_history_status {
	__u32 size;
	__u32 epoch;
	__u64 limit;
	__u64 max_age;
	__u64 memory;
	__u64 first;
	__u64 end;
	__u64 since;
	__u64 frozen;
	__u64 pushed;
	__u64 recycled;
	__u64 failed;
	__u64 cleared;
	__u64 short_of_memory;
	__u64 given_back;
	__u64 handovers;
};

SR_ASSERT_SIZE(sr_history_status, 120);

#define SR_NOTE_MAX		(64U << 10)
#define SR_JOURNAL_SIZE		(16U << 20)

enum sr_note_type {
	SR_NOTE_SOURCE,			/* a struct sr_source_info, from the kernel alone */
	SR_NOTE_FORMAT,			/* a source's format, as in tracefs */
	SR_NOTE_JOURNAL,		/* any bytes, for the journal, which keeps the newest */
	SR_NOTE_SESSION,		/* any bytes, for whoever saves the history */
};

/**
 * struct sr_history_note - keeps something beside a history, where a memory dump has it too
 * @size: of this structure
 * @type: an &enum sr_note_type
 * @source: for a format
 * @text: an address
 * @length: up to SR_NOTE_MAX. A write of nothing to the journal says that it is up to date.
 *
 * SR_IOC_HISTORY_RECALL copies the latest note of that type and source to @text, as far as @length
 * allows, and returns the note's length. It does not read the journal.
 */
struct sr_history_note {
	__u32 size;
	__u16 type;
	__u16 source;
	__u64 text;
	__u64 length;
};

SR_ASSERT_SIZE(sr_history_note, 24);

/**
 * struct sr_place - tells the place of a byte of a file or of the vDSO
 * @size: of this structure
 * @flags: zero
 * @address: in: where the caller has that byte mapped, with any protection
 * @place: out
 */
struct sr_place {
	__u32 size;
	__u32 flags;
	__u64 address;
	__u64 place;
};

SR_ASSERT_SIZE(sr_place, 24);

#define SR_RULES_AFRESH		0x1	/* first make room, by forgetting all others */

/**
 * struct sr_rules - gives the rules of one window of code, or of several in a row
 * @size: of this structure
 * @flags: SR_RULES_*
 * @place: where the window begins; a multiple of SR_WINDOW
 * @rules: the address of an array of &struct sr_user_rule, in order. Each rule from 0 begins a
 *	window, and the first has to.
 * @count: its length, up to SR_WINDOW
 * @memory: out: how much of &struct sr_info's rules_memory is in use
 *
 * A place's rule is a fact that never changes: CPUs may remember one that was forgotten.
 */
struct sr_rules {
	__u32 size;
	__u32 flags;
	__u64 place;
	__u64 rules;
	__u32 count;
	__u32 memory;
};

SR_ASSERT_SIZE(sr_rules, 32);

#define SR_WANTED_MAX		64

/**
 * struct sr_wanted - takes the windows that walks have lacked since the last call
 * @size: of this structure
 * @reserved: out: zero
 * @places: out: in no order, and with zeroes among them
 */
struct sr_wanted {
	__u32 size;
	__u32 reserved;
	__u64 places[SR_WANTED_MAX];
};

SR_ASSERT_SIZE(sr_wanted, 520);

/**
 * struct sr_forget - says that a process has put other code where it had some
 * @size: of this structure
 * @flags: zero
 * @pid: any of its threads, in the caller's pid namespace
 * @reserved: zero
 *
 * The kernel sees by itself every change in the amount of code. Until it is told of any
 * other, stacks through the new code fail their witness, for 16 seconds at most.
 */
struct sr_forget {
	__u32 size;
	__u32 flags;
	__u32 pid;
	__u32 reserved;
};

SR_ASSERT_SIZE(sr_forget, 16);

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
};

SR_ASSERT_SIZE(sr_sleeper, 176);

/**
 * struct sr_syscall_name - looks up a system call; the call returns its number
 * @size: of this structure
 * @flags: zero
 * @name: that of its entry's event, such as "sys_enter_openat"
 */
struct sr_syscall_name {
	__u32 size;
	__u32 flags;
	char name[SR_EVENT_NAME_SIZE];
};

SR_ASSERT_SIZE(sr_syscall_name, 136);

#endif
