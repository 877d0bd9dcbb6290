// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/input.h"
#include "tools/trace/notes.h"
#include "tools/util/values.h"

static void start_afresh(struct input *input)
{
	*input = (struct input) {
		.fields = input->fields,
		.selection = input->selection,
		.prepare = input->prepare,
		.has_lost = input->has_lost,
		.argument = input->argument,
	};
}

static void take_notes(struct input *input, const char *notes)
{
	char *syscalls = notes_get(notes, NOTE_SYSCALLS);

	input->notes = notes;
	fields_set_syscalls(input->fields, syscalls);
	free(syscalls);
}

static bool has_note(const struct recording *recording, const char *key, const char *value)
{
	bool has_it = false;

	notes_for_each(noted, recording->notes, key)
		has_it |= !strcasecmp(noted, value);
	return has_it;
}

static bool has_totals(const struct recording *recording)
{
	return has_note(recording, NOTE_TOTALS, "yes");
}

/* Returns whether all of its totals have @value under @key. */
static bool totals_have(const struct input *input, const char *key, const char *value)
{
	vector_for_each(recording, &input->merge.recordings) {
		if (has_totals(recording) && !has_note(recording, key, value))
			return false;
	}
	return true;
}

static void check_kept(const char *name, void *input)
{
	if (!totals_have(input, NOTE_KEPT, name))
		die("the trace has totals, which have not kept the field %s; record it with --by "
		    "%s%s, or without --aggregate", name,
		    common_key_named(name) ? "fields." : "", name);
}

void input_needs_sum(const struct input *input, const char *field)
{
	if (!totals_have(input, NOTE_SUMMED, field))
		die("the trace has totals, which have not added up a field %s; record it with "
		    "--weight %s%s, or without --aggregate", field,
		    strcmp(field, "count") ? "" : "fields.", field);
}

void input_needs_events(const struct input *input, const char *what)
{
	if (input->has_totals)
		die("%s needs single events, and the trace has totals; record it without "
		    "--aggregate", what);
}

static void find_totals(struct input *input)
{
	const struct selection *selection = input->selection;

	vector_for_each(recording, &input->merge.recordings)
		input->has_totals |= has_totals(recording);
	input->fields->check_kept = input->has_totals && input->files ? check_kept : NULL;
	input->fields->argument = input;
	if (selection->from.ns || selection->to.ns != UINT64_MAX)
		input_needs_events(input, "--time");
}

static void cover_recordings(struct input *input)
{
	vector_for_each(recording, &input->merge.recordings) {
		char *cpus = notes_get(recording->notes, NOTE_CPUS);
		struct coverage coverage = { 0 };

		coverage_init(&coverage, recording->notes);
		vector_push(&input->coverage, coverage);
		if (coverage.cpus.count && input->files)
			notes_add(&input->caveats, NOTE_CAVEAT, "it was recorded with -C %s, "
				  "so what began on other CPUs is left out", cpus);
		free(cpus);
	}
}

void input_open(struct input *input, const struct input_file *files, size_t count)
{
	const char *machine;

	start_afresh(input);
	input->files = files;
	input->count = count;
	merge_open(&input->merge, files, count, input->fields->model);
	cover_recordings(input);
	find_totals(input);
	take_notes(input, input->merge.notes);
	machine = input->merge.machine;
	if (!strcmp(machine, "x86_64"))
		input->fields->machine = MACHINE_X86_64;
	else
		input->fields->machine = strcmp(machine, "aarch64") ? MACHINE_OTHER : MACHINE_ARM64;
}

void input_open_live(struct input *input, const char *notes, const char *presets)
{
	start_afresh(input);
	vector_push(&input->merge.recordings, (struct recording) { .notes = xstrdup(notes) });
	input->merge.presets = xstrdup(presets);
	cover_recordings(input);
	find_totals(input);
	take_notes(input, input->merge.recordings.at->notes);
}

void input_end_live(struct input *input, uint64_t time)
{
	input->merge.recordings.at->ended = time;
}

void input_rewind(struct input *input)
{
	input_caveats(input);
	merge_close(&input->merge);
	merge_open(&input->merge, input->files, input->count, input->fields->model);
	input->merge.is_quiet = true;
	if (input->merge.recordings.count != input->coverage.count)
		die("the trace has changed while it was read; read it again");
	input->notes = input->merge.notes;
	input->knows_gaps |= input->is_at_end;
	vector_for_each(coverage, &input->coverage)
		coverage->last_time = 0;
	input->duration = input->read = input->events = input->lost = 0;
	input->is_at_end = false;
}

void input_find_gaps(struct input *input)
{
	struct sample sample;

	while (!input->is_at_end && input_read(input, &sample))
		;
	input_rewind(input);
}

