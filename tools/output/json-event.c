// SPDX-License-Identifier: GPL-2.0-only
/* An event, a pair or a gap as one JSON object. */
#include "tools/output/describe.h"

static void put_value(struct json *json, const char *key, const struct field_value *value,
		      bool as_hex)
{
	if (value->is_unread) {
		json_null(json, key);
		return;
	}
	if (value->is_string) {
		json_bytes(json, key, (const char *)value->data, value->count);
		return;
	}
	if (value->is_array) {
		json_array(json, key);
		key = NULL;
	}
	for (size_t i = 0; i < value->count; i++) {
		if (as_hex)
			json_hex(json, key, field_number(value, i));
		else if (value->is_signed)
			json_int(json, key, field_number(value, i));
		else
			json_uint(json, key, field_number(value, i));
	}
	if (value->is_array)
		json_array_end(json);
}

/* With @as_hex, this writes only the fields that are too wide for jq and JavaScript. */
static void put_fields(struct json *json, struct fields *fields, const struct sample *sample,
		       const struct sample *end, bool as_hex)
{
	const struct field *first = fields_of_format(fields, sample->format);
	struct field_value value;

	json_object(json, as_hex ? "hex" : "fields");
	for (const struct sample *of = sample; of; of = of == end ? NULL : end) {
		for (const struct field *field = fields_of_format(fields, of->format); field;
		     field = field->next) {
			if (!field->pointee_of &&
			    (of == sample || !field_named(first, field->name)) &&
			    field_read(field, of, &value) &&
			    (!as_hex || value.width == sizeof(uint64_t)))
				put_value(json, field->name, &value, as_hex);
		}
	}
	json_object_end(json);
}

/* With @only_cut, this lists the names of those that are cut. It leaves out what would be empty. */
static void put_strings(struct json *json, struct fields *fields, const struct sample *sample,
			const struct sample *end, bool only_cut)
{
	struct field_value value;
	size_t count = 0;

	for (const struct field *field = fields_of_format(fields, sample->format); field;
	     field = field->next) {
		if (!field->pointee_of ||
		    !fields_read_pointee(fields, field, sample, end, &value) ||
		    (only_cut && !value.is_cut))
			continue;
		if (!count++)
			(only_cut ? json_array : json_object)(json, only_cut ? "cut" : "strings");
		if (only_cut)
			json_string(json, NULL, field->pointee_of);
		else
			put_value(json, field->pointee_of, &value, false);
	}
	if (count)
		(only_cut ? json_array_end : json_object_end)(json);
}

static void put_event(struct json *json, struct fields *fields, const struct sample *sample,
		      const struct sample *end)
{
	struct model *model = fields->model;
	const struct task *task = model_task(model, sample->task);

	json_string(json, "context", context_names[sample->context]);
	json_uint(json, "pid", task->pid);
	json_uint(json, "tid", task->tid);
	json_string(json, "comm", model_string(model, task->comm));
	json_string(json, "event", model_event_name(model, sample->format));
	if (end)
		json_uint(json, "latency", end->time - MIN(sample->time, end->time));
	put_fields(json, fields, sample, end, false);
	put_fields(json, fields, sample, end, true);
	put_strings(json, fields, sample, end, false);
	put_strings(json, fields, sample, end, true);
	json_stacks(json, model, sample->kernel, sample->user, sample->cause);
}

void json_event(struct json *json, struct fields *fields, const struct sample *sample,
		const struct sample *end)
{
	json_object(json, NULL);
	json_uint(json, "time", sample->time);
	json_uint(json, "cpu", sample->cpu);
	if (sample->lost)
		json_uint(json, "lost", sample->lost);
	else
		put_event(json, fields, sample, end);
	json_object_end(json);
	json_finish(json);
}
