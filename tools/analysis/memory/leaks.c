// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/memory/leaks.h"
#include "tools/analysis/memory/memory.h"

/* Pages may be freed one by one, so each of a block's leads to it. */
struct allocation {
	uint32_t row;
	uint32_t holders;
	bool is_cache;
	uint64_t time, bytes, requested;
};

struct recording {
	struct memory memory;
	struct map live[ALLOCATORS];	/* by address */
	uint64_t lost_until;
	uint64_t last_time;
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

static void apply(struct leaks *leaks, struct recording *recording,
		  const struct memory_change *change)
{
	struct profile *profile = &leaks->analysis.profile;
	struct input *input = leaks->analysis.input;
	uint32_t holders = change->allocator == PAGES ? change->bytes / input->merge.page_size : 1;
	struct map *live = &recording->live[change->allocator];
	struct allocation *allocation;
	struct profile_row *row;

	/* An address that is handed out again was freed. */
	for (uint32_t i = 0; i < holders; i++)
		release(live, change->address + i);
	if (change->is_deferred)
		release(&recording->live[VMALLOC], change->address);
	if (change->is_free || change->is_inner || !holders ||
	    !input_selects(input, change->sample, NULL))
		return;

	add_amount(&leaks->allocated, change->bytes);
	row = profile_row(profile, change->sample, 0, NULL);
	row->made++;
	row->kind = change->allocator;
	allocation = xmalloc(sizeof(*allocation));
	*allocation = (struct allocation) {
		.row = row - profile->rows.at,
		.holders = holders,
		.is_cache = change->is_cache,
		.time = change->sample->time,
		.bytes = change->bytes,
		.requested = change->requested,
	};
	for (uint32_t i = 0; i < holders; i++)
		*map_at(live, change->address + i) = (uintptr_t)allocation;
}

static void count_left(struct leaks *leaks, struct profile *profile,
		       const struct recording *recording, const struct allocation *allocation)
{
	uint64_t age = recording->last_time > allocation->time ?
		       recording->last_time - allocation->time : 0;
	struct profile_row *row = &profile->rows.at[allocation->row];

	if (allocation->is_cache && !leaks->with_caches) {
		add_amount(&leaks->caches, allocation->bytes);
	} else if (allocation->time < recording->lost_until) {
		add_amount(&leaks->uncertain, allocation->bytes);
	} else {
		row->oldest = age > row->oldest ? age : row->oldest;
		row->youngest = !row->count || age < row->youngest ? age : row->youngest;
		row->is_cache |= allocation->is_cache;
		add_weight(&row->requested, allocation->requested);
		profile_count(profile, row, allocation->bytes);
	}
}

static void end_recording(struct leaks *leaks, struct profile *profile, struct recording *recording)
{
	for (struct map *live = recording->live; live < recording->live + ALLOCATORS; live++) {
		map_for_each(entry, live) {
			struct allocation *allocation = (struct allocation *)entry->value;

			if (--allocation->holders)
				continue;
			count_left(leaks, profile, recording, allocation);
			free(allocation);
		}
		map_clear(live);
	}
	memory_free(&recording->memory);
	free(recording);
}

static void leaks_begin(struct analysis *analysis)
{
	struct leaks *leaks = leaks_of(analysis);

	leaks->allocated = leaks->uncertain = leaks->caches = (struct amount) { 0 };
	analysis->profile.is_bytes = true;
	memory_check(analysis->input, "--leaks");
}

static void leaks_feed(struct analysis *analysis, const struct sample *sample)
{
	struct leaks *leaks = leaks_of(analysis);
	struct input *input = analysis->input;
	struct recording *recording = input_state(input, &leaks->recordings, sizeof(*recording));
	struct memory_change change;

	recording->last_time = sample->time;
	if (input->gap.to > recording->lost_until)
		recording->lost_until = input->gap.to;
	analysis->profile.lost += sample->lost;
	if (memory_feed(&recording->memory, input, sample, &change))
		apply(leaks, recording, &change);
}

static void leaks_finish(struct analysis *analysis)
{
	struct leaks *leaks = leaks_of(analysis);

	map_for_each(entry, &leaks->recordings)
		end_recording(leaks, &analysis->profile, (struct recording *)entry->value);
	map_clear(&leaks->recordings);
}

static const struct option_spec leaks_options[] = {
	{
		.name = "leaks", .help = "bytes that were allocated and not freed",
	}, {
		.name = "caches", .field = OPTION_FIELD(struct leaks, with_caches),
		.help = "with that: also what the kernel can take back, such as page cache",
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
