// SPDX-License-Identifier: GPL-2.0-only
#include "tools/record/copies.h"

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
		for (struct stackring_batch rest = held->batch;
		     stackring_next_copy(&rest, &copy);) {
			size_t size = sizeof(copy.head) + copy.size;

			/* One that is only there to compare has nothing to teach. */
			if ((copy.head.record.flags & (SR_COPY_CHECK | SR_COPY_JOINS)) !=
			    SR_COPY_CHECK)
				vector_push(&copies, (struct found) {
					.time = copy.head.time,
					.record = (uint8_t *)copy.bytes - sizeof(copy.head),
					.size = size,
					.kept = size,
					.held = held,
				});
		}
	}
	vector_for_each(found, &copies)
		vector_push(&in_order, found);
	vector_sort(&in_order, by_time);
	vector_for_each(each, &in_order) {
		struct found *found = *each;

		found->kept = copy_unwind_in_place(found->record, found->size, processes, loader,
						   how);
	}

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
