// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/fields.h"
#include "tools/trace/guard.h"

/* A dynamic field's offset and length are 16 bits each, and libtraceevent trusts them. */
#define RECORD_SIZE (2 * (UINT16_MAX + 1) + SR_MESSAGE_MAX)
#define NO_LAYOUT 1
#define UNPRINTABLE "[its format cannot print these fields; see \"export --format jsonl\"]"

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
	/* A print format that it cannot follow is an error, but leaves the fields usable. */
	if (tep_parse_format(tep, &event, parsing->layout, parsing->size, "") || !event)
		event = tep_get_first_event(tep);
	if (!event)
		tep_free(tep);
	parsing->event = event;
}

struct tep_event *layout_parse(const char *layout)
{
	struct parsing parsing = { layout, strlen(layout) };

	if (!guarded(parse, &parsing))
		warn("an event's format makes no sense, so its fields are left out; the trace may be damaged");
	return parsing.event;
}

bool layout_prints_symbols(const char *layout)
{
	return strstr(layout, "%ps") || strstr(layout, "%pS");
}

static char *name_pointer(void *argument, unsigned long long *address, char **module)
{
	struct fields *fields = argument;
	struct model *model = fields->model;
	const struct frame *frame;

	for (; fields->scanned < model->entries.count; fields->scanned++) {
		const struct model_entry *entry = model->entries.at[fields->scanned];

		if (entry->kind == KIND_POINTER)
			*map_at(&fields->pointers, model_frame(model, entry->words[0])->address) =
				entry->words[0];
	}
	frame = model_frame(model, map_get(&fields->pointers, *address));
	if (!frame->function)
		return NULL;
	*address -= frame->offset;
	*module = NULL;
	return (char *)model_string(model, model_function(model, frame->function)->name);
}

static struct tep_event *event_of(struct fields *fields, model_id id)
{
	uint64_t *cached = map_at(&fields->events, id);

	if (!*cached) {
		const struct format *format = model_format(fields->model, id);
		struct tep_event *event = layout_parse(model_string(fields->model, format->layout));

		if (event) {
			tep_set_function_resolver(event->tep, name_pointer, fields);
			tep_parse_printk_formats(event->tep,
						 model_string(fields->model, format->strings));
		}
		*cached = (uintptr_t)event ?: NO_LAYOUT;
	}
	return *cached == NO_LAYOUT ? NULL : (struct tep_event *)*cached;
}

const struct tep_format_field *fields_of_format(struct fields *fields, model_id id)
{
	const struct tep_event *event = event_of(fields, id);

	return event ? event->format.fields : NULL;
}

static const uint8_t *field_bytes(const struct sample *sample, size_t offset, size_t size)
{
	offset -= SR_FIELDS_OFFSET;
	if (offset > sample->fields_size || size > sample->fields_size - offset)
		return NULL;
	return (const uint8_t *)sample->fields + offset;
}

static bool is_width(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

bool field_is_array(const struct tep_format_field *field)
{
	return field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC) || !is_width(field->size);
}

/* libtraceevent takes arrays of u8 for strings too, which addresses are not. */
bool field_is_string(const struct tep_format_field *field)
{
	return field_is_array(field) && field->flags & TEP_FIELD_IS_STRING &&
	       strstr(field->type, "char") && !strstr(field->type, "unsigned");
}

bool field_read(const struct tep_format_field *field, const struct sample *sample,
		struct field_value *value)
{
	size_t offset = field->offset, size = field->size;
	const uint8_t *data = field_bytes(sample, offset, size);
	uint32_t location;

	if (data && field->flags & TEP_FIELD_IS_DYNAMIC && size == sizeof(location)) {
		memcpy(&location, data, size);
		offset = (location & 0xffff) +
			 (field->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0);
		size = location >> 16;
		data = field_bytes(sample, offset, size);
	} else if (data && !size) {
		size = sample->fields_size + SR_FIELDS_OFFSET - offset;
	}
	if (!data)
		return false;

	*value = (struct field_value) {
		.data = data,
		.is_string = field_is_string(field),
		.is_array = field_is_array(field),
		.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
	};
	value->width = !value->is_array ? size : is_width(field->elementsize) ? field->elementsize : 1;
	value->count = size / value->width;
	/* A string that takes up the rest of the record may hold NULs: only its padding goes. */
	if (value->is_string && field->size)
		value->count = strnlen((const char *)data, size);
	while (value->is_string && value->count && !data[value->count - 1])
		value->count--;
	return true;
}

/* Sign-extended if the field is signed. */
uint64_t field_number(const struct field_value *value, size_t index)
{
	union { uint8_t u8; uint16_t u16; uint32_t u32; uint64_t u64; } number;
	unsigned int spare = 64 - 8 * value->width;
	uint64_t bits;

	memcpy(&number, value->data + index * value->width, value->width);
	bits = value->width == 1 ? number.u8 : value->width == 2 ? number.u16 :
	       value->width == 4 ? number.u32 : number.u64;
	return value->is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits;
}

bool sample_number(struct fields *fields, const struct sample *sample, const char *name,
		   int64_t *number)
{
	const struct tep_format_field *field = fields_of_format(fields, sample->format);
	struct field_value value;

	while (field && strcmp(field->name, name))
		field = field->next;
	if (!field || !field_read(field, sample, &value) || value.is_array)
		return false;
	*number = field_number(&value, 0);
	return true;
}

struct printing {
	struct tep_event *event;
	struct tep_record *record;
	struct trace_seq *text;
};

static void print(void *argument)
{
	const struct printing *printing = argument;
	struct tep_record *record = printing->record;

	trace_seq_reset(printing->text);
	if (printing->event->flags & TEP_EVENT_FL_FAILED)
		tep_print_fields(printing->text, record->data, record->size, printing->event);
	else
		tep_print_event(printing->event->tep, printing->text, record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(printing->text);
}

const char *fields_text(struct fields *fields, const struct sample *sample, size_t *size)
{
	struct tep_event *event = event_of(fields, sample->format);
	struct tep_record record = { .size = SR_FIELDS_OFFSET + sample->fields_size };
	const struct tep_format_field *first = event ? event->format.fields : NULL;
	struct field_value value;
	const char *text;
	uint16_t type;

	*size = 0;
	if (!event)
		return "";
	/* A marker is all text, NULs included. */
	if (first && !first->size && field_read(first, sample, &value) && value.is_string) {
		*size = value.count;
		return (const char *)value.data;
	}
	if (!fields->record) {
		fields->record = xcalloc(1, RECORD_SIZE);
		trace_seq_init(&fields->text);
	}
	type = event->id;
	record.data = memcpy(fields->record, &type, sizeof(type));
	memcpy(fields->record + SR_FIELDS_OFFSET, sample->fields, sample->fields_size);

	if (!guarded(print, &(struct printing) { event, &record, &fields->text })) {
		*size = strlen(UNPRINTABLE);
		return UNPRINTABLE;
	}
	text = fields->text.buffer + (fields->text.buffer[0] == ' ');
	*size = strlen(text);
	return text;
}

void fields_free(struct fields *fields)
{
	map_for_each(entry, &fields->events) {
		if (entry->value != NO_LAYOUT)
			tep_free(((struct tep_event *)entry->value)->tep);
	}
	map_clear(&fields->events);
	map_clear(&fields->pointers);
	if (fields->record)
		trace_seq_destroy(&fields->text);
	free(fields->record);
	*fields = (struct fields) { .model = fields->model };
}
