/* SPDX-License-Identifier: GPL-2.0-only */
/* The failures that --freeze-on knows by name, and the events that tell of them. */
#ifndef EVENTS_TRIGGER_H
#define EVENTS_TRIGGER_H

struct trigger {
	const char *name;
	const char *system, *event;
	const char *filter;		/* or NULL */
	const char *option;		/* that the kernel must have been built with */
	const char *switches[2];	/* of kernel.*: one of these must be on */
};

/* Returns NULL if @name is no failure's. Dies if the running kernel cannot detect it. */
const struct trigger *trigger_find(const char *name);

#endif
