// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/describe.h"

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

static void add_step(struct path *path, struct model *model, model_id name, enum step_side side)
{
	if (!*model_string(model, name))
		name = model_add_string(model, "[unknown]");
	path->steps[path->count++] = (uint64_t)model_index(name) << 2 | side;
}

static void add_steps(struct path *path, struct model *model, model_id stack, enum step_side side)
{
	const model_id *frames = model_stack(model, stack)->frames;

	for (size_t i = model_depth(model, stack); i--;)
		add_step(path, model, title_of(model, frames[i]), side);
}

void site_path(struct model *model, model_id site, struct path *path)
{
	path->count = 0;
	add_step(path, model, model_add_string(model, model_site_text(model, site, "comm")), STEP_PROCESS);
	add_steps(path, model, model_site(model, site)->user, STEP_USER);
	add_steps(path, model, model_site(model, site)->kernel, STEP_KERNEL);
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
