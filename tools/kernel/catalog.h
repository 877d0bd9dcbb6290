/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that the running kernel offers, and the names that people give them. */
#ifndef KERNEL_CATALOG_H
#define KERNEL_CATALOG_H

#include "tools/kernel/kallsyms.h"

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
/* Returns the events that @pattern stands for, which the caller frees. Dies if it is ambiguous. */
struct matches catalog_match(const struct catalog *catalog, const char *pattern);
/* Returns whether a pattern that matches nothing may be a module's, and is no typing mistake. */
bool catalog_may_gain(const struct catalog *catalog, const char *pattern);
/* Dies with advice on a pattern that matches nothing. */
void catalog_refuse(const struct catalog *catalog, struct kallsyms *kallsyms,
		    const char *pattern) __noreturn;
void catalog_free(struct catalog *catalog);

#endif
