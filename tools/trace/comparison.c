// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/comparison.h"
#include "tools/util/values.h"

#define SPACES	" \t\r\n"
#define LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

const char *const test_names[TESTS] = { "==", "!=", "<=", ">=", "<", ">", "&", "~" };

/* Flags may have a single | between them. */
static const char *end_of_value(const char *at)
{
	for (;;) {
		const char *next;

		at += strcspn(at, SPACES "()&|");
		next = at + strspn(at, SPACES);
		if (*next != '|' || next[1] == '|')
			return at;
		at = next + 1 + strspn(next + 1, SPACES);
	}
}

const char *comparison_parse(const char *text, struct comparison *comparison)
{
	size_t length = strspn(text, LETTERS);
	const char *at = text + length + strspn(text + length, SPACES), *end;
	enum test test = 0;

	*comparison = (struct comparison) { 0 };
	while (test < TESTS && strncmp(at, test_names[test], strlen(test_names[test])))
		test++;
	if (!length || test == TESTS || !strncmp(at, "&&", 2))
		return NULL;
	at += strlen(test_names[test]);
	at += strspn(at, SPACES);
	if (*at == '"' || *at == '\'') {
		end = strchr(at + 1, *at);
		if (end)
			*comparison = (struct comparison) {
				.field = xstrndup(text, length),
				.test = test,
				.value = xstrndup(at + 1, end - at - 1),
			};
		return end ? end + 1 : NULL;
	}
	end = end_of_value(at);
	*comparison = (struct comparison) {
		.field = xstrndup(text, length), .test = test, .value = xstrndup(at, end - at)
	};
	return end > at ? end : NULL;
}

void comparison_free(struct comparison *comparison)
{
	free(comparison->field);
	free(comparison->value);
}
