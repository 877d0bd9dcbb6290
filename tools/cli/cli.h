/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands, and what they share. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <getopt.h>

#include "tools/trace/output-file.h"
#include "tools/util/text.h"
#include "tools/util/values.h"

#define DEFAULT_TRACE "stackring.data"

struct command {
	const char *name;
	const char *summary;
	const char *help;	/* the usage line's arguments, then the options */
	int (*run)(int argc, char **argv);
};

extern const struct command list_command, record_command, watch_command, top_command,
	start_command, snapshot_command, recover_command, status_command, clear_command, resume_command, stop_command,
	info_command, script_command, report_command, export_command;

/* The functions below then speak of @command in their messages. */
int run_command(const struct command *command, int argc, char **argv);
void print_help(const struct command *command) __noreturn;
/* getopt_long(), with --help and with errors that exit. Returns -1 at the end. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
/* The one argument left, or @fallback. If that is NULL, there must be one: a session's name. */
const char *only_argument(int argc, char **argv, const char *fallback);
/* Returns the list of drafts that are removed when the program ends. */
struct drafts *program_drafts(void);

#endif
