// SPDX-License-Identifier: GPL-2.0-only
/* A stall and its waker chain, as text and as JSON. */
#include "tools/analysis/sched/why.h"
#include "tools/output/fold.h"
#include "tools/output/report/report.h"
#include "tools/util/values.h"

#define INDENT		14
#define HOLDERS_SHOWN	3
/* Unless all are asked for: the least stretch that has stacks, and how many links do. */
#define STACKS_PERCENT	20
#define LINKS_OPENED	4

static void print_task(const struct model *model, model_id id)
{
	const struct task *task = model_task(model, id);

	put_text(stdout, model_string(model, task->comm));
	printf(" %" PRIu64, task->tid);
}

static void print_handler(const struct model *model, const struct actor *actor)
{
	printf(actor->name ? "%s " : "%s", handler_names[actor->handler]);
	put_text(stdout, model_string(model, actor->name));
}

static void print_actor(const struct model *model, const struct actor *actor)
{
	/* A work item can run in a softirq too. */
	if (actor->handler == IN_THREAD || actor->tid)
		print_task(model, actor->task);
	fputs(actor->handler != IN_THREAD && actor->tid ? ", in " : "", stdout);
	if (actor->handler != IN_THREAD)
		print_handler(model, actor);
}

static void print_two_stacks(struct model *model, model_id kernel, model_id user, int indent)
{
	print_folded(model, MODEL_ADD(model, KIND_SITE, site, .kernel = kernel, .user = user),
		     (struct neighbours) { 0 }, indent);
}

static bool is_own_timer(const struct link *link, const struct chain *chain)
{
	return chain->count > 1 && chain->at[0].handler == IN_TIMER &&
	       chain->at[1].tid == link->tid;
}

/* The actors between the first and the last only pass the wakeup on, so they get no stacks. */
static void print_cause(const struct report *report, const struct link *link,
			const struct stretch *stretch, bool with_stacks)
{
	static const char *const verbs[] = { [IN_SOFTIRQ] = "raised", [IN_TIMER] = "started",
					     [IN_WORK] = "queued" };
	struct model *model = report->profile->model;
	const struct chain *chain = &stretch->waker;

	for (const struct actor *actor = chain->at; actor < chain->at + chain->count; actor++) {
		bool is_sleeper = actor->tid == link->tid;
		bool is_end = actor == chain->at || actor + 1 == chain->at + chain->count;

		if (actor == chain->at)
			printf("%*s%s%s by ", INDENT, "", stretch->count > 1 ? "the longest "
			       "was " : "", stretch->state == STATE_UNBORN ? "made" : "woken");
		else
			printf("%*swhich was %s %s earlier by ", INDENT, "",
			       verbs[actor[-1].handler], human_time(actor[-1].time - actor->time));
		if (is_sleeper) {
			puts("the sleeper itself");
			return;
		}
		print_actor(model, actor);
		putchar('\n');
		if (report->top == SIZE_MAX ||
		    (with_stacks && is_end && !is_own_timer(link, chain)))
			print_two_stacks(model, actor->kernel, actor->user, INDENT + 2);
	}
}

static void print_holders(const struct model *model, const struct stretch *stretch)
{
	for (size_t i = 0; i < stretch->holders.count && i < HOLDERS_SHOWN; i++) {
		const struct holder *holder = &stretch->holders.at[i];

		if (i && holder->ns < stretch->ns / 20)
			break;
		fputs(i ? ", " : ", which had ", stdout);
		if (!holder->task)
			fputs("nothing else to do", stdout);
		else
			print_task(model, holder->task);
		printf(" (%.0f%%)", percent(holder->ns, stretch->ns));
	}
}

static const char *explain_break(const struct link *link, const struct stretch *stretch)
{
	if (stretch->is_uncertain)
		return "an earlier wakeup may be among the lost events";
	if (stretch->to == link->to)
		return "it was not woken in this time";
	return "its wakeup is not in the trace";
}

