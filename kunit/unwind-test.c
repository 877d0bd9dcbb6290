// SPDX-License-Identifier: GPL-2.0-only
#include <kunit/test.h>
#include <linux/irq_work.h>
#include <linux/stacktrace.h>
#include <linux/timer.h>

#include "context/kernel/unwind.h"
#include "context/kernel/x86/rules.h"

#define DEPTH 64

static struct sr_unwinder unwinder;
static u64 arrays[SR_UNWINDER_WORDS(DEPTH)];
static unsigned long expected[DEPTH];
static unsigned int expected_count;
static DECLARE_COMPLETION(probed);

static noinline void probe(void)
{
	const struct sr_origin origin = SR_ORIGIN_CALLER;

	preempt_disable();
	sr_replay(&unwinder, &origin);
	sr_unwind_verify(&unwinder, &origin);
	preempt_enable();
	expected_count = stack_trace_save(expected, DEPTH, 1);
}

static noinline void plain_frames(int count)
{
	if (count > 1)
		plain_frames(count - 1);
	else
		probe();
	barrier();
}

static noinline void frame_with_pointer(void)
{
	void *frame = __builtin_frame_address(0);

	plain_frames(2);
	barrier_data(frame);
}

static noinline void realigned_frame(void)
{
	char buffer[64] __aligned(64);

	barrier_data(buffer);
	frame_with_pointer();
	barrier_data(buffer);
}

static void expect_kernels_frames(struct kunit *test, unsigned int count)
{
	KUNIT_ASSERT_EQ(test, unwinder.stack.count, count);
	KUNIT_EXPECT_MEMEQ(test, unwinder.stack.frames, expected, count * sizeof(u64));
	KUNIT_EXPECT_EQ(test, unwinder.mismatches, 0);
}

static int forget_rules(struct kunit *test)
{
	memset(sr_rules, 0, sizeof(*sr_rules) << SR_RULE_BITS);
	sr_unwinder_init(&unwinder, arrays, DEPTH);
	return 0;
}

static void the_check_at_load_passes(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, static_key_enabled(&sr_replay_works));
}

static void a_stack_is_learnt_once_and_then_replayed(struct kunit *test)
{
	int rounds = 3;

	/* One call site for every round. */
	OPTIMIZER_HIDE_VAR(rounds);
	for (int round = 0; round < rounds; round++) {
		unwinder.misses = 0;
		unwinder.hits = 0;
		realigned_frame();
		expect_kernels_frames(test, expected_count);
		KUNIT_EXPECT_EQ(test, unwinder.stack.flags, 0);
	}
	KUNIT_EXPECT_EQ(test, unwinder.misses, 0);
	KUNIT_EXPECT_EQ(test, unwinder.hits, expected_count - 1);
}

static void in_hardirq_work(struct irq_work *work)
{
	realigned_frame();
	complete(&probed);
}

static void in_softirq_timer(struct timer_list *timer)
{
	realigned_frame();
	complete(&probed);
}

static void stacks_agree_across_interrupt_entries(struct kunit *test)
{
	static DEFINE_IRQ_WORK(work, in_hardirq_work);
	static DEFINE_TIMER(timer, in_softirq_timer);

	for (int round = 0; round < 10; round++) {
		/* The unwinder remembers an interrupt stack, and each CPU has its own. */
		unwinder.side_stack.size = round % 3 ? unwinder.side_stack.size : 0;
		if (round % 2)
			irq_work_queue(&work);
		else
			mod_timer(&timer, jiffies + 1);
		wait_for_completion(&probed);
		expect_kernels_frames(test, expected_count);
	}
	irq_work_sync(&work);
	del_timer_sync(&timer);
	KUNIT_EXPECT_GT(test, unwinder.hits, unwinder.misses);
}

static void a_stack_is_truncated_only_if_frames_were_cut(struct kunit *test)
{
	unsigned int depth;

	plain_frames(5);
	depth = expected_count;
	for (unsigned int limit = 1; limit <= depth + 1; limit++) {
		sr_unwinder_init(&unwinder, arrays, limit);
		plain_frames(5);
		expect_kernels_frames(test, min(limit, depth));
		KUNIT_EXPECT_EQ(test, unwinder.stack.flags, limit < depth ? SR_STACK_TRUNCATED : 0);
		KUNIT_EXPECT_EQ(test, unwinder.reference.flags, unwinder.stack.flags);
	}
}

static void verify_mode_catches_a_wrong_rule(struct kunit *test)
{
	plain_frames(3);
	for (u32 i = 0; i < BIT(SR_RULE_BITS); i++) {
		if (sr_rule_address(sr_rules[i]) == expected[1])
			sr_rules[i] = sr_rule(expected[1], SR_RULE_END, 0, 0);
	}
	plain_frames(3);
	KUNIT_EXPECT_EQ(test, unwinder.mismatches, 1);
}

static void a_rule_never_loads_outside_the_stack(struct kunit *test)
{
	unsigned long stack[4] = { 1, 1, 1, 1 }, top = (unsigned long)(stack + 4);
	struct sr_frame from = { .sp = (unsigned long)stack }, to;
	const unsigned long bad_bps[] = { 0, from.sp - 8, top - 8, top, ULONG_MAX - 7 };

	KUNIT_EXPECT_TRUE(test, sr_rule_apply(sr_rule(0, SR_RULE_SP, 32, 0), &from, top, &to));
	KUNIT_EXPECT_FALSE(test, sr_rule_apply(sr_rule(0, SR_RULE_SP, 40, 0), &from, top, &to));
	for (int i = 0; i < ARRAY_SIZE(bad_bps); i++) {
		from.bp = bad_bps[i];
		KUNIT_EXPECT_FALSE(test,
				   sr_rule_apply(sr_rule(0, SR_RULE_FRAME, 0, 0), &from, top, &to));
	}
	from.bp = from.sp + 8;
	KUNIT_EXPECT_FALSE(test, sr_rule_apply(sr_rule(0, SR_RULE_REALIGNED, 8, 0), &from,
					       top, &to));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_check_at_load_passes),
	KUNIT_CASE(a_stack_is_learnt_once_and_then_replayed),
	KUNIT_CASE(stacks_agree_across_interrupt_entries),
	KUNIT_CASE(a_stack_is_truncated_only_if_frames_were_cut),
	KUNIT_CASE(verify_mode_catches_a_wrong_rule),
	KUNIT_CASE(a_rule_never_loads_outside_the_stack),
	{ }
};

static struct kunit_suite suite = { .name = "unwind", .init = forget_rules, .test_cases = cases };
kunit_test_suite(suite);
