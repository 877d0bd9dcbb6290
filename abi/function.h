/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Sources that hook kernel functions. One source has any number of functions, and a table of the
 * values to fetch there. Its record is laid out as a kprobe event's: the hook's address, for a
 * return the address that it goes to, and then the values with no padding between them.
 */
#ifndef SR_ABI_FUNCTION_H
#define SR_ABI_FUNCTION_H

#include "ring.h"

#define SR_FUNCTIONS_MAX	(1U << 20)	/* of one source */
#define SR_KRETPROBES_MAX	1024		/* likewise, where returns take a kretprobe each */
#define SR_SHARERS_MAX		32		/* sources of a function, armed together */
#define SR_VALUES_MAX		32
#define SR_LOADS_MAX		14
#define SR_STRING_MAX		4096		/* with its NUL; a longer one is cut */

/* These are the @how of a struct sr_add_event. */
#define SR_HOW_ENTRIES		0x1
#define SR_HOW_RETURNS		0x2
/*
 * A call of a *root* opens its thread's *gate* until it returns. The returns of roots, and of
 * functions that are beneath, are recorded only while that is open. An interrupt has a gate of its
 * own. Only the outermost root has stacks.
 */
#define SR_HOW_ROOTS		0x4
#define SR_HOW_BENEATH		0x8
#define SR_HOW_GATED		(SR_HOW_ROOTS | SR_HOW_BENEATH)
/* Of those, keep the outermost and any whose result may be an error. Only errors have stacks. */
#define SR_HOW_FAILURES		0x10
/* A kretprobe gets room for 512 tasks to be in its function at once, and not 4,096. */
#define SR_HOW_ONE_OF_MANY	0x20
/*
 * These few entries must all be seen, as the frees of memory must. They never share a hook with a
 * return, which can miss, and they stay on when the others turn themselves off.
 */
#define SR_HOW_STEADY		0x40

/**
 * struct sr_function - one function of a source
 * @address: in: where it begins
 * @site: in: 0, or what an earlier request for it gave. Out: where it is hooked, or 0 if it cannot
 *	be: it was compiled without a hook, or it is part of the way that hooked returns take.
 * @key: in: 0, or its sr_function_key(). With that, it is hooked again when its module comes back.
 */
struct sr_function {
	__u64 address;
	__u64 site;
	__u64 key;
};

SR_ASSERT_SIZE(sr_function, 24);

/* This is FNV-1a of both names, each with its NUL. */
static inline __u64 sr_function_key(const char *module, const char *name)
{
	__u64 key = 0xcbf29ce484222325ULL;

	for (int i = 0; i < 2; i++) {
		const char *at = i ? name : module;

		do {
			key = (key ^ (__u8)*at) * 0x100000001b3ULL;
		} while (*at++);
	}
	return key;
}

/* Where a value starts from. */
enum sr_base {
	SR_BASE_SP,		/* the stack pointer; on x86, a return has popped its address */
	SR_BASE_CALLER,		/* the return address */
	SR_BASE_RESULT,		/* at a return */
	SR_BASE_BEGAN,		/* behind a gate: the time of the entry, */
	SR_BASE_DEPTH,		/* and how many hooked calls it is beneath */
	SR_BASE_ARGUMENT,	/* the first of those in registers, as it was at the entry */
};

#ifdef __aarch64__
#define SR_ARGUMENTS		8
#else
#define SR_ARGUMENTS		6
#endif

/**
 * struct sr_value - one field of the record
 * @base: an &enum sr_base; for a later argument, add its index
 * @size: 1, 2, 4 or 8 bytes; or 0 for a string, which takes 4 as tracefs's __data_loc does
 * @loads: how many @offsets there are. Each is added to the word so far, and gives the address of
 *	the next; the last gives that of the value. An address may be the kernel's or the task's.
 * @shift: for a bit field, how many bits lie below it
 * @bits: its width, or 0
 * @is_big_endian: 1 to have its bytes turned round
 * @reserved: zero
 * @offsets: see @loads
 *
 * A string that cannot be read has no bytes. If any number has loads, the values are followed by a
 * __u32 whose bit N says that value N could not be read.
 */
struct sr_value {
	__u8 base;
	__u8 size;
	__u8 loads;
	__u8 shift;
	__u8 bits;
	__u8 is_big_endian;
	__u8 reserved[2];
	__s32 offsets[SR_LOADS_MAX];
};

SR_ASSERT_SIZE(sr_value, 64);

/* Hook the functions that have been added since, all in one go. SR_IOC_START does that too. */
#define SR_HOOKING_ARM		0x1

/**
 * struct sr_hooking - tells how a session's function hooks are doing
 * @size: of this structure
 * @flags: SR_HOOKING_*
 * @missed: out: how many calls the kernel could not hook, in any process
 * @starved: out: when they turned themselves off because they left a CPU no time, or 0
 */
struct sr_hooking {
	__u32 size;
	__u32 flags;
	__u64 missed;
	__u64 starved;
};

SR_ASSERT_SIZE(sr_hooking, 24);

#endif
