// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/select.h"
#include "tools/util/values.h"

static bool is_chosen_event(const struct selection *selection, const struct model *model, model_id format)
{
	bool chosen = !selection->events.count;

	vector_for_each(list, &selection->events) {
		char *copy = xstrdup(*list), *rest = copy;

		while (rest)
			chosen |= event_matches(strsep(&rest, ","), model_event_name(model, format));
		free(copy);
	}
	return chosen;
}

static bool is_chosen_task(const struct selection *selection, const struct model *model, model_id id)
{
	const struct task *task = model_task(model, id);
	bool by_comm = !selection->comms.count, by_pid = !selection->pids.count;

	vector_for_each(comm, &selection->comms)
		by_comm |= !strcmp(*comm, model_string(model, task->comm));
	vector_for_each(pid, &selection->pids)
		by_pid |= *pid == task->pid || *pid == task->tid;
	return by_comm && by_pid;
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
	if (sample->time < selection_time(selection, selection->from) ||
	    sample->time > selection_time(selection, selection->to))
		return false;
	return sample->lost || (is_chosen(selection, model, sample->format, is_chosen_event) &&
				is_chosen(selection, model, sample->task, is_chosen_task));
}

void selection_free(struct selection *selection)
{
	free(selection->events.at);
	free(selection->comms.at);
	free(selection->pids.at);
	map_clear(&selection->verdicts);
}
