// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/reading.h"
#include "tools/output/listing.h"

static int script(struct parser *parser)
{
	struct reading reading;
	struct read_opts opts;

	read_opts_init(&opts, parser);
	parser_run(parser);
	read_opts_finish(&opts, parser);
	reading_init(&reading, &opts);
	reading_open(&reading, opts.files.at, opts.files.count);
	input_needs_events(&reading.input, "script");
	reading_prints_to(&reading, fileno(stdout));
	listing_run(&reading.input, NULL);
	reading_close(&reading);
	reading_free(&reading);
	read_opts_free(&opts);
	return EXIT_SUCCESS;
}

const struct command script_command = {
	.name = "script",
	.summary = "Print every event with its fields and stacks",
	.usage = "[FILE...] [OPTIONS]" READ_USAGE,
	.run = script,
};
