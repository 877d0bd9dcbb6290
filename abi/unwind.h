/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * User stacks without frame pointers, for x86-64 and arm64: the rules that a reader
 * gives the kernel, and the copies that it gets where there is none.
 * docs/user-stacks.md explains how they work together.
 *
 * A *place* names a byte of code whichever process maps it: a number that stands
 * for the file (see SR_IOC_PLACE) plus the offset in it. Anonymous code is place 0.
 * A frame is at the place of its address or, if that is a return address, of the
 * byte before.
 */
#ifndef SR_ABI_UNWIND_H
#define SR_ABI_UNWIND_H

#include "record.h"

#define SR_WINDOW		1024		/* bytes of code whose rules are given together */
/* A session's rules may take at least this much; see struct sr_info. */
#define SR_RULES_MEMORY		(16U << 20)

/*
 * "top" is the caller's sp. Unless the kind says otherwise, the return address lies just below it.
 */
enum sr_user_rule_kind {
	SR_USER_CHAIN,		/* code with no unwind data: follow bp; a null one ends the stack */
	SR_USER_GAP,		/* the same among code that has some, and so trusted less */
	SR_USER_SP,		/* top = sp + offset */
	SR_USER_BP,		/* top = bp + offset */
	SR_USER_BX,		/* top = bx + offset */
	SR_USER_REALIGNED,	/* top was saved at bp - offset, and the caller's bp at bp */
	SR_USER_VFORK,		/* top = sp + offset; the return address is in di */
	SR_USER_SIGNAL,		/* sp points at a struct ucontext */
	SR_USER_END,		/* the outermost frame */
	SR_USER_OPAQUE,		/* none of these: it takes a copy */
	SR_USER_KINDS
};

#define SR_SAVED_BP(saved)	((saved) & 0xf)
#define SR_SAVED_BX(saved)	((saved) >> 4)

/*
 * On arm64, bp is x29 and di is x30, the link register: so SR_USER_VFORK is every leaf's rule.
 * There is no SR_USER_BX or SR_USER_REALIGNED. For SR_USER_SP and SR_USER_BP, the offset has two
 * distances in words: from the base register up to top, and from top down to the return address.
 */
#define SR_ARM64_TOP(offset)	((offset) & 0xfffff)
#define SR_ARM64_RETURN(offset)	((offset) >> 20)
/* And "saved" has these. */
#define SR_ARM64_RECORD		0x1	/* the caller's bp lies just below the return address */
#define SR_ARM64_UPWARDS	0x2	/* the second distance is from the base register up */

/**
 * struct sr_user_rule - how to get to the caller's frame
 * @from: where in the window it begins; it holds up to the next
 * @kind: an &enum sr_user_rule_kind
 * @saved: how many words below top the caller's bp and bx lie; 0 if unchanged
 * @offset: see @kind
 */
struct sr_user_rule {
	__u16 from;
	__u8 kind;
	__u8 saved;
	__u32 offset;
};

SR_ASSERT_SIZE(sr_user_rule, 8);

/*
 * The last word of a stack that has SR_STACK_WITNESSED. It tells how many frames
 * were stepped through by rule, and the sum of their places. A reader that finds
 * another sum from the true mappings must not trust more than the first frame.
 */
#define SR_WITNESS(places, frames)	((__u64)(places) << 16 | (frames))
#define SR_WITNESS_FRAMES(witness)	((__u16)(witness))
/*
 * The bias is a frame's place less its address. Its salt is added to each place but 0, since two
 * files that have swapped their addresses could otherwise give the same sum.
 */
#define SR_WITNESS_SALT(bias)		(((__u64)(bias) >> 12) * ((__u64)(bias) >> 12))

/* Numbered as in the DWARF of x86-64. arm64 has all but bx. */
enum sr_register {
	SR_REG_BX = 3,
	SR_REG_DI = 5,
	SR_REG_BP = 6,
	SR_REG_SP = 7,
	SR_REG_IP = 16,
	SR_REGS
};

#define SR_COPY_MAX	32768	/* bytes from sp up */
#define SR_COPY_BELOW	128	/* and below it: the red zone */

/* A copy's flags. */
#define SR_COPY_EXACT	0x01	/* its ip is no return address */
#define SR_COPY_CHECK	0x02	/* it has all frames, to compare with those found without it */
#define SR_COPY_AT_ENTRY 0x04	/* its ip is a function's first instruction */
#define SR_COPY_CHAINED	0x08	/* its bp came from a chain of frame pointers, which a null ends */
#define SR_COPY_JOINS	0x10	/* it holds the innermost frames, and ends in a struct sr_join */

/**
 * struct sr_copy - the rest of the next event's user stack, as registers and bytes
 * @record: type SR_RECORD_USER_COPY
 * @local_pid: as in &struct sr_task
 * @time: the event's, in full
 * @start: the address of the first byte. Pages that were not there read as zeroes.
 * @known: bit N says that @registers[N] is
 * @python: the id of the event's Python stack, or 0; see python.h
 * @registers: of the frame after the last that the event's user stack has, if any
 */
struct sr_copy {
	struct sr_record record;
	__u32 local_pid;
	__u64 time;
	__u64 start;
	__u32 known;
	__u32 python;
	__u64 registers[SR_REGS];
};

SR_ASSERT_AT(sr_copy, time, 8);
SR_ASSERT_AT(sr_copy, registers, 32);
SR_ASSERT_SIZE(sr_copy, 168);

#define SR_JOIN_BP	0x1

/**
 * struct sr_join - where a copy's frames meet those of an earlier stack
 * @sp: of the first frame that the two have in common. The copy need reach no further.
 * @bp: what that frame's must be, with SR_JOIN_BP
 * @frames: how many they have in common
 * @flags: SR_JOIN_*
 *
 * The event's user stack is the earlier one. The kernel has seen that the words on which its
 * last @frames depend are unchanged. So if unwinding the copy arrives at the first of them,
 * with these registers, they are the rest of the event's stack. If not, they mean nothing.
 */
struct sr_join {
	__u64 sp;
	__u64 bp;
	__u32 frames;
	__u32 flags;
};

SR_ASSERT_SIZE(sr_join, 24);

#endif
