/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The arguments of the calls of ioctl.h that teach the kernel about user code; see unwind.h. */
#ifndef SR_ABI_RULES_H
#define SR_ABI_RULES_H

#include "unwind.h"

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

#endif
