/* SPDX-License-Identifier: GPL-2.0-only */
/* -e mem:[MODULE:]SYMBOL[+OFFSET][/SIZE][:w|:rw], or the same with an address. */
#ifndef EVENTS_WATCHPOINT_H
#define EVENTS_WATCHPOINT_H

#include "tools/events/evlist.h"

/* Its format, as tracefs would have it. */
extern const char watchpoint_layout[];

bool is_watchpoint(const char *pattern);
/* Fills in @request, or dies. It only fails if an awaited module may yet bring the variable. */
bool watchpoint_request(const struct evlist *evlist, struct sr_add_event *request,
			const char *pattern);

#endif
