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
	if (analysis->ops->options)
		input_needs_events(input, short_text("--%s", analysis->ops->options->name));
	analysis->input = input;
	profile_free(&analysis->profile);
	analysis->profile.fields = input->fields;
	analysis->profile.model = input->fields->model;
	if (analysis->ops->begin)
		analysis->ops->begin(analysis);
}

void analysis_renew(struct analysis *analysis, struct fields *old)
{
	profile_free(&analysis->profile);
	if (analysis->ops->renew)
		analysis->ops->renew(analysis, old);
}

/* Returns false if it has stopped at a gap, which may have spoilt what it had been fed. */
static bool feed_all(struct analysis *analysis)
{
	struct input *input = analysis->input;
	struct sample sample;

	while (input_read(input, &sample)) {
		if (input->has_gaps && !input->knows_gaps && analysis->ops->joins_events)
			return false;
		analysis->ops->feed(analysis, &sample);
	}
	return true;
}

void analysis_finish(struct analysis *analysis)
{
	struct profile *profile = &analysis->profile;
	struct input *input = analysis->input;

	if (analysis->ops->finish)
		analysis->ops->finish(analysis);
	profile->duration = input->duration;
	profile->began = input->merge.realtime ? input->first_time + input->merge.realtime : 0;
	profile->hz = input->merge.hz;
	profile->damaged = input->merge.incomplete;
	free(profile->caveats);
	profile->caveats = xstrdup(input_caveats(input));
	profile_sort(profile);
}

void analysis_run(struct analysis *analysis, struct input *input)
{
	analysis_begin(analysis, input);
	if (!feed_all(analysis)) {
		analysis_finish(analysis);
		input_find_gaps(input);
		analysis_begin(analysis, input);
		feed_all(analysis);
	}
	analysis_finish(analysis);
}

void analysis_destroy(struct analysis *analysis)
{
	if (analysis->ops->free)
		analysis->ops->free(analysis);
	profile_free(&analysis->profile);
	free(analysis);
}
