// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/calls/calls.h"
#include "tools/trace/preset.h"

/* Times are shown, and so typed, in whole microseconds. */
#define TIME_SLACK 999
/* A tree with fewer paths may have no function that does next to nothing. */
#define PATHS_FOR_COST 64

static uint32_t path_of(struct calls_answer *calls, uint32_t parent, model_id frame)
{
	uint64_t *index = map_at(&calls->path_index, (uint64_t)parent << 32 | model_index(frame));

	if (!*index) {
		*index = vector_push(&calls->paths, (struct call_path) {
			.frame = frame, .parent = parent,
			.level = parent ? calls->paths.at[parent].level + 1 : 0,
		});
		vector_push(&calls->paths.at[parent].children, *index);
	}
	return *index;
}

/* A row's stack is the path, and then that of the root, which begins with the root itself. */
static size_t add_row(struct calls_answer *calls, uint32_t index, const struct sample *root)
{
	struct profile *profile = &calls->analysis.profile;
	const struct stack *outer = model_stack(profile->model, root->kernel);
	size_t depth = model_depth(profile->model, root->kernel), count = 0;
	const struct call_path *path = &calls->paths.at[index];
	struct sample sample = *root;
	model_id frames[SR_DEPTH_MAX];

	for (; (path->parent || !depth) && path != calls->paths.at && count < SR_DEPTH_MAX;
	     path = &calls->paths.at[path->parent])
		frames[count++] = path->frame;
	for (size_t i = 0; i < depth && count < SR_DEPTH_MAX; i++)
		frames[count++] = outer->frames[i];
	sample.kernel = model_add_stack(profile->model, outer->flags, frames, count);
	return profile_row(profile, &sample, 0, 0) - profile->rows.at;
}

/* The shortest call does nothing, and nothing is done between the two that are closest. */
static void measure_cost(struct calls_answer *calls, const struct call_tree *tree)
{
	for (size_t i = 1; i < tree->calls.count; i++) {
		const struct call *call = &tree->calls.at[i], *last = call - 1;

		if (!call->descendants)
			calls->cost_within = MIN(calls->cost_within, call->ns);
		if (last->level == call->level && call->began >= last->sample.time)
			calls->cost_between = MIN(calls->cost_between,
						  call->began - last->sample.time);
	}
}

static void add_tree(struct calls_answer *calls, const struct call_tree *tree)
{
	const struct sample *root = &tree->calls.at->sample;
	struct profile *profile = &calls->analysis.profile;
	uint32_t *paths = xcalloc(tree->calls.count, sizeof(*paths));
	model_id site = profile_row(profile, root, 0, 0)->key;

	for (size_t i = 0; i < tree->calls.count; i++) {
		const struct call *call = &tree->calls.at[i];
		struct call_path *path;
		uint64_t *row;

		paths[i] = path_of(calls, i ? paths[call->parent] : 0, call->frame);
		path = &calls->paths.at[paths[i]];
		path->count++;
		add_weight(&path->ns, call->ns);
		add_weight(&path->self, call->self);
		path->descendants += call->descendants;
		row = map_at(&calls->rows, (uint64_t)paths[i] << 32 | model_index(site));
		*row = *row ?: 1 + add_row(calls, paths[i], root);
		profile_count(profile, &profile->rows.at[*row - 1], call->self, call->began,
			      root->task);
	}
	calls->paths.at->count++;
	add_weight(&calls->paths.at->ns, tree->calls.at->ns);
	calls->paths.at->descendants += tree->calls.count - 1;
	free(paths);
}

/* Of several that were under way at that time, it is the one that began last. */
static bool is_chosen(const struct calls_answer *calls, const struct call *root)
{
	uint64_t at = selection_time(calls->analysis.input->selection, calls->at);
	const struct call *chosen = calls->chosen.calls.count ? calls->chosen.calls.at : NULL;

	if (!calls->at.ns)
		return !chosen || root->ns > chosen->ns;
	return root->began <= at + TIME_SLACK && at <= root->sample.time &&
	       (!chosen || root->began > chosen->began);
}

