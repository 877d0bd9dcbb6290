// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/profile.h"

/* Two calls from the same function are the same step of a path. */
static model_id path_of(struct profile *profile, model_id id)
{
	struct model *model = profile->model;
	const struct stack *stack = model_stack(model, id);
	size_t depth = model_depth(model, id);
	uint64_t *path = map_at(&profile->paths, id);
	model_id frames[SR_DEPTH_MAX];

	if (*path || !id)
		return *path;
	for (size_t i = 0; i < depth; i++) {
		const struct frame *frame = model_frame(model, stack->frames[i]);

		frames[i] = frame->object && !frame->function ? stack->frames[i] :
			    MODEL_ADD(model, KIND_FRAME, frame, frame->object, frame->function, 0, 0);
	}
	*path = model_add_stack(model, stack->flags & ~SR_STACK_EXACT, frames, depth);
	return *path;
}

void profile_add(struct profile *profile, const struct sample *sample)
{
	struct model *model = profile->model;
	uint64_t flags, *row;
	model_id site;

	profile->lost += sample->lost;
	if (sample->lost)
		return;

	flags = model_stack(model, sample->kernel)->flags | model_stack(model, sample->user)->flags;
	profile->events++;
	profile->truncated += !!(flags & SR_STACK_TRUNCATED);
	profile->incomplete += !!(flags & SR_STACK_INCOMPLETE);

	site = MODEL_ADD(model, KIND_SITE, site, sample->format,
			 model_task(model, sample->task)->comm, path_of(profile, sample->kernel),
			 path_of(profile, sample->user));
	row = map_at(&profile->row_of_site, site);
	if (!*row)
		*row = 1 + vector_push(&profile->rows, (struct profile_row) { .site = site });
	profile->rows.at[*row - 1].count++;
}

static int busiest_first(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;

	return compare_values(b->count, a->count) ?: compare_values(a->site, b->site);
}

void profile_sort(struct profile *profile)
{
	vector_sort(&profile->rows, busiest_first);
	vector_for_each(row, &profile->rows)
		*map_at(&profile->row_of_site, row->site) = 1 + row - profile->rows.at;
}

void profile_free(struct profile *profile)
{
	free(profile->rows.at);
	map_clear(&profile->row_of_site);
	map_clear(&profile->paths);
	*profile = (struct profile) { .model = profile->model };
}
