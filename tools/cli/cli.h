/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands, and what they share. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <getopt.h>

#include "tools/util/text.h"
#include "tools/util/util.h"

#define DEFAULT_TRACE "stackring.data"

struct command {
	const char *name;
	const char *summary;
	const char *help;	/* the usage line's arguments, then the options */
	int (*run)(int argc, char **argv);
};

extern const struct command list_command, record_command, watch_command, top_command,
	start_command, snapshot_command, status_command, clear_command, resume_command, stop_command,
	info_command, script_command, report_command, export_command;

/* getopt_long(), with --help and with errors that exit. Returns -1 at the end. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
/* The one argument left, or @fallback. If that is NULL, there must be one: a session's name. */
const char *only_argument(int argc, char **argv, const char *fallback);

/* These exit with a usage error that names @option. */
uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most);
uint64_t parse_size(const char *option, const char *text);
uint64_t parse_time(const char *option, const char *text);
/* Sets one of the two, and zeroes the other. */
void parse_size_or_time(const char *option, const char *text, uint64_t *bytes, uint64_t *ns);
/* Returns the index of @text in @choices, which end with NULL. */
size_t parse_choice(const char *option, const char *text, const char *const *choices);

/* Such as "1.5 MiB", as a short_text(). */
const char *human_size(uint64_t bytes);
size_t edit_distance(const char *a, const char *b);

#endif
