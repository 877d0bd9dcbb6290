// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/pairs/latency.h"
#include "tools/util/values.h"

static void free_kinds(struct latency *latency)
{
	for (size_t i = 0; latency->kinds && i < latency->presets.count; i++) {
		free(latency->kinds[i].histogram.buckets.at);
		map_free_states(&latency->kinds[i].requests);
		for (size_t part = 0; part < PARTS_MAX; part++)
			grouping_free(&latency->kinds[i].groupings[part]);
	}
	free(latency->kinds);
}

static void reset_kinds(struct latency *latency)
{
	free_kinds(latency);
	latency->kinds = xcalloc(latency->presets.count + 1, sizeof(*latency->kinds));
}

static void add_usual_keys(struct grouping *grouping, const struct preset *preset,
			   const struct part *part, bool with_pid)
{
	for (size_t i = 0; i < ARRAY_SIZE(part->shown) && part->shown[i]; i++)
		grouping_add(grouping, (struct group_key) {
			.key = key_named(part->shown[i], true), .only_names = true
		});
	grouping_add(grouping, (struct group_key) {
		.key = key_named("event", false),
		.fixed = preset->style == STYLE_RUN_QUEUE ? preset->name : NULL,
	});
	grouping_add(grouping, (struct group_key) {
		.key = key_named("comm", false), .fixed = preset->actor
	});
	if (with_pid && !preset->actor)
		grouping_add(grouping, (struct group_key) { .key = key_named("pid", false) });
}

/* Whatever an interrupt struck has no part in how long it took. */
static model_id handler_stack(struct fields *fields, const struct pair *pair, model_id labels)
{
	struct model *model = fields->model;
	const char *name = pair->part->shown[0];
	const struct field *field = name ? fields_find(fields, pair->begin.format, name) : NULL;
	model_id frame = field && field_may_be_address(field) ?
			 fields_pointer(fields, field_get(field, &pair->begin)) : 0;
	model_id kernel = MODEL_ADD(model, KIND_OBJECT, object,
				    model_add_string(model, KERNEL_OBJECT));
	model_id text = model_label(model, model_entry(model, labels, KIND_LABELS)->words[0])->text;

	frame = frame ?: MODEL_ADD(model, KIND_FRAME, frame, kernel,
				   MODEL_ADD(model, KIND_FUNCTION, function, text, kernel));
	return model_add_stack(model, 0, &frame, 1);
}

/* Returns the pair's begin, as it is to be selected and shown. */
static struct sample describe(struct latency *latency, struct profile *profile,
			      const struct pair *pair, model_id *labels)
{
	const struct preset *preset = latency->presets.at[pair->kind];
	struct grouping *grouping = &latency->kinds[pair->kind].groupings[pair->part -
									  preset->parts];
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
		if (!strstr(" event comm pid ",
			    short_text(" %s ", model_string(model, label->key))))
			name = reconcat(name, name ?: "", name ? " " : "",
					model_string(model, label->text), NULL);
	}
	return name ?: xstrdup(preset->name);
}

static void note_slow(struct slowest *slowest, struct profile *profile, const struct sample *sample,
		      model_id labels, uint64_t ns)
{
	size_t at = slowest->count < SLOWEST_MAX ? slowest->count++ : SLOWEST_MAX - 1;

	for (; at && slowest->at[at - 1].ns < ns; at--)
		slowest->at[at] = slowest->at[at - 1];
	slowest->at[at] = (struct instance) {
		.time = sample->time,
		.ns = ns,
		.cpu = sample->cpu,
		.task = sample->task,
		.site = profile_site(profile, sample, labels),
	};
}

static bool is_among_slowest(const struct slowest *slowest, uint64_t ns)
{
	return slowest->count < SLOWEST_MAX || ns > slowest->at[SLOWEST_MAX - 1].ns;
}

static struct other_requests *requests_of(struct latency *latency, const struct pair *pair,
					  model_id comm)
{
	struct other_requests *requests;
	int64_t device = 0;

	sample_number(latency->analysis.input->fields, &pair->begin, "dev", &device);
	requests = map_state(&latency->kinds[pair->kind].requests,
			     (uint64_t)device << 32 | model_index(comm), sizeof(*requests));
	requests->device = (uint32_t)device;
	requests->comm = comm;
	return requests;
}

