// SPDX-License-Identifier: GPL-2.0-only
/* A trace that has gaps is read twice: the first time finds them. */
#include "tools/analysis/gaps.h"
#include "tools/analysis/pairs/latency.h"
#include "tools/util/values.h"

struct recording {
	struct pairer pairer;
	struct reader *reader;
	struct gaps gaps;		/* for the second time */
};

struct reader {
	struct latency *latency;
	struct profile *profile;
	struct input *input;
	struct map recordings;
};

void latency_begin(struct latency *latency)
{
	latency->kinds = xcalloc(latency->presets.count + 1, sizeof(*latency->kinds));
}

static void add_usual_keys(struct grouping *grouping, const struct preset *preset, const struct part *part, bool with_pid)
{
	for (size_t i = 0; i < ARRAY_SIZE(part->shown) && part->shown[i]; i++)
		grouping_add(grouping, (struct group_key) { key_named(part->shown[i], true), .only_names = true });
	grouping_add(grouping, (struct group_key) { key_named("event", false), preset->style == STYLE_RUN_QUEUE ? preset->name : NULL });
	grouping_add(grouping, (struct group_key) { key_named("comm", false), preset->actor });
	if (with_pid && !preset->actor)
		grouping_add(grouping, (struct group_key) { key_named("pid", false) });
}

/* Whatever an interrupt struck has no part in how long it took. */
static model_id handler_stack(struct fields *fields, const struct pair *pair, model_id labels)
{
	struct model *model = fields->model;
	const char *name = pair->part->shown[0];
	const struct field *field = name ? fields_find(fields, pair->begin.format, name) : NULL;
	model_id frame = field && field_may_be_address(field) ? fields_pointer(fields, field_get(field, &pair->begin)) : 0;
	model_id kernel = MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, KERNEL_OBJECT));
	model_id text = model_label(model, model_entry(model, labels, KIND_LABELS)->words[0])->text;

	frame = frame ?: MODEL_ADD(model, KIND_FRAME, frame, kernel, MODEL_ADD(model, KIND_FUNCTION, function, text, kernel));
	return model_add_stack(model, 0, &frame, 1);
}

/* Its begin, as it is to be selected and shown. */
static struct sample describe(struct latency *latency, struct profile *profile, const struct pair *pair, model_id *labels)
{
	const struct preset *preset = latency->presets.at[pair->kind];
	struct grouping *grouping = &latency->kinds[pair->kind].groupings[pair->part - preset->parts];
	struct sample sample = pair->begin;

	if (!grouping->keys.count)
		add_usual_keys(grouping, preset, pair->part, profile->detailed);
	*labels = grouping_labels(grouping, profile->fields, &sample, pair->end);
	if (preset->style == STYLE_HANDLER) {
		sample.kernel = handler_stack(profile->fields, pair, *labels);
		sample.user = 0;
	}
	return sample;
}

static struct profile_row *row_of(struct profile *profile, const struct pair *pair, const struct sample *sample, model_id labels)
{
	struct profile_row *row = profile_row(profile, sample, profile->by ? grouping_labels(profile->by, profile->fields, sample, pair->end) :
									     labels, NULL);

	row->kind = pair->kind;
	return row;
}

struct profile_row *latency_row(struct latency *latency, struct profile *profile, const struct pair *pair)
{
	model_id labels;
	const struct sample sample = describe(latency, profile, pair, &labels);

	return row_of(profile, pair, &sample, labels);
}

char *latency_name(struct latency *latency, struct profile *profile, const struct pair *pair)
{
	const struct preset *preset = latency->presets.at[pair->kind];
	const struct model *model = profile->model;
	const struct label *label;
	char *name = NULL;
	model_id labels;

	if (pair->part->flags & PART_FUNCTION)
		return xstrdup(strrchr(model_event_name(model, pair->begin.format), ':') + 1);
	describe(latency, profile, pair, &labels);
	model_for_each_label(label, model, labels) {
		if (!strstr(" event comm pid ", short_text(" %s ", model_string(model, label->key))))
			name = reconcat(name, name ?: "", name ? " " : "", model_string(model, label->text), NULL);
	}
	return name ?: xstrdup(preset->name);
}

