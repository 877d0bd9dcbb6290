// SPDX-License-Identifier: GPL-2.0-only
/* A command's --help, which the man page quotes, and its list of options for completion. */
#include "tools/cli/cli.h"

#define HELP_COLUMN	26
#define WIDTH		80

/* Prints @text from the help column on, breaking its lines between words. */
static void print_wrapped(const char *text, int column)
{
	const int room = WIDTH - HELP_COLUMN;

	if (column + 2 > HELP_COLUMN) {
		putchar('\n');
		column = 0;
	}
	while (*text) {
		int length = strcspn(text, "\n");
		const char *space = length > room ? memrchr(text, ' ', room + 1) : NULL;

		if (space)
			length = space - text;
		printf("%*s%.*s\n", HELP_COLUMN - column, "", length, text);
		text += length + !!text[length];
		column = 0;
	}
}

static void print_option(const struct option_spec *spec)
{
	int column = printf("  ");

	if (spec->letter)
		column += printf("-%c%s", spec->letter, spec->name ? ", " : "");
	if (spec->name)
		column += printf("--%s", spec->name);
	if (spec->value)
		column += printf(spec->is_value ? " [%s]" : " %s", spec->value);
	print_wrapped(spec->help, column);
}

void print_help(const struct parser *parser)
{
	const struct command *command = parser->command;

	printf("%s.\n\nusage: stackring %s %s\n", command->summary, command->name, command->usage);
	vector_for_each(group, &parser->groups) {
		if (group->title)
			printf("\n%s:\n", group->title);
		for_each_option(spec, group->specs) {
			if (spec->help)
				print_option(spec);
		}
	}
}

void print_option_list(const struct parser *parser)
{
	vector_for_each(group, &parser->groups) {
		for_each_option(spec, group->specs) {
			if (spec->help && spec->letter)
				printf("-%c %s\n", spec->letter, spec->choices ?: "");
			if (spec->help && spec->name)
				printf("--%s %s\n", spec->name, spec->choices ?: "");
		}
	}
}