/* With all tasks chosen, the only others are the recorder's own threads. */
static void count_request(struct latency *latency, const struct pair *pair, bool is_chosen)
{
	const struct input *input = latency->analysis.input;
	model_id names[] = { 0, model_task(input->fields->model, pair->begin.task)->comm };
	uint64_t from = selection_time(input->selection, input->selection->from);

	if (input->coverage.at[pair->recording].has_all_tasks || pair->begin.time < from ||
	    pair->begin.time > selection_time(input->selection, input->selection->to))
		return;
	if (is_chosen) {
		requests_of(latency, pair, 0)->chosen_count++;
		add_weight(&requests_of(latency, pair, 0)->chosen_ns, pair->ns);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(names) && (!i || names[i]); i++) {
		struct other_requests *requests = requests_of(latency, pair, names[i]);

		requests->count++;
		add_weight(&requests->sectors, pair->sectors);
		add_weight(&requests->ns, pair->ns);
	}
}

static uint64_t less(uint64_t ns, uint64_t inner_ns)
{
	return inner_ns < ns ? ns - inner_ns : 0;
}

static void count_pair(struct latency *latency, const struct pair *pair,
		       const struct sample *sample, model_id labels)
{
	struct latency_kind *kind = &latency->kinds[pair->kind];
	struct profile *profile = &latency->analysis.profile;
	struct profile_row *row;

	if (is_among_slowest(&kind->slowest, pair->ns))
		note_slow(&kind->slowest, profile, sample, labels, pair->ns);
	histogram_add(&kind->histogram, pair->ns, 1);
	add_weight(&kind->total, less(pair->ns, pair->inner_kind_ns));

	if (profile->by)
		labels = grouping_labels(profile->by, profile->fields, sample, pair->end);
	row = profile_row(profile, sample, labels, 0);
	row->kind = pair->kind;
	profile_count(profile, row, less(pair->ns, profile->is_exclusive ? pair->inner_ns : 0),
		      sample->time, sample->task);
	histogram_add(&row->latencies, pair->ns, 1);
	if (latency->listener && latency->listener->take_pair)
		latency->listener->take_pair(latency->listener, pair,
					     profile_site(profile, sample, labels));
}

static bool add_pair(const struct pair *pair, enum pair_outcome outcome, void *argument)
{
	struct latency *latency = argument;
	enum preset_style style = latency->presets.at[pair->kind]->style;
	struct latency_kind *kind = &latency->kinds[pair->kind];
	struct profile *profile = &latency->analysis.profile;
	struct input *input = latency->analysis.input;
	struct sample sample;
	model_id labels;

	if (style == STYLE_BLOCK && (outcome == PAIR_ENDED || outcome == PAIR_OF_OTHERS))
		count_request(latency, pair, outcome == PAIR_ENDED);
	/* A thread that is woken as it runs was never waiting. */
	if (style == STYLE_RUN_QUEUE && (outcome == PAIR_OPEN || outcome == PAIR_ABANDONED))
		return false;
	/* An uncertain pair might have been selected, if its end or its waiter were known. */
	if ((outcome >= PAIR_UNBEGUN && !(pair->part->flags & PART_MADE)) ||
	    (outcome == PAIR_UNCERTAIN && !pair->end &&
	     (input->selection->where || style == STYLE_RUN_QUEUE))) {
		kind->outcomes[outcome]++;
		if (outcome == PAIR_UNBEGUN && latency->listener && latency->listener->take_unbegun)
			latency->listener->take_unbegun(latency->listener, pair);
		return false;
	}
	sample = describe(latency, profile, pair, &labels);
	if (!input_selects(input, &sample, pair->end))
		return false;
	if (outcome <= PAIR_OPEN && pair->ns < latency->least) {
		kind->too_short += outcome == PAIR_ENDED;
		return false;
	}
	kind->outcomes[outcome]++;
	if (outcome == PAIR_OPEN && is_among_slowest(&kind->open, pair->ns))
		note_slow(&kind->open, profile, &sample, labels, pair->ns);
	if (outcome == PAIR_UNBEGUN && pair->ns >= latency->least &&
	    is_among_slowest(&kind->unbegun, pair->ns))
		note_slow(&kind->unbegun, profile, &sample, labels, pair->ns);
	if (outcome == PAIR_ENDED)
		count_pair(latency, pair, &sample, labels);
	else if (latency->listener && latency->listener->take_unended)
		latency->listener->take_unended(latency->listener, pair);
	return outcome == PAIR_ENDED;
}

static bool trace_has(const struct input *input, const struct part *part)
{
	char *pattern = xstrndup(part->event, probe_fetch(part->event) - part->event);
	bool has = input_has_event(input, pattern);

	free(pattern);
	return has;
}

