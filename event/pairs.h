/* SPDX-License-Identifier: GPL-2.0-only */
/* Times pairs of events in the kernel, so that a slow one can freeze the history. See struct sr_role. */
#ifndef SR_EVENT_PAIRS_H
#define SR_EVENT_PAIRS_H

#include "session/source.h"

/* One source's. They are only added to, under the session's lock. */
struct sr_roles {
	u32 count;
	struct sr_role at[SR_ROLES_MAX];
};

int sr_pairs_add_role(struct sr_source *source, const struct sr_role *role);
/* Returns whether the event ends a pair that took too long. Any context, with preemption off. */
bool sr_pairs_time(const struct sr_source *source, const void *record, u32 size, bool may_begin);

#endif
