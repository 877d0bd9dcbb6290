// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/fields.h"
#include "tools/trace/guard.h"
#include "tools/trace/print-fmt.h"

#define PRINT_FMT "\nprint fmt:"

struct layout {
	struct tep_event *event;	/* NULL if it has none */
	const struct node *print_fmt;
	const char *strings;		/* printk_formats */
};

struct parsing {
	const char *layout;
	size_t size;
	struct tep_event *event;
};

static void parse(void *argument)
{
	struct tep_handle *tep = tep_alloc();
	struct parsing *parsing = argument;
	struct tep_event *event = NULL;

	if (!tep)
		xmalloc_failed(0);
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(tep, sizeof(uint64_t));
	tep_set_file_bigendian(tep, tep_is_bigendian());
	tep_set_local_bigendian(tep, tep_is_bigendian());
	/* To have no print format is an error, but leaves the fields usable. */
	if (tep_parse_format(tep, &event, parsing->layout, parsing->size, "") || !event)
		event = tep_get_first_event(tep);
	if (!event)
		tep_free(tep);
	parsing->event = event;
}

const char *layout_print_fmt(const char *layout)
{
	const char *line = strstr(layout, PRINT_FMT);

	return line ? line + strlen(PRINT_FMT) : layout + strlen(layout);
}

struct tep_event *layout_parse(const char *layout)
{
	struct parsing parsing = { layout, layout_print_fmt(layout) - layout };

	if (!guarded(parse, &parsing))
		warn("an event's format makes no sense, so its fields are left out; the trace may be damaged");
	return parsing.event;
}

model_id fields_pointer(struct fields *fields, uint64_t address)
{
	struct model *model = fields->model;

	for (; fields->scanned < model->entries.count; fields->scanned++) {
		const struct model_entry *entry = model->entries.at[fields->scanned];

		if (entry->kind == KIND_POINTER)
			*map_at(&fields->pointers, model_frame(model, entry->words[0])->address) =
				entry->words[0];
	}
	return map_get(&fields->pointers, address);
}

static const char *symbol_at(void *argument, uint64_t address, uint64_t *offset, const char **module)
{
	struct fields *fields = argument;
	const struct frame *frame = model_frame(fields->model, fields_pointer(fields, address));

	*offset = frame->offset;
	*module = model_string(fields->model, model_object(fields->model, frame->object)->path);
	*module = strcmp(*module, KERNEL_OBJECT) ? *module : "";
	return frame->function ? model_string(fields->model, model_function(fields->model, frame->function)->name) : NULL;
}

/* A line of printk_formats is: 0xADDRESS : "TEXT" */
static const char *string_at(void *argument, uint64_t address)
{
	struct fields *fields = argument;
	model_id text = model_frame(fields->model, fields_pointer(fields, address))->file ?: map_get(&fields->strings, address);
	const char *line;

	line = text ? NULL : strstr(fields->printing->strings, short_text("%#" PRIx64 " : \"", address));
	if (line) {
		line = strchr(line, '"') + 1;
		text = model_add(fields->model, KIND_STRING, line, strcspn(line, "\"\n"));
		*map_at(&fields->strings, address) = text;
	}
	return text || line ? model_string(fields->model, text) : NULL;
}

static const struct layout *layout_of(struct fields *fields, model_id id)
{
	uint64_t *cached = map_at(&fields->events, id);
	const struct format *format;
	struct layout layout;
	const char *text;

	if (*cached)
		return (const struct layout *)*cached;
	format = model_format(fields->model, id);
	text = model_string(fields->model, format->layout);
	fields->memory = fields->memory ?: objalloc_create();
	if (!fields->memory)
		xmalloc_failed(0);
	layout = (struct layout) { layout_parse(text), .strings = model_string(fields->model, format->strings) };
	if (layout.event)
		layout.print_fmt = expressions_parse(layout_print_fmt(text), layout.event, fields->memory);
	*cached = (uintptr_t)xmemdup(&layout, sizeof(layout), sizeof(layout));
	return (const struct layout *)*cached;
}

const struct tep_format_field *fields_of_format(struct fields *fields, model_id id)
{
	const struct tep_event *event = layout_of(fields, id)->event;

	return event ? event->format.fields : NULL;
}

const struct tep_format_field *fields_find(struct fields *fields, model_id format, const char *name)
{
	const struct tep_format_field *field = fields_of_format(fields, format);

	while (field && strcmp(field->name, name))
		field = field->next;
	return field;
}

const struct node *fields_print_fmt(struct fields *fields, model_id format)
{
	return layout_of(fields, format)->print_fmt;
}

char *fields_list(struct fields *fields, model_id format)
{
	char *list = xstrdup("");

	for (const struct tep_format_field *field = fields_of_format(fields, format); field; field = field->next)
		list = reconcat(list, list, *list ? ", " : "", field->name, NULL);
	return *list ? list : reconcat(list, "none", NULL);
}

bool sample_number(struct fields *fields, const struct sample *sample, const char *name,
		   int64_t *number)
{
	const struct tep_format_field *field = fields_find(fields, sample->format, name);
	struct field_value value;

	if (!field || !field_read(field, sample, &value) || value.is_array)
		return false;
	*number = field_number(&value, 0);
	return true;
}

const char *fields_text(struct fields *fields, const struct sample *sample, size_t *size)
{
	const struct layout *layout = layout_of(fields, sample->format);
	const struct tep_format_field *first = layout->event ? layout->event->format.fields : NULL;
	struct field_value value;

	*size = 0;
	if (!layout->event)
		return "";
	/* A marker is all text, NULs included. */
	if (first && !first->size && field_read(first, sample, &value) && value.is_string) {
		*size = value.count;
		return (const char *)value.data;
	}
	fields->out = fields->out ?: open_memstream(&fields->text, &fields->text_size);
	if (!fields->out)
		xmalloc_failed(0);
	rewind(fields->out);
	fields->printing = layout;
	print_fmt(fields->out, layout->print_fmt, layout->event, sample,
		  &(struct printk_names) { symbol_at, string_at, fields });
	fflush(fields->out);
	*size = fields->text_size;
	return fields->text;
}

char *fields_argument(struct fields *fields, const struct node *argument, const struct sample *sample)
{
	fields->printing = layout_of(fields, sample->format);
	return print_argument(argument, sample, &(struct printk_names) { symbol_at, string_at, fields });
}

void fields_free(struct fields *fields)
{
	map_for_each(entry, &fields->events) {
		struct layout *layout = (struct layout *)entry->value;

		if (layout->event)
			tep_free(layout->event->tep);
		free(layout);
	}
	map_clear(&fields->events);
	map_clear(&fields->pointers);
	map_clear(&fields->strings);
	if (fields->memory)
		objalloc_free(fields->memory);
	if (fields->out)
		fclose(fields->out);
	free(fields->text);
	*fields = (struct fields) { .model = fields->model, .machine = fields->machine };
}
