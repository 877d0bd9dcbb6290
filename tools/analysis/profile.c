// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/profile.h"

/* Two calls from the same function are the same step of a path. */
model_id profile_path(struct profile *profile, model_id id)
{
	struct model *model = profile->model;
	const struct stack *stack = model_stack(model, id);
	size_t depth = model_depth(model, id);
	uint64_t *path = map_at(&profile->paths, id);
	model_id frames[SR_DEPTH_MAX];

	if (!id || profile->detailed)
		return id;
	if (*path)
		return *path;
	for (size_t i = 0; i < depth; i++) {
		const struct frame *frame = model_frame(model, stack->frames[i]);
		/* Code with no name goes by its function's start or, failing that, its address. */
		uint64_t place = frame->start ?: frame->address;

		frames[i] = MODEL_ADD(model, KIND_FRAME, frame, frame->object, frame->function,
				      .address = frame->object && !frame->function ? place : 0,
				      .file = frame->file, .line = frame->file ? frame->line : 0,
				      .inlined = frame->inlined, .start = frame->start);
	}
	*path = model_add_stack(model, stack->flags & ~SR_STACK_EXACT, frames, depth);
	return *path;
}

static model_id text_label(struct model *model, const char *key, const char *text)
{
	return MODEL_ADD(model, KIND_LABEL, label, model_add_string(model, key),
			 model_add_string(model, *text ? text : "[unknown]"));
}

static model_id label_set(struct profile *profile, model_id format, const char *comm, uint64_t pid)
{
	struct model *model = profile->model;
	const model_id labels[] = {
		text_label(model, "event", model_event_name(model, format)),
		text_label(model, "comm", comm),
		profile->detailed ?
			MODEL_ADD(model, KIND_LABEL, label, model_add_string(model, "pid"),
				  .number = pid, .unit = model_add_string(model, "id")) : 0,
	};

	return model_add(model, KIND_LABELS, labels, (2 + profile->detailed) * sizeof(*labels));
}

static struct site site_of(struct profile *profile, const struct sample *sample, model_id labels)
{
	if (!labels) {
		const struct task *task = model_task(profile->model, sample->task);
		uint64_t *usual = map_at(&profile->labels,
					 sample->format << 32 | model_index(sample->task));

		*usual = *usual ?: label_set(profile, sample->format,
					     model_string(profile->model, task->comm), task->pid);
		labels = *usual;
	}
	return (struct site) {
		.labels = labels,
		.kernel = profile->hides_kernel ? 0 : profile_path(profile, sample->kernel),
		.user = profile->hides_user ? 0 : profile_path(profile, sample->user),
	};
}

/* Returns @id as far as the entry code of its innermost interrupt. */
static model_id interrupt_alone(struct profile *profile, model_id id)
{
	struct model *model = profile->model;
	const model_id *frames = model_stack(model, id)->frames;

	for (size_t i = 0; i < model_depth(model, id); i++) {
		if (is_entry_code(model_frame_name(model, frames[i])))
			return model_add_stack(model, 0, frames, i + 1);
	}
	return id;
}

/* An interrupt wakes a thread whichever task and code it happens to strike. */
static model_id waker_of(struct profile *profile, const struct sample *waker)
{
	struct site site = site_of(profile, waker, 0);

	if (waker->context != SR_CONTEXT_TASK)
		site = (struct site) {
			.labels = label_set(profile, waker->format, "[interrupt]", 0),
			.kernel = interrupt_alone(profile, site.kernel),
		};
	return model_add(profile->model, KIND_SITE, &site, sizeof(site));
}

static void add_waker(struct profile *profile, struct profile_row *row, model_id site,
		      uint64_t weight)
{
	uint64_t *index = map_at(&profile->waker_of_row, row->site << 32 | model_index(site));

	*index = *index ?: 1 + vector_push(&row->wakers, (struct waker) { .site = site });
	row->wakers.at[*index - 1].count++;
	add_weight(&row->wakers.at[*index - 1].weight, weight);
}

