// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/rule.h"
#include "tools/trace/tutor.h"
#include "tools/trace/unwind.h"

#define WINDOWS_PER_TURN	32
#define AHEAD_MEMORY		(SR_RULES_MEMORY / 4 * 3)	/* the rest is for what is asked for */

static void teach(struct tutor *tutor, struct stackring *session, struct binary *binary,
		  uint64_t offset)
{
	struct sr_user_rule rules[SR_WINDOW];
	struct sr_rules request = { .size = sizeof(request), .rules = (uintptr_t)rules };
	const struct cfi *cfi;
	int result;

	offset -= offset % SR_WINDOW;
	if (map_get(&binary->taught, offset) == tutor->restarts + 1ULL)
		return;
	/* The place comes first: if the file is still the same after that, it is the right one. */
	request.place = binary_place(binary, session) + offset;
	cfi = binary_cfi(binary);
	if (!binary->place || !binary->has_cfi)
		return;

	request.count = rules_of_window(cfi, offset, rules);
	result = stackring_add_rules(session, &request);
	if (result == -ENOSPC) {
		request.flags = SR_RULES_AFRESH;
		result = stackring_add_rules(session, &request);
		tutor->restarts++;
	}
	if (!result)
		tutor->memory = request.memory;
	if (!result || result == -EEXIST)
		*map_at(&binary->taught, offset) = tutor->restarts + 1ULL;
}

void tutor_collect(struct tutor *tutor, struct stackring_batch batch)
{
	struct stackring_copy copy;

	while (stackring_next_copy(&batch, &copy)) {
		if (copy.head.record.flags & SR_COPY_CHECK)
			continue;
		copy.bytes = xmemdup(copy.bytes, copy.size, copy.size + 1);
		vector_push(&tutor->copies, copy);
	}
}

void tutor_answer(struct tutor *tutor, struct stackring *session, struct processes *processes)
{
	struct address_space space = { 0 };
	struct user_stack stack;

	vector_for_each(copy, &tutor->copies) {
		processes_foresee(processes, copy->head.local_pid, copy->head.time, &space);
		user_stack_init(&stack, NULL, NULL);
		user_stack_unwind(&stack, copy, &space, stackring_info(session)->max_depth);
		for (const struct user_frame *frame = stack.frames; frame < stack.frames + stack.count; frame++) {
			if (frame->mapping && frame->mapping->binary)
				teach(tutor, session, frame->mapping->binary, user_frame_offset(frame));
		}
		free((void *)copy->bytes);
	}
	tutor->copies.count = 0;
	free(space.mappings.at);
}

static void teach_wanted(struct tutor *tutor, struct stackring *session, struct binaries *binaries,
			 uint64_t place)
{
	binaries_for_each(binary, binaries) {
		if (binary_place(binary, session) && place - binary->place < binary->size) {
			teach(tutor, session, binary, place - binary->place);
			binary->in_demand = true;
		}
	}
}

/* Goes on through the file's code. Returns whether there was any left. */
static bool teach_ahead(struct tutor *tutor, struct stackring *session, struct binary *binary)
{
	int left = WINDOWS_PER_TURN;

	vector_for_each(segment, &binary->symtab.segments) {
		uint64_t start = segment->p_offset - segment->p_offset % SR_WINDOW;

		if (binary->taught_up_to < start)
			binary->taught_up_to = start;
		for (; left && binary->taught_up_to < segment->p_offset + segment->p_filesz &&
		       binary->taught_up_to < binary->size; left--) {
			teach(tutor, session, binary, binary->taught_up_to);
			binary->taught_up_to += SR_WINDOW;
		}
	}
	return left < WINDOWS_PER_TURN;
}

bool tutor_supply(struct tutor *tutor, struct stackring *session, struct binaries *binaries)
{
	struct sr_wanted wanted = { .size = sizeof(wanted) };
	bool gave = false;

	if (stackring_wanted(session, &wanted))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(wanted.places); i++) {
		if (wanted.places[i])
			teach_wanted(tutor, session, binaries, wanted.places[i]);
	}
	binaries_for_each(binary, binaries) {
		if (binary->in_demand && tutor->memory < AHEAD_MEMORY)
			gave |= teach_ahead(tutor, session, binary);
	}
	return gave;
}

void tutor_free(struct tutor *tutor)
{
	free(tutor->copies.at);
}
