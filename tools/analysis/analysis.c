// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/analysis.h"

struct analysis *analysis_create(const struct analysis_ops *ops)
{
	struct analysis *analysis = xcalloc(1, ops->size);

	analysis->ops = ops;
	return analysis;
}

void analysis_begin(struct analysis *analysis, struct input *input)
{
	analysis->input = input;
	profile_free(&analysis->profile);
	analysis->profile.fields = input->fields;
	analysis->profile.model = input->fields->model;
	if (analysis->ops->begin)
		analysis->ops->begin(analysis);
}

void analysis_feed_all(struct analysis *analysis)
{
	struct sample sample;

	while (input_read(analysis->input, &sample))
		analysis->ops->feed(analysis, &sample);
}

void analysis_finish(struct analysis *analysis)
{
	struct profile *profile = &analysis->profile;
	const struct input *input = analysis->input;

	if (analysis->ops->finish)
		analysis->ops->finish(analysis);
	profile->duration = input->duration;
	profile->began = input->merge.realtime ? input->first_time + input->merge.realtime : 0;
	profile->hz = input->merge.hz;
	profile->damaged = input->merge.incomplete;
	profile_sort(profile);
}

void analysis_run(struct analysis *analysis, struct input *input)
{
	analysis_begin(analysis, input);
	analysis_feed_all(analysis);
	analysis_finish(analysis);
}

void analysis_destroy(struct analysis *analysis)
{
	if (analysis->ops->free)
		analysis->ops->free(analysis);
	profile_free(&analysis->profile);
	free(analysis);
}
