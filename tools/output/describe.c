// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/cause.h"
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

static size_t path_length(const struct model *model, const struct cause *doer)
{
	return (doer->cause ? path_length(model, model_cause(model, doer->cause)) : 0) + 1 +
	       model_depth(model, doer->user) + model_depth(model, doer->kernel);
}

static struct cause doer_of(const struct site *site)
{
	return (struct cause) { .kernel = site->kernel, .user = site->user, .cause = site->cause };
}

size_t site_length(const struct model *model, model_id site)
{
	const struct cause doer = doer_of(model_site(model, site));

	return path_length(model, &doer);
}

/* One step of a path has a frame, or else a name. */
struct place {
	enum step_side side;
	model_id frame, name;
};

static struct place place_at(struct model *model, model_id site, size_t index)
{
	struct cause doer = doer_of(model_site(model, site));
	size_t before = 0, user;

	while (doer.cause && index < (before = path_length(model, model_cause(model, doer.cause))))
		doer = *model_cause(model, doer.cause);
	index -= doer.cause ? before : 0;
	user = model_depth(model, doer.user);
	if (index > user)
		return (struct place) {
			.side = STEP_KERNEL,
			.frame = model_stack(model, doer.kernel)->frames[
				model_depth(model, doer.kernel) + user - index],
		};
	if (index)
		return (struct place) {
			.side = STEP_USER,
			.frame = model_stack(model, doer.user)->frames[user - index],
		};
	if (doer.cause)
		return (struct place) { .name = cause_step(model, doer.cause) };
	return (struct place) {
		.name = doer.task ? model_task(model, doer.task)->comm :
			model_add_string(model, model_site_text(model, site, "comm"))
	};
}

uint64_t site_step(struct model *model, model_id id, size_t index)
{
	struct place place = place_at(model, id, index);

	return make_step(model, place.side ? title_of(model, place.frame) : place.name, place.side);
}

uint64_t site_exact_step(struct model *model, model_id id, size_t index)
{
	model_id frame = place_at(model, id, index).frame, name;
	char *text;

	if (!is_python_frame(model, frame))
		return site_step(model, id, index);
	text = concat(frame_title(model, frame), " [", model_frame_path(model, frame), "]", NULL);
	name = model_add_string(model, text);
	free(text);
	return make_step(model, name, STEP_USER);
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
	struct place place = place_at(model, id, index);
	const struct frame *frame = model_frame(model, place.frame);
	model_id name;
	char *text;

	if (frame->function || !frame->object || frame->file || frame->start)
		return site_exact_step(model, id, index);
	text = concat("[no name, in ", lbasename(model_frame_path(model, place.frame)), "]", NULL);
	name = model_add_string(model, text);
	free(text);
	return make_step(model, name, place.side);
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

static void json_cause(struct json *json, struct model *model, model_id id)
{
	const struct cause *cause = model_cause(model, id);
	const struct task *task = model_task(model, cause->task);

	if (!id)
		return;
	json_object(json, "cause");
	json_string(json, "via", model_string(model, cause->via));
	json_uint(json, "pid", task->pid);
	json_uint(json, "tid", task->tid);
	json_string(json, "comm", model_string(model, task->comm));
	json_uint(json, "count", cause->count);
	json_bool(json, "skips", cause->skips);
	json_stacks(json, model, cause->kernel, cause->user, cause->cause);
	json_object_end(json);
}

void json_stacks(struct json *json, struct model *model, model_id kernel, model_id user,
		 model_id cause)
{
	const char *flags[STACK_FLAGS_MAX];
	size_t count = stack_flag_names(model, kernel, user, flags);

	json_frames(json, "kernel", model, kernel);
	json_frames(json, "user", model, user);
	json_array(json, "flags");
	for (size_t i = 0; i < count; i++)
		json_string(json, NULL, flags[i]);
	json_array_end(json);
	json_cause(json, model, cause);
}
