/* SPDX-License-Identifier: GPL-2.0-only */
/* The one description of an option. Parsing, --help, the man page and completion all read it. */
#ifndef UTIL_OPTION_H
#define UTIL_OPTION_H

#include "tools/util/values.h"

/* A list of them ends with one that has neither a name nor a letter. */
struct option_spec {
	const char *name;		/* without its dashes; or NULL */
	char letter;			/* or 0 */
	const char *value;		/* what the help calls it; NULL if there is none */
	const char *help;		/* NULL hides the option */
	const char *choices;		/* values to complete, with spaces between; or NULL */

	/*
	 * Setting this makes the value optional. If there is no "=", the next word is the value
	 * provided that this accepts it, and that no file has its name.
	 */
	bool (*is_value)(const char *word);

	/* An option has at most one of these two. @value is NULL if none was given. */
	void (*take)(void *target, const char *value);
	size_t field;			/* see OPTION_FIELD() */
};

/* The member of the target that gets the value as a string, or else is set to true. */
#define OPTION_FIELD(type, member) (offsetof(type, member) + 1)

#define for_each_option(spec, specs) \
	for (const struct option_spec *spec = (specs); spec && (spec->name || spec->letter); spec++)

#endif