static void note_slow(struct slowest *slowest, struct profile *profile, const struct sample *sample, model_id labels, uint64_t ns)
{
	size_t at = slowest->count < SLOWEST_MAX ? slowest->count++ : SLOWEST_MAX - 1;

	for (; at && slowest->at[at - 1].ns < ns; at--)
		slowest->at[at] = slowest->at[at - 1];
	slowest->at[at] = (struct instance) {
		sample->time, ns, sample->cpu, sample->task,
		MODEL_ADD(profile->model, KIND_SITE, site, labels, profile_path(profile, sample->kernel), profile_path(profile, sample->user))
	};
}

static bool is_among(const struct slowest *slowest, uint64_t ns)
{
	return slowest->count < SLOWEST_MAX || ns > slowest->at[SLOWEST_MAX - 1].ns;
}

static void add_pair(const struct pair *pair, enum pair_outcome outcome, void *argument)
{
	const struct recording *recording = argument;
	struct latency *latency = recording->reader->latency;
	struct profile *profile = recording->reader->profile;
	struct latency_kind *kind = &latency->kinds[pair->kind];
	uint64_t own_ns = pair->inner_ns < pair->ns ? pair->ns - pair->inner_ns : 0;
	struct profile_row *row;
	struct sample sample;
	model_id labels;

	/* A thread that is woken as it runs was never waiting. */
	if (latency->presets.at[pair->kind]->style == STYLE_RUN_QUEUE && (outcome == PAIR_OPEN || outcome == PAIR_ABANDONED))
		return;
	if (outcome == PAIR_UNBEGUN) {
		kind->outcomes[outcome]++;
		return;
	}
	sample = describe(latency, profile, pair, &labels);
	outcome = outcome != PAIR_ABANDONED && gaps_overlap(&recording->gaps, pair->begin.time, pair->begin.time + pair->ns) ? PAIR_UNCERTAIN : outcome;
	/* Its end's fields are not known, so it might have been selected. */
	if (outcome == PAIR_UNCERTAIN && !pair->end && recording->reader->input->selection->where) {
		kind->outcomes[outcome]++;
		return;
	}
	if (!input_selects(recording->reader->input, &sample, pair->end))
		return;
	if (outcome <= PAIR_OPEN && pair->ns < latency->least) {
		kind->too_short += outcome == PAIR_ENDED;
		return;
	}
	kind->outcomes[outcome]++;
	if (outcome == PAIR_OPEN && is_among(&kind->open, pair->ns))
		note_slow(&kind->open, profile, &sample, labels, pair->ns);
	if (outcome != PAIR_ENDED)
		return;

	if (is_among(&kind->slowest, pair->ns))
		note_slow(&kind->slowest, profile, &sample, labels, pair->ns);
	histogram_add(&kind->histogram, pair->ns, 1);
	add_weight(&kind->total, own_ns);
	row = row_of(profile, pair, &sample, labels);
	profile_count(profile, row, latency->is_exclusive ? own_ns : pair->ns);
	histogram_add(&row->latencies, pair->ns, 1);
}

static bool trace_has(const struct input *input, const struct part *part)
{
	char *pattern = xstrndup(part->event, strcspn(part->event, " "));
	bool has = input_has_event(input, pattern);

	free(pattern);
	return has;
}

static bool trace_serves(const struct input *input, const struct preset *preset)
{
	bool begins = false, ends = false;

	preset_for_each_part(part, preset) {
		begins |= part->role < SR_ROLE_END && !part->asleep && trace_has(input, part);
		ends |= part->role == SR_ROLE_END && trace_has(input, part);
	}
	return begins && ends;
}

