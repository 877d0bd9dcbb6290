// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/question.h"

static void take_weight(void *target, const char *value)
{
	struct question *question = target;

	free(question->weight);
	question->weight = trimmed(value, strlen(value));
}

void question_take_side(void *target, const char *value)
{
	static const char *const names[] = { "user", "kernel", NULL };
	struct question *question = target;

	if (value)
		question->side = SIDE_USER + parse_choice("--stacks", value, names);
}

static const struct option_spec weight_options[] = {
	{
		.name = "weight", .value = "W", .take = take_weight,
		.choices = "count latency leaked off-cpu",
		.help = "count (the default), a numeric field such as bytes_alloc, or one of: "
			"off-cpu, latency, leaked",
	},
	{ 0 }
};

static void add_candidates(struct question *question, struct parser *parser, bool with_rows)
{
	for (const struct report_kind *const *kind = report_kinds; *kind; kind++) {
		struct candidate candidate = { .kind = *kind };

		if (!!candidate.kind->rows != with_rows)
			continue;
		candidate.analysis = analysis_create(candidate.kind->analysis);
		parser_add(parser, NULL, candidate.analysis->ops->options, candidate.analysis);
		vector_push(&question->candidates, candidate);
	}
}

void question_init(struct question *question, struct parser *parser)
{
	*question = (struct question) { 0 };
	parser_add(parser, "What to add up", weight_options, question);
	add_candidates(question, parser, true);
}

void question_add_others(struct question *question, struct parser *parser)
{
	add_candidates(question, parser, false);
}

static const struct option_spec *option_of(const struct candidate *candidate)
{
	return candidate->analysis->ops->options;
}

/* Returns whether --weight names this candidate's weight. */
static bool is_named(const struct question *question, const struct candidate *candidate)
{
	const struct row_style *rows = candidate->kind->rows;

	return question->weight && rows && !strcasecmp(question->weight, rows->weight ?: "count");
}

static bool is_asked_for(const struct question *question, const struct parser *parser,
			 const struct candidate *candidate)
{
	const struct option_spec *first = option_of(candidate);

	if (!first)
		return false;
	for_each_option(spec, first) {
		if (parser_was_given(parser, spec))
			return true;
	}
	return is_named(question, candidate) && candidate->kind->rows->weight;
}

/* The analyses with no rows come last, and may take the options of one before them. */
static void choose(struct question *question, const struct candidate *candidate)
{
	const struct candidate *earlier = question->chosen;
	struct analysis *analysis = candidate->analysis;

	if (earlier &&
	    !(analysis->ops->combine && analysis->ops->combine(analysis, earlier->analysis)))
		die_usage("--%s and --%s are two reports; choose one", option_of(earlier)->name,
			  option_of(candidate)->name);
	question->chosen = candidate;
}

void question_choose(struct question *question, const struct parser *parser,
		     struct reading *reading)
{
	/* Counting is the default, so naming it asks for nothing. */
	bool uses_weight = !question->weight || is_named(question, question->candidates.at);

	vector_for_each(candidate, &question->candidates) {
		if (!is_asked_for(question, parser, candidate))
			continue;
		choose(question, candidate);
		uses_weight |= is_named(question, candidate);
		question->is_by_name = is_named(question, candidate) &&
				       !parser_was_given(parser, option_of(candidate));
	}
	if (question->chosen && !uses_weight)
		die_usage("a report has one weight, and %s is a second beside --%s; leave one out",
			  question->weight, option_of(question->chosen)->name);
	question->is_open = !question->chosen && !question->weight;
	vector_for_each(choice, &reading->opts->selection.choices)
		question->is_open &= choice->kind != BY_EVENT;
	question->chosen = question->chosen ?: question->candidates.at;
	reading->rereads |= question->chosen->analysis->ops->rereads;
}

static bool was_recorded_for(const struct input *input, const struct candidate *candidate)
{
	return candidate->kind->is_purpose && candidate->kind->is_purpose(input);
}