static void take_tree(struct call_tree *tree, void *argument)
{
	struct calls_answer *calls = argument;
	struct call_tree old = calls->chosen;

	measure_cost(calls, tree);
	if (!input_selects(calls->analysis.input, &tree->calls.at->sample, NULL))
		return;
	if (!calls->at.ns)
		add_tree(calls, tree);
	if (is_chosen(calls, tree->calls.at)) {
		calls->chosen = *tree;
		*tree = old;
	}
}

static void calls_free(struct analysis *analysis)
{
	struct calls_answer *calls = calls_of(analysis);

	vector_for_each(path, &calls->paths)
		free(path->children.at);
	free(calls->paths.at);
	map_clear(&calls->path_index);
	call_tree_free(&calls->chosen);
	*calls = (struct calls_answer) { .analysis = calls->analysis, .at = calls->at };
}

static void calls_begin(struct analysis *analysis)
{
	struct calls_answer *calls = calls_of(analysis);

	calls_free(analysis);
	analysis->profile.is_time = true;
	calls->reader = (struct call_reader) {
		.input = analysis->input, .event = CALL_EVENT, .deliver = take_tree,
		.argument = calls,
	};
	calls->cost_within = calls->cost_between = UINT64_MAX;
	vector_push(&calls->paths, (struct call_path) { 0 });
}

static void calls_feed(struct analysis *analysis, const struct sample *sample)
{
	if (sample->lost && input_selects(analysis->input, sample, NULL))
		analysis->profile.lost += sample->lost;
	call_reader_feed(&calls_of(analysis)->reader, sample);
}

static int heaviest_first(const void *left, const void *right, void *argument)
{
	const struct call_path *paths = argument;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return compare_values(paths[b].ns, paths[a].ns) ?: compare_values(a, b);
}

static void calls_finish(struct analysis *analysis)
{
	struct calls_answer *calls = calls_of(analysis);

	call_reader_finish(&calls->reader);
	if (!input_has_event(analysis->input, CALL_EVENT))
		die("the trace follows no calls; record it with --calls FUNCTION");
	if (calls->at.ns && calls->chosen.calls.count)
		add_tree(calls, &calls->chosen);
	else if (calls->at.ns && analysis->input->is_at_end)
		die("no whole call was under way at that time; \"report --calls\" gives that of "
		    "the slowest, and \"script --where 'depth == 0'\" the end of each");
	map_clear(&calls->rows);
	if (calls->cost_between == UINT64_MAX || calls->paths.count < PATHS_FOR_COST)
		calls->cost_within = calls->cost_between = 0;
	vector_for_each(path, &calls->paths) {
		if (path->children.count)
			qsort_r(path->children.at, path->children.count, sizeof(*path->children.at),
				heaviest_first, calls->paths.at);
	}
}

static bool is_time(const char *word)
{
	return *word == '@';
}

static void take_time(void *target, const char *value)
{
	char *text = trimmed(value ?: "", strlen(value ?: ""));
	struct calls_answer *calls = target;

	if (*text && *text != '@')
		die_usage("--calls takes only a time here, after an @; to choose among several "
			  "roots, use --where 'function == NAME'");
	calls->at.relative = *text && text[1] == '+';
	if (*text)
		calls->at.ns = parse_time("--calls", text + 1 + calls->at.relative) ?: 1;
	free(text);
}

static const struct option_spec calls_options[] = {
	{
		.name = "calls", .value = "@TIME", .is_value = is_time, .take = take_time,
		.help = "the tree of calls added up, and the slowest; or the one at that time",
	},
	{ 0 }
};

const struct analysis_ops calls_analysis = {
	.options = calls_options,
	.size = sizeof(struct calls_answer),
	.rereads = true,
	.joins_events = true,
	.derives_rows = true,
	.begin = calls_begin,
	.feed = calls_feed,
	.finish = calls_finish,
	.free = calls_free,
};
