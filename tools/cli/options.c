// SPDX-License-Identifier: GPL-2.0-only
/* Takes a command's options, as their descriptions say. */
#include <getopt.h>
#include <unistd.h>

#include "tools/cli/cli.h"
#include "tools/cli/perf-habits.h"

/* getopt_long() returns a letter, or this plus an option's index. */
#define FIRST_INDEX 256

struct entry {
	const struct option_spec *spec;
	void *target;
};

/* All the groups, in the form that getopt_long() takes. */
struct tables {
	VECTOR(struct entry) entries;
	VECTOR(struct option) options;
	VECTOR(char) letters;
};

void parser_add(struct parser *parser, const char *title, const struct option_spec *specs,
		void *target)
{
	vector_push(&parser->groups, (struct option_group) {
		.title = title, .specs = specs, .target = target
	});
}

static void add_entry(struct tables *tables, const struct option_spec *spec, void *target)
{
	size_t index = vector_push(&tables->entries, (struct entry) {
		.spec = spec, .target = target
	});
	int has_arg = spec->value ? required_argument : no_argument;

	if (spec->is_value)
		has_arg = optional_argument;
	if (spec->name)
		vector_push(&tables->options, (struct option) {
			.name = spec->name, .has_arg = has_arg, .val = FIRST_INDEX + index
		});
	if (!spec->letter)
		return;
	vector_push(&tables->letters, spec->letter);
	/* A letter has one colon if it needs a value, and two if it may have one. */
	for (int i = 0; i < has_arg; i++)
		vector_push(&tables->letters, ':');
}

static void make_tables(struct tables *tables, const struct parser *parser)
{
	if (parser->command->runs_program)
		vector_push(&tables->letters, '+');
	vector_push(&tables->letters, ':');
	vector_for_each(group, &parser->groups) {
		for_each_option(spec, group->specs)
			add_entry(tables, spec, group->target);
	}
	vector_push(&tables->letters, '\0');
	vector_push(&tables->options, (struct option) { 0 });
}

static void __noreturn print_and_exit(const struct parser *parser,
				      void (*print)(const struct parser *parser))
{
	print(parser);
	finish_output(stdout, "standard output");
	exit(EXIT_SUCCESS);
}

static void __noreturn take_unknown(const struct parser *parser, bool lacks_value)
{
	const char *command = parser->command->name, *word = parser->argv[optind - 1], *instead;
	char letter[] = { '-', optopt, '\0' };

	if (lacks_value)
		die_usage("%s needs a value; see \"stackring %s --help\"", word, command);
	if (optopt && !starts_with(word, "--"))
		word = letter;
	if (!strcmp(word, "-h") || !strcmp(word, "--help"))
		print_and_exit(parser, print_help);
	if (!strcmp(word, "--list-options"))
		print_and_exit(parser, print_option_list);
	instead = perf_equivalent(command, word);
	if (instead)
		die_usage("%s does not take perf's %s; %s", command, word, instead);
	die_usage("%s does not take %s; see \"stackring %s --help\"", command, word, command);
}

static void take(struct parser *parser, const struct entry *entry)
{
	const struct option_spec *spec = entry->spec;
	const char *value = optarg, *next = parser->argv[optind];

	if (!value && spec->is_value && next && access(next, F_OK) && spec->is_value(next))
		value = parser->argv[optind++];
	vector_push(&parser->given, spec);
	if (spec->take)
		spec->take(entry->target, value);
	else if (spec->field && spec->value)
		*(const char **)((char *)entry->target + spec->field - 1) = value;
	else if (spec->field)
		*(bool *)((char *)entry->target + spec->field - 1) = true;
}

void parser_run(struct parser *parser)
{
	struct tables tables = { 0 };
	int found;

	make_tables(&tables, parser);
	while ((found = getopt_long(parser->argc, parser->argv, tables.letters.at,
				    tables.options.at, NULL)) != -1) {
		if (found == '?' || found == ':')
			take_unknown(parser, found == ':');
		vector_for_each(entry, &tables.entries) {
			if (entry->spec->letter == found ||
			    entry - tables.entries.at == found - FIRST_INDEX)
				take(parser, entry);
		}
	}
	parser->arguments = parser->argv + optind;
	free(tables.entries.at);
	free(tables.options.at);
	free(tables.letters.at);
}

bool parser_was_given(const struct parser *parser, const struct option_spec *spec)
{
	vector_for_each(given, &parser->given) {
		if (*given == spec)
			return true;
	}
	return false;
}

const char *only_argument(const struct parser *parser, const char *fallback)
{
	const char *command = parser->command->name, *first = parser->arguments[0];

	if (first && parser->arguments[1])
		die_usage("%s takes one argument, and \"%s\" is a second; "
			  "see \"stackring %s --help\"", command, parser->arguments[1], command);
	if (!first && !fallback)
		die_usage("%s needs the name of a session; see \"stackring %s --help\"", command,
			  command);
	return first ?: fallback;
}

void parser_free(struct parser *parser)
{
	free(parser->groups.at);
	free(parser->given.at);
}
