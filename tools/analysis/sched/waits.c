// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/sched/waits.h"

bool is_idle(struct model *model, const struct pair *sleep)
{
	model_id stack = sleep->begin.kernel;
	bool is_kernels = false;

	if (sleep->state & (STATES_IDLE | STATE_UNINTERRUPTIBLE))
		return sleep->state & STATES_IDLE;
	for (size_t i = model_depth(model, stack); i--;) {
		const char *name = model_frame_name(model, model_stack(model, stack)->frames[i]);

		if (!strcmp(name, "process_one_work") || !strcmp(name, "process_scheduled_works") ||
		    !strcmp(name, "irq_thread_fn"))
			return false;
		is_kernels |= !strcmp(name, "kthread") || !strcmp(name, "kthreadd");
	}
	return is_kernels;
}

bool has_switches(const struct input *input)
{
	const struct model *model = input->fields->model;

	for (uint32_t index = 1; index <= model->entries.count; index++) {
		model_id id = model_id_at(model, index);

		if (model->entries.at[index - 1]->kind == KIND_FORMAT &&
		    !strcmp(model_event_name(model, id), SWITCH_EVENT) &&
		    fields_find(input->fields, id, "prev_state"))
			return true;
	}
	return presets_have(input->merge.presets, OFF_CPU_PRESET);
}

/* Whoever names a task or a function wants its waits, whatever they are. */
static bool names_waiter(const struct selection *selection)
{
	vector_for_each(choice, &selection->choices) {
		if (choice->kind == BY_COMM || choice->kind == BY_PID ||
		    choice->kind == BY_FUNCTION)
			return true;
	}
	return false;
}

/* If a wait crosses an end of --time, only the part inside counts. */
static bool add_wait(const struct pair *sleep, enum pair_outcome outcome, void *argument)
{
	struct waits *waits = argument;
	struct profile *profile = &waits->analysis.profile;
	struct input *input = waits->analysis.input;
	const struct selection *selection = input->selection;
	uint64_t from = selection_time(selection, selection->from);
	uint64_t end = MIN(sleep->begin.time + sleep->ns, selection_time(selection, selection->to));
	bool is_unbegun = sleep->part->flags & PART_MADE;
	struct sample blocked = sleep->begin;

	/* A thread may be found asleep just before it leaves its CPU. */
	if (outcome == PAIR_ABANDONED && is_unbegun)
		return false;
	blocked.time = MAX(blocked.time, from);
	if (end < blocked.time || !input_selects(input, &blocked, NULL))
		return false;
	if (!waits->with_idle && !names_waiter(selection) && is_idle(profile->model, sleep)) {
		waits->idle_count += outcome <= PAIR_OPEN;
		add_weight(&waits->idle_ns, outcome <= PAIR_OPEN ? end - blocked.time : 0);
	} else if (outcome > PAIR_OPEN) {
		waits->uncertain++;
	} else {
		waits->unbegun += is_unbegun;
		profile_add(profile, &blocked, end - blocked.time, sleep->waker);
	}
	return false;
}

static void forget_counts(struct waits *waits)
{
	waits->idle_count = waits->idle_ns = waits->uncertain = waits->unbegun = 0;
}

static void waits_begin(struct analysis *analysis)
{
	struct waits *waits = waits_of(analysis);

	forget_counts(waits);
	analysis->profile.is_time = true;
	waits->preset = waits->preset ?: preset_parse(OFF_CPU_PRESET);
	waits->pairing = (struct pairing) {
		.input = analysis->input,
		.presets = &waits->preset,
		.count = 1,
		.deliver = add_wait,
		.argument = waits,
	};
}

static void waits_feed(struct analysis *analysis, const struct sample *sample)
{
	pairing_feed(&waits_of(analysis)->pairing, sample);
	if (sample->lost && input_selects(analysis->input, sample, NULL))
		analysis->profile.lost += sample->lost;
}

/* A wait ends with its recording at the latest, since nobody knows what came between two. */
static void waits_finish(struct analysis *analysis)
{
	pairing_finish(&waits_of(analysis)->pairing);
	if (analysis->input->is_at_end && !has_switches(analysis->input))
		die("the trace has no " SWITCH_EVENT " with fields; record it with --off-cpu");
}

static void waits_renew(struct analysis *analysis, struct fields *old)
{
	forget_counts(waits_of(analysis));
	pairing_renew(&waits_of(analysis)->pairing, old);
}

static void waits_free(struct analysis *analysis)
{
	if (waits_of(analysis)->preset)
		preset_free(waits_of(analysis)->preset);
}

static const struct option_spec waits_options[] = {
	{
		.name = "off-cpu", .help = "nanoseconds spent blocked",
	}, {
		.name = "idle", .field = OPTION_FIELD(struct waits, with_idle),
		.help = "with that: also kernel threads that wait for work",
	},
	{ 0 }
};

const struct analysis_ops waits_analysis = {
	.options = waits_options,
	.size = sizeof(struct waits),
	.rereads = true,
	.joins_events = true,
	.begin = waits_begin,
	.feed = waits_feed,
	.finish = waits_finish,
	.free = waits_free,
	.renew = waits_renew,
};
