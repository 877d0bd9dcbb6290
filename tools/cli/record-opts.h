/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say what to trace. */
#ifndef CLI_RECORD_OPTS_H
#define CLI_RECORD_OPTS_H

#include "tools/cli/cli.h"
#include "tools/events/evlist.h"

enum {
	OPT_STACKS = 256,
	OPT_NO_FIELDS,
	OPT_HOOK,
	OPT_UNWIND,
	OPT_MAX_DEPTH,
	OPT_BUFFER,
	OPT_VERIFY,
	OPT_OWN_EVENTS,
	OPT_FILTER,
	OPT_OFF_CPU,
	OPT_CGROUP,
	OPT_WHEN_FULL,
	OPT_NAME,
	OPT_FREEZE_ON,
	OPT_LATENCY,
	OPT_LEAKS,
	OPT_ERRORS,
	OPT_TIMELINE,
	OPT_AWAIT_MODULES,
	OPT_CALL_GRAPH,
	OPT_RECORD_END
};

#define RECORD_LETTERS "e:ap:F:C:gt:u:"

#define RECORD_OPTIONS								\
	{ "event", required_argument, NULL, 'e' },				\
	{ "filter", required_argument, NULL, OPT_FILTER },			\
	{ "off-cpu", no_argument, NULL, OPT_OFF_CPU },				\
	{ "latency", required_argument, NULL, OPT_LATENCY },			\
	{ "leaks", no_argument, NULL, OPT_LEAKS },				\
	{ "timeline", no_argument, NULL, OPT_TIMELINE },			\
	{ "errors", required_argument, NULL, OPT_ERRORS },			\
	{ "call-graph", required_argument, NULL, OPT_CALL_GRAPH },		\
	{ "tid", required_argument, NULL, 't' },				\
	{ "uid", required_argument, NULL, 'u' },				\
	{ "freq", required_argument, NULL, 'F' },				\
	{ "cgroup", required_argument, NULL, OPT_CGROUP },			\
	{ "cpu", required_argument, NULL, 'C' },				\
	{ "when-full", required_argument, NULL, OPT_WHEN_FULL },		\
	{ "all-cpus", no_argument, NULL, 'a' },					\
	{ "pid", required_argument, NULL, 'p' },				\
	{ "stacks", required_argument, NULL, OPT_STACKS },			\
	{ "no-fields", no_argument, NULL, OPT_NO_FIELDS },			\
	{ "hook", required_argument, NULL, OPT_HOOK },				\
	{ "unwind", required_argument, NULL, OPT_UNWIND },			\
	{ "max-depth", required_argument, NULL, OPT_MAX_DEPTH },		\
	{ "buffer", required_argument, NULL, OPT_BUFFER },			\
	{ "verify", no_argument, NULL, OPT_VERIFY },				\
	{ "own-events", no_argument, NULL, OPT_OWN_EVENTS }

/* For the commands that run for as long as they trace. */
#define LIVE_LETTERS "+:d:" RECORD_LETTERS

#define LIVE_OPTIONS								\
	RECORD_OPTIONS,								\
	{ "duration", required_argument, NULL, 'd' },				\
	{ "await-modules", no_argument, NULL, OPT_AWAIT_MODULES },		\
	{ "name", required_argument, NULL, OPT_NAME }

#define RECORD_HELP									\
	"What to trace:\n"								\
	"  -e EVENT[,EVENT...]  system:name, a unique bare name or a glob; repeatable;\n"	\
	"                       also kprobe:[MODULE:]GLOB and uprobe:PATH:FUNCTION, and\n" \
	"                       mem:SYMBOL|ADDRESS[/SIZE][:w|:rw] for who writes a variable\n" \
	"  --filter EXPR        for the -e or --latency before it, in ftrace's syntax\n" \
	"  -F HZ                sample every CPU this often\n"				\
	"  --off-cpu            the events that \"report --off-cpu\" needs\n"		\
	"  --latency WHAT       both ends of: syscalls, locks, block, runq, irqs or work;\n" \
	"                       func:[MODULE:]GLOB; or BEGIN..END[/FIELD], any two events\n" \
	"  --leaks              kernel allocations, and frees by anyone\n"		\
	"  --timeline           what \"report --why\" and \"export --format perfetto\" need\n" \
	"  --errors FUNCTIONS   where the errors of [MODULE:]GLOB begin\n"		\
	"  --stacks WHICH       kernel,user (the default), kernel, user or none\n"	\
	"  --no-fields          leave out the events' fields: the cheapest path\n"	\
	"  --hook auto|perf     perf: take every event from perf, which is slower\n"	\
	"  --unwind HOW         user stacks: auto (the default) by learnt rules, fp by\n"	\
	"                       frame pointers, or dwarf from a copy of the stack each time\n" \
	"  -g, --call-graph HOW as in perf; stacks are on anyway, and fp is --unwind fp\n" \
	"  --max-depth N        frames per stack; default 128, at most 512\n"		\
	"  --buffer SIZE        ring size per CPU, 64K to 1G\n"				\
	"  --when-full POLICY   for markers: drop (the default), stall or stall-then-drop\n" \
	"  --verify             check every stack against a slower unwinder's\n" \
	"  --own-events         include the events that stackring itself causes\n"	\
	"\nWhose events (default: COMMAND and its children, else -a):\n"			\
	"  -a                   the whole system\n"					\
	"  -p PID[,PID...]      these processes, and the children they fork from now on\n" \
	"  --cgroup PATH        this cgroup v2 and those below it\n"			\
	"  -C CPUS              only on these CPUs, such as 0,2-3\n"

#define LIVE_HELP									\
	RECORD_HELP									\
	"\nThe run (it ends with COMMAND or the -p processes, or on Ctrl-C):\n"		\
	"  -d TIME              stop after this long, such as 500ms or 2m\n"		\
	"  --await-modules      attach to modules as they load, and let them unload;\n"	\
	"                       the default if COMMAND runs insmod, modprobe or rmmod\n" \
	"  --name NAME          take markers that are written to /dev/stackring-NAME\n"

enum unwind { UNWIND_AUTO, UNWIND_FP, UNWIND_DWARF };

struct record_opts {
	struct sr_config config;
	VECTOR(struct event_spec) specs;
	size_t last_option;	/* the index of the last -e's first spec */
	VECTOR(struct preset *) latencies;
	VECTOR(struct preset *) errors;
	struct preset *leaks, *timeline;	/* or NULL */
	uint64_t freeze_over;	/* or 0 */
	uint32_t hz;
	enum unwind unwind;
	VECTOR(int) pids;
	char *cpus;
	bool all;
	bool no_fields;
	bool only_perf;
	bool off_cpu;
	uint64_t duration;	/* or 0 */
	char **command;		/* or NULL */
};

extern const char *const policy_names[];

void record_opts_init(struct record_opts *opts);
/* Takes one of the options above, with its value in optarg. */
void record_opts_option(struct record_opts *opts, int option);
void record_opts_set_name(struct record_opts *opts, const char *name);
/* Takes what follows the options as the command, and checks the whole. */
void record_opts_finish(struct record_opts *opts, char **rest);
/* All of the above, for a live command with no options of its own. */
void record_opts_parse_live(struct record_opts *opts, int argc, char **argv);
void record_opts_free(struct record_opts *opts);

#endif
