/* SPDX-License-Identifier: GPL-2.0-only */
/* -e mem:[MODULE:]SYMBOL[+OFFSET][/SIZE][:w|:rw], or the same with an address. */
#ifndef EVENTS_WATCHPOINT_H
#define EVENTS_WATCHPOINT_H

#include "tools/lib/stackring.h"
#include "tools/util/values.h"

bool is_watchpoint(const char *pattern);
/* Fills in @request, or dies. If it @may_wait, it fails instead for a variable that a module may yet bring. */
bool watchpoint_request(struct stackring *session, struct sr_add_event *request, const char *pattern, bool may_wait);

#endif
