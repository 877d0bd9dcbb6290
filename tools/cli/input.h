/* SPDX-License-Identifier: GPL-2.0-only */
/* The trace that a command reads, and the words in which outputs describe its samples. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "tools/cli/cli.h"
#include "tools/trace/fields.h"
#include "tools/trace/file.h"
#include "tools/trace/profile.h"

#define STACK_FLAGS_MAX 4

struct input {
	struct model model;
	struct fields fields;
	struct profile profile;
	struct trace_reader reader;
};

void input_open(struct input *input, const char *path);
bool input_next(struct input *input, struct sample *sample);
/* Reads the rest into @input->profile, and sorts that. */
void input_add_up(struct input *input);
void input_close(struct input *input);

/* To standard output, as "stackring script" does. */
void print_sample(struct fields *fields, const struct sample *sample);

/* Puts such as "user-truncated" in @names, and returns how many. */
size_t stack_flag_names(const struct model *model, model_id kernel, model_id user,
			const char *names[STACK_FLAGS_MAX]);

#endif
