/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A field's one type: which numbers its bits stand for, and what those are called. --filter,
 * --where, --by and every output go by this.
 */
#ifndef TRACE_MEANING_H
#define TRACE_MEANING_H

#include "tools/trace/fields/constants.h"

enum meaning_kind {
	MEANS_NUMBER,
	MEANS_BYTES,
	MEANS_SYSCALL,
	MEANS_ERROR,			/* or a result that is none */
	MEANS_SIGNAL,
	MEANS_TABLE,			/* flags, or an enum */
	MEANS_DEVICE,
	MEANS_IP,			/* an internet address */
};

/* The bits from @low to @high stand for the numbers that are @bias less. */
struct segment {
	uint64_t low, high;
	__int128 bias;
};

#define SEGMENTS_MAX 5

struct meaning {
	const struct field *field;	/* NULL if the event has none of that name */
	enum meaning_kind kind;
	struct segment segments[SEGMENTS_MAX];	/* they cover all of its bits, unless it is bytes */
	size_t segment_count;
	uint8_t width;	/* of its type in bits, which may be less than the field's */
	bool points_to_user;

	const struct node *shown;	/* for a table: the print format's argument that uses it, */
	const struct node *table;	/* and its first entry */
	bool has_flags;
	char ip_style;			/* '4', '6', or 'S' for a socket address */
};

struct meaning meaning_of(struct fields *fields, model_id format, const char *name);
/* Returns the meaning of a plain number or string that is no event's field. */
struct meaning meaning_of_plain(const struct field *field);
/* Returns the field's bits, with zeroes above them; or 0 if it is not in @sample. */
uint64_t meaning_bits(const struct meaning *meaning, const struct sample *sample);
/* An error is negative, whatever the field's type. */
__int128 meaning_value(const struct meaning *meaning, const struct sample *sample);
/* The caller frees it. */
char *meaning_text(struct fields *fields, const struct meaning *meaning,
		   const struct sample *sample);
/* Samples with the same key have the same text. */
uint64_t meaning_key(struct fields *fields, const struct meaning *meaning,
		     const struct sample *sample);

#endif
