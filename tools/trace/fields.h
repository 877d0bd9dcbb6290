/* SPDX-License-Identifier: GPL-2.0-only */
/* An event's fields, read by the layout that tracefs gave for it. */
#ifndef TRACE_FIELDS_H
#define TRACE_FIELDS_H

#include <event-parse.h>

#include "tools/trace/model.h"

/* Parses a format file. Free the result with tep_free(event->tep). NULL if it is none. */
struct tep_event *layout_parse(const char *layout);
bool layout_prints_symbols(const char *layout);

/* Set @model, and leave the rest zero. */
struct fields {
	struct model *model;
	struct map events;		/* a format's id, to its struct tep_event */
	struct map pointers;		/* an address, to its frame */
	size_t scanned;			/* entries of the model searched for pointers */
	struct trace_seq text;
	uint8_t *record;
};

/* One field of one sample: a string, or @count numbers of @width bytes. */
struct field_value {
	const uint8_t *data;
	size_t count;
	size_t width;
	bool is_string;
	bool is_array;
	bool is_signed;
};

/* The first of a format's own fields, which links to the rest; or NULL. */
const struct tep_format_field *fields_of_format(struct fields *fields, model_id id);
/* Reads the field @name, if the sample has one and it is a single number. */
bool sample_number(struct fields *fields, const struct sample *sample, const char *name,
		   int64_t *number);
bool field_is_array(const struct tep_format_field *field);
bool field_is_string(const struct tep_format_field *field);
/* Fails if the field lies outside the sample. */
bool field_read(const struct tep_format_field *field, const struct sample *sample,
		struct field_value *value);
uint64_t field_number(const struct field_value *value, size_t index);
/* The fields as ftrace would print them; any bytes. Valid until the next call. */
const char *fields_text(struct fields *fields, const struct sample *sample, size_t *size);
/* Leaves it ready for use again, as after model_reset(). */
void fields_free(struct fields *fields);

#endif
