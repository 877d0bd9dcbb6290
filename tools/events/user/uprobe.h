/* SPDX-License-Identifier: GPL-2.0-only */
/* From uprobe:PATH:FUNCTION and uretprobe:PATH:FUNCTION to places that do the program no harm. */
#ifndef EVENTS_USER_UPROBE_H
#define EVENTS_USER_UPROBE_H

#include "tools/events/user/target.h"

struct uprobe_place {
	uint64_t offset, semaphore;	/* as in struct sdt_site */
	char *values;			/* as the kernel is to be asked for them */
};

/* The owner opens @target, and leaves the rest zero. */
struct uprobe {
	struct user_target target;
	VECTOR(struct uprobe_place) places;
	bool has_no_frame;		/* there: the return address is where the call left it */
	char *refusal;			/* why there is no safe way, and what to do; or NULL */
	char *left_out;			/* the names of arguments that cannot be had, or NULL */
};

void uprobe_plan(struct uprobe *uprobe, const char *pattern, const char *values, bool is_return);
void uprobe_free(struct uprobe *uprobe);
/* Dies if this event is a return probe that someone has defined in tracefs, and would do harm. */
void uprobe_check_defined(const char *definitions, const char *system, const char *name);

#endif