static void print_stretch(const struct report *report, const struct link *link,
			  const struct stretch *stretch, bool is_opened)
{
	static const char *const states[] = { "not known", "running", "waiting for a CPU",
					      "throttled: its cgroup had used up its CPU quota "
					      "(cpu.max)", "blocked", "not yet started" };
	double share = percent(stretch->ns, link->to - link->from);
	bool is_large = report->top == SIZE_MAX || share >= STACKS_PERCENT ||
			stretch == link->stretches.at;
	struct model *model = report->profile->model;

	printf("%12s %5.1f%%  %s", human_time(stretch->ns), share, states[stretch->state]);
	if (stretch->state == STATE_BLOCKED && stretch->count > 1)
		printf(" %" PRIu64 " times, for %s at most", stretch->count,
		       human_time(stretch->to - stretch->from));
	print_holders(model, stretch);
	if (stretch->is_uncertain)
		fputs("; uncertain, since events were lost meanwhile", stdout);
	else if (stretch->state == STATE_UNKNOWN)
		fputs(why_of(report->analysis)->sched.lacks_switches ? ": its switches are not in "
		      "the trace; --timeline has them all" : ": the trace begins too late to tell",
		      stdout);
	if (stretch->began_unseen && !stretch->is_uncertain)
		printf(" since before the trace began%s",
		       stretch->kernel || stretch->user ? "" : ", so where is not known");
	putchar('\n');
	if (!is_large || stretch->state < STATE_BLOCKED)
		return;
	if (is_opened)
		print_two_stacks(model, stretch->kernel, stretch->user, INDENT);
	print_cause(report, link, stretch, is_opened);
	if (!stretch->waker.count || stretch->is_uncertain)
		printf("%*sthe chain breaks here: %s\n", INDENT, "", explain_break(link, stretch));
}

static size_t count_links(const struct link *link)
{
	size_t count = 1;

	vector_for_each(stretch, &link->stretches)
		count += stretch->next ? count_links(stretch->next) : 0;
	return count;
}

/* The first link and the last few say most. */
static void print_link(const struct report *report, const struct link *link,
		       const struct link *waiter, size_t *left)
{
	bool is_opened = report->top == SIZE_MAX || --*left < LINKS_OPENED - 1 || !waiter;
	const struct model *model = report->profile->model;
	uint64_t rest = 0;

	putchar('\n');
	print_task(model, link->task);
	if (waiter) {
		printf(", in the %s that ", human_time(link->to - link->from));
		print_task(model, waiter->task);
		fputs(" waited for it", stdout);
	}
	puts(":");
	vector_for_each(stretch, &link->stretches) {
		if ((size_t)(stretch - link->stretches.at) < report->top || stretch->next)
			print_stretch(report, link, stretch, is_opened);
		else
			rest += stretch->ns;
	}
	if (rest)
		printf("%12s %5.1f%%  in other ways\n", human_time(rest),
		       percent(rest, link->to - link->from));
	vector_for_each(stretch, &link->stretches) {
		if (stretch->next)
			print_link(report, stretch->next, link, left);
	}
}

/* Prints the chain in one line, following each link's longest stretch. */
static void print_chain(const struct model *model, const struct link *link, bool is_first)
{
	const struct stretch *stretch = link->stretches.at;

	print_task(model, link->task);
	if (stretch->next || stretch->waker.count || stretch->state == STATE_RUNNING ||
	    stretch->state == STATE_RUNNABLE || stretch->state == STATE_THROTTLED)
		printf("%s%s %s", is_first ? "" : ", which", stretch->is_uncertain ? " perhaps" :
		       "", stretch->state == STATE_RUNNING ? "mostly ran" : "waited for ");
	if (stretch->next)
		print_chain(model, stretch->next, false);
	else if (stretch->waker.count)
		print_actor(model, stretch->waker.at);
	else if (stretch->state == STATE_RUNNABLE)
		fputs("a CPU", stdout);
	else if (stretch->state == STATE_THROTTLED)
		fputs("its cgroup's CPU quota", stdout);
}

