// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/input.h"
#include "tools/util/values.h"

void input_open(struct input *input, const struct input_file *files, size_t count)
{
	const char *machine;

	*input = (struct input) {
		.fields = input->fields,
		.selection = input->selection,
		.prepare = input->prepare,
		.argument = input->argument,
		.files = files,
		.count = count,
	};
	merge_open(&input->merge, files, count, input->fields->model);
	machine = input->merge.machine;
	if (!strcmp(machine, "x86_64"))
		input->fields->machine = MACHINE_X86_64;
	else
		input->fields->machine = strcmp(machine, "aarch64") ? MACHINE_OTHER : MACHINE_ARM64;
}

void input_rewind(struct input *input)
{
	uint64_t selected = input->selected;

	input_close(input);
	input_open(input, input->files, input->count);
	input->selected = selected;
	input->merge.is_quiet = true;
}

bool input_has_event(const struct input *input, const char *pattern)
{
	const struct model *model = input->fields->model;

	vector_for_each(entry, &model->entries) {
		const struct format *format = (const struct format *)(*entry)->words;

		if ((*entry)->kind == KIND_FORMAT &&
		    event_matches(pattern, model_string(model, format->name)))
			return true;
	}
	return false;
}

void *input_state(const struct input *input, struct map *states, size_t size)
{
	return map_state(states, input->recording, size);
}

void input_push(struct input *input, const struct sample *sample)
{
	/* Damage loses events too, and does not say how many. */
	if (input->damaged != input->merge.damaged)
		input->gap = (struct gap) {
			.from = sample->lost ? 0 : input->last_time, .to = sample->time + 1
		};
	else if (sample->lost)
		input->gap = (struct gap) {
			.from = sample->lost_since,
			.to = sample->missed_until ?: sample->time + 1,
			.is_of_kprobes = sample->missed_until,
		};
	else
		input->gap.to = 0;
	input->damaged = input->merge.damaged;
	input->events += !sample->lost;
	input->lost += sample->lost;
}

bool input_read(struct input *input, struct sample *sample)
{
	bool is_new = false;

	if (!merge_next(&input->merge, sample)) {
		input->prepare(NULL, input->argument);
		return false;
	}
	input_push(input, sample);
	if (!input->read++) {
		input->first_time = sample->time;
		input->selection->origin = sample->time;
	}
	if (input->read == 1 || input->merge.last->recording != input->recording) {
		input->recording = input->merge.last->recording;
		is_new = !(*map_at(&input->begun, input->recording))++;
	}
	input->duration += is_new || sample->time < input->last_time ? 0 :
			   sample->time - input->last_time;
	input->last_time = sample->time;
	input->prepare(sample, input->argument);
	return true;
}

bool input_selects(struct input *input, const struct sample *sample, const struct sample *end)
{
	bool selected = selection_has(input->selection, input->fields, sample, end);

	input->selected += selected && !sample->lost;
	return selected;
}

bool input_next(struct input *input, struct sample *sample)
{
	while (input_read(input, sample)) {
		if (input_selects(input, sample, NULL))
			return true;
	}
	return false;
}

void input_close(struct input *input)
{
	merge_close(&input->merge);
	map_clear(&input->begun);
}
