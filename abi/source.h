/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The arguments of the calls of ioctl.h that add sources of events, and describe them. */
#ifndef SR_ABI_SOURCE_H
#define SR_ABI_SOURCE_H

#include "cause.h"
#include "function.h"
#include "total.h"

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
 * with over 48 bytes of values. Since it reads kernel memory, it needs CAP_SYS_ADMIN. A hook on
 * functions' entries takes it too, if those two values are arguments.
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
/* A system call's exit has its strings only if one could not be read at its entry. */
#define SR_ADD_LATE_STRINGS	0x80000
/*
 * With SR_CONFIG_CAUSES: it makes the links of the kind that @name has; see cause.h. It takes no
 * other flag but SR_ADD_ALL_CPUS, and needs CAP_SYS_ADMIN.
 */
#define SR_ADD_LINKS		0x100000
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

#define SR_GLOBS_MAX		16
/* Matching may try what follows a * at every place in the text. A source has so much of that. */
#define SR_GLOB_TAILS_MAX	256

/* It is matched against the string whose descriptor lies at @offset; see SR_SYSCALL_STRINGS. */
struct sr_glob {
	__u16 offset;
	char pattern[510];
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
 * @globs: for a system call that does not go through perf: the address of an array of &struct
 *	sr_glob. In its filters, common_type then has a bit for each, which is set if that matches.
 * @glob_count: the length of that array, up to SR_GLOBS_MAX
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
	__u64 globs;
	__u64 glob_count;
};

SR_ASSERT_SIZE(sr_add_event, 1096);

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
#define SR_SOURCE_LINKS		0x1000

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

/*
 * In place of its number, return a bit for each argument that has text: a path, a name, or a socket
 * address, which is spelt out. Unless it goes through perf, an event of that call has a 32-bit
 * descriptor for each, after its last argument or its result. That has the text's size in its upper
 * half, and its offset in tracefs's layout in the lower. It is 0 for a null pointer, and has no
 * size if the memory could not be read. A text that does not end in a NUL has been cut.
 */
#define SR_SYSCALL_STRINGS 0x1

/**
 * struct sr_syscall_name - looks up a system call; the call returns its number
 * @size: of this structure
 * @flags: 0 or SR_SYSCALL_STRINGS
 * @name: that of its entry's event, such as "sys_enter_openat"
 */
struct sr_syscall_name {
	__u32 size;
	__u32 flags;
	char name[SR_EVENT_NAME_SIZE];
};

SR_ASSERT_SIZE(sr_syscall_name, 136);

#endif
