// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/fields/field.h"

static const struct field_value unread_string = {
	.data = (const uint8_t *)UNREAD_TEXT,
	.size = sizeof(UNREAD_TEXT),
	.count = sizeof(UNREAD_TEXT) - 1,
	.width = 1,
	.is_string = true,
	.is_array = true,
	.is_unread = true,
};

static const uint8_t *field_bytes(const struct sample *sample, size_t offset, size_t size)
{
	offset -= SR_FIELDS_OFFSET;
	if (offset > sample->fields_size || size > sample->fields_size - offset)
		return NULL;
	return (const uint8_t *)sample->fields + offset;
}

const struct field *field_named(const struct field *first, const char *name)
{
	while (first && strcmp(first->name, name))
		first = first->next;
	return first;
}

bool field_may_be_address(const struct field *field)
{
	return field->size == sizeof(uint64_t) && !field->is_array &&
	       strcmp(field->type, "size_t") && !strstr(field->name, "flags");
}

bool field_read(const struct field *field, const struct sample *sample,
		struct field_value *value)
{
	size_t offset = field->offset, size = field->size;
	const uint8_t *data = field_bytes(sample, offset, size);
	uint32_t location;

	if (data && field->is_dynamic && size == sizeof(location)) {
		memcpy(&location, data, size);
		if (!location && field->pointee_of)
			return false;
		offset = (location & 0xffff) + (field->is_relative ? offset + size : 0);
		size = location >> 16;
		data = field_bytes(sample, offset, size);
	} else if (data && !size) {
		size = sample->fields_size + SR_FIELDS_OFFSET - offset;
	}
	if ((field->may_be_unread && !size) ||
	    (field->unread && field_get(field->unread, sample) & field->unread_bit)) {
		*value = unread_string;
		return true;
	}
	if (!data)
		return false;

	*value = (struct field_value) {
		.data = data,
		.size = size,
		.is_string = field->is_string,
		.is_array = field->is_array,
		.is_signed = field->is_signed,
		.is_cut = field->pointee_of && size && data[size - 1],
	};
	value->width = size;
	if (value->is_array)
		value->width = is_width(field->element_size) ? field->element_size : 1;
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
	unsigned int spare = 64 - 8 * value->width;
	uint64_t bits = 0;

	/* Both architectures are little-endian. */
	memcpy(&bits, value->data + index * value->width, value->width);
	return value->is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits;
}
