// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/describe.h"

const char *const context_names[] = { "task", "softirq", "hardirq", "nmi" };

static model_id title_of(struct model *model, model_id id)
{
	const struct frame *frame = model_frame(model, id);
	model_id title = model_name_frame(model, id);
	char *text;

	if (!frame->file)
		return title;
	text = xasprintf("%s (%s:%" PRIu64 ")", model_string(model, title),
			 lbasename(model_string(model, frame->file)), frame->line);
	title = model_add_string(model, text);
	free(text);
	return title;
}

const char *frame_title(struct model *model, model_id frame)
{
	return model_string(model, title_of(model, frame));
}

static uint64_t make_step(struct model *model, model_id name, enum step_side side)
{
	return (uint64_t)model_index(*model_string(model, name) ? name :
				     model_add_string(model, "[unknown]")) << 2 | side;
}

size_t site_length(const struct model *model, model_id site)
{
	return 1 + model_depth(model, model_site(model, site)->user) +
	       model_depth(model, model_site(model, site)->kernel);
}

/* @index counts as in a path, and is not the process's. */
static model_id frame_at(const struct model *model, model_id id, size_t index, enum step_side *side)
{
	const struct site *site = model_site(model, id);
	size_t user = model_depth(model, site->user);

	*side = index <= user ? STEP_USER : STEP_KERNEL;
	if (index <= user)
		return model_stack(model, site->user)->frames[user - index];
	return model_stack(model, site->kernel)->frames[site_length(model, id) - 1 - index];
}

uint64_t site_step(struct model *model, model_id id, size_t index)
{
	enum step_side side = STEP_PROCESS;
	model_id name = index ? title_of(model, frame_at(model, id, index, &side)) :
			model_add_string(model, model_site_text(model, id, "comm"));

	return make_step(model, name, side);
}

uint64_t site_exact_step(struct model *model, model_id id, size_t index)
{
	enum step_side side = STEP_PROCESS;
	model_id frame = index ? frame_at(model, id, index, &side) : 0, name;
	char *text;

	if (!is_python_frame(model, frame))
		return site_step(model, id, index);
	text = concat(frame_title(model, frame), " [", model_frame_path(model, frame), "]", NULL);
	name = model_add_string(model, text);
	free(text);
	return make_step(model, name, side);
}

bool step_is_of(const struct model *model, uint64_t step, const char *function)
{
	const char *name = step_name(model, step);

	return !strcmp(name, function) || (starts_with(name, "py::") &&
					   starts_with(name, function) &&
					   starts_with(name + strlen(function), " ["));
}

uint64_t site_function(struct model *model, model_id id, size_t index)
{
	enum step_side side = STEP_PROCESS;
	const struct frame *frame = model_frame(model,
						index ? frame_at(model, id, index, &side) : 0);
	model_id name;
	char *text;

	if (frame->function || !frame->object || frame->file || frame->start)
		return site_exact_step(model, id, index);
	text = concat("[no name, in ",
		      lbasename(model_string(model, model_object(model, frame->object)->path)), "]",
		      NULL);
	name = model_add_string(model, text);
	free(text);
	return make_step(model, name, side);
}

void site_path(struct model *model, model_id site, struct path *path)
{
	path->count = site_length(model, site);
	for (size_t i = 0; i < path->count; i++)
		path->steps[i] = site_step(model, site, i);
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

static void json_frames(struct json *json, const char *key, struct model *model, model_id id)
{
	json_array(json, key);
	for (size_t i = 0, depth = model_depth(model, id); i < depth; i++)
		json_string(json, NULL, frame_title(model, model_stack(model, id)->frames[i]));
	json_array_end(json);
}

void json_stacks(struct json *json, struct model *model, model_id kernel, model_id user)
{
	const char *flags[STACK_FLAGS_MAX];
	size_t count = stack_flag_names(model, kernel, user, flags);

	json_frames(json, "kernel", model, kernel);
	json_frames(json, "user", model, user);
	json_array(json, "flags");
	for (size_t i = 0; i < count; i++)
		json_string(json, NULL, flags[i]);
	json_array_end(json);
}
