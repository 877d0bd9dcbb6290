/* SPDX-License-Identifier: GPL-2.0-only */
/* One field of an event. */
#ifndef TRACE_FIELD_H
#define TRACE_FIELD_H

#include <event-parse.h>

#include "tools/trace/model.h"

/* One field of one sample: a string, or @count numbers of @width bytes. */
struct field_value {
	const uint8_t *data;
	size_t size;			/* in bytes, with any padding */
	size_t count;
	size_t width;
	bool is_string;
	bool is_array;
	bool is_signed;
};

bool field_is_array(const struct tep_format_field *field);
bool field_is_string(const struct tep_format_field *field);
bool field_may_be_address(const struct tep_format_field *field);
/* Fails if the field lies outside the sample. */
bool field_read(const struct tep_format_field *field, const struct sample *sample,
		struct field_value *value);
uint64_t field_number(const struct field_value *value, size_t index);

/* Of a field that is no array; 0 if it is NULL, or lies outside the sample. */
static inline uint64_t field_get(const struct tep_format_field *field, const struct sample *sample)
{
	struct field_value value;

	return field && field_read(field, sample, &value) && !value.is_array ? field_number(&value, 0) : 0;
}

#endif
