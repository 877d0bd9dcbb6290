// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/fold.h"
#include "tools/output/listing.h"
#include "tools/output/report/report.h"
#include "tools/trace/notes.h"

static void list_sample(struct latency_listener *listener, const struct sample *sample)
{
	struct listing *listing = container_of(listener, struct listing, listener);

	if (!input_selects(listing->input, sample, NULL))
		return;
	if (listing->json)
		json_event(listing->json, listing->input->fields, sample, NULL);
	else
		print_sample(listing->input->fields, sample);
}

/* Either of @entry and @exit may be NULL. */
static void list_syscall(struct listing *listing, const struct sample *entry,
			 const struct sample *exit)
{
	const struct sample *first = entry ?: exit;

	if (listing->json) {
		json_event(listing->json, listing->input->fields, first, entry ? exit : NULL);
		return;
	}
	if (listing->input->files)
		printf("%s  ", timestamp_text(first->time));
	print_syscall(&listing->syscalls, listing->input->fields, entry, exit);
	print_stacks(listing->input->fields->model, first->kernel, first->user, first->cause);
}

static void list_pair(struct latency_listener *listener, const struct pair *pair, model_id site)
{
	struct listing *listing = container_of(listener, struct listing, listener);
	struct model *model = listing->input->fields->model;

	if (pair->part->flags & PART_SYSCALL) {
		list_syscall(listing, &pair->begin, pair->end);
	} else if (listing->json) {
		json_event(listing->json, listing->input->fields, &pair->begin, pair->end);
	} else {
		printf("%9s  at %s on CPU %u", human_time(pair->ns),
		       timestamp_text(pair->begin.time), pair->begin.cpu);
		print_labels(model, site, NULL);
		printf(" %" PRIu64 "\n", model_task(model, pair->begin.task)->tid);
		print_site_stacks(model, site);
		putchar('\n');
	}
}

static void list_unended(struct latency_listener *listener, const struct pair *pair)
{
	if (pair->part->flags & PART_SYSCALL)
		list_syscall(container_of(listener, struct listing, listener), &pair->begin, NULL);
}

/* The kernel fires no entry for a call that seccomp denies, or that was under way already. */
static void list_unbegun(struct latency_listener *listener, const struct pair *pair)
{
	struct listing *listing = container_of(listener, struct listing, listener);
	struct input *input = listing->input;
	const char *call = model_event_name(input->fields->model, pair->end->format);
	bool is_news = starts_with(call, "syscalls:sys_exit_") && pair->part->flags & PART_SYSCALL;
	int64_t result = 0;

	if (!is_news)
		return;
	call += strlen("syscalls:sys_exit_");
	notes_for_each(event, input->notes, NOTE_FILTERED)
		is_news &= !!strcmp(event, short_text("syscalls:sys_enter_%s", call));
	/* A new task begins by returning from its parent's call. */
	sample_number(input->fields, pair->end, "ret", &result);
	if (is_news && (result || !is_among(call, " fork vfork clone clone3 ")) &&
	    input_selects(input, pair->end, NULL))
		list_syscall(listing, NULL, pair->end);
}

void listing_init(struct listing *listing, struct input *input, struct json *json)
{
	*listing = (struct listing) {
		.listener = {
			.take_pair = list_pair,
			.take_unended = list_unended,
			.take_unbegun = list_unbegun,
			.take_other = list_sample,
		},
		.input = input,
		.json = json,
	};
}

void listing_free(struct listing *listing)
{
	map_free_states(&listing->syscalls.calls);
}

/* A pipe is listed as it comes, like a live run. */
static struct analysis *pair_syscalls(struct listing *listing)
{
	struct analysis *analysis = analysis_create(&latency_analysis);
	struct input *input = listing->input;
	bool has_pipe = false;

	for (size_t i = 0; i < input->count; i++)
		has_pipe |= input_file_is_pipe(input->files + i);
	if (!has_pipe)
		input_find_gaps(input);
	vector_push(&latency_of(analysis)->presets, preset_parse(SYSCALLS_PRESET));
	latency_of(analysis)->listener = &listing->listener;
	analysis_begin(analysis, input);
	return analysis;
}

void listing_run(struct input *input, struct json *json)
{
	struct analysis *calls = NULL;
	struct listing listing;
	struct sample sample;

	listing_init(&listing, input, json);
	if (presets_have(input->merge.presets, SYSCALLS_PRESET))
		calls = pair_syscalls(&listing);
	while (!ferror(json ? json->out : stdout) && input_read(input, &sample)) {
		if (calls)
			calls->ops->feed(calls, &sample);
		else
			list_sample(&listing.listener, &sample);
	}
	if (calls) {
		analysis_finish(calls);
		analysis_destroy(calls);
	}
	listing_free(&listing);
}
