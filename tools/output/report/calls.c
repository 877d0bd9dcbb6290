// SPDX-License-Identifier: GPL-2.0-only
/* The calls beneath a function: added up by path, and then one of them call by call. */
#include "tools/analysis/calls/calls.h"
#include "tools/output/fold.h"
#include "tools/output/report/report.h"
#include "tools/trace/fields/meaning.h"
#include "tools/trace/preset.h"

#define NAME_COLUMNS	52
/* Unless all are asked for, a line has to stand for a 50th of its root's time. */
#define SHARES		50
/* A call with no more callees than this is shown whole. */
#define SHORT_TREE	40
/* A smaller share of the hooks' own cost is not worth a mention. */
#define OURS_PERCENT	20

/* Returns by how many columns it is too long. */
static int print_name(const struct report *report, model_id frame, uint32_t level)
{
	const char *name = model_frame_name(report->profile->model, frame);
	int room = NAME_COLUMNS - 2 * (int)MIN(level, NAME_COLUMNS) - (int)strlen(name);

	printf("%*s", 2 * (int)MIN(level, SR_DEPTH_MAX), "");
	put_text(stdout, name);
	printf("%*s", MAX(room, 0), "");
	return MAX(-room, 0);
}

static void print_shares(const struct calls_answer *calls, uint64_t ns, uint64_t self,
			 uint64_t count, uint64_t descendants)
{
	double ours = percent(MIN(calls_own_cost(calls, count, descendants), ns), ns);

	if (descendants)
		printf("  self %2.0f%%", percent(self, ns));
	if (ours >= OURS_PERCENT)
		printf("%s  hooks %2.0f%%", descendants ? "" : "          ", ours);
}

static void print_others(uint32_t level, uint64_t count, const char *what, uint64_t ns)
{
	if (count)
		printf("%*s%-*s %18s\n", 2 * (int)MIN(level, SR_DEPTH_MAX), "",
		       MAX(NAME_COLUMNS + 6 - 2 * (int)MIN(level, NAME_COLUMNS), 0),
		       short_text("... %" PRIu64 " %s%s", count, what, count == 1 ? "" : "s"),
		       human_time(ns));
}

static void print_path(const struct report *report, const struct call_path *path, uint64_t least)
{
	const struct calls_answer *calls = calls_of(report->analysis);
	int excess = print_name(report, path->frame, path->level);
	uint64_t others = 0, ns = 0;

	printf(" %*" PRIu64 " %-5s %9s", MAX(8 - excess, 0), path->count,
	       path->level ? "" : path->count == 1 ? "call" : "calls", human_time(path->ns));
	print_shares(calls, path->ns, path->self, path->count, path->descendants);
	putchar('\n');
	vector_for_each(index, &path->children) {
		const struct call_path *child = &calls->paths.at[*index];

		if (child->ns >= least && (size_t)(index - path->children.at) < report->top &&
		    child->level < SR_DEPTH_MAX && !ferror(stdout)) {
			print_path(report, child, least);
		} else {
			others++;
			ns += child->ns;
		}
	}
	if (ns >= least)
		print_others(path->level + 1, others, "other function", ns);
}

static void print_result(const struct report *report, const struct call *call)
{
	struct fields *fields = report->profile->fields;
	struct meaning result = meaning_of(fields, call->sample.format, "ret");
	char *text = result.field ? meaning_text(fields, &result, &call->sample) : NULL;

	if (text) {
		fputs("  = ", stdout);
		put_text(stdout, text);
	}
	free(text);
}

static void print_call(const struct report *report, const struct call *call, uint64_t least)
{
	const struct call *end = call + call->descendants + 1;
	int excess = print_name(report, call->frame, call->level);
	uint64_t others = 0, ns = 0;

	printf(" %*s", MAX(24 - excess, 0), human_time(call->ns));
	print_result(report, call);
	putchar('\n');
	for (const struct call *child = call + 1; child < end && !ferror(stdout);
	     child += child->descendants + 1) {
		if (child->ns < least || child->level >= SR_DEPTH_MAX) {
			others += child->descendants + 1;
			ns += child->ns;
			continue;
		}
		if (ns >= least)
			print_others(child->level, others, "shorter call", ns);
		others = ns = 0;
		print_call(report, child, least);
	}
	if (ns >= least)
		print_others(call->level + 1, others, "shorter call", ns);
}

static void print_chosen(const struct report *report)
{
	const struct calls_answer *calls = calls_of(report->analysis);
	const struct call *root = calls->chosen.calls.at;
	struct model *model = report->profile->model;
	const struct task *task = model_task(model, root->sample.task);
	bool is_whole = report->top == SIZE_MAX || calls->at.ns || root->descendants <= SHORT_TREE;

	printf("\n%s took %s, from %s in ", calls->at.ns ? "That call" : "The slowest",
	       human_time(root->ns), timestamp_text(root->began));
	put_text(stdout, model_string(model, task->comm));
	printf(" %" PRIu64 ", and made %u call%s\n", task->tid, root->descendants,
	       root->descendants == 1 ? "" : "s");
	print_folded(model, MODEL_ADD(model, KIND_SITE, site, .kernel = root->sample.kernel,
				      .user = root->sample.user, .cause = root->sample.cause),
		     (struct neighbours) { 0 }, 4);
	putchar('\n');
	print_call(report, root, is_whole ? 0 : root->ns / SHARES);
	if (!is_whole)
		printf("\nWhat took under %d%% is left out. --top 0 shows all, and --calls @%s all "
		       "of this one.\n", 100 / SHARES, timestamp_text(root->began + root->ns / 2));
}

