// SPDX-License-Identifier: GPL-2.0-only
/* A report as one JSON object; docs/reports.md lists its keys. */
#include "tools/output/report/report.h"

#define put_number(key, value) printf(", \"" key "\": %" PRIu64, (uint64_t)(value))

static void put_member(const char *key, const char *text)
{
	printf(", \"%s\": ", key);
	put_json(stdout, text);
}

/* Without --by, a row's event and process stand beside it. */
static void put_site(struct model *model, model_id id, bool is_by)
{
	const struct site *site = model_site(model, id);
	const char *separator = "";
	const struct label *label;

	fputs(", \"by\": {", stdout);
	model_for_each_label(label, model, site->labels) {
		const char *key = model_string(model, label->key);

		if (!is_by && (!strcmp(key, "event") || !strcmp(key, "comm")))
			continue;
		fputs(separator, stdout);
		put_json(stdout, key);
		fputs(": ", stdout);
		put_json(stdout, model_string(model, label->text));
		separator = ", ";
	}
	putchar('}');
	if (!is_by) {
		put_member("event", model_site_text(model, id, "event"));
		put_member("comm", model_site_text(model, id, "comm"));
	}
	fputs(", ", stdout);
	put_json_stacks(stdout, model, site->kernel, site->user);
	if (site->waker) {
		fputs(", \"waker\": {\"comm\": ", stdout);
		put_json(stdout, model_site_text(model, site->waker, "comm"));
		fputs(", ", stdout);
		put_json_stacks(stdout, model, model_site(model, site->waker)->kernel, model_site(model, site->waker)->user);
		putchar('}');
	}
}

static void put_percentiles(const struct histogram *histogram)
{
	put_number("p50", histogram_percentile(histogram, 50));
	put_number("p99", histogram_percentile(histogram, 99));
	put_number("max", histogram_percentile(histogram, 100));
}

static void put_instances(struct model *model, const char *key, const struct slowest *slowest)
{
	printf(", \"%s\": [", key);
	for (const struct instance *instance = slowest->at; instance < slowest->at + slowest->count; instance++) {
		printf("%s\n  {\"time\": %" PRIu64, instance == slowest->at ? "" : ",", instance->time);
		put_number("latency", instance->ns);
		put_number("cpu", instance->cpu);
		put_number("tid", model_task(model, instance->task)->tid);
		put_site(model, instance->site, false);
		putchar('}');
	}
	putchar(']');
}

static void put_pairs(struct model *model, const struct latency *latency)
{
	uint64_t uncertain = 0;

	fputs(", \"pairs\": [", stdout);
	for (size_t i = 0; i < latency->presets.count; i++) {
		const struct latency_kind *kind = &latency->kinds[i];

		printf("%s\n {\"count\": %" PRIu64, i ? "," : "", kind->histogram.count);
		put_member("preset", latency->presets.at[i]->name);
		put_number("total", kind->total);
		put_percentiles(&kind->histogram);
		put_number("uncertain", kind->outcomes[PAIR_UNCERTAIN]);
		put_number("open", kind->outcomes[PAIR_OPEN]);
		put_number("unended", kind->outcomes[PAIR_ABANDONED]);
		put_number("unbegun", kind->outcomes[PAIR_UNBEGUN]);
		put_instances(model, "slowest", &kind->slowest);
		put_instances(model, "longest_open", &kind->open);
		putchar('}');
		uncertain += kind->outcomes[PAIR_UNCERTAIN];
	}
	putchar(']');
	put_number("uncertain", uncertain);
}

static void put_row(const struct report *report, const struct profile_row *row)
{
	printf("\n {\"weight\": %" PRIu64, row->weight);
	put_number("count", row->count);
	put_site(report->profile.model, row->site, report->profile.by);
	if (report->details->kind == OF_PAIRS)
		put_percentiles(&row->latencies);
	if (report->details->kind == OF_LEAKS) {
		put_member("allocator", allocator_names[row->kind]);
		put_number("requested", row->requested);
		put_number("freed", row->made - row->count);
		put_number("oldest", row->oldest);
		put_number("youngest", row->youngest);
		printf(", \"cache\": %s", row->is_cache ? "true" : "false");
	}
	putchar('}');
}

