/* SPDX-License-Identifier: GPL-2.0-only */
/* Times pairs of events, so that a slow one can freeze the history. See struct sr_role. */
#ifndef SR_EVENT_PAIRS_H
#define SR_EVENT_PAIRS_H

#include "event/hit.h"

int sr_pairs_add_role(struct sr_session *session, const struct sr_role *role);
/* Returns whether the hit ends a pair that took too long. Any context, inside the guard. */
bool sr_pairs_time(const struct sr_hit *hit, bool is_wanted);

#endif
