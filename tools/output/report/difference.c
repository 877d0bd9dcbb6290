// SPDX-License-Identifier: GPL-2.0-only
/* Stacks are matched by names alone, since the two runs may be of different builds. */
#include "tools/output/report/report.h"

struct change {
	model_id site;
	uint64_t weights[2];		/* before, and after */
};

struct changes {
	VECTOR(struct change) list;
	struct map index_of;
};

static void gather(struct changes *changes, const struct profile *profile, int side)
{
	struct model *model = profile->model;
	struct path path;

	vector_for_each(row, &profile->rows) {
		uint64_t *index;

		site_path(model, row->site, &path);
		/* The labels have the event's name. */
		path.steps[path.count++] = model_site(model, row->site)->labels;
		index = map_at(&changes->index_of, model_add(model, KIND_STRING, path.steps,
							     path.count * sizeof(*path.steps)));
		if (!*index)
			*index = 1 + vector_push(&changes->list, (struct change) {
				.site = row->site
			});
		add_weight(&changes->list.at[*index - 1].weights[side], row->weight);
	}
}

static uint64_t size_of(const struct change *change)
{
	return llabs((int64_t)change->weights[1] - (int64_t)change->weights[0]);
}

static int largest_first(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return compare_values(size_of(b), size_of(a)) ?: compare_values(a->site, b->site);
}

void report_difference(const struct report *report)
{
	const struct profile *profile = report->profile;
	struct changes changes = { 0 };
	size_t changed = 0;

	gather(&changes, &report->before, 0);
	gather(&changes, profile, 1);
	vector_sort(&changes.list, largest_first);

	vector_for_each(change, &changes.list) {
		if (!size_of(change) || changed++ >= report->top)
			continue;
		printf("\n%c%s (%s to %s)  ", change->weights[1] > change->weights[0] ? '+' : '-',
		       weight_text(profile, size_of(change)),
		       weight_text(profile, change->weights[0]),
		       weight_text(profile, change->weights[1]));
		print_site(profile->model, change->site);
	}
	if (!changed)
		puts("\nno stack changed");
	print_left_out(report, changed, "changes");
	free(changes.list.at);
	map_clear(&changes.index_of);
}
