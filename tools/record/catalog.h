/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that the running kernel offers, and the names that people give them. */
#ifndef RECORD_CATALOG_H
#define RECORD_CATALOG_H

#include "tools/util/values.h"

struct event_name {
	char *full;		/* system:name */
	char *system;
	const char *name;
};

struct catalog {
	VECTOR(struct event_name) events;	/* sorted */
};

struct matches {
	VECTOR(const struct event_name *) events;
};

/* Dies if tracefs cannot be read. */
void catalog_load(struct catalog *catalog);
/* Returns what @pattern stands for, or dies with advice: never nothing. The caller frees it. */
struct matches catalog_find(const struct catalog *catalog, const char *pattern);
void catalog_free(struct catalog *catalog);

#endif
