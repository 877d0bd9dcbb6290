// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/fields/fields.h"
#include "tools/trace/fields/print-fmt.h"

struct layout {
	const struct field *fields;
	const struct node *print_fmt;
	const char *strings;		/* printk_formats */
};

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

static const char *symbol_at(void *argument, uint64_t address, uint64_t *offset,
			     const char **module)
{
	struct fields *fields = argument;
	const struct frame *frame = model_frame(fields->model, fields_pointer(fields, address));

	*offset = frame->offset;
	*module = model_string(fields->model, model_object(fields->model, frame->object)->path);
	*module = strcmp(*module, KERNEL_OBJECT) ? *module : "";
	return frame->function ?
	       model_string(fields->model, model_function(fields->model, frame->function)->name) :
	       NULL;
}

/* A line of printk_formats is: 0xADDRESS : "TEXT" */
static const char *string_at(void *argument, uint64_t address)
{
	struct fields *fields = argument;
	model_id text = model_frame(fields->model, fields_pointer(fields, address))->file ?:
			map_get(&fields->strings, address);
	const char *line;

	line = text ? NULL :
	       strstr(fields->printing->strings, short_text("%#" PRIx64 " : \"", address));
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
	struct layout *layout;
	const char *text;

	if (*cached)
		return (const struct layout *)*cached;
	format = model_format(fields->model, id);
	text = model_string(fields->model, format->layout);
	fields->memory = fields->memory ?: pool_create();
	layout = pool_alloc(fields->memory, sizeof(*layout));
	layout->fields = layout_fields(text, fields->memory);
	layout->print_fmt = expressions_parse(layout_print_fmt(text), layout->fields,
					      fields->memory);
	layout->strings = model_string(fields->model, format->strings);
	*cached = (uintptr_t)layout;
	return layout;
}

const struct field *fields_of_format(struct fields *fields, model_id id)
{
	return layout_of(fields, id)->fields;
}

const struct field *fields_find(struct fields *fields, model_id format, const char *name)
{
	return field_named(fields_of_format(fields, format), name);
}

static bool is_path(const char *argument)
{
	return strstr(argument, "path") ||
	       is_among(argument, " filename oldname dir_name new_root special specialfile ");
}

const struct field *fields_find_typed(struct fields *fields, model_id format, const char *name)
{
	const struct field *first = fields_of_format(fields, format);
	const struct field *field = field_named(first, name), *path = NULL;

	for (; first; first = first->next) {
		if (first->pointee_of ? !strcasecmp(first->pointee_of, name) :
		    !field && !strcasecmp(first->name, name))
			field = first;
		if (!path && first->pointee_of && is_path(first->pointee_of))
			path = first;
	}
	return !field && !strcasecmp(name, PATH_FIELD) ? path : field;
}

bool fields_read_pointee(struct fields *fields, const struct field *pointee,
			 const struct sample *sample, const struct sample *end,
			 struct field_value *value)
{
	struct field_value late;

	if (!field_read(pointee, sample, value))
		return false;
	pointee = value->is_unread && end ? fields_find(fields, end->format, pointee->name) : NULL;
	if (pointee && field_read(pointee, end, &late))
		*value = late;
	return true;
}

const struct node *fields_print_fmt(struct fields *fields, model_id format)
{
	return layout_of(fields, format)->print_fmt;
}

char *fields_list(struct fields *fields, model_id format)
{
	char *list = xstrdup("");

	for (const struct field *field = fields_of_format(fields, format); field;
	     field = field->next) {
		if (!field->pointee_of || !fields_find(fields, format, field->pointee_of))
			list = reconcat(list, list, *list ? ", " : "",
					field->pointee_of ?: field->name, NULL);
	}
	return *list ? list : reconcat(list, "none", NULL);
}

bool sample_number(struct fields *fields, const struct sample *sample, const char *name,
		   int64_t *number)
{
	const struct field *field = fields_find(fields, sample->format, name);
	struct field_value value;

	if (!field || !field_read(field, sample, &value) || value.is_array)
		return false;
	*number = field_number(&value, 0);
	return true;
}

const char *fields_text(struct fields *fields, const struct sample *sample, size_t *size)
{
	const struct layout *layout = layout_of(fields, sample->format);
	const struct field *first = layout->fields;
	struct field_value value;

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
	print_fmt(fields->out, layout->print_fmt, first,
		  sample, &(struct printk_names) { .symbol = symbol_at, .string = string_at,
						   .argument = fields });
	fflush(fields->out);
	*size = fields->text_size;
	return fields->text;
}

char *fields_argument(struct fields *fields, const struct node *argument,
		      const struct sample *sample)
{
	fields->printing = layout_of(fields, sample->format);
	return print_argument(argument, sample, &(struct printk_names) {
		.symbol = symbol_at, .string = string_at, .argument = fields
	});
}

void fields_set_syscalls(struct fields *fields, const char *names)
{
	free(fields->syscalls);
	fields->syscalls = xstrdup(names);
}

bool fields_are_of_arm64(const struct fields *fields)
{
#ifdef __aarch64__
	if (fields->machine == MACHINE_THIS)
		return true;
#endif
	return fields->machine == MACHINE_ARM64;
}

static bool entered_as_32_bit(struct model *model, model_id stack)
{
	for (size_t i = model_depth(model, stack); i--;) {
		const char *name = model_frame_name(model, model_stack(model, stack)->frames[i]);

		if (strstr(name, "_compat") || strstr(name, "int80") || strstr(name, "syscall_32"))
			return true;
	}
	return false;
}

/* In a trace from before LAYOUT_32_BIT, only a call's way into the kernel tells. */
bool sample_is_32_bit(struct fields *fields, const struct sample *sample)
{
	const struct format *format = model_format(fields->model, sample->format);
	uint64_t *verdict;

	if (starts_with(model_string(fields->model, format->layout), LAYOUT_32_BIT))
		return true;
	verdict = map_at(&fields->compat_stacks, sample->kernel);
	*verdict = *verdict ?: 1U + entered_as_32_bit(fields->model, sample->kernel);
	return *verdict - 1;
}

struct fields fields_retire(struct fields *fields, struct model *retired)
{
	struct fields old;

	/* The stream writes to members of this structure, so it cannot move. */
	if (fields->out)
		fclose(fields->out);
	old = *fields;
	*fields = (struct fields) {
		.model = old.model, .machine = old.machine, .syscalls = old.syscalls
	};
	old.model = retired;
	old.syscalls = NULL;
	old.out = NULL;
	return old;
}

void fields_free(struct fields *fields)
{
	map_clear(&fields->events);
	map_clear(&fields->pointers);
	map_clear(&fields->strings);
	map_clear(&fields->compat_stacks);
	if (fields->memory)
		objalloc_free(fields->memory);
	if (fields->out)
		fclose(fields->out);
	free(fields->text);
	free(fields->syscalls);
	*fields = (struct fields) { .model = fields->model, .machine = fields->machine };
}
