// SPDX-License-Identifier: GPL-2.0-only
#include "abi/version.h"
#include "tools/util/output-file.h"

static const struct command *const commands[] = {
	&list_command,
	&record_command,
	&watch_command,
	&top_command,
	&start_command,
	&snapshot_command,
	&status_command,
	&clear_command,
	&resume_command,
	&stop_command,
	&info_command,
	&script_command,
	&report_command,
	&export_command,
};

static const struct command *current;

static void print_overview(FILE *out)
{
	fputs("usage: stackring COMMAND [OPTIONS]\n\n"
	      "Kernel and user callstacks on any tracepoint.\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nFor a start:  stackring record -e sched_switch -- sleep 1; stackring report\n"
	      "For options:  stackring COMMAND --help\n", out);
}

static void __noreturn print_help(void)
{
	printf("%s.\n\nusage: stackring %s %s", current->summary, current->name, current->help);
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
		print_help();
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

static const struct command *find_command(const char *name)
{
	const struct command *nearest = commands[0];

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (edit_distance(name, commands[i]->name) < edit_distance(name, nearest->name))
			nearest = commands[i];
	}
	if (!strcmp(name, nearest->name))
		return nearest;
	if (edit_distance(name, nearest->name) <= 2)
		die_usage("no command \"%s\"; did you mean %s?", name, nearest->name);
	die_usage("no command \"%s\"; see \"stackring --help\"", name);
}

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
	xmalloc_set_program_name("stackring");
	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}

	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "version")) {
		puts("stackring " STACKRING_VERSION);
	} else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		if (argc > 2) {
			current = find_command(argv[2]);
			print_help();
		}
		print_overview(stdout);
	} else {
		current = find_command(argv[1]);
		status = current->run(argc - 1, argv + 1);
	}
	finish_output(stdout, "standard output");
	return status;
}
