/* SPDX-License-Identifier: GPL-2.0-only */
/* From uprobe:PATH:FUNCTION and uretprobe:PATH:FUNCTION to places that do the program no harm. */
#ifndef EVENTS_UPROBE_H
#define EVENTS_UPROBE_H

#include "tools/util/util.h"

struct uprobe {
	int fd;				/* of the file */
	VECTOR(uint64_t) places;	/* offsets in it */
	bool has_no_frame;		/* there: the return address is where the call left it */
	char *fetch;			/* the values, as the kernel is to be asked for them */
};

/* @target is PATH:FUNCTION, and @pattern all that the user wrote. Dies if there is no safe way. */
struct uprobe uprobe_plan(const char *pattern, const char *target, const char *fetch,
			  bool is_return);
void uprobe_free(struct uprobe *uprobe);
/* Dies if this event is a return probe that someone has defined in tracefs, and would do harm. */
void uprobe_check_defined(const char *definitions, const char *system, const char *name);

#endif