static void print_why(const struct report *report)
{
	const struct why *why = why_of(report->analysis);
	const struct model *model = report->profile->model;
	size_t links = count_links(&why->stall);

	if (why->at.ns || why->at.relative)
		fputs("One", stdout);
	else
		fputs(why->name ? "The slowest" : "The longest", stdout);
	printf(" of the %s", why->name ? why->noun : "sleeps");
	fputs(why->name ? ": " : "", stdout);
	put_text(stdout, why->name ?: "");
	printf("%s %s from %s%s\n", why->name ? "," : ":",
	       human_time(why->stall.to - why->stall.from), timestamp_text(why->stall.from),
	       why->is_open ? ", and not over when the trace ends" : "");
	print_chain(model, &why->stall, true);
	putchar('\n');
	if (why->lost)
		printf("%" PRIu64 " events were lost, so a longer one may be missing. "
		       "A larger --buffer loses fewer.\n", why->lost);
	else if (report->profile->damaged)
		print_losses(report->profile, "a longer one may be missing");
	print_caveats(report->profile->caveats, stdout);
	print_link(report, &why->stall, NULL, &links);
}

static void json_task(struct json *json, const struct model *model, model_id id)
{
	json_uint(json, "tid", model_task(model, id)->tid);
	json_string(json, "comm", model_string(model, model_task(model, id)->comm));
}

static void json_wakers(struct json *json, struct model *model, const struct chain *chain)
{
	json_array(json, "wakers");
	for (const struct actor *actor = chain->at; actor < chain->at + chain->count; actor++) {
		json_break(json, 2);
		json_object(json, NULL);
		json_uint(json, "time", actor->time);
		json_uint(json, "cpu", actor->cpu);
		json_string(json, "kind", handler_names[actor->handler]);
		json_string(json, "name", model_string(model, actor->name));
		if (actor->tid)
			json_task(json, model, actor->task);
		json_stacks(json, model, actor->kernel, actor->user, 0);
		json_object_end(json);
	}
	json_array_end(json);
}

static void json_stretch(struct json *json, struct model *model, const struct stretch *stretch)
{
	json_uint(json, "weight", stretch->ns);
	json_uint(json, "count", stretch->count);
	json_object(json, "by");
	json_string(json, "state", thread_state_names[stretch->state]);
	json_object_end(json);
	json_bool(json, "uncertain", stretch->is_uncertain);
	json_bool(json, "before_trace", stretch->began_unseen && !stretch->is_uncertain);
	json_stacks(json, model, stretch->kernel, stretch->user, 0);
	json_array(json, "holders");
	vector_for_each(holder, &stretch->holders) {
		json_object(json, NULL);
		json_uint(json, "weight", holder->ns);
		json_task(json, model, holder->task);
		json_object_end(json);
	}
	json_array_end(json);
	json_wakers(json, model, &stretch->waker);
}

static void json_link(struct json *json, struct model *model, const struct link *link)
{
	json_uint(json, "time", link->from);
	json_uint(json, "weight", link->to - link->from);
	json_task(json, model, link->task);
	json_array(json, "rows");
	vector_for_each(stretch, &link->stretches) {
		json_break(json, 1);
		json_object(json, NULL);
		json_stretch(json, model, stretch);
		if (stretch->next) {
			json_object(json, "next");
			json_link(json, model, stretch->next);
			json_object_end(json);
		}
		json_object_end(json);
	}
	json_array_end(json);
}

static void json_why(struct json *json, const struct report *report)
{
	const struct why *why = why_of(report->analysis);

	json_uint(json, "events", why->events);
	json_uint(json, "lost", why->lost);
	json_string(json, "unit", "nanoseconds");
	json_string(json, "stall", why->name ? "pair" : "sleep");
	json_string(json, "name", why->name ?: "");
	json_bool(json, "open", why->is_open);
	json_link(json, report->profile->model, &why->stall);
}

static bool is_purpose(const struct input *input)
{
	return presets_have(input->merge.presets, TIMELINE_PRESET);
}

const struct report_kind why_report = {
	.analysis = &why_analysis,
	.top = 4,
	.is_purpose = is_purpose,
	.rank = 3,
	.print = print_why,
	.print_json = json_why,
};
