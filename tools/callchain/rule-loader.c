// SPDX-License-Identifier: GPL-2.0-only
#include "tools/callchain/rule-loader.h"
#include "tools/unwind/cfi-compile.h"

#define EAGER_WINDOWS		128	/* of each file */
#define RUNS_PER_TURN		16
#define RUN_BYTES		(8192 - 32) /* as the kernel lays one out, it fills an allocation */
#define WINDOW_BYTES		32
/* Around the functions that have unwind data lie the PLT and the like; further off, only data. */
#define CODE_MARGIN		(256U << 10)
/* A file that no stack has needed waits this long, so that those which one has come first. */
#define UNASKED_DELAY		(300 * NS_PER_MS)

struct window {
	uint32_t loaded;	/* 1 + the rule loader's restarts at the time */
	uint32_t count;
	struct sr_user_rule at[];
};

/*
 * Returns how many, or 0. The place comes first: if the file is the same afterwards, it is the
 * right one.
 */
static uint32_t compile(struct rule_loader *loader, struct dso *dso, uint64_t offset, uint32_t size,
			struct sr_user_rule *rules)
{
	uint32_t count;

	if (!dso_place(dso, loader->session) || !dso_unwind_data(dso))
		return 0;
	count = cfi_compile(&dso->rules.cfi, offset, size, rules);
	return binary_is_intact(&dso->binary) ? count : 0;
}

/* Returns whether the kernel has them now. */
static bool give(struct rule_loader *loader, struct dso *dso, uint64_t offset,
		 const struct sr_user_rule *rules, uint32_t count, uint32_t flags)
{
	struct sr_rules request = {
		.size = sizeof(request),
		.flags = flags,
		.place = dso->place + offset,
		.rules = (uintptr_t)rules,
		.count = count,
	};
	int result = stackring_add_rules(loader->session, &request);

	if (result == -ENOSPC && !(flags & SR_RULES_AFRESH))
		return give(loader, dso, offset, rules, count, flags | SR_RULES_AFRESH);
	if (result)
		return result == -EEXIST;
	if (flags & SR_RULES_AFRESH) {
		loader->restarts++;
		loader->memory = 0;
	}
	dso->rules.memory += request.memory - loader->memory;
	loader->memory = request.memory;
	return true;
}

static __noinline struct window *learn(struct rule_loader *loader, struct dso *dso, uint64_t offset)
{
	struct sr_user_rule rules[SR_WINDOW];
	uint32_t count = compile(loader, dso, offset, SR_WINDOW, rules);
	struct window *window;

	if (!count)
		return NULL;
	window = xmalloc(sizeof(*window) + count * sizeof(*rules));
	*window = (struct window) { .count = count };
	memcpy(window->at, rules, count * sizeof(*rules));
	*map_at(&dso->rules.windows, offset) = (uintptr_t)window;
	return window;
}

static __noinline struct sr_user_rule one_rule(struct rule_loader *loader, struct dso *dso,
					       uint64_t offset)
{
	struct sr_user_rule rule;

	return compile(loader, dso, offset, 1, &rule) ? rule : (struct sr_user_rule) {
		.kind = SR_USER_OPAQUE
	};
}

/*
 * A window costs more to load than a copy does to unwind, and is worth it only if stacks come back.
 * They seldom do to where a fault or an interrupt struck, or in the far reaches of a large program.
 */
static bool is_worth_loading(struct loaded_rules *state, uint64_t offset, bool exact)
{
	uint64_t patience = exact ? 2 : state->windows.used >= EAGER_WINDOWS;

	return !patience || (*map_at(&state->miss_counts, offset))++ >= patience;
}

struct sr_user_rule rule_loader_rule(struct rule_loader *loader, struct dso *dso, uint64_t offset,
				     bool exact)
{
	uint64_t into = offset % SR_WINDOW, start = offset - into;
	struct window *window = (struct window *)map_get(&dso->rules.windows, start);

	if (!window && !is_worth_loading(&dso->rules, start, exact))
		return one_rule(loader, dso, offset);
	window = window ?: learn(loader, dso, start);
	if (!window)
		return (struct sr_user_rule) { .kind = SR_USER_OPAQUE };
	if (window->loaded != loader->restarts + 1 &&
	    give(loader, dso, start, window->at, window->count, 0))
		window->loaded = loader->restarts + 1;
	return window->at[vector_upper_bound(window, from, into) - 1];
}

static void load_window(struct rule_loader *loader, struct dso *dso, uint64_t offset,
			uint32_t flags)
{
	struct sr_user_rule rules[SR_WINDOW];
	uint32_t count = compile(loader, dso, offset, SR_WINDOW, rules);

	if (count)
		give(loader, dso, offset, rules, count, flags);
}