void report_json(const struct report *report)
{
	const struct profile *profile = &report->profile;
	const struct details *details = report->details;

	printf("{\"events\": %" PRIu64, details->events);
	put_number("lost", profile->lost);
	printf(", \"complete\": %s", profile->damaged ? "false" : "true");
	put_number("weight", profile->weight);
	put_member("unit", weight_unit(profile));
	put_number("stacks", profile->rows.count);
	if (details->kind == OF_PAIRS)
		put_pairs(profile->model, &details->latency);
	if (details->kind == OF_LEAKS) {
		put_number("uncertain", details->leaks.uncertain.count);
		put_number("uncertain_bytes", details->leaks.uncertain.bytes);
		put_number("cache_bytes", details->leaks.caches.bytes);
	}
	if (details->kind == OF_ERRORS)
		put_number("uncertain", details->uncertain_errors);
	if (details->kind == OF_WAITS)
		put_number("idle", details->idle.ns);
	fputs(", \"rows\": [", stdout);
	for (size_t i = 0; i < profile->rows.count && i < report->top && !ferror(stdout); i++) {
		fputs(i ? "," : "", stdout);
		put_row(report, &profile->rows.at[i]);
	}
	puts("]}");
}

void report_object_json(const struct report *report)
{
	const struct object_history *object = &report->object;
	struct model *model = report->profile.model;
	const char *separator = "";

	printf("{\"events\": %" PRIu64, report->details->events);
	put_number("lost", object->lost);
	fputs(", \"rows\": [", stdout);
	for (size_t i = object->events.count > report->top ? object->events.count - report->top : 0; i < object->events.count; i++) {
		const struct object_event *event = &object->events.at[i];
		const struct task *task = model_task(model, event->sample.task);

		if (event->sample.lost)
			continue;
		printf("%s\n {\"weight\": %" PRIu64 ", \"count\": 1, \"by\": {}", separator, event->bytes);
		put_number("time", event->sample.time);
		put_member("action", event->is_free ? "free" : "alloc");
		put_member("address", short_text("%#" PRIx64, event->start));
		put_member("allocator", allocator_names[event->allocator]);
		put_member("event", model_event_name(model, event->sample.format));
		put_member("comm", model_string(model, task->comm));
		put_number("tid", task->tid);
		printf(", \"guess\": %s, ", event->is_guess ? "true" : "false");
		put_json_stacks(stdout, model, event->sample.kernel, event->sample.user);
		putchar('}');
		separator = ",";
	}
	puts("]}");
}

static void put_task(const struct model *model, model_id id)
{
	put_number("tid", model_task(model, id)->tid);
	put_member("comm", model_string(model, model_task(model, id)->comm));
}

static void put_link(struct model *model, const struct link *link);

static void put_stretch(struct model *model, const struct stretch *stretch)
{
	static const char *const states[] = { "unknown", "running", "runnable", "blocked", "unborn" };
	const struct cause *cause = &stretch->waker;

	printf("\n {\"weight\": %" PRIu64, stretch->ns);
	put_number("count", stretch->count);
	printf(", \"by\": {\"state\": \"%s\"}, \"uncertain\": %s, \"before_trace\": %s, ", states[stretch->state],
	       stretch->is_uncertain ? "true" : "false", stretch->began_unseen && !stretch->is_uncertain ? "true" : "false");
	put_json_stacks(stdout, model, stretch->kernel, stretch->user);
	fputs(", \"holders\": [", stdout);
	vector_for_each(holder, &stretch->holders) {
		printf("%s{\"weight\": %" PRIu64, holder == stretch->holders.at ? "" : ", ", holder->ns);
		put_task(model, holder->task);
		putchar('}');
	}
	fputs("], \"wakers\": [", stdout);
	for (const struct actor *actor = cause->at; actor < cause->at + cause->count; actor++) {
		printf("%s\n  {\"time\": %" PRIu64, actor == cause->at ? "" : ",", actor->time);
		put_number("cpu", actor->cpu);
		put_member("kind", handler_names[actor->handler]);
		put_member("name", model_string(model, actor->name));
		if (actor->tid)
			put_task(model, actor->task);
		fputs(", ", stdout);
		put_json_stacks(stdout, model, actor->kernel, actor->user);
		putchar('}');
	}
	putchar(']');
	if (stretch->next) {
		fputs(", \"next\": {", stdout);
		put_link(model, stretch->next);
		putchar('}');
	}
	putchar('}');
}

static void put_link(struct model *model, const struct link *link)
{
	printf("\"time\": %" PRIu64, link->from);
	put_number("weight", link->to - link->from);
	put_task(model, link->task);
	fputs(", \"rows\": [", stdout);
	vector_for_each(stretch, &link->stretches) {
		fputs(stretch == link->stretches.at ? "" : ",", stdout);
		put_stretch(model, stretch);
	}
	putchar(']');
}

void report_why_json(const struct report *report)
{
	const struct why *why = &report->why;

	printf("{\"events\": %" PRIu64, why->events);
	put_number("lost", why->lost);
	put_member("unit", "nanoseconds");
	put_member("stall", why->name ? "pair" : "sleep");
	put_member("name", why->name ?: "");
	printf(", \"open\": %s, ", why->is_open ? "true" : "false");
	put_link(report->profile.model, &why->stall);
	puts("}");
}
