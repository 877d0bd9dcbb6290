// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/input.h"

void input_open(struct input *input, const char *path)
{
	*input = (struct input) { .fields.model = &input->model, .profile.model = &input->model };
	trace_reader_open(&input->reader, path, &input->model);
}

bool input_next(struct input *input, struct sample *sample)
{
	return trace_read_sample(&input->reader, sample);
}

void input_add_up(struct input *input)
{
	struct sample sample;

	while (input_next(input, &sample))
		profile_add(&input->profile, &sample);
	profile_sort(&input->profile);
}

void input_close(struct input *input)
{
	trace_reader_close(&input->reader);
	profile_free(&input->profile);
	fields_free(&input->fields);
	model_reset(&input->model);
}

size_t stack_flag_names(const struct model *model, model_id kernel, model_id user,
			const char *names[STACK_FLAGS_MAX])
{
	size_t count = 0;

	if (model_stack(model, kernel)->flags & SR_STACK_TRUNCATED)
		names[count++] = "kernel-truncated";
	if (model_stack(model, kernel)->flags & SR_STACK_INCOMPLETE)
		names[count++] = "kernel-incomplete";
	if (model_stack(model, user)->flags & SR_STACK_TRUNCATED)
		names[count++] = "user-truncated";
	if (model_stack(model, user)->flags & SR_STACK_INCOMPLETE)
		names[count++] = "user-incomplete";
	return count;
}