/* Unless it is there already, makes no sense, or @must_serve and does not. */
static void add_preset(struct latency *latency, const struct input *input, const char *text, bool must_serve)
{
	struct preset *preset = pattern_fits(text) ? preset_parse_latency(text) : NULL;
	bool is_wanted = preset && (!must_serve || trace_serves(input, preset));

	vector_for_each(other, &latency->presets)
		is_wanted = is_wanted && strcmp((*other)->name, preset->name);
	if (is_wanted)
		vector_push(&latency->presets, preset);
	else if (preset)
		preset_free(preset);
}

void latency_choose(struct latency *latency, const struct input *input, const char *const *usual)
{
	char *noted = xstrdup(input->merge.presets), *rest;

	vector_for_each(preset, &latency->presets) {
		if (!strstr(noted, (*preset)->name) && !trace_serves(input, *preset))
			die("the trace lacks the events of %s; record it with --latency %s", (*preset)->name, (*preset)->name);
	}
	if (!latency->presets.count) {
		for (char *line = strtok_r(noted, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
			if (latency->presets.count == LIST_GLOBS_MAX)
				die("the trace has over %d kinds of pair; choose some with --latency=WHAT",
				    LIST_GLOBS_MAX);
			add_preset(latency, input, line, false);
		}
	}
	if (!latency->presets.count && usual) {
		for (const char *const *name = usual; *name; name++)
			add_preset(latency, input, *name, true);
		add_preset(latency, input, "func:*", true);
	}
	free(noted);
	latency_clear(latency);
	latency_begin(latency);
}

/* Returns whether it has to be read again. */
static bool read_once(struct reader *reader, bool knows_gaps)
{
	struct input *input = reader->input;
	struct latency *latency = reader->latency;
	bool has_gaps = false;
	struct sample sample;

	while (input_read(input, &sample)) {
		struct recording *recording = input_state(input, &reader->recordings, sizeof(*recording));

		if (!recording->reader) {
			recording->reader = reader;
			recording->pairer = (struct pairer) { input->fields, latency->presets.at, latency->presets.count, add_pair, recording };
		}
		if (gaps_note(knows_gaps ? NULL : &recording->gaps, input)) {
			pairer_flush(&recording->pairer, PAIR_UNCERTAIN);
			has_gaps = !knows_gaps;
		}
		if (sample.lost && input_selects(input, &sample, NULL))
			reader->profile->lost += sample.lost;
		else if (!sample.lost && !has_gaps)
			pairer_feed(&recording->pairer, &sample);
	}
	map_for_each(entry, &reader->recordings) {
		pairer_flush(&((struct recording *)entry->value)->pairer, PAIR_OPEN);
		gaps_join(&((struct recording *)entry->value)->gaps);
	}
	return has_gaps;
}

void latency_read(struct latency *latency, struct profile *profile, struct input *input)
{
	struct reader reader = { latency, profile, input };

	latency_choose(latency, input, latency_presets);
	if (!latency->presets.count)
		die("the trace has no pairs; record it with --latency, or name two of its events with --latency=BEGIN..END[/FIELD]");
	if (read_once(&reader, false)) {
		latency_clear(latency);
		latency_begin(latency);
		profile_free(profile);
		input_rewind(input);
		read_once(&reader, true);
	}
	map_for_each(entry, &reader.recordings) {
		struct recording *recording = (struct recording *)entry->value;

		pairer_free(&recording->pairer);
		free(recording->gaps.list.at);
		free(recording);
	}
	map_clear(&reader.recordings);
}

void latency_clear(struct latency *latency)
{
	for (size_t i = 0; latency->kinds && i < latency->presets.count; i++) {
		free(latency->kinds[i].histogram.buckets.at);
		for (size_t part = 0; part < PARTS_MAX; part++)
			grouping_free(&latency->kinds[i].groupings[part]);
	}
	free(latency->kinds);
	latency->kinds = NULL;
}

void latency_free(struct latency *latency)
{
	latency_clear(latency);
	vector_for_each(preset, &latency->presets)
		preset_free(*preset);
	free(latency->presets.at);
}