/* Returns the best that the trace was recorded for, or NULL. Events of -e come before it. */
static const struct candidate *choose_purpose(struct question *question, struct input *input,
					      bool needs_rows)
{
	const struct candidate *best = NULL;

	vector_for_each(candidate, &question->candidates) {
		if (question->is_open && was_recorded_for(input, candidate) &&
		    (candidate->kind->rows || !needs_rows) &&
		    (!best || candidate->kind->rank > best->kind->rank))
			best = candidate;
	}
	if (best && input_has_asked(input))
		question->chosen->analysis->profile.only_asked = true;
	else if (best)
		question->chosen = best;
	question->is_open = false;
	return best;
}

struct candidates question_all_purposes(struct question *question, struct input *input)
{
	bool has_purpose = choose_purpose(question, input, true);
	struct candidates all = { 0 };

	vector_push(&all.list, question->chosen);
	vector_for_each(candidate, &question->candidates) {
		const struct report_kind *kind = candidate->kind;

		if (has_purpose && candidate != question->chosen && kind->rows &&
		    (was_recorded_for(input, candidate) ||
		     (kind->is_possible && kind->is_possible(input))))
			vector_push(&all.list, candidate);
	}
	return all;
}

void question_drop_moments(struct question *question)
{
	vector_for_each(candidate, &question->candidates) {
		if (candidate->analysis->profile.moments)
			moments_free(candidate->analysis->profile.moments);
		candidate->analysis->profile.moments = NULL;
	}
}

void question_follow_purpose(struct question *question, struct input *input, bool needs_rows)
{
	const struct candidate *best = choose_purpose(question, input, needs_rows);
	char *others = xstrdup("");

	vector_for_each(candidate, &question->candidates) {
		if (best && candidate != question->chosen && was_recorded_for(input, candidate) &&
		    (candidate->kind->rows || !needs_rows))
			others = reconcat(others, others, *others ? " or --" : "--",
					  option_of(candidate)->name, NULL);
	}
	if (*others)
		say("this shows %s; for what else the trace has, add %s",
		    question->chosen == best ? short_text("--%s", option_of(best)->name) :
		    "the events that -e or -F asked for", others);
	free(others);
}

bool question_is_plain(const struct question *question)
{
	return question->chosen == question->candidates.at &&
	       (!question->weight || is_named(question, question->chosen));
}

/* A driver's event may have a field that is called "latency". */
static bool is_field(struct input *input, const char *name)
{
	const struct model *model = input->fields->model;

	for (uint32_t index = 1; !*input->merge.presets && index <= model->entries.count; index++) {
		if (model->entries.at[index - 1]->kind == KIND_FORMAT &&
		    fields_find(input->fields, model_id_at(model, index), name))
			return true;
	}
	return false;
}

void question_answer(struct question *question, struct input *input, struct report *report)
{
	struct profile *profile = &question->chosen->analysis->profile;
	struct analysis *analysis;

	if (question->is_by_name && is_field(input, question->chosen->kind->rows->weight)) {
		question->chosen = question->candidates.at;
		question->chosen->analysis->profile = *profile;
		profile = &question->chosen->analysis->profile;
	}
	question->is_by_name = false;
	if (question->chosen == question->candidates.at)
		profile->weighed_by = question_is_plain(question) ? NULL : question->weight;
	else if (question->chosen->kind->rows)
		profile->weighed_by = question->chosen->kind->rows->weight;

	profile->hides_kernel = question->side == SIDE_USER;
	profile->hides_user = question->side == SIDE_KERNEL;
	analysis = question->chosen->analysis;
	analysis_run(analysis, input);
	if (question->weight && question_is_plain(question) && is_field(input, "count"))
		say("--weight count counts events; to add up their field of that name, "
		    "write --weight fields.count");
	report->kind = question->chosen->kind;
	report->analysis = analysis;
	report->profile = profile;
}

struct analysis *question_state(const struct question *question, const struct analysis_ops *ops)
{
	vector_for_each(candidate, &question->candidates) {
		if (candidate->analysis->ops == ops)
			return candidate->analysis;
	}
	return NULL;
}

void question_free(struct question *question)
{
	vector_for_each(candidate, &question->candidates)
		analysis_destroy(candidate->analysis);
	free(question->candidates.at);
	free(question->weight);
}
