// SPDX-License-Identifier: GPL-2.0-only
/*
 * --errors on a trace of --errors-in. A call's error has come from the last call directly beneath
 * it that gave it the same one, if any. An error that no caller has from it was *handled*.
 *
 * Calls that succeed are not in the trace, so one that is deeper than its place in the tree had its
 * error *swallowed*. That may have gone on in a variable, which is followed for the root's alone.
 */
#include "tools/analysis/errors.h"

/* What is known of a call beside its place in the tree. */
struct fate {
	int64_t error;
	uint32_t source;		/* the index of the call that it has the error from, or 0 */
	uint32_t swallowed;	/* the last call beneath it whose same error was swallowed */
	uint32_t before;		/* its caller's @swallowed when this call began */
	bool is_guess;
	bool is_of_root;		/* its error is the one that the root has returned */
};

static model_id with_label(struct model *model, model_id labels, const char *key, const char *text)
{
	const struct model_entry *old = model_entry(model, labels, KIND_LABELS);
	model_id *all = xmemdup(old->words, old->size, old->size + sizeof(*all));

	all[old->size / sizeof(*all)] = MODEL_ADD(model, KIND_LABEL, label,
						  model_add_string(model, key),
						  model_add_string(model, text));
	labels = model_add(model, KIND_LABELS, all, old->size + sizeof(*all));
	free(all);
	return labels;
}

static const char *caller_of(struct model *model, const struct call *call)
{
	const model_id *frames = model_stack(model, call->sample.kernel)->frames;

	for (size_t i = 1; i < model_depth(model, call->sample.kernel); i++) {
		if (!model_frame(model, frames[i - 1])->inlined)
			return model_frame_name(model, frames[i]);
	}
	return "its caller";
}

/* Returns NULL if @origin is not selected. */
static struct profile_row *count_origin(struct origins *origins, struct profile *profile,
					const struct call_tree *tree, const struct call *origin,
					const char *key, const char *text)
{
	const struct sample *sample = &origin->sample;
	const struct field *arguments = fields_find(profile->fields, sample->format, "arguments");
	struct model *model = profile->model;
	struct field_value value;
	struct profile_row *row;
	model_id labels;

	if (!input_selects(origins->analysis.input, sample, NULL))
		return NULL;
	labels = grouping_labels(profile->by ?: &origins->usual, profile->fields, sample, NULL);
	if (!profile->by)
		labels = with_label(model, labels, "call",
				    call_title(model, tree->calls.at->frame));
	if (!profile->by && text)
		labels = with_label(model, labels, key, text);
	row = profile_row(profile, sample, labels, 0);
	if (!row->count && arguments && field_read(arguments, sample, &value) && value.is_string)
		row->seen = model_add(model, KIND_STRING, value.data, value.count);
	profile_count(profile, row, 1, sample->time, sample->task);
	return row;
}

static void count_root(struct origins *origins, const struct call_tree *tree, struct fate *fates)
{
	struct profile *profile = &origins->analysis.profile;
	const char *known_from = NULL;
	struct profile_row *row;
	uint32_t at = 0, next;

	for (;; at = next) {
		fates[at].is_of_root = true;
		next = fates[at].source ?: fates[at].swallowed ?: fates[at].before;
		if (!next)
			break;
		if (!fates[at].source && !known_from)
			known_from = model_frame_name(profile->model, tree->calls.at[at].frame);
	}
	row = count_origin(origins, profile, tree, &tree->calls.at[at], "known_from", known_from);
	if (!row)
		return;
	row->kind = fates[at].is_guess ? ERRORS_GUESSED : ERRORS_KNOWN;
	origins->latest = row - profile->rows.at;
	origins->roots++;
	origins->failed++;
}

static void count_handled(struct origins *origins, const struct call_tree *tree,
			  const struct fate *fates, uint32_t origin)
{
	const struct call *calls = tree->calls.at;
	bool is_known = !fates[origin].is_guess;
	struct profile_row *row;
	uint32_t last = origin;

	while (fates[calls[last].parent].source == last) {
		last = calls[last].parent;
		is_known |= !fates[last].is_guess;
	}
	/* A guess that nobody has passed on is most likely no error at all. */
	row = !is_known ? NULL : count_origin(origins, &origins->other, tree, &calls[origin],
					      "handled_by",
					      caller_of(origins->other.model, &calls[last]));
	if (!row)
		return;
	row->kind = fates[origin].is_guess ? ERRORS_GUESSED : ERRORS_KNOWN;
	/* The further an error has been passed up, the more likely it is to matter. */
	row->rank = MAX(row->rank, calls[origin].level - calls[last].level);
}

/* A function that fails often logs that first, and the log has errors of its own. */
static bool is_logging(struct model *model, const struct call *call)
{
	const model_id *frames = model_stack(model, call->sample.kernel)->frames;

	for (size_t i = 0; i < model_depth(model, call->sample.kernel); i++) {
		if (starts_with(model_frame_name(model, frames[i]), "vprintk"))
			return true;
	}
	return false;
}

void failures_take_tree(struct call_tree *tree, void *argument)
{
	struct origins *origins = argument;
	struct input *input = origins->analysis.input;
	struct fate *fates = xcalloc(tree->calls.count, sizeof(*fates));
	const struct call *calls = tree->calls.at;

	for (uint32_t i = 0; i < tree->calls.count; i++) {
		struct fate *outer = &fates[calls[i].parent];
		int64_t is_guess = 0;

		sample_number(input->fields, &calls[i].sample, "error", &fates[i].error);
		sample_number(input->fields, &calls[i].sample, "guess", &is_guess);
		fates[i].is_guess = is_guess;
		if (!i || fates[i].error != outer->error)
			continue;
		if (calls[i].depth == calls[calls[i].parent].depth + 1) {
			outer->source = i;
			fates[i].before = outer->swallowed;
		} else if (!is_guess && !is_logging(input->fields->model, &calls[i])) {
			outer->swallowed = i;
		}
	}
	if (fates->error)
		count_root(origins, tree, fates);
	else
		origins->roots += input_selects(input, &calls->sample, NULL);
	for (uint32_t i = 1; i < tree->calls.count; i++) {
		if (fates[i].error && !fates[i].source && !fates[i].is_of_root)
			count_handled(origins, tree, fates, i);
	}
	free(fates);
}
