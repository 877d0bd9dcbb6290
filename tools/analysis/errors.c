// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/errors.h"
#include "tools/trace/preset.h"

static void errors_begin(struct analysis *analysis)
{
	static const char *const keys[] = { "error", "function", "event", "comm" };
	struct origins *origins = origins_of(analysis);

	origins->uncertain = origins->guessed = 0;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		grouping_add(&origins->usual, (struct group_key) {
			.key = key_named(keys[i], false)
		});
}

static void errors_feed(struct analysis *analysis, const struct sample *sample)
{
	struct origins *origins = origins_of(analysis);
	struct profile *profile = &analysis->profile;
	struct input *input = analysis->input;
	int64_t is_uncertain = 0, is_guess = 0;
	struct profile_row *row;

	if (!sample->lost &&
	    (strcmp(model_event_name(profile->model, sample->format), ERROR_EVENT) ||
	     !coverage_has_cpu(&input->coverage.at[input->recording], sample->cpu)))
		return;
	if (!input_selects(input, sample, NULL))
		return;
	profile->lost += sample->lost;
	if (sample->lost)
		return;
	sample_number(profile->fields, sample, "uncertain", &is_uncertain);
	sample_number(profile->fields, sample, "guess", &is_guess);
	if (is_uncertain) {
		origins->uncertain++;
		return;
	}
	row = profile_row(profile, sample, grouping_labels(profile->by ?: &origins->usual,
							   profile->fields, sample, NULL), 0);
	row->kind = is_guess ? ERRORS_GUESSED : ERRORS_KNOWN;
	origins->guessed += !!is_guess;
	profile_count(profile, row, 1);
}

static void errors_finish(struct analysis *analysis)
{
	grouping_free(&origins_of(analysis)->usual);
	if (!input_has_event(analysis->input, ERROR_EVENT))
		die("the trace follows no errors; record it with --errors 'MODULE:*'");
}

static const struct option_spec errors_options[] = {
	{ .name = "errors", .help = "each error, at the function where it began" },
	{ 0 }
};

const struct analysis_ops errors_analysis = {
	.options = errors_options,
	.size = sizeof(struct origins),
	.derives_rows = true,
	.begin = errors_begin,
	.feed = errors_feed,
	.finish = errors_finish,
};
