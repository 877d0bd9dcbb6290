/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's filters take numbers, where people write names. */
#ifndef EVENTS_FILTER_H
#define EVENTS_FILTER_H

#include "tools/events/evlist.h"

/*
 * @expression, with numbers for the names that it compares the event's fields with. The caller
 * frees it.
 */
char *filter_resolve(const struct evlist *evlist, const struct sr_add_event *event,
		     const char *expression);

#endif
