// SPDX-License-Identifier: GPL-2.0-only
/* What every command does with its arguments. */
#include "tools/cli/cli.h"
#include "tools/cli/perf-habits.h"
#include "tools/trace/output-file.h"

static const struct command *current;

int run_command(const struct command *command, int argc, char **argv)
{
	current = command;
	return command->run(argc, argv);
}

void print_help(const struct command *command)
{
	printf("%s.\n\nusage: stackring %s %s", command->summary, command->name, command->help);
	finish_output(stdout, "standard output");
	exit(EXIT_SUCCESS);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	int option = getopt_long(argc, argv, letters, options, NULL);
	char letter[] = { '-', optopt, '\0' };
	const char *word = argv[optind - 1];

	if (option == ':')
		die_usage("%s needs a value; see \"stackring %s --help\"", word, current->name);
	if (option != '?')
		return option;
	if (optopt && strncmp(word, "--", 2))
		word = letter;
	if (!strcmp(word, "-h") || !strcmp(word, "--help"))
		print_help(current);
	if (perf_equivalent(current->name, word))
		die_usage("%s does not take perf's %s; %s", current->name, word, perf_equivalent(current->name, word));
	die_usage("%s does not take %s; see \"stackring %s --help\"", current->name, word,
		  current->name);
}

const char *only_argument(int argc, char **argv, const char *fallback)
{
	if (argc - optind > 1)
		die_usage("%s takes one argument, and \"%s\" is a second; see \"stackring %s --help\"",
			  current->name, argv[optind + 1], current->name);
	if (optind == argc && !fallback)
		die_usage("%s needs the name of a session; see \"stackring %s --help\"", current->name,
			  current->name);
	return optind < argc ? argv[optind] : fallback;
}
