// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/report/report.h"
#include "tools/util/values.h"

double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

const char *weight_text(const struct profile *profile, uint64_t weight)
{
	return profile->is_time ? short_text("%.3f ms", (double)weight / NS_PER_MS) :
				    short_text("%" PRIu64, weight);
}

void print_step(const struct model *model, uint64_t step)
{
	static const char *const sides[] = { "", "[u] ", "[k] " };

	fputs(sides[step_side(step)], stdout);
	put_text(stdout, step_name(model, step));
	putchar('\n');
}

void print_left_out(const struct report *report, size_t count, const char *what)
{
	if (count > report->top)
		printf("\n%zu more %s; --top 0 shows them all\n", count - report->top, what);
}

static void print_stack(struct model *model, model_id id, const char *side)
{
	const struct stack *stack = model_stack(model, id);

	for (size_t i = 0, depth = model_depth(model, id); i < depth; i++) {
		const struct frame *frame = model_frame(model, stack->frames[i]);
		const char *file = lbasename(model_string(model, model_object(model, frame->object)->path));

		fputs(side, stdout);
		put_text(stdout, frame_title(model, stack->frames[i]));
		if (frame->function && strcmp(file, KERNEL_OBJECT)) {
			fputs("  ", stdout);
			put_text(stdout, frame->inlined ? "(inlined)" : file);
		}
		putchar('\n');
	}
	if (stack->flags & SR_STACK_TRUNCATED)
		puts("        ... cut at the depth limit");
	if (stack->flags & SR_STACK_INCOMPLETE)
		puts("        ... could not be followed further");
}

void print_stacks(struct model *model, model_id kernel, model_id user)
{
	print_stack(model, kernel, "    [k] ");
	print_stack(model, user, "    [u] ");
}

static void print_task(struct model *model, model_id site)
{
	put_text(stdout, model_site_text(model, site, "comm"));
	putchar('\n');
	print_stacks(model, model_site(model, site)->kernel, model_site(model, site)->user);
}

void print_site(struct model *model, model_id site)
{
	const struct label *label;
	const char *separator = "";

	model_for_each_label(label, model, model_site(model, site)->labels) {
		fputs(separator, stdout);
		put_text(stdout, model_string(model, label->text));
		separator = "  ";
	}
	putchar('\n');
	print_stacks(model, model_site(model, site)->kernel, model_site(model, site)->user);
	if (model_site(model, site)->waker) {
		fputs("  woken by ", stdout);
		print_task(model, model_site(model, site)->waker);
	}
}

void print_uncertain(const struct details *details, FILE *out)
{
	const struct amount *leaks = &details->leaks.uncertain;
	uint64_t pairs = 0;

	for (size_t i = 0; details->kind == OF_PAIRS && i < details->latency.presets.count; i++)
		pairs += details->latency.kinds[i].outcomes[PAIR_UNCERTAIN];
	if (pairs)
		fprintf(out, "%" PRIu64 " more are uncertain and left out: events were lost while they were open. A larger --buffer loses fewer.\n",
			pairs);
	if (details->uncertain_errors)
		fprintf(out, "%" PRIu64 " more are uncertain and left out: their calls began unseen, and so may the errors have. \"script\" shows them.\n",
			details->uncertain_errors);
	if (details->idle.count)
		fprintf(out, "%s in %" PRIu64 " more are left out: they are kernel threads that waited for work. --idle adds them.\n",
			human_time(details->idle.ns), details->idle.count);
	if (details->kind == OF_LEAKS && leaks->count)
		fprintf(out, "%s in %" PRIu64 " more are uncertain and left out: their frees may be among the lost events. A larger --buffer loses fewer.\n",
			human_size(leaks->bytes), leaks->count);
}

void print_summary(const struct profile *profile, const struct details *details, const char *title)
{
	static const char *const nouns[] = { "events", "waits", "pairs", "allocations", "errors" };

	printf("%s%" PRIu64 " %s, %" PRIu64 " lost, %zu distinct stacks; %.1f%% cut, %.1f%% incomplete",
	       title, profile->events, nouns[details->kind], profile->lost,
	       profile->rows.count, percent(profile->truncated, profile->events),
	       percent(profile->incomplete, profile->events));
	if (profile->weighed_by) {
		printf("; %s ", weight_text(profile, profile->weight));
		put_text(stdout, details->kind == OF_WAITS ? "blocked" : details->kind == OF_LEAKS ? "bytes leaked" : profile->weighed_by);
	}
	puts(profile->damaged ? "; part of the file is missing" : "");
	print_uncertain(details, stdout);
}
