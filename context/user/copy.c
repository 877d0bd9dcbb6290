// SPDX-License-Identifier: GPL-2.0-only
/* The two ways on from where sr_user_replay() stopped. Any context, with preemption off. */
#include "context/user/unwind.h"

static void sr_copy_all_registers(struct sr_copy *copy, struct pt_regs *regs)
{
	copy->known = sr_copy_registers(copy->registers, regs);
	copy->record.flags = sr_user_ip_is_exact(regs) ? SR_COPY_EXACT : 0;
}

static void sr_copy_walks_registers(struct sr_copy *copy, const struct sr_user_walk *walk)
{
	copy->registers[SR_REG_IP] = walk->ip;
	copy->registers[SR_REG_SP] = walk->sp;
	copy->registers[SR_REG_BP] = walk->bp;
	copy->registers[SR_REG_BX] = walk->bx;
	copy->registers[SR_REG_DI] = walk->di;
	copy->known = BIT(SR_REG_IP) |
		      BIT(SR_REG_SP) | BIT(SR_REG_BP) | (walk->bx ? BIT(SR_REG_BX) : 0) |
		      (walk->di_at == walk->sp ? BIT(SR_REG_DI) : 0);
	copy->record.flags = (walk->exact ? SR_COPY_EXACT : 0) |
			     (walk->chained_at == walk->sp ? SR_COPY_CHAINED : 0);
}

/*
 * The first thread's stack ends at the program's arguments, and any other's at its
 * thread pointer. A top that lies below @sp wraps around, and so does not count.
 */
static size_t sr_stack_above(unsigned long sp)
{
	return min3(current->mm->start_stack - sp, sr_thread_pointer() - sp,
		    (unsigned long)SR_COPY_MAX);
}

/* A large buffer leaves pages that were never touched. Returns where the last that was ends. */
static size_t sr_copy_pages(u8 *to, unsigned long start, size_t size)
{
	size_t filled = 0, piece;

	for (size_t done = 0; done < size; done += piece) {
		piece = min(size - done, PAGE_SIZE - offset_in_page(start + done));
		if (sr_read_stack(to + done, start + done, piece))
			filled = done + piece;
		else
			memset(to + done, 0, piece);
	}
	return filled;
}

/*
 * Follows the checks of @slot's walk in from the outermost frame, for as long as they hold.
 * A function that has since made another call has overwritten its callee's return address, so
 * that nearly always ends where the two stacks part. Leaves @join as it is if none holds.
 * @sps gets the sp of each frame that they share.
 */
static void sr_follow_checks(const struct sr_stack_cache_slot *slot, const u64 *frames, u32 count,
			     unsigned long sp, struct sr_join *join, unsigned long *sps)
{
	const struct sr_check *check = slot->checks + slot->count, *bp = NULL;
	const struct sr_access how = SR_ACCESS(sr_needs_care());

	sr_user_open();
	while (check-- > slot->checks && join->frames + 1 < count) {
		if (check->address < sp || sr_peek(check->address, how) != check->value)
			break;
		if (check->value != frames[count - 1 - join->frames]) {
			bp = check;
			continue;
		}
		join->sp = check->address + 8;
		sps[join->frames++] = join->sp;
		join->flags = bp && bp->address < join->sp ? SR_JOIN_BP : 0;
		join->bp = join->flags ? bp->value : 0;
	}
	sr_user_shut();
}

/*
 * New code is mostly called from old, and so a thread's last whole stack has most of this one.
 * Returns that stack's id and fills @join, or returns 0.
 */
static u32 sr_find_join(struct sr_user_walk *walk, const struct sr_intern *table,
			struct sr_join *join)
{
	const struct sr_stack_cache_slot *slot =
		walk->cache.latest[(u32)current->pid % SR_STACK_CACHE_THREADS];
	unsigned long sp = task_pt_regs(current)->sp;
	const struct sr_definition *entry;

	/* One that has expired will do: the reader checks its witness against the true mappings. */
	if (!slot || !sr_stack_cache_matches(walk, slot))
		return 0;
	entry = sr_intern_entry(table, slot->id);
	if ((entry->record.flags & ~SR_STACK_EXACT) != SR_STACK_WITNESSED)
		return 0;
	/*
	 * What lies in the frames that the walk has crossed is left over. And no check stands
	 * for the use of the bp register, so the frame that it points into is out too.
	 */
	sr_follow_checks(slot, (const u64 *)(entry + 1), sr_definition_words(entry) - 1,
			 max3(sp, walk->sp, slot->bp), join, walk->python.outer_sps);
	return join->frames && join->sp - ALIGN_DOWN(sp, 8) <= SR_COPY_MAX ? slot->id : 0;
}

/**
 * sr_user_copy() - fills @walk->copy, but for its pid and time
 * @walk: the level's
 * @stack: left with the frames that come before the copy's
 * @table: the level's
 * @id: set to that of the stack which the copy joins, if it does
 *
 * Return: false if the stack cannot be read now.
 */
bool sr_user_copy(struct sr_user_walk *walk, struct sr_stack *stack, const struct sr_intern *table,
		  u16 *id)
{
	bool from_top = walk->need >= SR_NEED_ALL || walk->cursor.next == stack->frames;
	struct sr_copy *copy = walk->copy;
	struct sr_join join = { };
	unsigned long sp;
	u32 joined = 0;
	size_t size;

	if (!sr_walk_begin())
		return false;
	/* Only on x86-64 does the place of a return address tell its caller's sp. */
	if (!SR_HAS_LINK && walk->replayer && walk->need < SR_NEED_ALL)
		joined = sr_find_join(walk, table, &join);
	from_top |= joined;
	*copy = (struct sr_copy) { .record.type = SR_RECORD_USER_COPY };
	if (from_top)
		sr_copy_all_registers(copy, task_pt_regs(current));
	else
		sr_copy_walks_registers(copy, walk);
	sp = ALIGN_DOWN(copy->registers[SR_REG_SP], 8);
	copy->start = sp - SR_COPY_BELOW;
	size = joined && !walk->verify ? join.sp - sp : sr_stack_above(sp);
	size = sr_copy_pages((u8 *)(copy + 1), copy->start, SR_COPY_BELOW + ALIGN(size, 8));
	sr_walker_leave();

	if (joined) {
		*id = joined;
		walk->python.sps_are_outer = true;
		walk->python.sp_count = join.frames;
		/* Interning may put that stack in @stack, so a guess would have to start afresh. */
		walk->cursor = sr_stack_open(stack);
		memcpy((u8 *)(copy + 1) + size, &join, sizeof(join));
		size += sizeof(join);
		copy->record.flags |= SR_COPY_JOINS | (walk->verify ? SR_COPY_CHECK : 0);
	}
	copy->record.units = (sizeof(*copy) + size) / SR_RECORD_UNIT;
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
	if (walk->cursor.next == stack->frames) {
		walk->python.sp_count = 0;
		sr_unwind_user(stack, walk->entry_at);
		stack->flags |= SR_STACK_INCOMPLETE;
	} else {
		if (sr_cursor_push(&walk->cursor, walk->ip))
			sr_follow_chain(&walk->cursor, walk->bp, walk->sp);
		sr_user_close(walk, stack, SR_STACK_INCOMPLETE);
	}
}
