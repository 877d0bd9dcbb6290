// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/reading.h"
#include "tools/output/describe.h"

static int script(int argc, char **argv)
{
	static const struct option options[] = { SELECT_OPTIONS, { 0 } };
	struct read_opts opts = READ_OPTS_DEFAULT;
	struct reading reading;
	struct sample sample;
	int option;

	while ((option = next_option(argc, argv, READ_LETTERS, options)) != -1)
		read_opts_take(&opts, option, argv);
	read_opts_finish(&opts, argv);
	reading_init(&reading, &opts);
	reading_open(&reading, opts.files.at, opts.files.count);
	reading_prints_to(&reading, fileno(stdout));
	while (!ferror(stdout) && input_next(&reading.input, &sample))
		print_sample(&reading.fields, &sample);
	reading_close(&reading);
	reading_free(&reading);
	return EXIT_SUCCESS;
}

const struct command script_command = {
	.name = "script",
	.summary = "Print every event with its fields and stacks",
	.help = "[FILE...] [OPTIONS]\n\n" SELECT_HELP,
	.run = script,
};