static void print_calls(const struct report *report)
{
	const struct calls_answer *calls = calls_of(report->analysis);
	const struct call_path *all = calls->paths.at;

	if (report->profile->by) {
		report_brief(report);
		return;
	}
	printf("%" PRIu64 " call%s took %s, and made %" PRIu64 " more\n", all->count,
	       all->count == 1 ? "" : "s", human_time(all->ns), all->descendants);
	print_losses(report->profile, "some calls may be missing");
	print_uncertain(report, stdout);
	if (!all->count) {
		puts("Only a call that begins and returns while it is recorded is seen. "
		     HUNG_ADVICE);
		return;
	}
	if (calls->cost_within)
		printf("The hooks add at least %s to each call's own time, and %s to its caller's: "
		       "%.0f%% of the total.\n", human_time(calls->cost_within),
		       human_time(calls->cost_within + calls->cost_between),
		       percent(MIN(calls_own_cost(calls, all->count, all->descendants), all->ns),
			       all->ns));
	else
		puts("These times include the hooks' own cost; a larger tree would tell how much.");
	for (size_t i = 0; i < all->children.count && !calls->at.ns; i++) {
		const struct call_path *root = &calls->paths.at[all->children.at[i]];

		putchar('\n');
		print_path(report, root, report->top == SIZE_MAX ? 0 : root->ns / SHARES);
	}
	print_chosen(report);
}

static void print_left_out_calls(const struct analysis *analysis, FILE *out)
{
	const struct call_reader *reader = &calls_of(analysis)->reader;

	if (reader->uncertain)
		fprintf(out, "%" PRIu64 " more are uncertain and left out, since part of their "
			"time was not seen.%s\n", reader->uncertain,
			why_unseen(&analysis->profile));
	if (reader->rootless)
		fprintf(out, "%" PRIu64 " calls beneath one whose return is not in the trace are "
			"left out.\n", reader->rootless);
}

static void json_path(struct json *json, const struct report *report, const struct call_path *path)
{
	if (path->parent)
		json_path(json, report, &calls_of(report->analysis)->paths.at[path->parent]);
	json_string(json, NULL, model_frame_name(report->profile->model, path->frame));
}

/* Each row comes after its caller's, and the heaviest first. */
static void json_paths(struct json *json, const struct report *report,
		       const struct call_path *parent)
{
	const struct calls_answer *calls = calls_of(report->analysis);

	for (size_t i = 0; i < parent->children.count && i < report->top &&
	     parent->level < SR_DEPTH_MAX && !ferror(json->out); i++) {
		const struct call_path *path = &calls->paths.at[parent->children.at[i]];

		json_break(json, 1);
		json_object(json, NULL);
		json_array(json, "path");
		json_path(json, report, path);
		json_array_end(json);
		json_uint(json, "count", path->count);
		json_uint(json, "weight", path->ns);
		json_uint(json, "self", path->self);
		json_uint(json, "hooks",
			  MIN(calls_own_cost(calls, path->count, path->descendants), path->ns));
		json_object_end(json);
		json_paths(json, report, path);
	}
}

static void json_chosen(struct json *json, const struct report *report,
			const struct call_tree *tree)
{
	const struct sample *root = &tree->calls.at->sample;
	struct fields *fields = report->profile->fields;
	struct model *model = fields->model;

	json_object(json, "slowest");
	json_uint(json, "tid", model_task(model, root->task)->tid);
	json_string(json, "comm", model_string(model, model_task(model, root->task)->comm));
	json_stacks(json, model, root->kernel, root->user, root->cause);
	json_array(json, "calls");
	vector_for_each(call, &tree->calls) {
		struct meaning result = meaning_of(fields, call->sample.format, "ret");
		char *text = result.field ? meaning_text(fields, &result, &call->sample) : NULL;

		json_break(json, 2);
		json_object(json, NULL);
		json_string(json, "function", model_frame_name(model, call->frame));
		json_uint(json, "depth", call->level);
		json_uint(json, "time", call->began);
		json_uint(json, "weight", call->ns);
		if (text)
			json_string(json, "result", text);
		json_object_end(json);
		free(text);
	}
	json_array_end(json);
	json_object_end(json);
}

static void json_calls(struct json *json, const struct report *report)
{
	const struct calls_answer *calls = calls_of(report->analysis);

	if (report->profile->by) {
		json_rows(json, report);
		return;
	}
	json_uint(json, "events", report->analysis->input->events);
	json_uint(json, "lost", report->profile->lost);
	json_bool(json, "complete", !report->profile->damaged);
	json_uint(json, "weight", calls->paths.at->ns);
	json_string(json, "unit", weight_unit(report->profile));
	json_uint(json, "uncertain", calls->reader.uncertain);
	json_array(json, "rows");
	json_paths(json, report, calls->paths.at);
	json_array_end(json);
	if (calls->chosen.calls.count)
		json_chosen(json, report, &calls->chosen);
}

static const struct row_style call_rows = {
	.noun = "calls",
	.weight = "calls",
	.total = "in them",
	.heading = "SELF",
	.hides_event = true,
	.print_left_out = print_left_out_calls,
};

static bool is_purpose(const struct input *input)
{
	return presets_have(input->merge.presets, CALLS_PRESET);
}

const struct report_kind calls_report = {
	.analysis = &calls_analysis,
	.top = 12,
	.json_top = SIZE_MAX,
	.is_purpose = is_purpose,
	.rank = 6,
	.print = print_calls,
	.print_json = json_calls,
	.rows = &call_rows,
};
