// SPDX-License-Identifier: GPL-2.0-only
#include "tools/record/rule-loader.h"
#include "tools/unwind/cfi-compile.h"

#define EAGER_WINDOWS		128	/* of each file */
#define RUNS_PER_TURN		16
#define RUN_BYTES		(8192 - 32)	/* as the kernel lays one out, it fills an allocation */
#define WINDOW_BYTES		32
/* Around the functions that have unwind data lie the PLT and the like; further off, only data. */
#define CODE_MARGIN		(256U << 10)
/* A file that no stack has needed waits this long, so that those which one has come first. */
#define UNASKED_DELAY		(300 * NS_PER_MS)

struct window {
	uint32_t taught;	/* 1 + the tutor's restarts at the time */
	uint32_t count;
	struct sr_user_rule at[];
};

/* Returns how many, or 0. The place comes first: if the file is the same afterwards, it is the right one. */
static uint32_t compile(struct tutor *tutor, struct binary *binary, uint64_t offset, uint32_t size,
			struct sr_user_rule *rules)
{
	uint32_t count;

	if (!binary_place(binary, tutor->session) || !binary_eh_frame(binary))
		return 0;
	count = cfi_compile(&binary->lessons.cfi, offset, size, rules);
	return binary_eh_frame_is_intact(binary) ? count : 0;
}

/* Returns whether the kernel has them now. */
static bool give(struct tutor *tutor, struct binary *binary, uint64_t offset,
		 const struct sr_user_rule *rules, uint32_t count, uint32_t flags)
{
	struct sr_rules request = { sizeof(request), flags, binary->place + offset, (uintptr_t)rules, count };
	int result = stackring_add_rules(tutor->session, &request);

	if (result == -ENOSPC && !(flags & SR_RULES_AFRESH))
		return give(tutor, binary, offset, rules, count, flags | SR_RULES_AFRESH);
	if (result)
		return result == -EEXIST;
	if (flags & SR_RULES_AFRESH) {
		tutor->restarts++;
		tutor->memory = 0;
	}
	binary->lessons.memory += request.memory - tutor->memory;
	tutor->memory = request.memory;
	return true;
}

static __noinline struct window *learn(struct tutor *tutor, struct binary *binary, uint64_t offset)
{
	struct sr_user_rule rules[SR_WINDOW];
	uint32_t count = compile(tutor, binary, offset, SR_WINDOW, rules);
	struct window *window;

	if (!count)
		return NULL;
	window = xmalloc(sizeof(*window) + count * sizeof(*rules));
	*window = (struct window) { .count = count };
	memcpy(window->at, rules, count * sizeof(*rules));
	*map_at(&binary->lessons.windows, offset) = (uintptr_t)window;
	return window;
}

static __noinline struct sr_user_rule one_rule(struct tutor *tutor, struct binary *binary, uint64_t offset)
{
	struct sr_user_rule rule;

	return compile(tutor, binary, offset, 1, &rule) ? rule : (struct sr_user_rule) { .kind = SR_USER_OPAQUE };
}

/*
 * A window costs more to teach than a copy does to unwind, and is worth it only if stacks come back.
 * They seldom do to where a fault or an interrupt struck, or in the far reaches of a large program.
 */
static bool is_worth_teaching(struct lessons *lessons, uint64_t offset, bool exact)
{
	uint64_t patience = exact ? 2 : lessons->windows.used >= EAGER_WINDOWS;

	return !patience || (*map_at(&lessons->glimpsed, offset))++ >= patience;
}

struct sr_user_rule tutor_rule(struct tutor *tutor, struct binary *binary, uint64_t offset, bool exact)
{
	uint64_t into = offset % SR_WINDOW, start = offset - into;
	struct window *window = (struct window *)map_get(&binary->lessons.windows, start);

	if (!window && !is_worth_teaching(&binary->lessons, start, exact))
		return one_rule(tutor, binary, offset);
	window = window ?: learn(tutor, binary, start);
	if (!window)
		return (struct sr_user_rule) { .kind = SR_USER_OPAQUE };
	if (window->taught != tutor->restarts + 1 && give(tutor, binary, start, window->at, window->count, 0))
		window->taught = tutor->restarts + 1;
	return window->at[vector_upper_bound(window, from, into) - 1];
}

static void teach(struct tutor *tutor, struct binary *binary, uint64_t offset, uint32_t flags)
{
	struct sr_user_rule rules[SR_WINDOW];
	uint32_t count = compile(tutor, binary, offset, SR_WINDOW, rules);

	if (count)
		give(tutor, binary, offset, rules, count, flags);
}

