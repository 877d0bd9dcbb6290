/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say what to trace, and how they become a session. */
#ifndef CLI_CHOICE_H
#define CLI_CHOICE_H

#include "tools/cli/cli.h"
#include "tools/trace/capture.h"

enum {
	OPT_STACKS = 256,
	OPT_NO_FIELDS,
	OPT_UNWIND,
	OPT_MAX_DEPTH,
	OPT_BUFFER,
	OPT_VERIFY,
	OPT_OWN_EVENTS,
	OPT_CHOICE_END
};

#define CHOICE_LETTERS "e:ap:"

#define CHOICE_OPTIONS								\
	{ "event", required_argument, NULL, 'e' },				\
	{ "all-cpus", no_argument, NULL, 'a' },					\
	{ "pid", required_argument, NULL, 'p' },				\
	{ "stacks", required_argument, NULL, OPT_STACKS },			\
	{ "no-fields", no_argument, NULL, OPT_NO_FIELDS },			\
	{ "unwind", required_argument, NULL, OPT_UNWIND },			\
	{ "max-depth", required_argument, NULL, OPT_MAX_DEPTH },		\
	{ "buffer", required_argument, NULL, OPT_BUFFER },			\
	{ "verify", no_argument, NULL, OPT_VERIFY },				\
	{ "own-events", no_argument, NULL, OPT_OWN_EVENTS }

#define CHOICE_HELP									\
	"What to trace:\n"								\
	"  -e EVENT[,EVENT...]  system:name, a unique bare name or a glob; repeatable\n"	\
	"  --stacks WHICH       kernel,user (the default), kernel, user or none\n"	\
	"  --no-fields          leave out the events' fields: the cheapest path\n"	\
	"  --unwind auto|fp     user stacks: both follow frame pointers\n"		\
	"  --max-depth N        frames per stack; default 128, at most 512\n"		\
	"  --buffer SIZE        ring size per CPU, 64K to 1G; default 4M\n"		\
	"  --verify             check every kernel stack against the kernel's own (slow)\n" \
	"  --own-events         include the events that stackring itself causes\n"	\
	"\nWhose events (default: COMMAND and its children, else -a):\n"			\
	"  -a                   the whole system\n"					\
	"  -p PID[,PID...]      these processes, and the children they fork from now on\n"

struct choice {
	struct sr_config config;
	VECTOR(char *) patterns;
	VECTOR(int) pids;
	bool all;
	bool no_fields;
	char **command;		/* or NULL */
};

void choice_init(struct choice *choice);
/* Takes one of the options above, with its value in optarg. */
void choice_option(struct choice *choice, int option);
/* Takes what follows the options as the command, and checks the whole. */
void choice_finish(struct choice *choice, char **rest);
/* Creates the session, with its events. */
void choice_open(const struct choice *choice, struct capture *capture, struct model *model);
/* Tells the session whom to follow. @child is about to run the command, or is 0. */
void choice_follow(const struct choice *choice, struct capture *capture, int child);
void choice_free(struct choice *choice);

#endif
