/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Causes, for a session that has SR_CONFIG_CAUSES. Work that is queued now and runs later is a
 * *link*. Its queueing is an event of a source that was added with SR_ADD_LINKS, with stacks like
 * any other. Each event that fires while the work runs names that link, and so has the queueing as
 * its *cause*. Such an event is wanted if its cause was, whichever task it strikes.
 */
#ifndef SR_ABI_CAUSE_H
#define SR_ABI_CAUSE_H

#include "record.h"

#define SR_LINKS_MAX	32768	/* that are open at once; past that, old ones are forgotten */

/* These are the names that SR_ADD_LINKS takes. */
#define SR_LINK_KINDS	{ "work", "timer", "rcu", "tasklet", "block" }

/**
 * struct sr_link_id - names a link; the fields of the event that makes it
 * @index: below SR_LINKS_MAX. It is given out again only once the work is over, or cancelled.
 * @serial: differs each time that it is
 */
struct sr_link_id {
	__u32 index;
	__u32 serial;
};

SR_ASSERT_SIZE(sr_link_id, 8);

/**
 * struct sr_cause - comes before an event that has a cause
 * @record: type SR_RECORD_CAUSE
 * @link: whose own event may have been lost
 * @count: how often the work was asked for before it ran; the link is the first of those
 */
struct sr_cause {
	struct sr_record record;
	struct sr_link_id link;
	__u32 count;
};

SR_ASSERT_SIZE(sr_cause, 16);

#endif
