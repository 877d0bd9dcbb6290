/* SPDX-License-Identifier: GPL-2.0-only */
/* The traces that a command reads: which of their samples count. */
#ifndef ANALYSIS_INPUT_H
#define ANALYSIS_INPUT_H

#include "tools/analysis/profile.h"
#include "tools/cli/cli.h"
#include "tools/output/srcline.h"
#include "tools/trace/fields.h"
#include "tools/trace/merge.h"

enum {
	OPT_EVENT = 256,
	OPT_COMM,
	OPT_PID,
	OPT_TIME,
	OPT_LINES,
	OPT_WEIGHT,
	OPT_WEIGHT_OFF_CPU,
	OPT_INPUT_END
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

/* One end of --time. */
struct bound {
	uint64_t ns;
	bool relative;
};

struct input {
	VECTOR(const char *) events;
	VECTOR(const char *) comms;
	VECTOR(uint64_t) pids;
	struct bound from, to;
	bool with_lines;
	const char *weight;		/* NULL to count */

	struct model model;
	struct fields fields;
	struct lines lines;
	struct profile profile;
	struct merge merge;
	char *const *paths;
	size_t count;
	struct map chosen;		/* of formats and tasks: 1 for no, 2 for yes */
	uint64_t first_time, last_time;
	bool quiet;
	uint64_t read, selected, shown_at;
};

void input_init(struct input *input);
/* Takes one of the options above, with its value in optarg. */
void input_option(struct input *input, int option);
/* With no paths, the default trace. May follow input_finish(), for another trace. */
void input_open(struct input *input, char *const *paths, size_t count);
/* Says where each sample goes, as it is read. */
void input_prints_to(struct input *input, int fd);
/* The next selected event, or gap. */
bool input_next(struct input *input, struct sample *sample);
/* Its two halves, for a caller who must see every sample. */
bool input_read(struct input *input, struct sample *sample);
bool input_selects(struct input *input, const struct sample *sample);
/* On the trace's clock, once a sample has been read. */
uint64_t input_time(const struct input *input, struct bound bound);
/* Closes the files. The model and the profile stay. */
void input_finish(struct input *input);
void input_free(struct input *input);

#endif
