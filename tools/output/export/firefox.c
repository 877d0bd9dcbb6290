// SPDX-License-Identifier: GPL-2.0-only
/*
 * The Firefox Profiler's processed format, which has a weight for each sample. The profiler brings
 * this version of it up to date as it loads one. In it, each thread has tables of its own.
 *
 * Where it shows several threads as one, the profiler drops their weights. So the first thread
 * here has the samples of them all.
 */
#include "tools/output/export/export.h"

#define GECKO_VERSION		27
#define PROCESSED_VERSION	47

/* These are indexed by enum step_side. */
static const char *const categories[][2] = {
	{ "Other", "grey" }, { "User", "blue" }, { "Kernel", "orange" },
};

struct thread {
	const struct profile *profile;
	struct json *json;
	const struct moment *first, *end;
	uint64_t origin;
	bool is_all;
	struct numbering names, tree;
};

/* Writes a column that has the same in every row: a number, or else null or false. */
static void put_same(struct json *json, const char *key, size_t length, const char *value)
{
	json_array(json, key);
	for (size_t i = 0; i < length; i++)
		fprintf(json->out, i ? ",%s" : "%s", value);
	json_array_end(json);
}

static void put_indexes(struct json *json, const char *key, size_t length)
{
	json_array(json, key);
	for (size_t i = 0; i < length; i++)
		json_uint(json, NULL, i);
	json_array_end(json);
}

static void put_empty_table(struct json *json, const char *key, const char *const *columns)
{
	json_object(json, key);
	json_uint(json, "length", 0);
	for (; *columns; columns++)
		put_same(json, *columns, 0, "");
	json_object_end(json);
}

/* A real thread has its process's name already, unless the path begins in another's. */
static uint64_t stack_of(struct thread *thread, model_id site)
{
	struct model *model = thread->profile->model;
	size_t length = site_length(model, site);
	bool skips_process = length > 1 && !thread->is_all && !model_site(model, site)->cause;
	struct path path;

	path.count = 0;
	for (size_t i = skips_process; i < length; i++)
		path.steps[path.count++] = site_exact_step(model, site, i);
	return node_of(&thread->tree, &thread->names, path.steps, path.count);
}

static void put_samples(struct thread *thread)
{
	const struct profile *profile = thread->profile;
	struct json *json = thread->json;
	const struct moment *moment;
	struct map stacks = { 0 };

	json_object(json, "samples");
	json_uint(json, "length", thread->end - thread->first);
	json_string(json, "weightType", profile->is_time ? "tracing-ms" :
				       profile->is_bytes ? "bytes" : "samples");
	json_array(json, "stack");
	for (moment = thread->first; moment < thread->end; moment++) {
		uint64_t *stack = map_at(&stacks, moment->row);

		*stack = *stack ?: 1 + stack_of(thread, moment->row);
		json_uint(json, NULL, *stack - 1);
	}
	json_array_end(json);
	json_array(json, "time");
	for (moment = thread->first; moment < thread->end; moment++)
		json_ms(json, NULL, moment->from - thread->origin);
	json_array_end(json);
	json_array(json, "weight");
	for (moment = thread->first; moment < thread->end; moment++)
		(profile->is_time ? json_ms : json_uint)(json, NULL, moment->weight);
	json_array_end(json);
	json_object_end(json);
	map_clear(&stacks);
}

static void put_stacks(struct thread *thread)
{
	struct json *json = thread->json;

	json_object(json, "stackTable");
	json_uint(json, "length", thread->tree.entries.count);
	json_array(json, "prefix");
	vector_for_each(node, &thread->tree.entries) {
		if (*node >> 32)
			json_uint(json, NULL, (*node >> 32) - 1);
		else
			json_null(json, NULL);
	}
	json_array_end(json);
	json_array(json, "frame");
	vector_for_each(node, &thread->tree.entries)
		json_uint(json, NULL, (uint32_t)*node);
	json_array_end(json);
	json_array(json, "category");
	vector_for_each(node, &thread->tree.entries)
		json_uint(json, NULL, step_side(thread->names.entries.at[(uint32_t)*node]));
	json_array_end(json);
	put_same(json, "subcategory", thread->tree.entries.count, "0");
	json_object_end(json);
}

