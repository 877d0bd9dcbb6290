/* SPDX-License-Identifier: GPL-2.0-only */
/* Which analysis a command is to run, as its options say. */
#ifndef CLI_QUESTION_H
#define CLI_QUESTION_H

#include "tools/cli/reading.h"
#include "tools/output/report/report.h"

/* One row of the table of analyses, with the state that its options fill in. */
struct candidate {
	const struct report_kind *kind;
	struct analysis *analysis;
};

struct candidates {
	VECTOR(const struct candidate *) list;
};

struct question {
	VECTOR(struct candidate) candidates;
	char *weight;			/* the value of --weight, or NULL */
	enum { SIDE_BOTH, SIDE_USER, SIDE_KERNEL } side;	/* whose frames the rows keep */
	const struct candidate *chosen;	/* from question_choose() on */
	bool is_open;			/* no option has said what to add up */
	bool is_by_name;		/* only --weight has chosen it */
};

/* Adds the options of the analyses that give rows of stacks, which every export can take. */
void question_init(struct question *question, struct parser *parser);
/* Adds the options of the other analyses. */
void question_add_others(struct question *question, struct parser *parser);
/* After parser_run(): chooses the analysis, and tells @reading what that needs. */
void question_choose(struct question *question, const struct parser *parser,
		     struct reading *reading);
/*
 * Once the traces are open: if nothing was asked for, chooses the report that they were recorded
 * for. With @needs_rows, only one that has rows of stacks.
 */
void question_follow_purpose(struct question *question, struct input *input, bool needs_rows);
/* In place of that: returns the report that it would choose, and then the trace's others. */
struct candidates question_all_purposes(struct question *question, struct input *input);
/* Frees the moments of all its profiles, which then have none. */
void question_drop_moments(struct question *question);
/* Returns whether nothing but a count of events was asked for. */
bool question_is_plain(const struct question *question);
/* Runs the analysis on the open traces, and points @report at its answer. */
void question_answer(struct question *question, struct input *input, struct report *report);
/* Returns the state of any analysis, whether it was chosen or not. */
struct analysis *question_state(const struct question *question, const struct analysis_ops *ops);
/* Takes the value of --stacks, which may be NULL. */
void question_take_side(void *question, const char *value);
void question_free(struct question *question);

#endif
