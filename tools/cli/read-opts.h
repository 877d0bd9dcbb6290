/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of the commands that read traces. */
#ifndef CLI_READ_OPTS_H
#define CLI_READ_OPTS_H

#include "tools/analysis/select.h"
#include "tools/cli/cli.h"

enum {
	OPT_EVENT = 256,
	OPT_COMM,
	OPT_PID,
	OPT_TIME,
	OPT_LINES,
	OPT_WEIGHT,
	OPT_WEIGHT_OFF_CPU,
	OPT_READ_END
};

#define SELECT_OPTIONS							\
	{ "event", required_argument, NULL, OPT_EVENT },		\
	{ "comm", required_argument, NULL, OPT_COMM },			\
	{ "pid", required_argument, NULL, OPT_PID },			\
	{ "time", required_argument, NULL, OPT_TIME },			\
	{ "lines", no_argument, NULL, OPT_LINES }

#define WEIGHT_OPTIONS							\
	{ "weight", required_argument, NULL, OPT_WEIGHT },		\
	{ "off-cpu", no_argument, NULL, OPT_WEIGHT_OFF_CPU }

#define SELECT_HELP									\
	"  FILE...          default " DEFAULT_TRACE "; - is standard input; several are merged\n" \
	"  --event GLOB     only these events; this and the next two can be repeated\n"	\
	"  --comm NAME      only tasks of this name\n"					\
	"  --pid PID        only this process, or thread\n"				\
	"  --time FROM,TO   in seconds as script shows them, or +TIME from the first event\n" \
	"  --lines          add source lines and inlined frames to user stacks\n"

#define WEIGHT_HELP									\
	"  --weight W       count (the default), a numeric field such as bytes_alloc, or off-cpu\n" \
	"  --off-cpu        the same as --weight off-cpu: nanoseconds spent blocked\n"

struct read_opts {
	struct selection selection;
	bool with_lines;
	const char *weight;		/* NULL to count */
};

#define READ_OPTS_DEFAULT ((struct read_opts) { SELECT_ALL })

/* Takes one of the options above, with its value in optarg. */
void read_opts_take(struct read_opts *opts, int option);

#endif
