// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/cli.h"
#include "tools/history/dump/recover.h"

struct request {
	const char *path;
};

static const struct option_spec recover_options[] = {
	{
		.name = "output", .letter = 'o', .value = "FILE",
		.field = OPTION_FIELD(struct request, path),
		.help = "default " DEFAULT_TRACE "; - is standard output",
	},
	{ 0 }
};

static int recover(struct parser *parser)
{
	struct request request = { .path = DEFAULT_TRACE };
	struct stat target, dump;
	struct output output;
	char **words;
	int status;

	parser_add(parser, "Options", recover_options, &request);
	parser_run(parser);
	words = parser->arguments;
	if (!words[0] || (words[1] && words[2]))
		die_usage("give a memory dump, and the name of a history if it has several");
	output_open_trace(&output, program_drafts(), request.path);
	if (!stat(request.path, &target) && !stat(words[0], &dump) &&
	    target.st_dev == dump.st_dev && target.st_ino == dump.st_ino)
		die_usage("%s is the dump itself; choose another file with -o", request.path);
	status = recover_history(words[0], words[1], &output);
	if (status == EXIT_SUCCESS)
		output_publish_trace(&output);
	return status;
}

const struct command recover_command = {
	.name = "recover",
	.summary = "Save a flight recorder from the memory dump of a dead machine",
	.usage = "DUMP [NAME] [-o FILE]\n\n"
		 "DUMP is from QEMU's dump-guest-memory, /proc/vmcore, or makedumpfile.\n"
		 "NAME says which history, if there were several.",
	.run = recover,
};
