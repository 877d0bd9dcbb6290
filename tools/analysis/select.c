// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "tools/analysis/select.h"
#include "tools/util/values.h"

/* A module's path is its name in brackets. A file goes by its base name. */
static bool is_called(const char *path, const char *name, size_t length)
{
	const char *base = *path == '[' ? path + 1 : lbasename(path);

	return !strncmp(base, name, length) && base[length] == (*path == '[' ? ']' : '\0');
}

/* @glob is of a function's name, or of MODULE:NAME. C++ names have colons too. */
static bool passes_through(struct model *model, model_id stack, const char *glob)
{
	const char *colon = strchr(glob, ':');

	for (size_t i = 0, depth = model_depth(model, stack); i < depth; i++) {
		model_id frame = model_stack(model, stack)->frames[i];
		const char *path = model_frame_path(model, frame);
		const char *name = model_frame_name(model, frame);

		if (!fnmatch(glob, name, 0) || !strcmp(glob, name))
			return true;
		/* A report shows code that has no name by its function's start. */
		if (model_frame(model, frame)->start &&
		    !strcmp(glob, short_text("%.200s+%#" PRIx64, lbasename(path),
					     model_frame(model, frame)->start)))
			return true;
		if (colon && is_called(path, glob, colon - glob) && !fnmatch(colon + 1, name, 0))
			return true;
	}
	return false;
}

static bool matches(const struct choice *choice, struct model *model, uint64_t id)
{
	const struct task *task = choice->kind == BY_COMM || choice->kind == BY_PID ?
				  model_task(model, id) : NULL;

	if (choice->kind == BY_CPU)
		return id >= choice->first && id <= choice->last;
	if (choice->kind == BY_FUNCTION)
		return passes_through(model, id, choice->text) ||
		       (choice->whole && passes_through(model, id, choice->whole));
	if (choice->kind == BY_EVENT)
		return event_matches(choice->text, model_event_name(model, id));
	if (choice->kind == BY_PID)
		return choice->first == task->pid || choice->first == task->tid;
	return !strcmp(choice->text, model_string(model, task->comm)) ||
	       (choice->whole && !strcmp(choice->whole, model_string(model, task->comm)));
}

static bool passes(struct selection *selection, enum choice_kind kind, struct model *model,
		   model_id id)
{
	bool any = false, chosen = false;

	vector_for_each(choice, &selection->choices) {
		any |= choice->kind == kind;
		if (choice->kind == kind && matches(choice, model, id)) {
			choice->has_matched = true;
			chosen = true;
		}
	}
	return chosen || !any;
}

static bool is_chosen_event(struct selection *selection, struct model *model, model_id format)
{
	return passes(selection, BY_EVENT, model, format);
}

static bool is_chosen_task(struct selection *selection, struct model *model, model_id task)
{
	bool by_comm = passes(selection, BY_COMM, model, task);

	return passes(selection, BY_PID, model, task) && by_comm;
}

static bool is_chosen_stack(struct selection *selection, struct model *model, model_id stack)
{
	return passes(selection, BY_FUNCTION, model, stack);
}

static bool is_chosen(struct selection *selection, struct model *model, model_id id,
		      __typeof__(is_chosen_task) *decide)
{
	uint64_t *verdict = map_at(&selection->verdicts, id);

	if (!*verdict || !id)
		*verdict = 1 + decide(selection, model, id);
	return *verdict - 1;
}

/* What is done for a task is that task's too, and its stacks go on with those of its causes. */
static bool has_chosen_doer(struct selection *selection, struct model *model,
			    const struct sample *sample)
{
	struct cause doer = {
		.task = sample->task, .kernel = sample->kernel, .user = sample->user,
		.cause = sample->cause,
	};
	bool is_through = false, is_task = false;

	for (;; doer = *model_cause(model, doer.cause)) {
		is_through |= is_chosen(selection, model, doer.kernel, is_chosen_stack);
		is_through |= is_chosen(selection, model, doer.user, is_chosen_stack);
		is_task |= is_chosen(selection, model, doer.task, is_chosen_task);
		if (!doer.cause)
			return is_through && is_task;
	}
}

static bool has_failed(struct selection *selection, struct fields *fields,
		       const struct sample *sample, const struct sample *end)
{
	for (size_t i = 0; i < ARRAY_SIZE(selection->results); i++) {
		struct key *key = &selection->results[i];
		struct key_value value;

		if (!key->name)
			*key = key_named(i ? "error" : "ret", true);
		value = key_find(key, fields, end ?: sample, NULL);
		if (value.meaning && meaning_value(value.meaning, value.sample) < 0 &&
		    meaning_value(value.meaning, value.sample) >= -ERRNO_MAX)
			return true;
	}
	return false;
}

/* Nobody knows whose events a gap held, so only the time can rule one out. */
bool selection_has(struct selection *selection, struct fields *fields, const struct sample *sample,
		   const struct sample *end)
{
	struct model *model = fields->model;
	bool is_in = true;

	if (sample->time < selection_time(selection, selection->from) ||
	    sample->time > selection_time(selection, selection->to))
		return false;
	if (sample->lost)
		return true;
	/* Each is asked, so that it is known which choices match nothing. */
	if (selection->choices.count) {
		is_in = has_chosen_doer(selection, model, sample);
		is_in &= is_chosen(selection, model, sample->format, is_chosen_event);
		is_in &= passes(selection, BY_CPU, model, sample->cpu);
	}
	if (selection->only_failed)
		is_in &= has_failed(selection, fields, sample, end);
	return is_in && (!selection->where || where_holds(selection->where, fields, sample, end));
}

void selection_free(struct selection *selection)
{
	vector_for_each(choice, &selection->choices)
		free(choice->text);
	free(selection->choices.at);
	where_free(selection->where);
	for (size_t i = 0; i < ARRAY_SIZE(selection->results); i++)
		key_free(&selection->results[i]);
	map_clear(&selection->verdicts);
}