struct profile_row *profile_row(struct profile *profile, const struct sample *sample,
				model_id labels, model_id waker)
{
	struct site site;
	uint64_t *row;
	model_id id;

	if (!labels && profile->by)
		labels = grouping_labels(profile->by, profile->fields, sample, NULL);
	site = site_of(profile, sample, labels);
	site.waker = waker;
	id = model_add(profile->model, KIND_SITE, &site, sizeof(site));
	row = map_at(&profile->row_of_site, id);
	if (!*row)
		*row = 1 + vector_push(&profile->rows, (struct profile_row) { .site = id });
	return &profile->rows.at[*row - 1];
}

static void count_events(struct profile *profile, struct profile_row *row, uint64_t count,
			 uint64_t weight)
{
	const struct site *site = model_site(profile->model, row->site);
	uint64_t flags = model_stack(profile->model, site->kernel)->flags |
			 model_stack(profile->model, site->user)->flags;

	add_weight(&profile->events, count);
	add_weight(&profile->truncated, flags & SR_STACK_TRUNCATED ? count : 0);
	add_weight(&profile->incomplete, flags & SR_STACK_INCOMPLETE ? count : 0);
	add_weight(&profile->weight, weight);
	add_weight(&row->count, count);
	add_weight(&row->weight, weight);
}

void profile_count(struct profile *profile, struct profile_row *row, uint64_t weight)
{
	count_events(profile, row, 1, weight);
}

void profile_add(struct profile *profile, const struct sample *sample, uint64_t weight,
		 const struct sample *waker)
{
	model_id woken_by = waker ? waker_of(profile, waker) : 0;
	struct profile_row *row;

	profile->lost += sample->lost;
	if (sample->lost)
		return;
	row = profile_row(profile, sample, 0, profile->detailed ? woken_by : 0);
	count_events(profile, row, sample_events(sample), weight);
	if (woken_by && !profile->detailed)
		add_waker(profile, row, woken_by, weight);
}

static int heaviest_waker_first(const void *left, const void *right)
{
	const struct waker *a = left, *b = right;

	return compare_values(b->weight, a->weight) ?: compare_values(a->site, b->site);
}

static void sort_wakers(struct profile *profile, struct profile_row *row)
{
	vector_sort(&row->wakers, heaviest_waker_first);
	vector_for_each(waker, &row->wakers)
		*map_at(&profile->waker_of_row, row->site << 32 | model_index(waker->site)) =
			1 + waker - row->wakers.at;
}

static int busiest_first(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;

	return compare_values(!a->count, !b->count) ?: compare_values(b->rank, a->rank) ?:
	       compare_values(b->weight, a->weight) ?: compare_values(a->site, b->site);
}

void profile_sort(struct profile *profile)
{
	vector_sort(&profile->rows, busiest_first);
	while (profile->rows.count && !profile->rows.at[profile->rows.count - 1].count)
		*map_at(&profile->row_of_site, profile->rows.at[--profile->rows.count].site) = 0;
	vector_for_each(row, &profile->rows) {
		*map_at(&profile->row_of_site, row->site) = 1 + row - profile->rows.at;
		sort_wakers(profile, row);
	}
}

void profile_free(struct profile *profile)
{
	vector_for_each(row, &profile->rows) {
		free(row->latencies.buckets.at);
		free(row->wakers.at);
	}
	free(profile->caveats);
	map_clear(&profile->waker_of_row);
	free(profile->rows.at);
	map_clear(&profile->row_of_site);
	map_clear(&profile->paths);
	map_clear(&profile->labels);
	*profile = (struct profile) {
		.model = profile->model,
		.detailed = profile->detailed,
		.weighed_by = profile->weighed_by,
		.fields = profile->fields,
		.by = profile->by,
		.is_exclusive = profile->is_exclusive,
		.only_asked = profile->only_asked,
		.hides_kernel = profile->hides_kernel,
		.hides_user = profile->hides_user,
		.is_time = profile->is_time,
		.is_bytes = profile->is_bytes,
	};
}

const char *weight_unit(const struct profile *profile)
{
	if (profile->is_time)
		return "nanoseconds";
	return profile->is_bytes ? "bytes" : "count";
}
