// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/describe.h"

const char *frame_title(struct model *model, model_id id)
{
	const struct frame *frame = model_frame(model, id);
	const char *name = model_frame_name(model, id);
	char *title;

	if (!frame->file)
		return name;
	title = xasprintf("%s (%s:%" PRIu64 ")", name, lbasename(model_string(model, frame->file)),
			  frame->line);
	name = model_string(model, model_add_string(model, title));
	free(title);
	return name;
}

static void add_step(struct path *path, struct model *model, const char *name, enum step_side side)
{
	path->steps[path->count++] =
		(uint64_t)model_index(model_add_string(model, *name ? name : "[unknown]")) << 2 | side;
}

static void add_steps(struct path *path, struct model *model, model_id stack, enum step_side side)
{
	for (size_t i = model_depth(model, stack); i--;)
		add_step(path, model, frame_title(model, model_stack(model, stack)->frames[i]), side);
}

void site_path(struct model *model, model_id site, struct path *path)
{
	path->count = 0;
	add_step(path, model, model_site_text(model, site, "comm"), STEP_PROCESS);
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
