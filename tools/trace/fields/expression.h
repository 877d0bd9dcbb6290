/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The C expressions of an event's "print fmt", as a tree.
 *
 * libtraceevent has a parser too, but it gets precedence, nested conditions and signs wrong
 * without a word. The text comes from a trace, and so may be anything.
 */
#ifndef TRACE_EXPRESSION_H
#define TRACE_EXPRESSION_H

#include "tools/trace/fields/field.h"

/* A number of C, or bytes, or neither if it could not be worked out. */
struct value {
	enum { VALUE_UNKNOWN, VALUE_NUMBER, VALUE_BYTES } kind;
	bool is_signed;
	uint8_t size;			/* of the number, or of an element */
	uint32_t stride;		/* if the number is a pointer */
	uint64_t number;		/* extended to 64 bits; for bytes, how many */
	const uint8_t *bytes;
};

/* Beside these, an operator is its one or two characters. */
enum { NODE_VALUE = 1, NODE_FIELD, NODE_CALL, NODE_CAST, NODE_LIST, NODE_NEGATE, NODE_ADDRESS };
#define OPERATOR(first, second) ((first) << 8 | (second))

struct node {
	int type;
	struct node *operands, *next;
	struct value value;		/* for a cast, the type */
	const char *name;		/* of the function called */
	const struct field *field;
};

/* A list with commas between, whose nodes are in @memory; or NULL. */
struct node *expressions_parse(const char *text, const struct field *fields,
			       struct objalloc *memory);

struct value value_cast(struct value value, struct value type);
/* Applies any operator but ?:. One that has a single operand ignores @right. */
struct value value_operate(int type, struct value left, struct value right);

static inline struct value number_value(uint64_t number, uint8_t size, bool is_signed)
{
	return (struct value) {
		.kind = VALUE_NUMBER, .is_signed = is_signed, .size = size, .number = number
	};
}

static inline struct value bytes_value(const void *bytes, size_t count, uint8_t size)
{
	return (struct value) {
		.kind = VALUE_BYTES, .size = size, .number = count, .bytes = bytes
	};
}

static inline bool value_is_true(struct value value)
{
	return value.kind == VALUE_BYTES || value.number;
}

#endif
