// SPDX-License-Identifier: GPL-2.0-only
/* One JSON object for each event or gap. */
#include "tools/output/export/export.h"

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
		       bool as_hex)
{
	const struct field *field = fields_of_format(fields, sample->format);
	struct field_value value;

	json_object(json, as_hex ? "hex" : "fields");
	for (; field; field = field->next) {
		if (field_read(field, sample, &value) &&
		    (!as_hex || value.width == sizeof(uint64_t)))
			put_value(json, field->name, &value, as_hex);
	}
	json_object_end(json);
}

static void put_event(struct json *json, struct fields *fields, const struct sample *sample)
{
	struct model *model = fields->model;
	const struct task *task = model_task(model, sample->task);

	json_string(json, "context", context_names[sample->context]);
	json_uint(json, "pid", task->pid);
	json_uint(json, "tid", task->tid);
	json_string(json, "comm", model_string(model, task->comm));
	json_string(json, "event", model_event_name(model, sample->format));
	put_fields(json, fields, sample, false);
	put_fields(json, fields, sample, true);
	json_stacks(json, model, sample->kernel, sample->user);
}

void export_jsonl(struct input *input, FILE *out)
{
	struct json json = { .out = out };
	struct sample sample;

	while (!ferror(out) && input_next(input, &sample)) {
		json_object(&json, NULL);
		json_uint(&json, "time", sample.time);
		json_uint(&json, "cpu", sample.cpu);
		if (sample.lost)
			json_uint(&json, "lost", sample.lost);
		else
			put_event(&json, input->fields, &sample);
		json_object_end(&json);
		json_finish(&json);
	}
}
