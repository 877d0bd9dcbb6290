// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/input.h"

void input_open(struct input *input, char *const *paths, size_t count)
{
	merge_open(&input->merge, paths, count, input->fields->model);
	input->read = 0;
	input->duration = 0;
	input->selected = 0;
}

bool input_read(struct input *input, struct sample *sample)
{
	bool is_new = false;

	if (!merge_next(&input->merge, sample)) {
		input->prepare(NULL, input->argument);
		return false;
	}
	if (!input->read++) {
		input->first_time = sample->time;
		input->selection->origin = sample->time;
	}
	if (input->read == 1 || input->merge.last->recording != input->recording) {
		input->recording = input->merge.last->recording;
		is_new = !(*map_at(&input->begun, input->recording))++;
	}
	input->duration += is_new || sample->time < input->last_time ? 0 : sample->time - input->last_time;
	input->last_time = sample->time;
	input->prepare(sample, input->argument);
	return true;
}

bool input_selects(struct input *input, const struct sample *sample)
{
	bool selected = selection_has(input->selection, input->fields->model, sample);

	input->selected += selected && !sample->lost;
	return selected;
}

bool input_next(struct input *input, struct sample *sample)
{
	while (input_read(input, sample)) {
		if (input_selects(input, sample))
			return true;
	}
	return false;
}

void input_close(struct input *input)
{
	merge_close(&input->merge);
	map_clear(&input->begun);
}
