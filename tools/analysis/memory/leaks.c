// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/memory/leaks.h"
#include "tools/trace/notes.h"
#include "tools/trace/preset.h"

/* Pages may be freed one by one, so each of a block's leads to it. */
struct allocation {
	uint32_t row;
	uint32_t holders;
	uint32_t task;			/* its index in the model */
	uint8_t owner;
	bool is_doubtful;
	uint64_t time, bytes, requested;
};

/* These are not the pairing engine's pairs, which take five times the memory. */
struct heap {
	struct memory memory;
	struct map live[ALLOCATORS];	/* by address */
};

static void release(struct map *live, uint64_t address)
{
	struct allocation *allocation = (struct allocation *)map_get(live, address);

	if (!allocation)
		return;
	*map_at(live, address) = 0;
	allocation->bytes -= allocation->bytes / allocation->holders;
	allocation->requested -= allocation->requested / allocation->holders;
	if (!--allocation->holders)
		free(allocation);
}

static void add_amount(struct amount *amount, uint64_t bytes)
{
	add_weight(&amount->bytes, bytes);
	amount->count++;
}

static void apply(struct leaks *leaks, struct heap *heap,
		  const struct memory_change *change)
{
	struct profile *profile = &leaks->analysis.profile;
	struct input *input = leaks->analysis.input;
	uint32_t holders = change->allocator == PAGES ? change->bytes / input->merge.page_size : 1;
	struct map *live = &heap->live[address_space_of(change->allocator)];
	struct allocation *allocation;
	struct profile_row *row;

	/* An address that is handed out again was freed. */
	for (uint32_t i = 0; i < holders; i++)
		release(live, change->address + i);
	if (change->is_deferred)
		release(&heap->live[VMALLOC], change->address);
	if (change->is_free || change->is_inner || !holders ||
	    !coverage_has_cpu(&input->coverage.at[input->recording], change->sample->cpu) ||
	    !input_selects(input, change->sample, NULL))
		return;

	add_amount(&leaks->allocated, change->bytes);
	row = profile_row(profile, change->sample, 0, 0);
	row->made++;
	row->kind = change->allocator;
	allocation = xmalloc(sizeof(*allocation));
	*allocation = (struct allocation) {
		.row = row - profile->rows.at,
		.holders = holders,
		.task = model_index(change->sample->task),
		.owner = change->owner,
		.is_doubtful = change->is_doubtful,
		.time = change->sample->time,
		.bytes = change->bytes,
		.requested = change->requested,
	};
	for (uint32_t i = 0; i < holders; i++)
		*map_at(live, change->address + i) = (uintptr_t)allocation;
}

/* Frees have probes on entries, so one on a return can miss a leak, but not feign one. */
static void count_left(struct leaks *leaks, size_t recording, const struct allocation *allocation)
{
	const struct coverage *coverage = &leaks->analysis.input->coverage.at[recording];
	uint64_t age = coverage->last_time - MIN(allocation->time, coverage->last_time);
	struct profile *profile = &leaks->analysis.profile;
	struct profile_row *row = &profile->rows.at[allocation->row];

	if (allocation->is_doubtful)
		notes_add(&leaks->analysis.input->caveats, NOTE_CAVEAT,
			  "stacks of under %d frames cannot tell one allocator's memory from "
			  "another's, so those allocations are uncertain; record it again",
			  LEAKS_DEPTH);
	if (allocation->owner != OWNER_KERNEL && !leaks->with_caches) {
		add_amount(&leaks->left_out[allocation->owner], allocation->bytes);
	} else if (allocation->is_doubtful || allocation->time < coverage->entries_missed_until ||
		   input_missed(leaks->analysis.input, recording, allocation->time, UINT64_MAX)) {
		add_amount(&leaks->uncertain, allocation->bytes);
	} else {
		row->oldest = age > row->oldest ? age : row->oldest;
		row->youngest = !row->count || age < row->youngest ? age : row->youngest;
		row->owner = allocation->owner;
		add_weight(&row->requested, allocation->requested);
		profile_count(profile, row, allocation->bytes, allocation->time,
			      model_id_at(profile->model, allocation->task));
	}
}

static void end_recording(struct leaks *leaks, size_t recording, struct heap *heap)
{
	for (struct map *live = heap->live; live < heap->live + ALLOCATORS; live++) {
		map_for_each(entry, live) {
			struct allocation *allocation = (struct allocation *)entry->value;

			if (--allocation->holders)
				continue;
			count_left(leaks, recording, allocation);
			free(allocation);
		}
		map_clear(live);
	}
	leaks->unfollowed += heap->memory.unfollowed;
	memory_free(&heap->memory);
}

static void leaks_begin(struct analysis *analysis)
{
	struct leaks *leaks = leaks_of(analysis);

	*leaks = (struct leaks) { .analysis = *analysis, .with_caches = leaks->with_caches };
	analysis->profile.is_bytes = true;
	memory_check(analysis->input, "--leaks");
}

static void leaks_feed(struct analysis *analysis, const struct sample *sample)
{
	struct leaks *leaks = leaks_of(analysis);
	struct input *input = analysis->input;
	struct heap *heap = input_state(input, &leaks->recordings, sizeof(*heap));
	struct memory_change change;

	analysis->profile.lost += sample->lost;
	if (memory_feed(&heap->memory, input, sample, &change))
		apply(leaks, heap, &change);
}

static void leaks_finish(struct analysis *analysis)
{
	struct leaks *leaks = leaks_of(analysis);

	map_for_each(entry, &leaks->recordings)
		end_recording(leaks, entry->key, (struct heap *)entry->value);
	map_free_states(&leaks->recordings);
}

static const struct option_spec leaks_options[] = {
	{
		.name = "leaks", .help = "bytes that were allocated and not freed",
	}, {
		.name = "caches", .field = OPTION_FIELD(struct leaks, with_caches),
		.help = "with that: also caches, and the memory of processes and of tmpfs",
	},
	{ 0 }
};

const struct analysis_ops leaks_analysis = {
	.options = leaks_options,
	.size = sizeof(struct leaks),
	.derives_rows = true,
	.begin = leaks_begin,
	.feed = leaks_feed,
	.finish = leaks_finish,
};
