// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/errors.h"
#include "tools/trace/preset.h"

static void errors_begin(struct analysis *analysis)
{
	static const char *const keys[] = { "error", "function", "event", "comm" };
	struct origins *origins = origins_of(analysis);

	origins->uncertain = origins->guessed = origins->roots = origins->failed = 0;
	origins->has_roots = presets_have(analysis->input->merge.presets, FAILURES_PRESET);
	profile_free(&origins->other);
	origins->other = analysis->profile;
	origins->reader = (struct call_reader) {
		.input = analysis->input, .event = FAILURE_EVENT, .deliver = failures_take_tree,
		.argument = origins,
	};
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

	if (origins->has_roots && !sample->lost) {
		call_reader_feed(&origins->reader, sample);
		return;
	}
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
	profile_count(profile, row, 1, sample->time, sample->task);
}

/* If no call has failed, an error may have gone back in another way, as in netlink's answer. */
static void choose_rows(struct origins *origins)
{
	struct profile *profile = &origins->analysis.profile, got = *profile;

	origins->uncertain = origins->reader.uncertain;
	origins->shows_handled = origins->asks_for_handled || !origins->failed;
	if (!origins->shows_handled) {
		/* A program gets over many a failure, and gives up at the last. */
		if (profile->rows.count && !profile->by)
			profile->rows.at[origins->latest].rank = 1;
		return;
	}
	*profile = origins->other;
	profile->lost = got.lost;
	origins->other = got;
}

static void errors_finish(struct analysis *analysis)
{
	struct origins *origins = origins_of(analysis);

	grouping_free(&origins->usual);
	call_reader_finish(&origins->reader);
	if (origins->has_roots)
		choose_rows(origins);
	else if (!input_has_event(analysis->input, ERROR_EVENT))
		die("the trace follows no errors; record it with --errors-in CALL, "
		    "or with --errors 'MODULE:*'");
	else if (origins->asks_for_handled)
		die("only a trace of --errors-in tells which errors were handled; record it so");
}

static void errors_free(struct analysis *analysis)
{
	profile_free(&origins_of(analysis)->other);
}

static const struct option_spec errors_options[] = {
	{ .name = "errors", .help = "each error, at the function where it began" },
	{
		.name = "handled", .field = OPTION_FIELD(struct origins, asks_for_handled),
		.help = "after --errors-in: the errors that never reached its caller",
	},
	{ 0 }
};

const struct analysis_ops errors_analysis = {
	.options = errors_options,
	.size = sizeof(struct origins),
	.rereads = true,
	.joins_events = true,
	.derives_rows = true,
	.begin = errors_begin,
	.feed = errors_feed,
	.finish = errors_finish,
	.free = errors_free,
};
