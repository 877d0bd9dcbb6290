/* SPDX-License-Identifier: GPL-2.0-only */
/* Defines one kprobe or uprobe in tracefs. */
#ifndef EVENTS_PROBE_DEFINE_H
#define EVENTS_PROBE_DEFINE_H

#include "tools/events/evlist.h"

bool is_probe(const char *pattern);
/*
 * Makes the probe and names it in @request, or dies. @found is NULL, or the [MODULE:]FUNCTION or
 * the address that a glob has matched. If the kernel refuses one of those, this only fails.
 */
bool probe_define(struct evlist *evlist, struct sr_add_event *request, const char *pattern,
		  const char *found);

#endif
