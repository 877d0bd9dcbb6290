// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/cli.h"
#include "tools/history/dump/recover.h"

static int recover(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ 0 }
	};
	const char *path = DEFAULT_TRACE;
	struct stat target, dump;
	struct output output;
	int status;

	while (next_option(argc, argv, ":o:", options) != -1)
		path = optarg;
	if (optind == argc || argc - optind > 2)
		die_usage("give a memory dump, and the name of a history if it has several");
	output_open_trace(&output, program_drafts(), path);
	if (!stat(path, &target) && !stat(argv[optind], &dump) && target.st_dev == dump.st_dev &&
	    target.st_ino == dump.st_ino)
		die_usage("%s is the dump itself; choose another file with -o", path);
	status = recover_history(argv[optind], argv[optind + 1], &output);
	if (status == EXIT_SUCCESS)
		output_publish_trace(&output);
	return status;
}

const struct command recover_command = {
	.name = "recover",
	.summary = "Save a flight recorder from the memory dump of a dead machine",
	.help = "DUMP [NAME] [-o FILE]\n\n"
		"  DUMP     from QEMU's dump-guest-memory, /proc/vmcore, or makedumpfile\n"
		"  NAME     which history, if there were several\n"
		"  -o FILE  default " DEFAULT_TRACE "; - is standard output\n",
	.run = recover,
};
