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

/* Returns a cause with no addresses; and for a row's key, with no ids or counts either. */
static model_id cause_path(struct profile *profile, model_id id, bool is_key)
{
	struct model *model = profile->model;
	struct cause cause;

	if (!id)
		return 0;
	cause = *model_cause(model, id);
	cause.kernel = profile->hides_kernel ? 0 : profile_path(profile, cause.kernel);
	cause.user = profile->hides_user ? 0 : profile_path(profile, cause.user);
	cause.cause = cause_path(profile, cause.cause, is_key);
	if (is_key) {
		cause.task = MODEL_ADD(model, KIND_TASK, task,
				       .comm = model_task(model, cause.task)->comm);
		cause.count = cause.skips = 0;
	}
	return model_add(model, KIND_CAUSE, &cause, sizeof(cause));
}

/* Two causes of one row keep the ids that they share, and the higher count. */
static model_id merge_causes(struct model *model, model_id id, model_id other_id)
{
	const struct cause *other = model_cause(model, other_id);
	struct cause cause = *model_cause(model, id);
	struct task task = *model_task(model, cause.task);

	if (id == other_id)
		return id;
	task.pid = task.pid == model_task(model, other->task)->pid ? task.pid : 0;
	task.tid = task.tid == model_task(model, other->task)->tid ? task.tid : 0;
	cause.task = model_add(model, KIND_TASK, &task, sizeof(task));
	cause.count = MAX(cause.count, other->count);
	cause.skips |= other->skips;
	cause.cause = merge_causes(model, cause.cause, other->cause);
	return model_add(model, KIND_CAUSE, &cause, sizeof(cause));
}

static model_id usual_labels(struct profile *profile, const struct sample *sample)
{
	const struct task *task = model_task(profile->model, sample->task);
	uint64_t *usual = map_at(&profile->labels,
				 sample->format << 32 | model_index(sample->task));

	*usual = *usual ?: label_set(profile, sample->format,
				     model_string(profile->model, task->comm), task->pid);
	return *usual;
}

/* With @by_itself, an interrupt is the same whichever task and code it has struck. */
static struct site site_of(struct profile *profile, const struct sample *sample, model_id labels,
			   bool by_itself)
{
	struct site site = {
		.kernel = profile->hides_kernel ? 0 : profile_path(profile, sample->kernel),
		.cause = cause_path(profile, sample->cause, false),
	};

	if (by_itself && sample->context != SR_CONTEXT_TASK) {
		site.labels = labels ?: label_set(profile, sample->format, INTERRUPT_COMM, 0);
		site.kernel = model_interrupt_alone(profile->model, site.kernel);
	} else {
		site.labels = labels ?: usual_labels(profile, sample);
		site.user = profile->hides_user ? 0 : profile_path(profile, sample->user);
	}
	return site;
}

model_id profile_site(struct profile *profile, const struct sample *sample, model_id labels)
{
	struct site site = site_of(profile, sample, labels, sample->cause);

	return model_add(profile->model, KIND_SITE, &site, sizeof(site));
}

/* Its cause is shown as it is added up, with no ids. */
static model_id waker_of(struct profile *profile, const struct sample *waker)
{
	struct site site = site_of(profile, waker, 0, true);

	site.cause = cause_path(profile, waker->cause, true);
	return model_add(profile->model, KIND_SITE, &site, sizeof(site));
}

static void add_waker(struct profile *profile, struct profile_row *row, model_id site,
		      uint64_t weight)
{
	uint64_t *index = map_at(&profile->waker_of_row, row->key << 32 | model_index(site));

	*index = *index ?: 1 + vector_push(&row->wakers, (struct waker) { .site = site });
	row->wakers.at[*index - 1].count++;
	add_weight(&row->wakers.at[*index - 1].weight, weight);
}

struct profile_row *profile_row(struct profile *profile, const struct sample *sample,
				model_id labels, model_id waker)
{
	struct model *model = profile->model;
	struct profile_row *row;
	struct site site, key;
	uint64_t *index;
	model_id id;

	if (!labels && profile->by)
		labels = grouping_labels(profile->by, profile->fields, sample, NULL);
	site = site_of(profile, sample, labels, sample->cause);
	site.waker = waker;
	key = site;
	key.cause = cause_path(profile, sample->cause, true);
	id = model_add(model, KIND_SITE, &key, sizeof(key));
	index = map_at(&profile->row_of_site, id);
	if (!*index)
		*index = 1 + vector_push(&profile->rows, (struct profile_row) {
			.site = id, .key = id
		});
	row = &profile->rows.at[*index - 1];
	if (site.cause) {
		if (row->site != id)
			site.cause = merge_causes(model, model_site(model, row->site)->cause,
						  site.cause);
		row->site = model_add(model, KIND_SITE, &site, sizeof(site));
	}
	return row;
}

static uint64_t flags_of(const struct model *model, const struct site *site)
{
	uint64_t flags = model_stack(model, site->kernel)->flags |
			 model_stack(model, site->user)->flags;

	for (model_id id = site->cause; id; id = model_cause(model, id)->cause)
		flags |= model_stack(model, model_cause(model, id)->kernel)->flags |
			 model_stack(model, model_cause(model, id)->user)->flags;
	return flags;
}

static void count_events(struct profile *profile, struct profile_row *row, struct moment moment)
{
	uint64_t flags = flags_of(profile->model, model_site(profile->model, row->site));

	add_weight(&profile->events, moment.count);
	add_weight(&profile->truncated, flags & SR_STACK_TRUNCATED ? moment.count : 0);
	add_weight(&profile->incomplete, flags & SR_STACK_INCOMPLETE ? moment.count : 0);
	add_weight(&profile->weight, moment.weight);
	add_weight(&row->count, moment.count);
	add_weight(&row->weight, moment.weight);
	if (!profile->moments)
		return;
	moment.to = moment.from + (profile->is_time ? moment.weight : 0);
	moment.row = row->key;
	moment.most = moment.weight / moment.count;
	moments_add(profile->moments, moment);
}

void profile_count(struct profile *profile, struct profile_row *row, uint64_t weight,
		   uint64_t time, model_id task)
{
	count_events(profile, row, (struct moment) {
		.from = time, .task = task, .count = 1, .weight = weight
	});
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
	count_events(profile, row, (struct moment) {
		.from = sample->time, .task = sample->task, .count = sample_events(sample),
		.weight = weight,
	});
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
		*map_at(&profile->waker_of_row, row->key << 32 | model_index(waker->site)) =
			1 + waker - row->wakers.at;
}

static int busiest_first(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;

	return compare_values(!a->count, !b->count) ?: compare_values(b->rank, a->rank) ?:
	       compare_values(b->weight, a->weight) ?: compare_values(a->key, b->key);
}

void profile_sort(struct profile *profile)
{
	vector_sort(&profile->rows, busiest_first);
	while (profile->rows.count && !profile->rows.at[profile->rows.count - 1].count)
		*map_at(&profile->row_of_site, profile->rows.at[--profile->rows.count].key) = 0;
	vector_for_each(row, &profile->rows) {
		*map_at(&profile->row_of_site, row->key) = 1 + row - profile->rows.at;
		sort_wakers(profile, row);
	}
}

void profile_free(struct profile *profile)
{
	vector_for_each(row, &profile->rows) {
		free(row->latencies.buckets.at);
		free(row->wakers.at);
	}
	if (profile->moments)
		moments_free(profile->moments);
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
		.moments = profile->moments,
	};
}

const char *weight_unit(const struct profile *profile)
{
	if (profile->is_time)
		return "nanoseconds";
	return profile->is_bytes ? "bytes" : "count";
}
