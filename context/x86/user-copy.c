// SPDX-License-Identifier: GPL-2.0-only
/* The two ways on from where sr_user_replay() stopped. Any context, with preemption off. */
#include "context/user.h"

static void sr_copy_all_registers(struct sr_copy *copy, struct pt_regs *regs)
{
	const u64 values[SR_REGS] = {
		regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp, regs->sp, regs->r8,
		regs->r9, regs->r10, regs->r11, regs->r12, regs->r13, regs->r14, regs->r15, regs->ip,
	};

	memcpy(copy->registers, values, sizeof(values));
	copy->known = GENMASK(SR_REGS - 1, 0);
	copy->record.flags = sr_user_ip_is_exact(regs) ? SR_COPY_EXACT : 0;
}

static void sr_copy_walks_registers(struct sr_copy *copy, const struct sr_user_walk *walk)
{
	copy->registers[SR_REG_IP] = walk->ip;
	copy->registers[SR_REG_SP] = walk->sp;
	copy->registers[SR_REG_BP] = walk->bp;
	copy->registers[SR_REG_BX] = walk->bx;
	copy->registers[SR_REG_DI] = walk->di;
	copy->known = BIT(SR_REG_IP) | BIT(SR_REG_SP) | BIT(SR_REG_BP) | (walk->bx ? BIT(SR_REG_BX) : 0) |
		      (walk->di_at == walk->sp ? BIT(SR_REG_DI) : 0);
	copy->record.flags = walk->exact ? SR_COPY_EXACT : 0;
}

/*
 * The first thread's stack ends at the program's arguments, and any other's at its
 * thread pointer. A top that lies below @sp wraps around, and so does not count.
 */
static size_t sr_stack_above(unsigned long sp)
{
	return min3(current->mm->start_stack - sp, current->thread.fsbase - sp,
		    (unsigned long)SR_COPY_MAX);
}

/* A large buffer leaves pages that were never touched. Returns where the last that was ends. */
static size_t sr_copy_pages(u8 *to, unsigned long start, size_t size)
{
	size_t filled = 0, piece;

	for (size_t done = 0; done < size; done += piece) {
		piece = min(size - done, PAGE_SIZE - offset_in_page(start + done));
		if (copy_from_user_nmi(to + done, (const void __user *)(start + done), piece))
			memset(to + done, 0, piece);
		else
			filled = done + piece;
	}
	return filled;
}

/* Fills @walk->copy, but for its pid and time, and leaves in @stack what comes before it. */
bool sr_user_copy(struct sr_user_walk *walk, struct sr_stack *stack)
{
	bool from_top = walk->need >= SR_NEED_ALL || walk->cursor.next == stack->frames;
	struct sr_copy *copy = walk->copy;
	unsigned long sp;
	size_t size;

	if (!sr_walk_begin())
		return false;
	*copy = (struct sr_copy) { .record.type = SR_RECORD_USER_COPY };
	if (from_top)
		sr_copy_all_registers(copy, task_pt_regs(current));
	else
		sr_copy_walks_registers(copy, walk);
	sp = ALIGN_DOWN(copy->registers[SR_REG_SP], 8);
	copy->start = sp - SR_COPY_BELOW;
	size = sr_copy_pages((u8 *)(copy + 1), copy->start,
			     SR_COPY_BELOW + ALIGN(sr_stack_above(sp), 8));
	copy->record.units = (sizeof(*copy) + size) / SR_RECORD_UNIT;
	sr_walker_leave();

	if (from_top && walk->entry_at)
		copy->record.flags |= SR_COPY_AT_ENTRY;
	if (walk->need == SR_NEED_CHECK)
		copy->record.flags |= SR_COPY_CHECK;
	else if (from_top)
		stack->count = 0;
	else
		sr_user_close(walk, stack, 0);
	return true;
}

/* Makes do without a copy: goes on by frame pointer, and flags @stack. */
void sr_user_guess(struct sr_user_walk *walk, struct sr_stack *stack)
{
	if (walk->need == SR_NEED_CHECK)
		return;
	walk->guessed++;
	if (walk->cursor.next == stack->frames) {
		sr_unwind_user(stack, walk->entry_at);
		stack->flags |= SR_STACK_INCOMPLETE;
	} else {
		if (sr_cursor_push(&walk->cursor, walk->ip))
			sr_follow_chain(&walk->cursor, walk->bp, walk->sp);
		sr_user_close(walk, stack, SR_STACK_INCOMPLETE);
	}
}
