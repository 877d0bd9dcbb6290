/* SPDX-License-Identifier: GPL-2.0-only */
/* A copy of a history's store, read event by event in time order. All of this may sleep. */
#ifndef SR_HISTORY_ORDERED_H
#define SR_HISTORY_ORDERED_H

#include "history/print.h"

/* An event, or if @lost is not 0 a gap, which has only its time and its CPU. */
struct sr_item {
	struct sr_shown shown;
	u64 lost;
	u64 count;			/* of a total, or 0 */
	const struct sr_definition *kernel, *user;	/* or NULL */
};

struct sr_ordered;

struct sr_ordered *sr_ordered_create(struct sr_history *history, struct sr_store_view *view);
/* The item lasts until the next call. Returns NULL at the end, or an error. */
const struct sr_item *sr_ordered_next(struct sr_ordered *ordered);
void sr_ordered_destroy(struct sr_ordered *ordered);

#endif
