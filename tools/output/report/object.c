// SPDX-License-Identifier: GPL-2.0-only
/* The history of one object. */
#include "tools/analysis/memory/object.h"
#include "tools/output/fold.h"
#include "tools/output/report/report.h"
#include "tools/util/values.h"

#define EARLIER_MAX		32
#define SLAB_CALLER_FRAMES	3	/* the allocator, perhaps a wrapper, and who asked */

static void print_actor(const struct model *model, const struct sample *sample)
{
	const struct task *task = model_task(model, sample->task);

	if (sample->context != SR_CONTEXT_TASK) {
		printf("an interrupt on CPU %u", sample->cpu);
		return;
	}
	put_text(stdout, model_string(model, task->comm));
	printf(" %" PRIu64, task->tid);
}

static void print_verdict(const struct object_history *object, const struct object_event *last)
{
	printf("%#" PRIx64 " %s %" PRIu64 " bytes into ", object->address,
	       last->is_guess ? "may be" : "is", object->address - last->start);
	if (last->bytes)
		printf("%" PRIu64 " bytes of %s", last->bytes, allocator_names[last->allocator]);
	else
		printf("an object of %s whose allocation is not in the trace",
		       allocator_names[last->allocator]);
	printf(", last %s at %s by ", last->is_free ? "freed" : "allocated",
	       timestamp_text(last->sample.time));
	print_actor(object->analysis.profile.model, &last->sample);
	putchar('\n');
	if (object->lost)
		printf("%" PRIu64 " events were lost, so this is uncertain: "
		       "its allocations and frees may be among them.\n", object->lost);
}

static void print_change(const struct model *model, const struct object_event *event)
{
	printf("%s  %s%s %#" PRIx64, timestamp_text(event->sample.time),
	       event->is_free ? "freed" : "allocated", event->is_deferred ? " after RCU" : "",
	       event->start);
	printf(event->bytes ? ", %" PRIu64 " bytes, by " : ", by ", event->bytes);
	print_actor(model, &event->sample);
	putchar('\n');
}

/*
 * A place is soon handed out again, often many times to one user. That must not hide who had it
 * before.
 */
static void print_earlier(struct model *model, const struct object_event *events, size_t count)
{
	const struct object_event *shown[EARLIER_MAX];
	model_id callers[EARLIER_MAX];
	size_t used = 0;

	for (size_t i = count; i-- && used < EARLIER_MAX;) {
		model_id stack = events[i].sample.kernel;
		size_t depth = model_depth(model, stack), same = 0;

		if (events[i].allocator == SLAB && depth > SLAB_CALLER_FRAMES)
			stack = model_add_stack(model, 0, model_stack(model, stack)->frames,
						SLAB_CALLER_FRAMES);
		callers[used] = stack;
		while (callers[same] != stack)
			same++;
		if (same == used && !events[i].sample.lost)
			shown[used++] = &events[i];
	}
	printf("\nOf %zu earlier, the last from each of %zu callers; --top 0 shows them all\n",
	       count, used);
	while (used--) {
		const struct sample *sample = &shown[used]->sample;

		print_change(model, shown[used]);
		print_folded(model, MODEL_ADD(model, KIND_SITE, site, .kernel = sample->kernel,
					      .user = sample->user, .cause = sample->cause),
			     (struct neighbours) { 0 }, 4);
	}
}

/* Here every frame may matter, so the latest stacks are whole. */
static void print_object(const struct report *report)
{
	const struct object_history *object = object_history_of(report->analysis);
	const struct object_event *events = object->events.at, *last = NULL;
	size_t count = object->events.count, first = count > report->top ? count - report->top : 0;
	struct model *model = report->profile->model;

	vector_for_each(event, &object->events)
		last = event->sample.lost ? last : event;
	if (last)
		print_verdict(object, last);
	else
		printf("nothing that held %#" PRIx64 " was allocated or freed in the trace%s\n",
		       object->address,
		       object->lost ? "; but events were lost, so this is uncertain" : "");
	print_caveats(report->profile->caveats, stdout);
	if (!last)
		return;
	if (first)
		print_earlier(model, events, first);
	for (const struct object_event *event = events + first; event < events + count; event++) {
		const struct sample *sample = &event->sample;

		if (sample->lost) {
			printf("\n%s  %" PRIu64 " events were lost\n", timestamp_text(sample->time),
			       sample->lost);
			continue;
		}
		putchar('\n');
		print_change(model, event);
		print_stacks(model, sample->kernel, sample->user, sample->cause);
	}
}

static void json_change(struct json *json, struct model *model, const struct object_event *event)
{
	const struct sample *sample = &event->sample;
	const struct task *task = model_task(model, sample->task);

	json_break(json, 1);
	json_object(json, NULL);
	json_uint(json, "weight", event->bytes);
	json_uint(json, "count", 1);
	json_object(json, "by");
	json_object_end(json);
	json_uint(json, "time", sample->time);
	json_string(json, "action", event->is_free ? "free" : "alloc");
	json_hex(json, "address", event->start);
	json_string(json, "allocator", allocator_names[event->allocator]);
	json_string(json, "event", model_event_name(model, sample->format));
	json_string(json, "comm", model_string(model, task->comm));
	json_uint(json, "tid", task->tid);
	json_bool(json, "guess", event->is_guess);
	json_stacks(json, model, sample->kernel, sample->user, sample->cause);
	json_object_end(json);
}

static void json_history(struct json *json, const struct report *report)
{
	const struct object_history *object = object_history_of(report->analysis);
	size_t count = object->events.count;

	json_uint(json, "events", report->analysis->input->events);
	json_uint(json, "lost", object->lost);
	json_array(json, "rows");
	for (size_t i = count > report->top ? count - report->top : 0; i < count; i++) {
		if (!object->events.at[i].sample.lost)
			json_change(json, report->profile->model, &object->events.at[i]);
	}
	json_array_end(json);
}

const struct report_kind object_report = {
	.analysis = &object_analysis,
	.top = 4,
	.print = print_object,
	.print_json = json_history,
};
