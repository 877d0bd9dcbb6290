/* SPDX-License-Identifier: GPL-2.0-only */
/* The words in which outputs describe samples and their stacks. */
#ifndef OUTPUT_DESCRIBE_H
#define OUTPUT_DESCRIBE_H

#include "tools/trace/fields/fields.h"
#include "tools/util/json.h"
#include "tools/util/text.h"

#define STACK_FLAGS_MAX 4

/*
 * A site from the outside in, by names alone: the process, then user frames, then kernel frames.
 * If it has a cause, the path of that and a step such as "[queued as work]" replace the process.
 */
struct path {
	size_t count;
	uint64_t steps[(1 + CAUSES_MAX) * (1 + 2 * SR_DEPTH_MAX) + 1];
};

enum step_side { STEP_PROCESS, STEP_USER, STEP_KERNEL };

/* A step is a string's index and a side, so it is never 0. */
static inline enum step_side step_side(uint64_t step)
{
	return step & 3;
}

static inline const char *step_name(const struct model *model, uint64_t step)
{
	return model_string(model, model_id_at(model, step >> 2));
}

void site_path(struct model *model, model_id site, struct path *path);
/* These give the same path a step at a time. */
size_t site_length(const struct model *model, model_id site);
uint64_t site_step(struct model *model, model_id site, size_t index);
/* The same step, with a Python function's file: many files have a main() or a run(). */
uint64_t site_exact_step(struct model *model, model_id site, size_t index);
bool step_is_of(const struct model *model, uint64_t step, const char *function);
/* That step, but all of a file's code with neither a name nor unwind data is one function. */
uint64_t site_function(struct model *model, model_id site, size_t index);
/* model_frame_name(), and the source line if the frame has one. */
const char *frame_title(struct model *model, model_id frame);

/* This is indexed by enum sr_event_context. */
extern const char *const context_names[];

/* Puts such as "user-truncated" in @names, and returns how many. */
size_t stack_flag_names(const struct model *model, model_id kernel, model_id user,
			const char *names[STACK_FLAGS_MAX]);
/* Writes the members "kernel", "user" and "flags" of an object, and perhaps "cause". */
void json_stacks(struct json *json, struct model *model, model_id kernel, model_id user,
		 model_id cause);
/* Writes a whole line. @end is NULL, or ends the pair that @sample begins, and adds its fields. */
void json_event(struct json *json, struct fields *fields, const struct sample *sample,
		const struct sample *end);
/* To standard output, as "stackring script" does. */
void print_sample(struct fields *fields, const struct sample *sample);

#endif
