/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What unwinding has to know of this machine: how DWARF numbers its registers, and how a rule is
 * packed.
 */
#ifndef UNWIND_ARCH_H
#define UNWIND_ARCH_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

#include "abi/unwind.h"

/* A frame whose top is a register plus an offset. */
struct frame_shape {
	uint8_t base;			/* SR_USER_SP, SR_USER_BP or SR_USER_BX */
	uint64_t offset;
	/* These say how many words below the top the caller's are, or are 0 if not saved. */
	uint64_t ip, bp, bx;
};

#define OPAQUE_RULE ((struct sr_user_rule) { .kind = SR_USER_OPAQUE })

/* With the return address in a register. */
static inline struct sr_user_rule leaf_rule(struct frame_shape shape)
{
	return shape.base == SR_USER_SP && !shape.bp && !shape.bx && shape.offset <= UINT32_MAX ?
	       (struct sr_user_rule) { .kind = SR_USER_VFORK, .offset = shape.offset } :
	       OPAQUE_RULE;
}

#if !defined(__x86_64__) && !defined(__aarch64__)
#error "stackring runs only on x86-64 and arm64"
#endif

#ifdef __aarch64__

#define OUR_MACHINE	EM_AARCH64
/* A call leaves its return address in a register, and not on the stack. */
#define HAS_LINK	true
#define CALLEE_SAVED	(1U << SR_REG_BX | 1U << SR_REG_BP)

enum { DWARF_BP = 29, DWARF_RETURN, DWARF_SP, DWARF_BX = INT32_MAX };
/* Where a signal's frame has them: in a struct ucontext, after a siginfo_t. */
enum { SAVED_BX = 464, SAVED_BP = 544, SAVED_DI = 552, SAVED_SP = 560, SAVED_IP = 568 };

typedef uint32_t words_t;

/*
 * These convert between DWARF's numbers and enum sr_register. An unknown one gives SR_REGS, or -1.
 */
static inline uint64_t register_of(uint64_t number)
{
	switch (number) {
	case DWARF_BP:
		return SR_REG_BP;
	case DWARF_RETURN:
		return SR_REG_DI;
	case DWARF_SP:
		return SR_REG_SP;
	default:
		return SR_REGS;
	}
}

static inline int dwarf_number(int reg)
{
	if (reg == SR_REG_BP)
		return DWARF_BP;
	return reg == SR_REG_SP ? DWARF_SP : -1;
}

/* XPACLRI takes the signature off x30, and does nothing on a core that makes none. */
static inline uint64_t plain_address(uint64_t address)
{
	register uint64_t link asm("x30") = address;

	asm("hint #7" : "+r" (link));
	return link;
}

static inline struct sr_user_rule rule_of_shape(struct frame_shape shape)
{
	bool upwards = shape.ip > SR_ARM64_RETURN(UINT32_MAX);
	uint64_t top = shape.offset / 8, link = upwards ? top - shape.ip : shape.ip;

	if (!shape.ip)
		return leaf_rule(shape);
	if (shape.base == SR_USER_BX || shape.offset % 8 || top > SR_ARM64_TOP(UINT32_MAX) ||
	    link > SR_ARM64_RETURN(UINT32_MAX) || (shape.bp && shape.bp != shape.ip + 1))
		return OPAQUE_RULE;
	return (struct sr_user_rule) {
		.from = 0,
		.kind = shape.base,
		.saved = (shape.bp ? SR_ARM64_RECORD : 0) | (upwards ? SR_ARM64_UPWARDS : 0),
		.offset = link << 20 | top,
	};
}

static inline struct frame_shape shape_of_rule(struct sr_user_rule rule)
{
	uint64_t top = SR_ARM64_TOP(rule.offset), link = SR_ARM64_RETURN(rule.offset);
	uint64_t ip = rule.saved & SR_ARM64_UPWARDS ? top - link : link;

	return (struct frame_shape) {
		.base = rule.kind,
		.offset = top * 8,
		.ip = ip,
		.bp = rule.saved & SR_ARM64_RECORD ? ip + 1 : 0,
	};
}

#else

#define OUR_MACHINE	EM_X86_64
#define HAS_LINK	false
#define CALLEE_SAVED	(1U << SR_REG_BX | 1U << SR_REG_BP | 0xfU << 12)

enum { DWARF_BX = SR_REG_BX, DWARF_BP = SR_REG_BP, DWARF_SP = SR_REG_SP, DWARF_RETURN = SR_REG_IP };
/* Where a signal's frame, a struct ucontext, has them. */
enum { SAVED_DI = 104, SAVED_BP = 120, SAVED_BX = 128, SAVED_SP = 160, SAVED_IP = 168 };

typedef uint8_t words_t;

#define register_of(number)	(number)
#define dwarf_number(reg)	(reg)
#define plain_address(address)	(address)

static inline struct sr_user_rule rule_of_shape(struct frame_shape shape)
{
	if (shape.ip != 1)
		return shape.ip ? OPAQUE_RULE : leaf_rule(shape);
	return (shape.bp | shape.bx) <= SR_SAVED_BP(UINT8_MAX) && shape.offset <= UINT32_MAX ?
	       (struct sr_user_rule) { .from = 0, .kind = shape.base, .saved = shape.bx << 4 |
				       shape.bp, .offset = shape.offset } : OPAQUE_RULE;
}

static inline struct frame_shape shape_of_rule(struct sr_user_rule rule)
{
	return (struct frame_shape) {
		.base = rule.kind,
		.offset = rule.offset,
		.ip = 1,
		.bp = SR_SAVED_BP(rule.saved),
		.bx = SR_SAVED_BX(rule.saved),
	};
}

#endif
#endif
