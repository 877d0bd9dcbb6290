// SPDX-License-Identifier: GPL-2.0-only
/* Leaks, and the history of one object. */
#include "tools/output/fold.h"
#include "tools/output/report/report.h"
#include "tools/util/values.h"

#define EARLIER_MAX		32
#define SLAB_CALLER_FRAMES	3	/* the allocator, perhaps a wrapper, and who asked */

void report_leaks(const struct report *report)
{
	const struct leaks *leaks = &report->details->leaks;
	const struct profile *profile = &report->profile;

	printf("%s in %" PRIu64 " allocations from %zu stacks %s still held at the end, of %s in %" PRIu64 "\n", human_size(profile->weight),
	       profile->events, profile->rows.count, profile->lost ? "are known to be" : "are", human_size(leaks->allocated.bytes),
	       leaks->allocated.count);
	if (profile->lost || profile->damaged)
		printf("%" PRIu64 " events were lost%s, so this is uncertain: more may have leaked.\n", profile->lost,
		       profile->damaged ? ", and part of the file is missing" : "");
	print_uncertain(report->details, stdout);
	if (leaks->caches.count)
		printf("%s of page cache, user memory, dentries and the like are left out; --caches adds them\n",
		       human_size(leaks->caches.bytes));
	print_table(report, -1);
	if (profile->rows.count)
		puts("\nA leak grows with the work, and a cache or a pool does not: record twice the work, and compare with --diff.");
}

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

static void print_verdict(const struct report *report, const struct object_event *last)
{
	printf("%#" PRIx64 " %s %" PRIu64 " bytes into ", report->object.address, last->is_guess ? "may be" : "is", report->object.address - last->start);
	if (last->bytes)
		printf("%" PRIu64 " bytes of %s", last->bytes, allocator_names[last->allocator]);
	else
		printf("an object of %s whose allocation is not in the trace", allocator_names[last->allocator]);
	printf(", last %s at %s by ", last->is_free ? "freed" : "allocated", timestamp_text(last->sample.time));
	print_actor(report->profile.model, &last->sample);
	putchar('\n');
	if (report->object.lost)
		printf("%" PRIu64 " events were lost, so this is uncertain: its allocations and frees may be among them.\n", report->object.lost);
}

static void print_change(const struct model *model, const struct object_event *event)
{
	printf("%s  %s %#" PRIx64, timestamp_text(event->sample.time),
	       event->is_deferred ? "freed after RCU" : event->is_free ? "freed" : "allocated", event->start);
	printf(event->bytes ? ", %" PRIu64 " bytes, by " : ", by ", event->bytes);
	print_actor(model, &event->sample);
	putchar('\n');
}

/* A place is soon handed out again, often many times to one user. That must not hide who had it before. */
static void print_earlier(struct model *model, const struct object_event *events, size_t count)
{
	const struct object_event *shown[EARLIER_MAX];
	model_id callers[EARLIER_MAX];
	size_t used = 0;

	for (size_t i = count; i-- && used < EARLIER_MAX;) {
		model_id stack = events[i].sample.kernel;
		size_t depth = model_depth(model, stack), same = 0;

		if (events[i].allocator == SLAB && depth > SLAB_CALLER_FRAMES)
			stack = model_add_stack(model, 0, model_stack(model, stack)->frames, SLAB_CALLER_FRAMES);
		callers[used] = stack;
		while (callers[same] != stack)
			same++;
		if (same == used && !events[i].sample.lost)
			shown[used++] = &events[i];
	}
	printf("\nOf %zu earlier, the last from each of %zu callers; --top 0 shows them all\n", count, used);
	while (used--) {
		const struct sample *sample = &shown[used]->sample;

		print_change(model, shown[used]);
		print_folded(model, MODEL_ADD(model, KIND_SITE, site, .kernel = sample->kernel, .user = sample->user), (struct neighbours) { 0 }, 4);
	}
}

/* Here every frame may matter, so the latest stacks are whole. */
void report_object(const struct report *report)
{
	const struct object_event *events = report->object.events.at, *last = NULL;
	size_t count = report->object.events.count, first = count > report->top ? count - report->top : 0;
	struct model *model = report->profile.model;

	vector_for_each(event, &report->object.events)
		last = event->sample.lost ? last : event;
	if (!last) {
		printf("nothing that held %#" PRIx64 " was allocated or freed in the trace%s\n", report->object.address,
		       report->object.lost ? "; but events were lost, so this is uncertain" : "");
		return;
	}
	print_verdict(report, last);
	if (first)
		print_earlier(model, events, first);
	for (const struct object_event *event = events + first; event < events + count; event++) {
		const struct sample *sample = &event->sample;

		if (sample->lost) {
			printf("\n%s  %" PRIu64 " events were lost\n", timestamp_text(sample->time), sample->lost);
			continue;
		}
		putchar('\n');
		print_change(model, event);
		print_stacks(model, sample->kernel, sample->user);
	}
}
