// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/analysis.h"
#include "tools/analysis/sched/off-cpu.h"

const char *weight_unit(const struct profile *profile)
{
	return profile->is_time ? "nanoseconds" : profile->is_bytes ? "bytes" : "count";
}

/* Whoever names a task or a function wants its waits, whatever they are. */
static bool names_waiter(const struct selection *selection)
{
	vector_for_each(choice, &selection->choices) {
		if (choice->kind == BY_COMM || choice->kind == BY_PID || choice->kind == BY_FUNCTION)
			return true;
	}
	return false;
}

/* Of a wait that crosses an end of --time, the part inside counts. */
static void add_blockage(struct profile *profile, struct details *details, struct input *input, struct blockage *blockage)
{
	const struct selection *selection = input->selection;
	uint64_t from = selection_time(selection, selection->from), to = selection_time(selection, selection->to);
	uint64_t *start = &blockage->blocked.time, end = *start + blockage->ns;

	if (end < from)
		return;
	*start = *start > from ? *start : from;
	end = end < to ? end : to;
	if (!input_selects(input, &blockage->blocked, NULL))
		return;
	if (!details->idle.is_wanted && !names_waiter(selection) && is_idle(profile->model, blockage->blocked.kernel, blockage->state)) {
		details->idle.count++;
		add_weight(&details->idle.ns, end - *start);
	} else {
		profile_add(profile, &blockage->blocked, end - *start, blockage->waker.time ? &blockage->waker : NULL);
	}
}

/* A wait ends with its recording at the latest: nobody knows what came between two. */
static void add_up_blocked_time(struct profile *profile, struct details *details, struct input *input)
{
	struct map recordings = { 0 };
	struct blockage blockage;
	bool has_switches = false;
	struct sample sample;

	while (input_read(input, &sample)) {
		struct off_cpu *off_cpu = input_state(input, &recordings, sizeof(*off_cpu));

		if (sample.lost && input_selects(input, &sample, NULL))
			profile_add(profile, &sample, 0, NULL);
		else if (off_cpu_feed(off_cpu, input->fields, &sample, &blockage))
			add_blockage(profile, details, input, &blockage);
	}
	map_for_each(entry, &recordings) {
		struct off_cpu *off_cpu = (struct off_cpu *)entry->value;

		while (off_cpu_next_left(off_cpu, &blockage))
			add_blockage(profile, details, input, &blockage);
		has_switches |= off_cpu->has_switches;
		off_cpu_free(off_cpu);
		free(off_cpu);
	}
	map_clear(&recordings);
	if (!has_switches)
		die("the trace has no " SWITCH_EVENT " with fields; record it with --off-cpu");
}

static void __noreturn no_such_field(struct profile *profile, struct input *input, model_id format)
{
	const struct field *field = fields_of_format(input->fields, format);
	char *list = xstrdup("count");

	for (; field; field = field->next) {
		if (!field->is_array)
			list = reconcat(list, list, ", ", field->name, NULL);
	}
	die("no selected event has a numeric field \"%s\"; %s can be weighed by: %s", profile->weighed_by,
	    model_event_name(profile->model, format), list);
}

static void add_up_events(struct profile *profile, struct input *input)
{
	uint64_t unweighed = 0;
	struct sample sample;
	model_id example = 0;

	while (input_read(input, &sample)) {
		int64_t weight = 1;

		if (!input_selects(input, &sample, NULL))
			continue;
		if (!sample.lost && profile->weighed_by &&
		    !sample_number(input->fields, &sample, profile->weighed_by, &weight)) {
			example = sample.format;
			unweighed++;
			continue;
		}
		/* A negative one is an error code. */
		profile_add(profile, &sample, weight > 0 ? weight : 0, NULL);
	}
	if (unweighed && !profile->events)
		no_such_field(profile, input, example);
	if (unweighed)
		say("%" PRIu64 " events have no field %s, and were left out", unweighed, profile->weighed_by);
}

static void add_up_errors(struct profile *profile, struct details *details, struct input *input)
{
	static const char *const keys[] = { "error", "function", "event", "comm" };
	struct grouping usual = { 0 };
	struct sample sample;
	int64_t uncertain;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		grouping_add(&usual, (struct group_key) { key_named(keys[i], false) });
	while (input_read(input, &sample)) {
		if ((!sample.lost && strcmp(model_event_name(profile->model, sample.format), ERROR_EVENT)) || !input_selects(input, &sample, NULL))
			continue;
		if (sample.lost)
			profile->lost += sample.lost;
		else if (sample_number(input->fields, &sample, "uncertain", &uncertain) && uncertain)
			details->uncertain_errors++;
		else
			profile_count(profile, profile_row(profile, &sample, profile->by ? 0 : grouping_labels(&usual, input->fields, &sample, NULL),
							   NULL), 1);
	}
	grouping_free(&usual);
	if (!input_has_event(input, ERROR_EVENT))
		die("the trace follows no errors; record it with --errors 'MODULE:*'");
}

/* A driver's event may have a field with the name of one of our weights. */
static bool is_weight(const struct profile *profile, struct input *input, const char *name)
{
	const struct model *model = profile->model;

	if (!profile->weighed_by || strcasecmp(profile->weighed_by, name))
		return false;
	for (uint32_t index = 1; !*input->merge.presets && index <= model->entries.count; index++) {
		if (model->entries.at[index - 1]->kind == KIND_FORMAT && fields_find(input->fields, model_id_at(model, index), name))
			return false;
	}
	return true;
}

void aggregate(struct profile *profile, struct details *details, struct input *input)
{
	details->idle.count = details->idle.ns = details->uncertain_errors = 0;
	details->kind = details->kind ?: is_weight(profile, input, WEIGHT_OFF_CPU) ? OF_WAITS :
			is_weight(profile, input, WEIGHT_LATENCY) ? OF_PAIRS : is_weight(profile, input, WEIGHT_LEAKED) ? OF_LEAKS : OF_EVENTS;
	if (details->kind == OF_WAITS)
		add_up_blocked_time(profile, details, input);
	else if (details->kind == OF_PAIRS)
		latency_read(&details->latency, profile, input);
	else if (details->kind == OF_LEAKS)
		leaks_read(&details->leaks, profile, input);
	else if (details->kind == OF_ERRORS)
		add_up_errors(profile, details, input);
	else
		add_up_events(profile, input);
	details->events = details->kind >= OF_PAIRS ? input->events : profile->events;
	profile->is_time = details->kind == OF_WAITS || details->kind == OF_PAIRS;
	profile->is_bytes = details->kind == OF_LEAKS || (profile->weighed_by && strstr(profile->weighed_by, "bytes"));
	profile->duration = input->duration;
	profile->began = input->merge.realtime ? input->first_time + input->merge.realtime : 0;
	profile->hz = input->merge.hz;
	profile->damaged = input->merge.incomplete;
	profile_sort(profile);
}