/* A frame, its function and that one's name all have the same number. */
static void put_frames(struct thread *thread)
{
	static const char *const frames[][2] = {
		{ "address", "-1" }, { "inlineDepth", "0" }, { "subcategory", "0" },
		{ "nativeSymbol", "null" }, { "innerWindowID", "0" }, { "implementation", "null" },
		{ "line", "null" }, { "column", "null" },
	}, *const functions[][2] = {
		{ "isJS", "false" }, { "relevantForJS", "false" }, { "resource", "-1" },
		{ "fileName", "null" }, { "lineNumber", "null" }, { "columnNumber", "null" },
	};
	size_t count = thread->names.entries.count;
	struct json *json = thread->json;

	json_object(json, "frameTable");
	json_uint(json, "length", count);
	put_indexes(json, "func", count);
	json_array(json, "category");
	vector_for_each(step, &thread->names.entries)
		json_uint(json, NULL, step_side(*step));
	json_array_end(json);
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		put_same(json, frames[i][0], count, frames[i][1]);
	json_object_end(json);

	json_object(json, "funcTable");
	json_uint(json, "length", count);
	put_indexes(json, "name", count);
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		put_same(json, functions[i][0], count, functions[i][1]);
	json_object_end(json);

	json_array(json, "stringArray");
	vector_for_each(step, &thread->names.entries)
		json_string(json, NULL, step_name(thread->profile->model, *step));
	json_array_end(json);
}

static void put_thread(struct thread *thread)
{
	const struct model *model = thread->profile->model;
	model_id id = thread->is_all ? 0 : thread->first->task;
	const struct task *task = model_task(model, id);
	const char *name = thread->is_all ? "All threads" : model_string(model, task->comm);
	struct json *json = thread->json;

	json_break(json, 0);
	json_object(json, NULL);
	json_string(json, "name", name);
	json_string(json, "processName", name);
	json_string(json, "processType", "default");
	json_string(json, "pid", short_text("%" PRIu64, task->pid));
	/* A thread that changes its name is another to the profiler, and needs another id. */
	json_string(json, "tid", short_text("%" PRIu64 ".%u", task->tid, model_index(id)));
	json_bool(json, "isMainThread", false);
	json_uint(json, "processStartupTime", 0);
	json_null(json, "processShutdownTime");
	json_uint(json, "registerTime", 0);
	json_null(json, "unregisterTime");
	put_same(json, "pausedRanges", 0, "");
	put_samples(thread);
	put_stacks(thread);
	put_frames(thread);
	put_empty_table(json, "markers", (const char *const []) {
		"data", "name", "startTime", "endTime", "phase", "category", NULL
	});
	put_empty_table(json, "resourceTable", (const char *const []) {
		"lib", "name", "host", "type", NULL
	});
	put_empty_table(json, "nativeSymbols", (const char *const []) {
		"libIndex", "address", "name", "functionSize", NULL
	});
	json_object_end(json);
	numbering_free(&thread->names);
	numbering_free(&thread->tree);
}

static void put_meta(struct json *json, const struct profile *profile)
{
	json_object(json, "meta");
	json_uint(json, "version", GECKO_VERSION);
	json_uint(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json_string(json, "product", profile->lost ?
		    short_text("stackring, with %" PRIu64 " events lost", profile->lost) :
		    "stackring");
	json_ms(json, "interval", profile->hz ? NS_PER_S / profile->hz : NS_PER_MS);
	json_ms(json, "startTime", profile->began);
	json_uint(json, "processType", 0);
	json_uint(json, "stackwalk", 1);
	json_bool(json, "symbolicated", true);
	json_bool(json, "symbolicationNotSupported", true);
	json_bool(json, "usesOnlyOneStackType", true);
	put_same(json, "markerSchema", 0, "");
	put_indexes(json, "initialSelectedThreads", 1);
	json_array(json, "categories");
	for (size_t i = 0; i < ARRAY_SIZE(categories); i++) {
		json_object(json, NULL);
		json_string(json, "name", categories[i][0]);
		json_string(json, "color", categories[i][1]);
		put_same(json, "subcategories", 1, "\"Other\"");
		json_object_end(json);
	}
	json_array_end(json);
	json_object_end(json);
}

static int by_time(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return compare_values(a->from, b->from) ?: compare_values(a->row, b->row) ?:
	       compare_values(a->task, b->task);
}

static int by_thread(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return compare_values(a->task, b->task) ?: by_time(a, b);
}

void export_firefox(const struct profile *profile, FILE *out)
{
	struct moments *moments = profile->moments;
	struct json json = { .out = out };
	const struct moment *end;
	uint64_t origin;

	if (!moments->list.count)
		die("the Firefox Profiler opens no empty profile; select what the trace has");
	vector_sort(&moments->list, by_time);
	origin = moments->list.at->from;
	end = moments->list.at + moments->list.count;
	json_object(&json, NULL);
	put_meta(&json, profile);
	put_same(&json, "libs", 0, "");
	json_array(&json, "threads");
	put_thread(&(struct thread) {
		.profile = profile, .json = &json, .first = moments->list.at, .end = end,
		.origin = origin, .is_all = true,
	});
	vector_sort(&moments->list, by_thread);
	for (const struct moment *first = moments->list.at, *next = first; first < end;
	     first = next) {
		while (next < end && next->task == first->task)
			next++;
		put_thread(&(struct thread) {
			.profile = profile, .json = &json, .first = first, .end = next,
			.origin = origin,
		});
	}
	json_array_end(&json);
	json_object_end(&json);
	json_finish(&json);
}
