// SPDX-License-Identifier: GPL-2.0-only
/* One pair, from its making to the verdict with which it is delivered. */
#include "tools/analysis/pairs/pairer.h"
#include "tools/analysis/pairs/threads.h"

struct pair *pair_new(const struct pairer *pairer, const struct role *role,
		      const struct sample *begin)
{
	struct pair *pair = xmalloc(sizeof(*pair) + begin->fields_size);

	*pair = (struct pair) {
		.begin = *begin,
		.recording = pairer->recording,
		.kind = role->kind,
		.part = role->part,
	};
	pair->begin.fields = begin->fields_size ?
			     memcpy(pair->fields, begin->fields, begin->fields_size) : pair->fields;
	return pair;
}

void pair_free(struct pair *pair)
{
	free(pair->waker);
	free(pair);
}

void pair_insert(struct pairer *pairer, struct pair *pair)
{
	uint64_t *slot = map_at(&pairer->open, pair->key);

	pair->older = (struct pair *)*slot;
	*slot = (uintptr_t)pair;
}

void pair_remove(struct pairer *pairer, struct pair *pair)
{
	struct pair **link = (struct pair **)map_at(&pairer->open, pair->key);

	while (*link != pair)
		link = &(*link)->older;
	*link = pair->older;
}

static enum preset_style style_of(const struct pairer *pairer, const struct pair *pair)
{
	return pairer->pairing->presets[pair->kind]->style;
}

/* A task goes on for a moment after its exit event, and what it calls last never returns. */
static bool is_last_call(struct model *model, const struct pair *pair)
{
	for (size_t i = 0; i < model_depth(model, pair->begin.kernel); i++) {
		model_id frame = model_stack(model, pair->begin.kernel)->frames[i];

		if (!strcmp(model_frame_name(model, frame), "do_task_dead"))
			return true;
	}
	return false;
}

static enum pair_outcome judge_open(const struct pairer *pairer, const struct pair *pair)
{
	const struct input *input = pairer->pairing->input;

	if (!(pair->part->flags & PART_FRAME))
		return PAIR_OPEN;
	if (pair->is_overtaken || is_last_call(input->fields->model, pair))
		return PAIR_ABANDONED;
	return pair->begin.time < input->coverage.at[pairer->recording].missed_until ?
	       PAIR_UNCERTAIN : PAIR_OPEN;
}

static enum pair_outcome judge(const struct pairer *pairer, const struct pair *pair,
			       enum pair_outcome outcome)
{
	if (outcome == PAIR_OPEN)
		outcome = judge_open(pairer, pair);
	if ((outcome <= PAIR_OPEN || outcome == PAIR_OF_OTHERS) &&
	    input_missed(pairer->pairing->input, pairer->recording, pair->begin.time,
			 pair->begin.time + pair->ns))
		return PAIR_UNCERTAIN;
	if (outcome == PAIR_ENDED && pair->part->flags & PART_MADE &&
	    style_of(pairer, pair) != STYLE_SLEEP)
		return PAIR_UNBEGUN;
	return outcome;
}

/* With -C, a pair counts if it began on a chosen CPU, wherever it has ended. */
static bool is_wanted(const struct pairer *pairer, const struct pair *pair,
		      enum pair_outcome outcome)
{
	const struct coverage *coverage = &pairer->pairing->input->coverage.at[pairer->recording];

	if (style_of(pairer, pair) == STYLE_BLOCK && pair->begin.bystander &&
	    !pair->bio.was_held_unseen && outcome != PAIR_OF_OTHERS)
		return false;
	return coverage_has_cpu(coverage, pair->begin.cpu);
}

void pair_finish(struct pairer *pairer, struct pair *pair, const struct sample *end,
		 enum pair_outcome outcome)
{
	const struct pairing *pairing = pairer->pairing;
	uint64_t until = end ? end->time : pairer->now;
	bool was_counted;

	/* A thread that has been woken is no longer blocked, even if it has yet to run. */
	if (outcome == PAIR_OPEN && pair->waker)
		until = pair->waker->time;
	pair->end = end;
	pair->ns = until > pair->begin.time ? until - pair->begin.time : 0;
	outcome = judge(pairer, pair, outcome);
	was_counted = is_wanted(pairer, pair, outcome) &&
		      pairing->deliver(pair, outcome, pairing->argument);
	if (pair->part->flags & SR_ROLE_BY_THREAD && pair->thread)
		thread_pop(pairer, pair, was_counted);
	pair_free(pair);
}

void sample_renew(const struct pairer *pairer, struct fields *old, struct sample *sample)
{
	struct model *model = pairer->pairing->input->fields->model;

	for (const struct field *field = fields_of_format(old, sample->format); field;
	     field = field->next) {
		model_id name = field_may_be_address(field) ?
				fields_pointer(old, field_get(field, sample)) : 0;

		if (name)
			MODEL_ADD(model, KIND_POINTER, pointer,
				  model_copy(model, old->model, name));
	}
	sample->format = model_copy(model, old->model, sample->format);
	sample->task = model_copy(model, old->model, sample->task);
	sample->kernel = model_copy(model, old->model, sample->kernel);
	sample->user = model_copy(model, old->model, sample->user);
	sample->cause = model_copy(model, old->model, sample->cause);
}
