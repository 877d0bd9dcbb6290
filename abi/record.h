/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What chunks carry. One event is one message: the definitions that it needs,
 * then its event record. So an event arrives with all of them, or not at all.
 * Records are in the machine's byte order, and aligned to four bytes only.
 */
#ifndef SR_ABI_RECORD_H
#define SR_ABI_RECORD_H

#include "ring.h"

/* A chunk's tag: the generation of its ids, and the upper half of its times. */
#define SR_TAG(generation, time)	((__u64)(generation) << 32 | (__u64)(time) >> 32)
#define SR_TAG_GENERATION(tag)		((__u32)((tag) >> 32))
#define SR_TAG_TIME(tag, low)		((__u64)(tag) << 32 | (low))

enum sr_record_type {
	SR_RECORD_EVENT = 1,
	SR_RECORD_TASK,
	SR_RECORD_KERNEL_STACK,
	SR_RECORD_USER_STACK,
	SR_RECORD_USER_COPY,	/* see abi/unwind.h */
	SR_RECORD_TOTAL,	/* see abi/total.h */
	SR_RECORD_TEXT,		/* these are definitions too; see abi/python.h */
	SR_RECORD_PYTHON_STACK,
	SR_RECORD_CAUSE,	/* see abi/cause.h */
};

#define SR_RECORD_UNIT 4

/**
 * struct sr_record - the start of every record
 * @units: the size, this header included, in SR_RECORD_UNIT bytes
 * @type: an &enum sr_record_type; a reader skips those it does not know
 * @flags: by type; a reader ignores those it does not know
 */
struct sr_record {
	__u16 units;
	__u8 type;
	__u8 flags;
};

SR_ASSERT_SIZE(sr_record, 4);

/* Returns the size of the record at @at, or 0 if the @left bytes there hold no whole record. */
static inline __u32 sr_record_size(const void *at, __u64 left)
{
	__u16 units;
	__u32 size;

	if (left < sizeof(struct sr_record))
		return 0;
	__builtin_memcpy(&units, (const char *)at + __builtin_offsetof(struct sr_record, units),
			 sizeof(units));
	size = units * SR_RECORD_UNIT;
	return size <= left ? size : 0;
}

/* An event's flags. */
#define SR_EVENT_CONTEXT	0x03
#define SR_EVENT_BYSTANDER	0x04	/* recorded though the running task was not chosen */
#define SR_EVENT_32_BIT		0x08	/* the task was in a 32-bit system call */
/* A sample that was due while interrupts were off. Its stack is of the code that turned them on. */
#define SR_EVENT_OVERDUE	0x10

enum sr_event_context {
	SR_CONTEXT_TASK,
	SR_CONTEXT_SOFTIRQ,
	SR_CONTEXT_HARDIRQ,
	SR_CONTEXT_NMI,
};

/* The fields leave out this much of tracefs's layout: type, flags and pid. */
#define SR_FIELDS_OFFSET 8

/* A marker's fields are its text, padded with NULs. */
#define SR_SOURCE_MARKER	0xffff
#define SR_MARKER_MAX		65536

/**
 * struct sr_event - one event, followed by its fields
 * @record: type SR_RECORD_EVENT
 * @time: the lower half of its time in nanoseconds; see SR_TAG_TIME()
 * @source: as SR_IOC_ADD_EVENT or SR_IOC_ADD_TIMER returned it, or SR_SOURCE_MARKER
 * @task: the id of the running task
 * @kernel: the id of the kernel stack, or 0 for none
 * @user: the id of the user stack, or 0 for none
 */
struct sr_event {
	struct sr_record record;
	__u32 time;
	__u16 source;
	__u16 task;
	__u16 kernel;
	__u16 user;
};

SR_ASSERT_AT(sr_event, time, 4);
SR_ASSERT_AT(sr_event, source, 8);
SR_ASSERT_AT(sr_event, task, 10);
SR_ASSERT_AT(sr_event, kernel, 12);
SR_ASSERT_AT(sr_event, user, 14);
SR_ASSERT_SIZE(sr_event, 16);

/* A stack's flags. With neither of the first two, it reached the outermost frame. */
#define SR_STACK_TRUNCATED	0x01	/* the depth limit cut frames off */
#define SR_STACK_INCOMPLETE	0x02	/* the walk could not go on, or had to guess */
#define SR_STACK_EXACT		0x04	/* the first address is no return address */
/* With SR_CONFIG_USER_RULES, the last word may be a witness and no address. */
#define SR_STACK_WITNESSED	0x08
/*
 * A walk by rules followed a frame pointer, which the code may not keep. A kernel stack is
 * then flagged incomplete too, but is whole if all of its generated code is BPF's.
 */
#define SR_STACK_CHAINED	0x10
/* The first frame had no frame pointer yet, and its return address was at sp. */
#define SR_STACK_AT_ENTRY	0x20
/*
 * The second address of a kernel stack is arm64's link register. It is the caller if it lies in
 * another function than the first; else it is left over from a call, and is no frame.
 */
#define SR_STACK_LINKED		0x40
#define SR_STACK_PYTHON		0x80	/* its definition names a Python stack */

#define SR_DEPTH_DEFAULT	128
#define SR_DEPTH_MAX		512

/**
 * struct sr_definition - gives an id to a task or a stack
 * @record: the type says what follows: a &struct sr_task, or 64-bit addresses,
 *	innermost first
 * @id: never 0; valid for this writer, in this chunk's generation
 * @python: with SR_STACK_PYTHON, the id of the Python stack that goes with it; otherwise 0
 */
struct sr_definition {
	struct sr_record record;
	__u16 id;
	__u16 python;
};

SR_ASSERT_AT(sr_definition, id, 4);
SR_ASSERT_SIZE(sr_definition, 8);

/**
 * struct sr_task - a thread and its name
 * @pid: the process, in the initial pid namespace
 * @tid: the thread, likewise
 * @comm: any bytes; ends at the first NUL, if there is one
 * @local_pid: the process in the pid namespace of the session's creator, or 0
 * @local_tid: the thread, likewise
 */
struct sr_task {
	__u32 pid;
	__u32 tid;
	char comm[16];
	__u32 local_pid;
	__u32 local_tid;
};

SR_ASSERT_AT(sr_task, tid, 4);
SR_ASSERT_AT(sr_task, comm, 8);
SR_ASSERT_AT(sr_task, local_pid, 24);
SR_ASSERT_SIZE(sr_task, 32);

#endif
