// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/field.h"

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

bool field_may_be_address(const struct tep_format_field *field)
{
	return field->size == sizeof(uint64_t) && !field_is_array(field) && strcmp(field->type, "size_t") &&
	       !strstr(field->name, "flags");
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
		.size = size,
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