static bool trace_serves(const struct input *input, const struct preset *preset)
{
	bool begins = false, ends = false;

	preset_for_each_part(part, preset) {
		begins |= part->role < SR_ROLE_END && !part->state && !(part->flags & PART_MADE) &&
			  trace_has(input, part);
		ends |= part->role == SR_ROLE_END && trace_has(input, part);
	}
	return begins && ends;
}

/* Skips a preset that is there already or makes no sense. With @must_serve, it needs its events. */
static void add_preset(struct latency *latency, const struct input *input, const char *text,
		       bool must_serve)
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

	free_kinds(latency);
	latency->kinds = NULL;
	vector_for_each(preset, &latency->presets) {
		if (!presets_have(noted, (*preset)->name) && !trace_serves(input, *preset))
			die("the trace lacks the events of %s; record it with --latency %s",
			    (*preset)->name, (*preset)->name);
	}
	if (!latency->presets.count) {
		for (char *line = strtok_r(noted, "\n", &rest); line;
		     line = strtok_r(NULL, "\n", &rest)) {
			if (latency->presets.count == LIST_GLOBS_MAX)
				die("the trace has over %d kinds of pair; "
				    "choose some with --latency=WHAT", LIST_GLOBS_MAX);
			add_preset(latency, input, line, false);
		}
	}
	if (!latency->presets.count && usual) {
		for (const char *const *name = usual; *name; name++)
			add_preset(latency, input, *name, true);
		add_preset(latency, input, "func:*", true);
	}
	free(noted);
	reset_kinds(latency);
}

uint64_t latency_uncertain(const struct latency *latency)
{
	uint64_t count = 0;

	for (size_t i = 0; i < latency->presets.count; i++)
		count += latency->kinds[i].outcomes[PAIR_UNCERTAIN];
	return count;
}

static void latency_begin(struct analysis *analysis)
{
	struct latency *latency = latency_of(analysis);

	analysis->profile.is_time = true;
	if (latency->listener)
		reset_kinds(latency);
	else
		latency_choose(latency, analysis->input, latency_presets);
	if (!latency->presets.count)
		die("the trace has no pairs; record it with --latency, "
		    "or name two of its events with --latency=BEGIN..END[/FIELD]");
	latency->pairing = (struct pairing) {
		.input = analysis->input,
		.presets = latency->presets.at,
		.count = latency->presets.count,
		.deliver = add_pair,
		.argument = latency,
	};
}

static void latency_feed(struct analysis *analysis, const struct sample *sample)
{
	struct latency *latency = latency_of(analysis);
	bool is_part = pairing_feed(&latency->pairing, sample);

	if (sample->lost && input_selects(analysis->input, sample, NULL))
		analysis->profile.lost += sample->lost;
	if (latency->listener && (!is_part || input_was_asked(analysis->input, sample)))
		latency->listener->take_other(latency->listener, sample);
}

static void latency_finish(struct analysis *analysis)
{
	pairing_finish(&latency_of(analysis)->pairing);
}

static void latency_renew(struct analysis *analysis, struct fields *old)
{
	reset_kinds(latency_of(analysis));
	pairing_renew(&latency_of(analysis)->pairing, old);
}

static void latency_free(struct analysis *analysis)
{
	struct latency *latency = latency_of(analysis);

	free_kinds(latency);
	vector_for_each(preset, &latency->presets)
		preset_free(*preset);
	free(latency->presets.at);
}

static bool is_preset(const char *word)
{
	struct preset *preset = strchr("./-", *word) ? NULL : preset_parse(word);

	if (!preset)
		return false;
	preset_free(preset);
	return true;
}

static void take_presets(void *target, const char *value)
{
	struct latency *latency = target;
	struct list list = { 0 };

	if (value)
		parse_list(&list, "--latency", value, ",");
	vector_for_each(item, &list.items)
		vector_push(&latency->presets, preset_choose(*item));
	list_free(&list);
}

static void take_least(void *target, const char *value)
{
	struct latency *latency = target;

	latency->least = parse_time_with_unit("--min", value);
}

static const struct option_spec latency_options[] = {
	{
		.name = "latency", .value = "WHAT", .is_value = is_preset, .take = take_presets,
		.choices = LATENCY_CHOICES,
		.help = "the time that pairs took; WHAT chooses others than were recorded",
	}, {
		.name = "min", .value = "TIME", .take = take_least,
		.help = "with that: leave out shorter pairs",
	},
	{ 0 }
};

const struct analysis_ops latency_analysis = {
	.options = latency_options,
	.size = sizeof(struct latency),
	.rereads = true,
	.joins_events = true,
	.derives_rows = true,
	.begin = latency_begin,
	.feed = latency_feed,
	.finish = latency_finish,
	.free = latency_free,
	.renew = latency_renew,
};
