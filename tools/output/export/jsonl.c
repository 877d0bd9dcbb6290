// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/export/export.h"

static void put_value(FILE *out, const struct field_value *value, bool as_hex)
{
	if (value->is_string) {
		put_json_bytes(out, (const char *)value->data, value->count);
		return;
	}
	fputs(value->is_array ? "[" : "", out);
	for (size_t i = 0; i < value->count; i++)
		fprintf(out, as_hex ? "%s\"0x%" PRIx64 "\"" : value->is_signed ? "%s%" PRId64 : "%s%" PRIu64,
			i ? ", " : "", field_number(value, i));
	fputs(value->is_array ? "]" : "", out);
}

/* jq and JavaScript round a number to 53 bits. So @as_hex, the fields that can have more come again, as text. */
static void put_fields(FILE *out, struct fields *fields, const struct sample *sample, bool as_hex)
{
	const struct field *field = fields_of_format(fields, sample->format);
	struct field_value value;

	for (const char *separator = ""; field; field = field->next) {
		if (!field_read(field, sample, &value) || (as_hex && value.width != sizeof(uint64_t)))
			continue;
		fputs(separator, out);
		put_json(out, field->name);
		fputs(": ", out);
		put_value(out, &value, as_hex);
		separator = ", ";
	}
}

static void put_event(FILE *out, struct fields *fields, const struct sample *sample)
{
	struct model *model = fields->model;
	const struct task *task = model_task(model, sample->task);

	fprintf(out, "\"context\": \"%s\", \"pid\": %" PRIu64 ", \"tid\": %" PRIu64 ", \"comm\": ",
		context_names[sample->context], task->pid, task->tid);
	put_json(out, model_string(model, task->comm));
	fputs(", \"event\": ", out);
	put_json(out, model_event_name(model, sample->format));
	fputs(", \"fields\": {", out);
	put_fields(out, fields, sample, false);
	fputs("}, \"hex\": {", out);
	put_fields(out, fields, sample, true);
	fputs("}, ", out);
	put_json_stacks(out, model, sample->kernel, sample->user);
}

void export_jsonl(struct input *input, FILE *out)
{
	struct sample sample;

	while (!ferror(out) && input_next(input, &sample)) {
		fprintf(out, "{\"time\": %" PRIu64 ", \"cpu\": %u, ", sample.time, sample.cpu);
		if (sample.lost)
			fprintf(out, "\"lost\": %" PRIu64, sample.lost);
		else
			put_event(out, input->fields, &sample);
		fputs("}\n", out);
	}
}
