/* SPDX-License-Identifier: GPL-2.0-only */
/* From the --by and --weight of --aggregate to what the kernel keeps of each event. */
#ifndef EVENTS_KEYS_H
#define EVENTS_KEYS_H

#include "tools/events/evsel.h"

/* Fills in the keys of @event's request. */
void keys_choose(struct evlist *evlist, struct evsel *event);
/* Dies if no event has one of the fields. */
void keys_check(const struct evlist *evlist);

#endif
