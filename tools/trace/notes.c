// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>

#include "tools/trace/notes.h"

/* A trace may be anything, and each new line is compared with all the others. */
#define NOTES_SIZE_MAX (60U << 10)

static bool has_line(const char *notes, const char *line)
{
	for (const char *at = notes; (at = strstr(at, line)); at++) {
		if (at == notes || at[-1] == '\n')
			return true;
	}
	return false;
}

bool notes_add(char **notes, const char *key, const char *format, ...)
{
	const char *old = *notes ?: "";
	va_list arguments;
	char *value, *line;
	bool is_new;

	va_start(arguments, format);
	value = xvasprintf(format, arguments);
	va_end(arguments);
	for (char *at = value; (at = strchr(at, '\n'));)
		*at = ' ';
	line = concat(key, " ", value, "\n", NULL);
	is_new = !has_line(old, line);
	if (is_new && strlen(old) + strlen(line) <= NOTES_SIZE_MAX)
		*notes = reconcat(*notes, old, line, NULL);
	free(line);
	free(value);
	return is_new;
}

char *notes_next(const char **at, const char *key)
{
	while (*at && **at) {
		const char *line = *at, *end = strchrnul(line, '\n');

		*at = end + !!*end;
		if (starts_with(line, key) && line[strlen(key)] == ' ')
			return xstrndup(line + strlen(key) + 1, end - line - strlen(key) - 1);
	}
	return NULL;
}

char *notes_get(const char *notes, const char *key)
{
	return notes_next(&notes, key) ?: xstrdup("");
}
