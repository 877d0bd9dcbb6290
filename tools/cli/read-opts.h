/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of the commands that read traces. */
#ifndef CLI_READ_OPTS_H
#define CLI_READ_OPTS_H

#include "tools/analysis/aggregate.h"
#include "tools/cli/cli.h"

enum {
	OPT_EVENT = 256,
	OPT_COMM,
	OPT_PID,
	OPT_TIME,
	OPT_WHERE,
	OPT_CPU,
	OPT_THROUGH,
	OPT_LINES,
	OPT_WEIGHT,
	OPT_WEIGHT_OFF_CPU,
	OPT_WEIGHT_LATENCY,
	OPT_WEIGHT_LEAKS,
	OPT_MIN,
	OPT_CACHES,
	OPT_READ_END
};

#define SELECT_OPTIONS							\
	{ "event", required_argument, NULL, OPT_EVENT },		\
	{ "comm", required_argument, NULL, OPT_COMM },			\
	{ "pid", required_argument, NULL, OPT_PID },			\
	{ "time", required_argument, NULL, OPT_TIME },			\
	{ "where", required_argument, NULL, OPT_WHERE },		\
	{ "cpu", required_argument, NULL, OPT_CPU },			\
	{ "through", required_argument, NULL, OPT_THROUGH },		\
	{ "lines", no_argument, NULL, OPT_LINES }

#define WEIGHT_OPTIONS							\
	{ "weight", required_argument, NULL, OPT_WEIGHT },		\
	{ "latency", optional_argument, NULL, OPT_WEIGHT_LATENCY },	\
	{ "min", required_argument, NULL, OPT_MIN },			\
	{ "leaks", no_argument, NULL, OPT_WEIGHT_LEAKS },		\
	{ "caches", no_argument, NULL, OPT_CACHES },			\
	{ "off-cpu", no_argument, NULL, OPT_WEIGHT_OFF_CPU }

#define SELECT_HELP									\
	"  FILE...          default " DEFAULT_TRACE "; - is standard input; several are merged\n" \
	"  --event GLOB     only these events; this and the next five can be repeated\n"	\
	"  --comm NAME      only tasks of this name\n"					\
	"  --pid PID        only this process, or thread\n"				\
	"  --cpu LIST       only these CPUs, such as 0,2-3\n"				\
	"  --through GLOB   only stacks with such a function, or MODULE:GLOB\n"		\
	"  --where EXPR     only where fields pass, as for --filter: 'ret == ENOENT'\n"	\
	"  --time FROM,TO   in seconds as script shows them, or +TIME from the first event\n" \
	"  --lines          add source lines and inlined frames to user stacks\n"

#define WEIGHT_HELP									\
	"  --weight W       count (the default), a numeric field such as bytes_alloc,\n"	\
	"                   or one of: off-cpu, latency, leaked\n"			\
	"  --off-cpu        nanoseconds spent blocked\n"				\
	"  --latency        the time that pairs took; --latency=WHAT for others than were recorded\n" \
	"  --min TIME       with that: leave out shorter pairs\n"			\
	"  --leaks          bytes that were allocated and not freed\n"			\
	"  --caches         with that: also what the kernel can take back, such as page cache\n"

struct read_opts {
	struct selection selection;
	bool with_lines;
	const char *weight;		/* NULL to count */
	struct details details;
};

#define READ_OPTS_DEFAULT ((struct read_opts) { SELECT_ALL })

/* Takes one of the options above, with its value in optarg. */
void read_opts_take(struct read_opts *opts, int option, char **argv);
/* After the last. */
void read_opts_check(const struct read_opts *opts);
bool read_opts_weigh(const struct read_opts *opts, const char *weight);

#endif
