/* SPDX-License-Identifier: GPL-2.0-only */
/* A name that --by or --where is given: a field, or something that every event has. */
#ifndef ANALYSIS_KEY_H
#define ANALYSIS_KEY_H

#include "tools/trace/fields/meaning.h"

enum common_key { KEY_NONE, KEY_COMM, KEY_PID, KEY_TID, KEY_CPU, KEY_EVENT, KEY_MODULE };

struct key {
	char *name;			/* as it was given */
	const char *field;		/* or NULL */
	enum common_key common;		/* for an event with no such field */
	struct map meanings;		/* by format */
	bool was_found;
	model_id example;		/* a format that lacked it */
};

/* This is the value that a key has in one event, or in one pair. */
struct key_value {
	const struct sample *sample;	/* NULL if there is nothing */
	const struct meaning *meaning;	/* NULL for a common key */
};

enum common_key common_key_named(const char *name);
/*
 * An event may have a field with a common key's name. It is the one meant if @fields_first, or as
 * fields.NAME.
 */
struct key key_named(const char *name, bool fields_first);
/* @end may be NULL. It is looked at for a field that @sample lacks. */
struct key_value key_find(struct key *key, struct fields *fields, const struct sample *sample,
			  const struct sample *end);
/* The caller frees it. */
char *key_text(const struct key *key, struct fields *fields, struct key_value value);
/* Values with the same hash have the same text. For pid, tid and cpu it is the number. */
uint64_t key_hash(const struct key *key, struct fields *fields, struct key_value value);
/* Dies if it was looked for, and never found. */
void key_check(const struct key *key, struct fields *fields, const char *option);
/* Warns if it has been the path of some system calls, and others have another name for theirs. */
void key_check_path(const struct key *key, struct fields *fields, const char *option);
void key_free(struct key *key);

#endif
