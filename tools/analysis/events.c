// SPDX-License-Identifier: GPL-2.0-only
/* The default analysis: it counts events, or adds up one of their fields. */
#include "tools/analysis/analysis.h"

struct events {
	struct analysis analysis;
	const char *field;		/* that weighs them, or NULL */
	uint64_t unweighed;		/* events that lack the field */
	model_id example;		/* the format of one of those */
};

static struct events *events_of(struct analysis *analysis)
{
	return container_of(analysis, struct events, analysis);
}

static void events_begin(struct analysis *analysis)
{
	struct profile *profile = &analysis->profile;

	events_of(analysis)->unweighed = 0;
	events_of(analysis)->field = profile->weighed_by ?
				     without_field_prefix(profile->weighed_by) : NULL;
	if (profile->weighed_by)
		input_needs_sum(analysis->input, events_of(analysis)->field);
	profile->is_bytes = profile->weighed_by && strstr(profile->weighed_by, "bytes");
}

static bool weigh(struct events *events, const struct sample *sample, int64_t *weight)
{
	const struct field *field = fields_find_typed(events->analysis.profile.fields,
						      sample->format, events->field);
	struct field_value value;

	if (!field || field->is_array || field_is_unread(field, sample) ||
	    (!sample->count && !field_read(field, sample, &value)))
		return false;
	*weight = sample->count ? sample->sum : field_number(&value, 0);
	return true;
}

static void events_feed(struct analysis *analysis, const struct sample *sample)
{
	struct profile *profile = &analysis->profile;
	struct events *events = events_of(analysis);
	int64_t weight = sample_events(sample);

	if (profile->only_asked && !sample->lost && !input_was_asked(analysis->input, sample))
		return;
	if (!input_selects(analysis->input, sample, NULL))
		return;
	if (!sample->lost && profile->weighed_by && !weigh(events, sample, &weight)) {
		events->example = sample->format;
		events->unweighed += sample_events(sample);
		return;
	}
	/* A negative value is an error code, and weighs nothing. */
	profile_add(profile, sample, weight > 0 ? weight : 0, NULL);
}

static void __noreturn no_such_field(const struct profile *profile, model_id format)
{
	const struct field *field = fields_of_format(profile->fields, format);
	char *list = xstrdup("count");

	for (; field; field = field->next) {
		if (!field->is_array)
			list = reconcat(list, list, strcmp(field->name, "count") ? ", " :
					", fields.", field->name, NULL);
	}
	die("no selected event has a numeric field \"%s\"; %s can be weighed by: %s",
	    profile->weighed_by, model_event_name(profile->model, format), list);
}

static void events_finish(struct analysis *analysis)
{
	const struct profile *profile = &analysis->profile;
	const struct events *events = events_of(analysis);

	if (events->unweighed && !profile->events)
		no_such_field(profile, events->example);
	if (events->unweighed)
		say("%" PRIu64 " events have no field %s, and were left out", events->unweighed,
		    profile->weighed_by);
}

const struct analysis_ops events_analysis = {
	.size = sizeof(struct events),
	.begin = events_begin,
	.feed = events_feed,
	.finish = events_finish,
};
