/* SPDX-License-Identifier: GPL-2.0-only */
/* An event's fields, read by the layout that tracefs gave for it. */
#ifndef TRACE_FIELDS_H
#define TRACE_FIELDS_H

#include "tools/trace/fields/layout.h"

enum machine_kind { MACHINE_THIS, MACHINE_X86_64, MACHINE_ARM64, MACHINE_OTHER };

/* Set @model, and leave the rest zero. */
struct fields {
	struct model *model;
	enum machine_kind machine;	/* that recorded the events */
	char *syscalls;			/* see NOTE_SYSCALLS; or NULL */
	/* NULL, or dies if the samples lack a field that their format has. */
	void (*check_kept)(const char *name, void *argument);
	void *argument;
	struct map events;		/* a format's id, to its struct layout */
	struct map pointers;		/* an address, to its frame */
	size_t scanned;			/* entries of the model searched for pointers */
	struct map strings;		/* an address, to its text in printk_formats */
	struct map compat_stacks;	/* whether each is a 32-bit call's: 1 for no, 2 for yes */
	const struct layout *printing;
	struct objalloc *memory;	/* of the layouts */
	FILE *out;			/* into the next two */
	char *text;
	size_t text_size;
};

/* The first of a format's own fields, which links to the rest; or NULL. */
const struct field *fields_of_format(struct fields *fields, model_id id);
/* Returns NULL if the format has no such field. */
const struct field *fields_find(struct fields *fields, model_id format, const char *name);
/* It stands for the text of a system call's first path, whatever that argument is called. */
#define PATH_FIELD "path"
/* The same for a name that a user has typed, in either case. A pointer's gives its pointee. */
const struct field *fields_find_typed(struct fields *fields, model_id format, const char *name);
/* Works as field_read() does. What a call's entry could not read, its @end may have. */
bool fields_read_pointee(struct fields *fields, const struct field *pointee,
			 const struct sample *sample, const struct sample *end,
			 struct field_value *value);
/* Returns the names of a format's fields, for a message. The caller frees it. */
char *fields_list(struct fields *fields, model_id format);
/* The print format's arguments, or NULL. */
const struct node *fields_print_fmt(struct fields *fields, model_id format);
/* Returns one of the print format's arguments as text, or NULL. The caller frees it. */
char *fields_argument(struct fields *fields, const struct node *argument,
		      const struct sample *sample);
/* The frame that names a kernel address which some field has held, or 0. */
model_id fields_pointer(struct fields *fields, uint64_t address);
/* Reads the field @name, if the sample has one and it is a single number. */
bool sample_number(struct fields *fields, const struct sample *sample, const char *name,
		   int64_t *number);
/* A user writes fields.NAME for a field whose bare name means something else, such as pid. */
static inline const char *without_field_prefix(const char *name)
{
	return starts_with(name, "fields.") ? name + strlen("fields.") : name;
}

/* The fields as ftrace would print them; any bytes. Valid until the next call. */
const char *fields_text(struct fields *fields, const struct sample *sample, size_t *size);
void fields_set_syscalls(struct fields *fields, const char *names);
bool fields_are_of_arm64(const struct fields *fields);
/* Returns whether @sample is known to be of a 32-bit system call. */
bool sample_is_32_bit(struct fields *fields, const struct sample *sample);
/*
 * After model_retire(): starts afresh, and returns the fields as they were, on the @retired model.
 */
struct fields fields_retire(struct fields *fields, struct model *retired);
void fields_free(struct fields *fields);

#endif
