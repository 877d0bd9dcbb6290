// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/cli.h"
#include "tools/history/daemon.h"
#include "tools/history/snapshot.h"

static int snapshot(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "last", required_argument, NULL, 'l' },
		{ 0 }
	};
	const char *path = DEFAULT_TRACE, *name;
	struct sr_history_status history = { .size = sizeof(history) };
	struct stackring *session;
	struct output output;
	uint64_t last = 0;
	int option, status;

	while ((option = next_option(argc, argv, ":o:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else
			last = parse_time("--last", optarg) ?: 1;
	}
	name = only_argument(argc, argv, NULL);
	checked(stackring_attach(&session, name));
	checked(stackring_history_status(session, &history));
	output_open_trace(&output, program_drafts(), path);

	status = daemon_snapshot(session, name, &output, last);
	if (status < 0)
		status = snapshot_alone(name, &output, last,
					stackring_info(session)->flags & SR_CONFIG_USER_STACKS);
	if (status == EXIT_SUCCESS)
		output_publish_trace(&output);
	stackring_close(session);
	return status;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.summary = "Save what a flight recorder holds, while it goes on",
	.help = "NAME [-o FILE] [--last TIME]\n\n"
		"  -o FILE      default " DEFAULT_TRACE "; - is standard output\n"
		"  --last TIME  only this much, up to now or to the freeze\n",
	.run = snapshot,
};
