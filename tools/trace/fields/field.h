/* SPDX-License-Identifier: GPL-2.0-only */
/* One field of an event. */
#ifndef TRACE_FIELD_H
#define TRACE_FIELD_H

#include "tools/trace/model.h"

#define UNREAD_TEXT "(unreadable)"

/* This is a field as one line of the event's format declares it. */
struct field {
	const struct field *next;
	const char *name;
	const char *type;		/* such as "void *", "char[16]" or "__data_loc u8[]" */
	uint32_t offset, size;		/* in the event, or those of a dynamic array's descriptor */
	uint32_t element_size;		/* of an array, or 0 if that is not known */
	bool is_array;			/* or anything else that is no single number */
	bool is_string;
	bool is_signed;
	bool is_pointer;
	bool is_dynamic;		/* the event has its length and offset, 16 bits each */
	bool is_relative;		/* and that offset counts from the descriptor's end */
	bool may_be_unread;	/* a probe's string, which has no bytes if its fetch faulted */
	/* For a *pointee*, the text that a system call's argument points to: that one's name. */
	const char *pointee_of;
	/* For a probe's number: NULL, or the field that has @unread_bit if its fetch faulted. */
	const struct field *unread;
	uint32_t unread_bit;
};

/* One field of one sample: a string, or @count numbers of @width bytes. */
struct field_value {
	const uint8_t *data;
	size_t size;			/* in bytes, with any padding */
	size_t count;
	size_t width;
	bool is_string;
	bool is_array;
	bool is_signed;
	bool is_unread;			/* it could not be read, and is a string that says so */
	bool is_cut;			/* of a pointee */
};

static inline bool is_width(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Finds a field in the list that begins at @first, or returns NULL. */
const struct field *field_named(const struct field *first, const char *name);
bool field_may_be_address(const struct field *field);
/* Fails if the field lies outside the sample, or is the pointee of a null pointer. */
bool field_read(const struct field *field, const struct sample *sample,
		struct field_value *value);
uint64_t field_number(const struct field_value *value, size_t index);

static inline bool field_is_unread(const struct field *field, const struct sample *sample)
{
	struct field_value value;

	return field && (field->unread || field->may_be_unread) &&
	       field_read(field, sample, &value) && value.is_unread;
}

/* Reads a field that is no array. Returns 0 if @field is NULL, or lies outside the sample. */
static inline uint64_t field_get(const struct field *field, const struct sample *sample)
{
	struct field_value value;

	return field && field_read(field, sample, &value) && !value.is_array ?
	       field_number(&value, 0) : 0;
}

#endif
