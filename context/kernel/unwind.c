// SPDX-License-Identifier: GPL-2.0-only
/*
 * Kernel stacks from the kernel's own unwinder: the fallback, and the measure
 * against which the replaying one is held, at load and in verify mode.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>
#include <linux/stacktrace.h>

#include "compat/compat.h"
#include "context/kernel/unwind.h"

/* The graph tracer's trampoline has fewer bytes than this. Its address is not exported. */
#define SR_GRAPH_TRAMPOLINE_MAX 128

DEFINE_STATIC_KEY_FALSE(sr_replay_works);

void sr_unwinder_init(struct sr_unwinder *unwinder, void *memory, u32 depth)
{
	*unwinder = (struct sr_unwinder) { };
	sr_stack_init(&unwinder->stack, memory, depth);
	sr_stack_init(&unwinder->reference, unwinder->stack.limit, depth);
	unwinder->saved = (unsigned long *)unwinder->reference.limit;
}

/*
 * The caller that a walk by frame pointers would skip, since the function has no frame yet; or 0.
 * Any context.
 */
static unsigned long sr_unlinked_caller(const struct sr_origin *origin)
{
	if (IS_ENABLED(CONFIG_UNWINDER_ORC) || !origin->at_entry)
		return 0;
#if defined(CONFIG_X86)
	return sr_true_caller(READ_ONCE_NOCHECK(*(const unsigned long *)origin->regs->sp),
			      origin->regs->sp, 0);
#elif defined(CONFIG_ARM64)
	return sr_true_caller(origin->regs->regs[30], 0, origin->regs->regs[29]);
#else
	return 0;
#endif
}

/*
 * Anywhere else in a function, only its symbol tells whether the link register has the caller, as
 * in a prologue or a leaf. So that goes to the reader, unless it is @next, which the walk found.
 */
static unsigned long sr_link_register(const struct sr_origin *origin, unsigned long next)
{
#ifdef CONFIG_ARM64
	if (origin->regs && !origin->is_past) {
		unsigned long link = sr_true_caller(sr_strip_kernel_pac(origin->regs->regs[30]), 0,
						    origin->regs->regs[29]);

		if (link != next && link >= PAGE_END && IS_ALIGNED(link, 4))
			return link;
	}
#endif
	return 0;
}

static void sr_unwind_reference(struct sr_stack *stack, unsigned long *saved,
				const struct sr_origin *origin)
{
	struct sr_cursor cursor = sr_stack_open(stack);
	u32 flags = sr_origin_flags(origin);
	unsigned long caller = sr_unlinked_caller(origin);
	u32 count, i = 0;

	if (caller && sr_returns_are_traced())
		flags |= SR_STACK_INCOMPLETE;
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && origin->is_made) {
		if (!sr_unwind_from_made_frame(&cursor, origin))
			flags |= SR_STACK_INCOMPLETE;
		sr_stack_close(stack, cursor, flags);
		return;
	}
	if (IS_ENABLED(CONFIG_X86) && origin->regs) {
		if (!sr_unwind_from_regs(&cursor, origin, caller))
			flags |= SR_STACK_INCOMPLETE;
		sr_stack_close(stack, cursor, flags);
		return;
	}

	count = stack_trace_save(saved, stack->limit - stack->frames + SR_TRACER_FRAMES, 0);
	while (i < count && saved[i] != origin->ip)
		i++;
	if (sr_is_dispatched(origin))
		i++;
	if (i >= count || i > SR_TRACER_FRAMES)
		flags |= SR_STACK_INCOMPLETE;
	if (i < count && !caller) {
		caller = sr_link_register(origin, i + 1 < count ? saved[i + 1] : 0);
		flags |= caller ? SR_STACK_LINKED : 0;
		flags |= caller && sr_returns_are_traced() ? SR_STACK_INCOMPLETE : 0;
	}
	if (i < count && caller) {
		sr_cursor_push(&cursor, origin->ip);
		saved[i] = caller;
	}
	while (i < count && sr_cursor_push(&cursor, saved[i]))
		i++;
	if (cursor.next == stack->frames)
		sr_cursor_push(&cursor, origin->ip);
	sr_stack_close(stack, cursor, flags);
}

void sr_unwind_slowly(struct sr_unwinder *unwinder, const struct sr_origin *origin)
{
	sr_unwind_reference(&unwinder->stack, unwinder->saved, origin);
	unwinder->misses += unwinder->stack.count;
}

/*
 * The kernel's walk ends early where the graph tracer has come between two return hooks. It also
 * does while the outermost traced call returns, and then its last two frames are both in the
 * tracer's trampoline. In either case our walk goes on from the return hook.
 */
static bool sr_is_cut_by_graph_tracer(const struct sr_stack *ours, const struct sr_stack *theirs)
{
	u32 last = theirs->count - 1;

	if (!sr_return_hooks() || !sr_graph_stack() || theirs->count >= ours->count ||
	    memcmp(ours->frames, theirs->frames, last * sizeof(u64)) ||
	    ours->frames[last] == theirs->frames[last])
		return false;
	return sr_returns_are_traced() ||
	       (last && theirs->frames[last - 1] - theirs->frames[last] < SR_GRAPH_TRAMPOLINE_MAX);
}

/* Compares the stack just taken with the kernel's own, and counts the outcome. */
void sr_unwind_verify(struct sr_unwinder *unwinder, const struct sr_origin *origin)
{
	const struct sr_stack *ours = &unwinder->stack, *theirs = &unwinder->reference;

	sr_unwind_reference(&unwinder->reference, unwinder->saved, origin);
	unwinder->verified++;
	if (sr_is_cut_by_graph_tracer(ours, theirs))
		return;
	if (ours->count != theirs->count || (ours->flags ^ theirs->flags) & SR_STACK_TRUNCATED ||
	    memcmp(ours->frames, theirs->frames, ours->count * sizeof(u64)))
		unwinder->mismatches++;
}

/* Stands in for a probe. The first round learns the rules, the others replay them. */
static noinline bool sr_replay_agrees(struct sr_unwinder *unwinder)
{
	const struct sr_origin origin = SR_ORIGIN_CALLER;

	preempt_disable();
	for (int round = 0; round < 3; round++) {
		sr_replay(unwinder, &origin);
		sr_unwind_verify(unwinder, &origin);
	}
	preempt_enable();
	return unwinder->hits && !unwinder->mismatches;
}

int sr_kernel_init(bool replay)
{
	struct sr_unwinder *unwinder;
	int err;

	unwinder = kmalloc(sizeof(*unwinder) + SR_UNWINDER_WORDS(SR_DEPTH_DEFAULT) * sizeof(u64),
			   GFP_KERNEL);
	if (!unwinder)
		return -ENOMEM;
	sr_unwinder_init(unwinder, unwinder + 1, SR_DEPTH_DEFAULT);

	err = sr_rules_init();
	if (!err && replay) {
		if (sr_replay_agrees(unwinder))
			static_branch_enable(&sr_replay_works);
		else
			pr_notice("the fast unwinder does not fit this kernel; using its own, slower unwinder\n");
	}
	kfree(unwinder);
	return err;
}

void sr_kernel_exit(void)
{
	static_branch_disable(&sr_replay_works);
	sr_rules_exit();
}
