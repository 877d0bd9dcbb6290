/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a field's numbers stand for: system calls, errors, flags, devices and kernel addresses, to
 * names and back.
 */
#ifndef TRACE_MEANING_H
#define TRACE_MEANING_H

#include "tools/trace/fields.h"

#define ERRNO_MAX 4095

enum meaning_kind { MEANS_NUMBER, MEANS_BYTES, MEANS_SYSCALL, MEANS_ERROR, MEANS_TABLE,
		    MEANS_DEVICE };

struct meaning {
	const struct field *field;	/* NULL if the event has none of that name */
	enum meaning_kind kind;
	bool is_probe;			/* the field is a whole register, whatever it held */
	const struct node *shown;	/* for a table: the print format's argument that uses it, */
	const struct node *table;	/* and its first entry */
};

struct meaning meaning_of(struct fields *fields, model_id format, const char *name);
/* An error is negative, whatever the field's type. */
uint64_t meaning_value(const struct meaning *meaning, const struct sample *sample);
/* The caller frees it. */
char *meaning_text(struct fields *fields, const struct meaning *meaning,
		   const struct sample *sample);
/* Samples with the same key have the same text. */
uint64_t meaning_key(struct fields *fields, const struct meaning *meaning,
		     const struct sample *sample);
/* Reads a number or a name, or several with | between. Kernel symbols are left to the caller. */
bool meaning_parse(const struct fields *fields, const struct meaning *meaning, const char *text,
		   uint64_t *number);
/* Returns a name such as "ENOENT" for -2, or NULL. */
const char *error_name(uint64_t value);
/* Describes the kind of name that the field takes, for a message. */
const char *meaning_hint(const struct meaning *meaning);

#endif