static bool load_wanted(struct rule_loader *loader, struct dsos *dsos)
{
	struct sr_wanted wanted = { .size = sizeof(wanted) };
	uint64_t before = loader->memory;

	if (stackring_wanted(loader->session, &wanted))
		return false;
	for (const __u64 *place = wanted.places; place < wanted.places + SR_WANTED_MAX; place++) {
		if (!*place)
			continue;
		dsos_for_each(dso, dsos) {
			if (dso_place(dso, loader->session) &&
			    *place - dso->place < dso->binary.symtab.image.size) {
				load_window(loader, dso, *place - dso->place, 0);
				dso->rules.in_demand = true;
			}
		}
	}
	return loader->memory != before;
}

/* Moves on to the next window of the file's code, or returns false at the end. */
static bool next_ahead(struct dso *dso)
{
	const struct unwind_data *table = dso_unwind_data(dso);
	uint64_t first = 0, last = UINT64_MAX - CODE_MARGIN, *ahead = &dso->rules.ahead;

	if (table)
		unwind_data_extent(table, &first, &last);
	vector_for_each(segment, &dso->binary.symtab.segments) {
		uint64_t skip = first > segment->p_vaddr + CODE_MARGIN ?
				first - CODE_MARGIN - segment->p_vaddr : 0;
		uint64_t start = (segment->p_offset + skip) & -(uint64_t)SR_WINDOW;

		if (!table || skip >= segment->p_filesz)
			continue;
		*ahead = *ahead < start ? start : *ahead;
		if (*ahead < segment->p_offset + segment->p_filesz &&
		    *ahead < dso->binary.symtab.image.size &&
		    *ahead + segment->p_vaddr - segment->p_offset < last + CODE_MARGIN)
			return true;
	}
	*ahead = UINT64_MAX;
	return false;
}

/* As many windows in a row as one call takes. */
static void load_run(struct rule_loader *loader, struct dso *dso)
{
	struct sr_user_rule rules[2 * SR_WINDOW];
	uint64_t *ahead = &dso->rules.ahead, start = *ahead;
	uint32_t count = 0, windows = 0;

	do {
		uint32_t more = cfi_compile(&dso->rules.cfi, *ahead, SR_WINDOW, rules + count);

		if (count &&
		    (count + more) * sizeof(*rules) + (windows + 1) * WINDOW_BYTES > RUN_BYTES)
			break;
		count += more;
		*ahead = start + ++windows * SR_WINDOW;
	} while (next_ahead(dso) && *ahead == start + windows * SR_WINDOW);
	if (binary_is_intact(&dso->binary))
		give(loader, dso, start, rules, count, 0);
	else
		*ahead = UINT64_MAX;
}

/*
 * Files in demand come first, and then small ones, so that as many programs as possible are known
 * in full.
 */
static bool is_more_urgent(const struct dso *a, const struct dso *b)
{
	return a->rules.in_demand != b->rules.in_demand ? a->rules.in_demand :
	       a->binary.symtab.code_size < b->binary.symtab.code_size;
}

bool rule_loader_supply(struct rule_loader *loader, struct dsos *dsos)
{
	uint64_t limit = stackring_info(loader->session)->rules_memory ?: SR_RULES_MEMORY, live = 0;
	uint64_t now = now_ns();
	bool gave = load_wanted(loader, dsos);
	struct dso *next = NULL;

	dsos_for_each(dso, dsos) {
		struct loaded_rules *state = &dso->rules;

		if (state->restarts != loader->restarts)
			*state = (struct loaded_rules) {
				.cfi = state->cfi,
				.windows = state->windows,
				.miss_counts = state->miss_counts,
				.restarts = loader->restarts,
			};
		live += state->memory;
		if (state->ahead != UINT64_MAX && dso_place(dso, loader->session) &&
		    (state->in_demand || now - dso->opened_at > UNASKED_DELAY) &&
		    (!next || is_more_urgent(dso, next)))
			next = dso;
	}
	if (!next)
		return gave;

	/*
	 * The rest is kept for what is asked for. Past it, start afresh if that frees a good part.
	 */
	if (loader->memory >= (next->rules.in_demand ? limit / 8 * 7 : limit / 2)) {
		if (loader->memory - live < limit / 4)
			return gave;
		load_window(loader, next, 0, SR_RULES_AFRESH);
		next->rules.ahead = UINT64_MAX;
		return true;
	}
	for (int left = RUNS_PER_TURN; left && next_ahead(next); left--)
		load_run(loader, next);
	return true;
}
