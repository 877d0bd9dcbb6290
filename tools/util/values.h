/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers, sizes, times and names, as people type and read them. */
#ifndef UTIL_VALUES_H
#define UTIL_VALUES_H

#include "tools/util/util.h"

/* These exit with a usage error that names @option. */
uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most);
uint64_t parse_size(const char *option, const char *text);
uint64_t parse_time(const char *option, const char *text);
/* Where a bare number could as well be milliseconds as seconds, only 0 may go without a unit. */
uint64_t parse_time_with_unit(const char *option, const char *text);
uint64_t parse_frequency(const char *option, const char *text, uint64_t most);
/* Sets one of the two, and zeroes the other. */
void parse_size_or_time(const char *option, const char *text, uint64_t *bytes, uint64_t *ns);
/* Returns the index of @text in @choices, which end with NULL. */
size_t parse_choice(const char *option, const char *text, const char *const *choices);

/* Reads a size such as 4k or 1.5MiB, or fails. */
bool read_size(const char *text, uint64_t *bytes);

struct list {
	VECTOR(char *) items;
};

/*
 * A glob is matched against every event, symbol or frame, so these bound the time that one takes.
 */
#define GLOB_MAX_LENGTH	256
#define NAME_MAX_LENGTH	4096
#define LIST_GLOBS_MAX	256
#define LIST_ITEMS_MAX	8192

bool is_glob(const char *pattern);
/*
 * The first returns whether a name or a glob is within its limit. The second gives a usage error if
 * it is not.
 */
bool pattern_fits(const char *pattern);
void check_pattern(const char *option, const char *pattern);

/* Adds the items between any of @separators, without the spaces around them. There must be one. */
void parse_list(struct list *list, const char *option, const char *text, const char *separators);
void list_free(struct list *list);
/* Returns @text without the spaces around it. The caller frees it. */
char *trimmed(const char *text, size_t length);

/* Returns a short_text() such as "1.5 MiB". */
const char *human_size(uint64_t bytes);
/* Returns a short_text() of three digits, such as "2.50 ms". */
const char *human_time(uint64_t ns);
/* Returns an event's time in seconds, as a short_text() such as "14.473492". */
const char *timestamp_text(uint64_t ns);
size_t edit_distance(const char *a, const char *b);
/* The part of the event's name @full that @pattern speaks of: with its system, or without. */
const char *event_name_like(const char *pattern, const char *full);
/* @pattern is a name or a glob, in either of those forms or as tracefs's system/name. */
bool event_matches(const char *pattern, const char *full);

#endif
