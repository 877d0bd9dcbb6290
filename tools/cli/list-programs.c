// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/list-programs.h"
#include "tools/events/user/usdt.h"
#include "tools/util/text.h"

#define NAME_COLUMNS 56

static void print_arguments(struct user_target target, const char *pattern)
{
	char *words = xstrdup(pattern + strlen(target.head) + 1), *colon = strchr(words, ':');
	int width = MAX(NAME_COLUMNS - (int)strlen(pattern), 0);
	struct user_arguments arguments;

	target.name = colon ? colon + 1 : words;
	target.provider = colon ? words : NULL;
	if (colon)
		*colon = '\0';
	arguments = usdt_arguments(&target);
	for (size_t i = 0; i < arguments.count; i++) {
		if (*arguments.at[i].place) {
			printf("%*s arg%zu:%s", width, "", i + 1, arguments.at[i].type);
			width = 0;
		}
	}
	free(words);
}

/* Returns it with its kind in lower case and with a glob, for free(); or NULL. */
static char *in_full(const char *pattern)
{
	static const char *const kinds[] = { "usdt:", "uprobe:", "uretprobe:" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *rest = pattern + strlen(kinds[i]);

		if (!strncasecmp(pattern, kinds[i], strlen(kinds[i])))
			return concat(kinds[i], rest, strchr(rest, ':') && access(rest, F_OK) ? "" :
				      i ? ":*" : ":*:*", NULL);
	}
	return strchr(pattern, '/') && !access(pattern, F_OK) ?
	       concat("usdt:", pattern, ":*:*", NULL) : NULL;
}

bool list_program(const char *typed)
{
	char *pattern = in_full(typed);
	struct user_target target;
	struct list found;

	if (!pattern)
		return false;
	user_target_open(&target, pattern, 0);
	if (!is_glob(target.name))
		target.name = reconcat(target.name, "*", target.name, "*", NULL);
	found = user_target_expand(&target);
	vector_for_each(each, &found.items) {
		put_text(stdout, *each);
		if (is_usdt(pattern))
			print_arguments(target, *each);
		putchar('\n');
	}
	if (!found.items.count && is_usdt(pattern) && !target.sites.list.count)
		die("%s has no static tracepoints; \"stackring list uprobe:FILE\" shows its "
		    "functions", target.path);
	if (!found.items.count)
		die("%s matches nothing in %s; try a wider glob", typed, target.path);
	list_free(&found);
	user_target_close(&target);
	free(pattern);
	return true;
}
