// SPDX-License-Identifier: GPL-2.0-only
/*
 * The common fields come first, then an empty line, and then the event's own, a line each:
 *
 *	field:char comm[16];	offset:8;	size:16;	signed:0;
 *	field:__data_loc u8[] bytes;	offset:24;	size:4;	signed:0;
 */
#include <ctype.h>

#include "tools/trace/fields/layout.h"

#define PRINT_FMT	"\nprint fmt:"
#define FIELD		"\n\tfield:"
#define LINE_MAX_LENGTH	512

const char *layout_print_fmt(const char *layout)
{
	const char *line = strstr(layout, PRINT_FMT);

	return line ? line + strlen(PRINT_FMT) : layout + strlen(layout);
}

/* Returns @length bytes of @text, without any spaces at their end, and then @suffix. */
static char *keep_text(struct objalloc *memory, const char *text, size_t length, const char *suffix)
{
	char *copy;

	while (length && text[length - 1] == ' ')
		length--;
	copy = pool_alloc(memory, length + strlen(suffix) + 1);
	strcpy(mempcpy(copy, text, length), suffix);
	return copy;
}

/* A dynamic array's line does not give this. Any other type than u8 to s64 is read as bytes. */
static uint32_t dynamic_element_size(const char *type)
{
	unsigned int bits;
	char end;

	return sscanf(type, "%*s %*1[us]%2u%c", &bits, &end) == 2 && end == '[' ? bits / 8 : 0;
}

/* @bounds are a fixed array's, such as "[16]", and are otherwise empty. */
static void classify(struct field *field, const char *bounds)
{
	unsigned long count = *bounds ? strtoul(bounds + 1, NULL, 0) : 0;

	field->is_relative = starts_with(field->type, "__rel_loc");
	field->is_dynamic = field->is_relative || starts_with(field->type, "__data_loc");
	field->is_pointer = strchr(field->type, '*');
	field->is_array = *bounds || field->is_dynamic || !is_width(field->size);
	field->is_string = strchr(field->type, '[') && strstr(field->type, "char") &&
			   !strstr(field->type, "unsigned") && !field->is_pointer;
	if (field->is_string)
		field->element_size = 1;
	else if (field->is_dynamic)
		field->element_size = dynamic_element_size(field->type);
	else if (count)
		field->element_size = field->size / count;
}

static struct field *parse_line(char *line, struct objalloc *memory)
{
	char *numbers = strchr(line, ';'), *bounds, *name;
	unsigned int offset, size, is_signed = 0;
	struct field *field;

	if (!numbers ||
	    sscanf(numbers, "; offset:%5u; size:%5u; signed:%1u", &offset, &size, &is_signed) < 2)
		return NULL;
	*numbers = '\0';
	bounds = numbers > line && numbers[-1] == ']' ? strchrnul(line, '[') : numbers;
	for (name = bounds; name > line && (isalnum((unsigned char)name[-1]) || name[-1] == '_');)
		name--;
	if (name == bounds || name == line)
		return NULL;

	field = pool_alloc(memory, sizeof(*field));
	*field = (struct field) {
		.name = keep_text(memory, name, bounds - name, ""),
		.type = keep_text(memory, line, name - line, bounds),
		.offset = offset,
		.size = size,
		.is_signed = is_signed,
	};
	classify(field, bounds);
	if (field->is_string && field->is_dynamic && bounds - name > (int)strlen("___val") &&
	    starts_with(name, "__") && starts_with(bounds - strlen("_val"), "_val"))
		field->pointee_of = keep_text(memory, name + 2,
					      bounds - name - strlen("___val"), "");
	return field;
}

/* @mask is left off the list, since the others now stand for it. */
static void note_unread(const struct field *first, const struct field *mask)
{
	uint32_t bit = 1;

	for (struct field *field = (struct field *)first; field;
	     field = (struct field *)field->next) {
		if (starts_with(field->name, "__probe_"))
			continue;
		field->unread = field->is_array ? NULL : mask;
		field->unread_bit = bit;
		bit <<= 1;
	}
}

const struct field *layout_fields(const char *layout, struct objalloc *memory)
{
	const char *at = strstr(layout, "\n\n"), *end = layout_print_fmt(layout);
	const struct field *first = NULL, **link = &first;

	for (int count = 0; at && count < LAYOUT_FIELDS_MAX; count++) {
		char line[LINE_MAX_LENGTH];
		struct field *field;

		at = strstr(at, FIELD);
		if (!at || at >= end)
			break;
		at += strlen(FIELD);
		snprintf(line, sizeof(line), "%.*s", (int)strcspn(at, "\n"), at);
		field = parse_line(line, memory);
		if (field && !strcmp(field->name, UNREAD_FIELD)) {
			note_unread(first, field);
		} else if (field) {
			field->may_be_unread = field->pointee_of ||
					       (field->is_string && field->is_dynamic && first &&
						starts_with(first->name, "__probe_"));
			*link = field;
			link = &field->next;
		}
	}
	return first;
}
