/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of the commands that read traces. */
#ifndef CLI_READ_OPTS_H
#define CLI_READ_OPTS_H

#include "tools/analysis/analysis.h"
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
	OPT_VMLINUX,
	OPT_DEBUG_DIR,
	OPT_AS_PERF,
	OPT_WEIGHT,
	OPT_WEIGHT_OFF_CPU,
	OPT_WEIGHT_LATENCY,
	OPT_WEIGHT_LEAKS,
	OPT_MIN,
	OPT_CACHES,
	OPT_IDLE,
	OPT_ORIGINS,
	OPT_READ_END
};

#define READ_LETTERS ":i:g::"

#define SELECT_OPTIONS							\
	{ "input", required_argument, NULL, 'i' },			\
	{ "call-graph", optional_argument, NULL, 'g' },			\
	{ "stdio", no_argument, NULL, OPT_AS_PERF },			\
	{ "tid", required_argument, NULL, OPT_PID },			\
	{ "vmlinux", required_argument, NULL, OPT_VMLINUX },		\
	{ "debug-dir", required_argument, NULL, OPT_DEBUG_DIR },	\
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
	{ "errors", no_argument, NULL, OPT_ORIGINS },			\
	{ "idle", no_argument, NULL, OPT_IDLE },			\
	{ "off-cpu", no_argument, NULL, OPT_WEIGHT_OFF_CPU }

#define SELECT_HELP									\
	"  FILE...          default " DEFAULT_TRACE "; - is standard input; several are merged\n" \
	"  -i FILE          the same\n"							\
	"  -g, --call-graph, --stdio  are taken as perf takes them, and change nothing\n" \
	"  --event GLOB     only these events; this and the next five can be repeated\n"	\
	"  --comm NAME      only tasks of this name\n"					\
	"  --pid, --tid ID  only this process, or thread\n"				\
	"  --cpu LIST       only these CPUs, such as 0,2-3\n"				\
	"  --through GLOB   only stacks with such a function, or MODULE:GLOB\n"		\
	"  --where EXPR     only where fields pass, as for --filter: 'ret == ENOENT'\n"	\
	"  --time FROM,TO   in seconds as script shows them, or +TIME from the first event\n" \
	"  --lines          add source lines and inlined frames, from files of the same build\n" \
	"  --vmlinux FILE   the same, with this kernel\n"				\
	"  --debug-dir DIR  the same, with the modules and debug files in here; repeatable\n"

#define WEIGHT_HELP									\
	"  --weight W       count (the default), a numeric field such as bytes_alloc,\n"	\
	"                   or one of: off-cpu, latency, leaked\n"			\
	"  --off-cpu        nanoseconds spent blocked\n"				\
	"  --idle           with that: also kernel threads that wait for work\n"		\
	"  --errors         each error, at the function where it began\n"		\
	"  --latency        the time that pairs took; --latency=WHAT for others than were recorded\n" \
	"  --min TIME       with that: leave out shorter pairs\n"			\
	"  --leaks          bytes that were allocated and not freed\n"			\
	"  --caches         with that: also what the kernel can take back, such as page cache\n"

struct read_opts {
	struct selection selection;
	VECTOR(char *) files;
	bool with_lines;
	const char *vmlinux;		/* or NULL */
	struct list debug_folders;
	bool wants_errors;
	bool rereads;			/* the command sets this if it reads a trace more than once */
	const char *weight;		/* NULL to count */
	struct details details;
};

#define READ_OPTS_DEFAULT ((struct read_opts) { SELECT_ALL })

/* Takes one of the options above, with its value in optarg. */
void read_opts_take(struct read_opts *opts, int option, char **argv);
/* After the last: takes the rest of @argv as files, and checks the whole. */
void read_opts_finish(struct read_opts *opts, char **argv);
bool read_opts_weigh(const struct read_opts *opts, const char *weight);

#endif
