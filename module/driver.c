// SPDX-License-Identifier: GPL-2.0-only
/* The functions of abi/driver.h. Like the event path, they run in any context. */
#include <linux/module.h>

#include "event/wakeup.h"
#include "module/file.h"
#include "sources/marker.h"

/* A driver's capture belongs to no session, so it is unwound here. */
struct sr_scratch {
	struct sr_unwinder kernel;
	struct sr_stack user;
	u64 user_words[SR_STACK_WORDS(STACKRING_CAPTURE_DEPTH)];
	u64 kernel_words[SR_UNWINDER_WORDS(STACKRING_CAPTURE_DEPTH)];
};

struct sr_scratches {
	struct sr_scratch levels[SR_LEVELS];
};

static struct sr_scratches __percpu *sr_scratch;

static int sr_mark_named(const char *name, const struct sr_marker *marker, size_t size)
{
	struct sr_session *session;
	bool found = false;
	int err = 0;

	if (size > SR_MARKER_MAX)
		return -EMSGSIZE;
	preempt_disable_notrace();
	sr_for_each_named(session, name) {
		enum sr_write_result result = sr_marker_hit(session, marker, false);

		found |= result != SR_WRITE_STOPPED;
		if (result == SR_WRITE_FULL || result == SR_WRITE_OVERSIZE)
			err = result == SR_WRITE_FULL ? -ENOSPC : -EMSGSIZE;
	}
	preempt_enable_notrace();
	return found ? err : -ENOENT;
}

int stackring_mark(const char *session, const char *text, size_t size)
{
	const struct sr_origin origin = SR_ORIGIN_CALLER;
	const struct sr_marker marker = { .text = text, .size = size, .origin = &origin };

	return sr_mark_named(session, &marker, size);
}
EXPORT_SYMBOL_GPL(stackring_mark);

int stackring_mark_captured(const char *session, const char *text, size_t size,
			    const struct stackring_capture *capture)
{
	const struct sr_marker marker = { .text = text, .size = size, .capture = capture };

	return sr_mark_named(session, &marker, size);
}
EXPORT_SYMBOL_GPL(stackring_mark_captured);

static void sr_keep_stack(struct stackring_frames *to, const struct sr_stack *stack)
{
	to->count = stack->count;
	to->flags = stack->flags;
	memcpy(to->frames, stack->frames, stack->count * sizeof(u64));
}

void stackring_capture(struct stackring_capture *capture)
{
	const struct sr_origin origin = SR_ORIGIN_CALLER;
	unsigned int depth;
	u32 outer;

	sr_describe_current(&capture->task);
	/* This is all that a capture gets at a fifth level. */
	capture->kernel.count = 1;
	capture->kernel.flags = SR_STACK_INCOMPLETE;
	capture->kernel.frames[0] = origin.ip;
	capture->user.count = 0;

	preempt_disable_notrace();
	outer = sr_guard_outer();
	sr_guard_enter();
	depth = sr_next_level();
	sr_level_enter(depth);
	if (depth < SR_LEVELS) {
		struct sr_scratch *scratch = &this_cpu_ptr(sr_scratch)->levels[depth];

		sr_unwind_kernel(&scratch->kernel, &origin);
		sr_unwind_user(&scratch->user, false);
		sr_keep_stack(&capture->kernel, &scratch->kernel.stack);
		sr_keep_stack(&capture->user, &scratch->user);
	}
	sr_level_leave(depth);
	sr_guard_leave(outer);
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(stackring_capture);

int stackring_freeze(const char *name)
{
	struct sr_session *session;
	int err = -ENOENT;

	preempt_disable_notrace();
	sr_for_each_named(session, name) {
		if (session->frozen && READ_ONCE(session->active)) {
			sr_request_freeze(sr_this_cpu(session));
			err = 0;
		}
	}
	preempt_enable_notrace();
	return err;
}
EXPORT_SYMBOL_GPL(stackring_freeze);

int sr_driver_init(void)
{
	unsigned int cpu;

	sr_scratch = alloc_percpu(struct sr_scratches);
	if (!sr_scratch)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		for (int level = 0; level < SR_LEVELS; level++) {
			struct sr_scratch *scratch = &per_cpu_ptr(sr_scratch, cpu)->levels[level];

			sr_unwinder_init(&scratch->kernel, scratch->kernel_words,
					 STACKRING_CAPTURE_DEPTH);
			sr_stack_init(&scratch->user, scratch->user_words, STACKRING_CAPTURE_DEPTH);
		}
	}
	return 0;
}

void sr_driver_exit(void)
{
	free_percpu(sr_scratch);
}