static bool teach_wanted(struct tutor *tutor, struct binaries *binaries)
{
	struct sr_wanted wanted = { .size = sizeof(wanted) };
	uint64_t before = tutor->memory;

	if (stackring_wanted(tutor->session, &wanted))
		return false;
	for (const __u64 *place = wanted.places; place < wanted.places + SR_WANTED_MAX; place++) {
		if (!*place)
			continue;
		binaries_for_each(binary, binaries) {
			if (binary_place(binary, tutor->session) && *place - binary->place < binary->symtab.image.size) {
				teach(tutor, binary, *place - binary->place, 0);
				binary->lessons.in_demand = true;
			}
		}
	}
	return tutor->memory != before;
}

/* Moves on to the next window of the file's code, or returns false at the end. */
static bool next_ahead(struct binary *binary)
{
	const struct eh_frame *table = binary_eh_frame(binary);
	uint64_t first = 0, last = UINT64_MAX - CODE_MARGIN, *ahead = &binary->lessons.ahead;

	if (table)
		eh_frame_extent(table, &first, &last);
	vector_for_each(segment, &binary->symtab.segments) {
		uint64_t skip = first > segment->p_vaddr + CODE_MARGIN ? first - CODE_MARGIN - segment->p_vaddr : 0;
		uint64_t start = (segment->p_offset + skip) & -(uint64_t)SR_WINDOW;

		if (!table || skip >= segment->p_filesz)
			continue;
		*ahead = *ahead < start ? start : *ahead;
		if (*ahead < segment->p_offset + segment->p_filesz && *ahead < binary->symtab.image.size &&
		    *ahead + segment->p_vaddr - segment->p_offset < last + CODE_MARGIN)
			return true;
	}
	*ahead = UINT64_MAX;
	return false;
}

/* As many windows in a row as one call takes. */
static void teach_run(struct tutor *tutor, struct binary *binary)
{
	struct sr_user_rule rules[2 * SR_WINDOW];
	uint64_t *ahead = &binary->lessons.ahead, start = *ahead;
	uint32_t count = 0, windows = 0;

	do {
		uint32_t more = cfi_compile(&binary->lessons.cfi, *ahead, SR_WINDOW, rules + count);

		if (count && (count + more) * sizeof(*rules) + (windows + 1) * WINDOW_BYTES > RUN_BYTES)
			break;
		count += more;
		*ahead = start + ++windows * SR_WINDOW;
	} while (next_ahead(binary) && *ahead == start + windows * SR_WINDOW);
	if (binary_eh_frame_is_intact(binary))
		give(tutor, binary, start, rules, count, SR_RULES_RUN);
	else
		*ahead = UINT64_MAX;
}

/* Those in demand come first, and then the small: so as many programs as can be are known in full. */
static bool is_more_urgent(const struct binary *a, const struct binary *b)
{
	return a->lessons.in_demand != b->lessons.in_demand ? a->lessons.in_demand :
	       a->symtab.code_size < b->symtab.code_size;
}

bool tutor_supply(struct tutor *tutor, struct binaries *binaries)
{
	uint64_t limit = stackring_info(tutor->session)->rules_memory ?: SR_RULES_MEMORY, live = 0, now = now_ns();
	bool gave = teach_wanted(tutor, binaries);
	struct binary *next = NULL;

	binaries_for_each(binary, binaries) {
		struct lessons *lessons = &binary->lessons;

		if (lessons->restarts != tutor->restarts)
			*lessons = (struct lessons) { lessons->cfi, lessons->windows, lessons->glimpsed, tutor->restarts };
		live += lessons->memory;
		if (lessons->ahead != UINT64_MAX && binary_place(binary, tutor->session) &&
		    (lessons->in_demand || now - binary->opened_at > UNASKED_DELAY) &&
		    (!next || is_more_urgent(binary, next)))
			next = binary;
	}
	if (!next)
		return gave;

	/* The rest is kept for what is asked for. Past it, start afresh if that frees a good part. */
	if (tutor->memory >= (next->lessons.in_demand ? limit / 8 * 7 : limit / 2)) {
		if (tutor->memory - live < limit / 4)
			return gave;
		teach(tutor, next, 0, SR_RULES_AFRESH);
		next->lessons.ahead = UINT64_MAX;
		return true;
	}
	for (int left = RUNS_PER_TURN; left && next_ahead(next); left--)
		teach_run(tutor, next);
	return true;
}