bool input_has_event(const struct input *input, const char *pattern)
{
	const struct model *model = input->fields->model;

	vector_for_each(entry, &model->entries) {
		const struct format *format = (const struct format *)(*entry)->words;

		if ((*entry)->kind == KIND_FORMAT &&
		    event_matches(pattern, model_string(model, format->name)))
			return true;
	}
	return false;
}

bool input_has_asked(const struct input *input)
{
	char *first = notes_get(input->notes, NOTE_ASKED);
	bool has_any = *first;

	free(first);
	return has_any;
}

/* A preset may have had the same event recorded for other tasks too, and on other CPUs. */
bool input_was_asked(struct input *input, const struct sample *sample)
{
	uint64_t *verdict = map_at(&input->asked, sample->format);
	const char *event;

	if (!*verdict) {
		event = model_event_name(input->fields->model, sample->format);
		*verdict = 1 + !strcmp(event, "marker");
		notes_for_each(pattern, input->notes, NOTE_ASKED) {
			if (pattern_fits(pattern) &&
			    (!strcmp(pattern, event) || event_matches(pattern, event)))
				*verdict = 2;
		}
	}
	return *verdict == 2 && !sample->bystander &&
	       coverage_has_cpu(&input->coverage.at[input->recording], sample->cpu);
}

const char *input_caveats(struct input *input)
{
	notes_for_each(caveat, input->merge.caveats, NOTE_CAVEAT)
		notes_add(&input->caveats, NOTE_CAVEAT, "%s", caveat);
	return input->caveats ?: "";
}

void *input_state(const struct input *input, struct map *states, size_t size)
{
	return map_state(states, input->recording, size);
}

static void note_gap(struct input *input, struct coverage *coverage, struct gap gap)
{
	input->follows_gap = input->has_gaps = true;
	if (!input->knows_gaps)
		coverage_add_gap(coverage, gap);
	if (!input->files)
		coverage_trim(coverage);
}

void input_push(struct input *input, const struct sample *sample)
{
	struct coverage *coverage = &input->coverage.at[input->recording];

	input->follows_gap = false;
	/* A hole loses events too, and does not say how many. */
	if (input->merge.has_hole)
		note_gap(input, coverage, (struct gap) {
			.from = input->merge.hole_since, .to = sample->time
		});
	if (sample->lost && !sample->only_returns)
		coverage->entries_missed_until = MAX(coverage->entries_missed_until,
						     sample->missed_until);
	if (sample->lost && sample->missed_until)
		coverage->missed_until = MAX(coverage->missed_until, sample->missed_until);
	else if (sample->lost)
		note_gap(input, coverage, (struct gap) {
			.from = MIN(sample->lost_since, sample->time), .to = sample->time + 1
		});
	coverage->last_time = MAX(coverage->last_time, sample->time);
	input->events += sample_events(sample);
	input->lost += sample->lost;
}

bool input_missed(const struct input *input, size_t recording, uint64_t from, uint64_t to)
{
	return (input->has_gaps && coverage_has_gap(&input->coverage.at[recording], from, to)) ||
	       (input->has_lost && input->has_lost(to, input->argument));
}

uint64_t input_end_of(const struct input *input, size_t recording)
{
	return input->merge.recordings.at[recording].ended ?:
	       input->coverage.at[recording].last_time;
}

bool input_read(struct input *input, struct sample *sample)
{
	bool is_first;

	if (!merge_next(&input->merge, sample)) {
		input->is_at_end = true;
		input->prepare(NULL, input->argument);
		return false;
	}
	input->recording = input->merge.last->recording;
	is_first = !input->coverage.at[input->recording].last_time;
	input_push(input, sample);
	if (!input->read++) {
		input->first_time = sample->time;
		input->selection->origin = sample->time;
	}
	input->duration += is_first || sample->time < input->last_time ? 0 :
			   sample->time - input->last_time;
	input->last_time = sample->time;
	input->prepare(sample, input->argument);
	return true;
}

bool input_selects(struct input *input, const struct sample *sample, const struct sample *end)
{
	bool selected = selection_has(input->selection, input->fields, sample, end);

	input->selected += selected && !sample->lost;
	return selected;
}

bool input_next(struct input *input, struct sample *sample)
{
	while (input_read(input, sample)) {
		if (input_selects(input, sample, NULL))
			return true;
	}
	return false;
}

void input_close(struct input *input)
{
	input->fields->check_kept = NULL;
	merge_close(&input->merge);
	vector_for_each(coverage, &input->coverage)
		coverage_free(coverage);
	free(input->coverage.at);
	map_clear(&input->asked);
	input->merge = (struct merge) { 0 };
	input->coverage.at = NULL;
	input->coverage.count = 0;
	free(input->caveats);
	input->caveats = NULL;
}
