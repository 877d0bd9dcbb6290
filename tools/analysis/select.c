// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/select.h"
#include "tools/util/values.h"

static bool matches(const struct choice *choice, const struct model *model, model_id id)
{
	const struct task *task = choice->kind == BY_EVENT ? NULL : model_task(model, id);

	if (choice->kind == BY_EVENT)
		return event_matches(choice->text, model_event_name(model, id));
	if (choice->kind == BY_PID)
		return choice->pid == task->pid || choice->pid == task->tid;
	return !strcmp(choice->text, model_string(model, task->comm)) ||
	       (choice->whole && !strcmp(choice->whole, model_string(model, task->comm)));
}

static bool passes(struct selection *selection, enum choice_kind kind, const struct model *model, model_id id)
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

static bool is_chosen_event(struct selection *selection, const struct model *model, model_id format)
{
	return passes(selection, BY_EVENT, model, format);
}

static bool is_chosen_task(struct selection *selection, const struct model *model, model_id task)
{
	bool by_comm = passes(selection, BY_COMM, model, task);

	return passes(selection, BY_PID, model, task) && by_comm;
}

static bool is_chosen(struct selection *selection, const struct model *model, model_id id,
		      __typeof__(is_chosen_task) *decide)
{
	uint64_t *verdict = map_at(&selection->verdicts, id);

	if (!*verdict || !id)
		*verdict = 1 + decide(selection, model, id);
	return *verdict - 1;
}

/* Nobody knows whose events a gap held, so only the time can rule one out. */
bool selection_has(struct selection *selection, const struct model *model, const struct sample *sample)
{
	bool by_event;

	if (sample->time < selection_time(selection, selection->from) ||
	    sample->time > selection_time(selection, selection->to))
		return false;
	if (sample->lost || !selection->choices.count)
		return true;
	by_event = is_chosen(selection, model, sample->format, is_chosen_event);
	return is_chosen(selection, model, sample->task, is_chosen_task) && by_event;
}

void selection_free(struct selection *selection)
{
	vector_for_each(choice, &selection->choices)
		free(choice->text);
	free(selection->choices.at);
	map_clear(&selection->verdicts);
}
