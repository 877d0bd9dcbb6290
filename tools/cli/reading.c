// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/reading.h"
#include "tools/history/helper.h"
#include "tools/trace/notes.h"

#define PROGRESS_INTERVAL (300 * NS_PER_MS)

static void name_stacks(struct reading *reading, model_id *kernel, model_id *user)
{
	*user = later_name_stack(&reading->later, *user);
	if (reading->opts->with_lines) {
		reading->srclines.places.release = reading->input.merge.kernel;
		*kernel = srclines_add(&reading->srclines, *kernel, true);
		*user = srclines_add(&reading->srclines, *user, false);
	}
}

static model_id name_cause(struct reading *reading, model_id id)
{
	struct cause cause;

	if (!id)
		return 0;
	cause = *model_cause(&reading->model, id);
	name_stacks(reading, &cause.kernel, &cause.user);
	cause.cause = name_cause(reading, cause.cause);
	return model_add(&reading->model, KIND_CAUSE, &cause, sizeof(cause));
}

static void prepare(struct sample *sample, void *argument)
{
	struct reading *reading = argument;

	if (!sample) {
		progress(NULL);
		srclines_check(&reading->srclines);
		return;
	}
	if (reading->input.read % 4096 == 0 && !reading->quiet &&
	    now_ns() - reading->shown_at > PROGRESS_INTERVAL) {
		reading->shown_at = now_ns();
		progress("reading: %" PRIu64 " events", reading->input.read);
	}
	name_stacks(reading, &sample->kernel, &sample->user);
	sample->cause = name_cause(reading, sample->cause);
}

void reading_init(struct reading *reading, struct read_opts *opts)
{
	*reading = (struct reading) {
		.fields.model = &reading->model,
		.input = {
			.fields = &reading->fields,
			.selection = &opts->selection,
			.prepare = prepare,
			.argument = reading,
		},
		.opts = opts,
		.search.folders = &opts->debug_folders,
		.later = {
			.model = &reading->model,
			.search = &reading->search,
			.wanted = opts->with_lines ? DEBUG_LINES : DEBUG_SYMBOLS,
		},
		.srclines = {
			.model = &reading->model,
			.later = &reading->later,
			.places = { .vmlinux = opts->vmlinux, .search = &reading->search },
		},
	};
	if (opts->fetches)
		fetcher_open(&reading->search.fetcher);
}

void reading_open(struct reading *reading, const char *const *paths, size_t count)
{
	for (size_t i = 0; i < (count ?: 1); i++)
		vector_push(&reading->files, (struct input_file) {
			.path = count ? paths[i] : DEFAULT_TRACE
		});
	vector_for_each(file, &reading->files) {
		input_file_take_history(file);
		if (reading->rereads)
			input_file_keep(file);
	}
	input_open(&reading->input, reading->files.at, reading->files.count);
	reading->shown_at = now_ns();
}

/* Output that goes to the terminal, or to a pager there, is its own sign of progress. */
void reading_prints_to(struct reading *reading, int fd)
{
	reading->quiet = isatty(fd) || lseek(fd, 0, SEEK_CUR) < 0;
}

static bool should_have_found(const struct reading *reading)
{
	const struct selection *selection = &reading->opts->selection;

	return !reading->may_find_none || selection->choices.count || selection->where;
}

void reading_close(struct reading *reading)
{
	where_check(reading->opts->selection.where, &reading->fields);
	if (reading->input.read && !reading->input.selected && should_have_found(reading) &&
	    !ferror(stdout))
		warn("nothing in the trace was selected; "
		     "\"stackring info\" shows its events and times");
	vector_for_each(choice, &reading->opts->selection.choices) {
		if (!choice->has_matched && reading->input.selected && !ferror(stdout))
			warn("%s \"%s\" matches nothing; \"stackring report\" shows what the trace "
			     "has", choice->option, choice->text);
	}
	notes_for_each(caveat, reading->shows_caveats ? NULL : input_caveats(&reading->input),
		       NOTE_CAVEAT)
		warn("%s", caveat);
	input_close(&reading->input);
	vector_for_each(file, &reading->files)
		input_file_free(file);
	reading->files.count = 0;
}

void reading_free(struct reading *reading)
{
	srclines_free(&reading->srclines);
	later_free(&reading->later);
	debug_search_free(&reading->search);
	free(reading->files.at);
	fields_free(&reading->fields);
	model_reset(&reading->model);
}
