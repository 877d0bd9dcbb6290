// SPDX-License-Identifier: GPL-2.0-only
#include "tools/callchain/copy.h"

/* In place of a copy's bytes, and followed by the addresses. Its head then knows no register. */
struct unwound {
	uint64_t witness;
	uint64_t joined_at;
	uint16_t joined;
	uint16_t count;
	uint32_t flags;
};

struct found {
	uint64_t time;
	uint8_t *record;
	size_t size;		/* as it came */
	size_t kept;		/* of that */
	struct held *held;
};

static int by_time(const void *left, const void *right)
{
	const struct found *const *a = left, *const *b = right;

	return compare_values((*a)->time, (*b)->time);
}

static void unwind_in_place(struct found *found, struct processes *processes, struct rule_loader *loader,
			    const struct unwinding *how)
{
	struct stackring_copy copy = {
		.bytes = found->record + sizeof(copy.head), .size = found->size - sizeof(copy.head)
	};
	uint8_t *to = found->record + sizeof(copy.head) + sizeof(struct unwound);
	const struct process *process;
	struct user_stack stack;
	uint64_t places = 0;

	memcpy(&copy.head, found->record, sizeof(copy.head));
	processes_advance(processes, copy.head.time);
	process = processes_find(processes, copy.head.local_pid);
	user_stack_init(&stack);
	if (!process || !user_stack_unwind(&stack, &copy, &process->now, how->depth, loader) ||
	    copy.head.record.flags & SR_COPY_CHECK ||
	    sizeof(struct unwound) + stack.count * sizeof(uint64_t) > copy.size)
		return;

	for (const struct user_frame *frame = stack.frames; frame < stack.frames + stack.count; frame++) {
		to = mempcpy(to, &frame->address, sizeof(frame->address));
		places += user_frame_witness(frame);
	}
	found->kept = to - found->record;
	copy.head.record.units = found->kept / SR_RECORD_UNIT;
	copy.head.known = 0;
	memcpy(mempcpy(found->record, &copy.head, sizeof(copy.head)),
	       &(struct unwound) {
			SR_WITNESS(places, stack.count), stack.joined_at, stack.joined, stack.count, stack.flags
	       }, sizeof(struct unwound));
}

/* Returns a smaller one in place of the batch that has the copies from @first up to @end. */
static struct held *shrink(const struct found *first, const struct found *end)
{
	struct held *old = first->held, *new;
	const uint8_t *from = old->data;
	size_t size = old->batch.size;
	uint8_t *to;

	for (const struct found *found = first; found < end; found++)
		size -= found->size - found->kept;
	new = held_new(&old->batch, size, old->backlog);
	new->next = old->next;
	new->since = old->since;
	to = new->data;
	for (const struct found *found = first; found < end; found++) {
		to = mempcpy(to, from, found->record + found->kept - from);
		from = found->record + found->size;
	}
	memcpy(to, from, old->data + old->batch.size - from);
	held_free(old);
	return new;
}

void copies_unwind(struct load *load, struct processes *processes, struct rule_loader *loader,
		   const struct unwinding *how)
{
	VECTOR(struct found) copies = { 0 };
	VECTOR(struct found *) in_order = { 0 };
	struct stackring_copy copy;
	size_t next = 0;

	for (struct held *held = load->first; held; held = held->next) {
		for (struct stackring_batch rest = held->batch; stackring_next_copy(&rest, &copy);) {
			size_t size = sizeof(copy.head) + copy.size;

			/* One that is only there to compare has nothing to teach. */
			if ((copy.head.record.flags & (SR_COPY_CHECK | SR_COPY_JOINS)) != SR_COPY_CHECK)
				vector_push(&copies, (struct found) {
					copy.head.time, (uint8_t *)copy.bytes - sizeof(copy.head), size, size, held
				});
		}
	}
	vector_for_each(found, &copies)
		vector_push(&in_order, found);
	vector_sort(&in_order, by_time);
	vector_for_each(found, &in_order)
		unwind_in_place(*found, processes, loader, how);

	for (struct held **link = &load->first; *link; link = &(*link)->next) {
		size_t first = next;

		while (next < copies.count && copies.at[next].held == *link)
			next++;
		if (next > first)
			*link = shrink(copies.at + first, copies.at + next);
		load->last = *link;
	}
	free(in_order.at);
	free(copies.at);
}

bool copy_add_frames(struct user_stack *stack, const struct stackring_copy *copy,
		     const struct maps *space, const struct unwinding *how)
{
	uint64_t frames[SR_DEPTH_MAX];
	struct stackring_stack from;
	struct unwound head = { 0 };

	if (!copy->head.known && copy->size >= sizeof(head))
		memcpy(&head, copy->bytes, sizeof(head));
	if (!head.count || head.count > SR_DEPTH_MAX || copy->size != sizeof(head) + head.count * sizeof(*frames)) {
		user_stack_unwind(stack, copy, space, how->depth, NULL);
		return true;
	}
	memcpy(frames, (const uint8_t *)copy->bytes + sizeof(head), head.count * sizeof(*frames));
	from = (struct stackring_stack) { frames, head.count, head.flags, .witness = head.witness };
	if (!user_stack_add(stack, &from, space, how))
		return false;
	stack->joined = head.joined;
	stack->joined_at = head.joined_at;
	return true;
}
