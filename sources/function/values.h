/* SPDX-License-Identifier: GPL-2.0-only */
/* The values that a function's event fetches; see struct sr_value. */
#ifndef SR_SOURCES_FUNCTION_VALUES_H
#define SR_SOURCES_FUNCTION_VALUES_H

#include <linux/string.h>
#include <linux/trace_seq.h>

#include "abi/ioctl.h"

#define SR_BASES (SR_BASE_ARGUMENT + SR_ARGUMENTS)
/* A record that has no loads, and is no larger than this, is built on the stack. */
#define SR_PLAIN_RECORD_MAX 104

struct sr_values {
	const struct sr_value *first, *end;
	u32 start;			/* of the first, in the record */
	u32 size;			/* of the record, but for its strings and padding */
	bool is_plain;
	bool needs_arguments;
	bool notes_unread;		/* see struct sr_value */
};

/* Comes once, before any is loaded. */
void sr_values_set_up(void);
int sr_values_init(struct sr_values *values, const struct sr_add_event *request);
void sr_values_destroy(struct sr_values *values);
u32 sr_values_load(const struct sr_values *values, const u64 bases[SR_BASES], void *record);
void sr_values_print(const struct sr_values *values, struct trace_seq *out, const void *record,
		     u32 size);

/*
 * Stores a whole word. Both architectures are little-endian, so what does not belong to the value
 * is overwritten by the next.
 */
static __always_inline void sr_put_word(void *to, u64 word)
{
	__builtin_memcpy(to, &word, sizeof(word));
}

/* Fills in plain values, and returns the record's size. @record has a word to spare. */
static __always_inline u32 sr_values_copy(const struct sr_values *values,
					  const u64 bases[SR_BASES], void *record, u32 start)
{
	void *to = record + start;

	for (const struct sr_value *value = values->first, *end = values->end; value != end;
	     to += value++->size)
		sr_put_word(to, bases[value->base]);
	sr_put_word(to, 0);
	return ALIGN(values->size, SR_RECORD_UNIT);
}

#endif
