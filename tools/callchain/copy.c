// SPDX-License-Identifier: GPL-2.0-only
#include "tools/callchain/copy.h"

/*
 * This replaces a copy's bytes, and its addresses follow it; with a Python stack, so do the frames'
 * stack pointers. The copy's head then has no known register.
 */
struct unwound {
	uint64_t witness;
	uint64_t joined_at;
	uint16_t joined;
	uint16_t count;
	uint32_t flags;
	uint32_t next_sp;
	uint32_t padding;
};

static size_t unwound_size(const struct stackring_copy *copy, uint32_t count)
{
	return sizeof(struct unwound) +
	       count * (sizeof(uint64_t) + (copy->head.python ? sizeof(uint32_t) : 0));
}

size_t copy_unwind_in_place(uint8_t *record, size_t size, struct processes *processes,
			    struct rule_loader *loader, const struct unwinding *how)
{
	struct stackring_copy copy = {
		.bytes = record + sizeof(copy.head), .size = size - sizeof(copy.head)
	};
	uint8_t *to = record + sizeof(copy.head) + sizeof(struct unwound);
	const struct process *process;
	struct user_stack stack;
	struct unwound unwound;
	uint64_t places = 0;

	memcpy(&copy.head, record, sizeof(copy.head));
	processes_advance(processes, copy.head.time);
	process = processes_find(processes, copy.head.local_pid);
	user_stack_init(&stack);
	if (!process || !user_stack_unwind(&stack, &copy, &process->now, how->depth, loader) ||
	    copy.head.record.flags & SR_COPY_CHECK ||
	    unwound_size(&copy, stack.count) > copy.size)
		return size;

	for (uint32_t i = 0; i < stack.count; i++) {
		to = mempcpy(to, &stack.frames[i].address, sizeof(uint64_t));
		places += user_frame_witness(&stack.frames[i]);
	}
	for (uint32_t i = 0; copy.head.python && i < stack.count; i++)
		to = mempcpy(to, &stack.frames[i].sp, sizeof(uint32_t));
	unwound = (struct unwound) {
		.witness = SR_WITNESS(places, stack.count),
		.joined_at = stack.joined_at,
		.joined = stack.joined,
		.count = stack.count,
		.flags = stack.flags,
		.next_sp = stack.next_sp,
	};
	copy.head.record.units = (to - record) / SR_RECORD_UNIT;
	copy.head.known = 0;
	memcpy(mempcpy(record, &copy.head, sizeof(copy.head)), &unwound, sizeof(unwound));
	return to - record;
}

bool copy_add_frames(struct user_stack *stack, const struct stackring_copy *copy,
		     const struct maps *space, const struct unwinding *how)
{
	struct user_frame *added = stack->frames + stack->count;
	uint64_t frames[SR_DEPTH_MAX];
	const uint8_t *sps;
	struct stackring_stack from;
	struct unwound head = { 0 };

	if (!copy->head.known && copy->size >= sizeof(head))
		memcpy(&head, copy->bytes, sizeof(head));
	if (!head.count || head.count > SR_DEPTH_MAX ||
	    copy->size != unwound_size(copy, head.count)) {
		user_stack_unwind(stack, copy, space, how->depth, NULL);
		return true;
	}
	memcpy(frames, (const uint8_t *)copy->bytes + sizeof(head), head.count * sizeof(*frames));
	from = (struct stackring_stack) {
		.frames = frames, .count = head.count, .flags = head.flags, .witness = head.witness
	};
	if (!user_stack_add(stack, &from, space, how))
		return false;
	sps = (const uint8_t *)copy->bytes + sizeof(head) + head.count * sizeof(*frames);
	for (uint32_t i = 0; copy->head.python && i < head.count; i++)
		memcpy(&added[i].sp, sps + i * sizeof(uint32_t), sizeof(uint32_t));
	if (added + head.count == stack->frames + stack->count)
		stack->next_sp = head.next_sp;
	stack->joined = head.joined;
	stack->joined_at = head.joined_at;
	return true;
}
