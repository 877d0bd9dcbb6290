/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes that a session follows: those it was given, and their descendants. */
#ifndef SR_SESSION_FOLLOW_H
#define SR_SESSION_FOLLOW_H

#include <linux/bitops.h>
#include <linux/sched.h>

#include "abi/ioctl.h"

/* Bitmaps by tgid. A bit outlives its process, until a fork hands the number out again. */
struct sr_follower {
	unsigned long *followed;	/* NULL to follow everything */
	unsigned long *from_exec;
};

int sr_follower_init(struct sr_follower *follower);
void sr_follower_detach(struct sr_follower *follower);
void sr_follower_free(struct sr_follower *follower);
int sr_follower_add(struct sr_follower *follower, const struct sr_follow *follow);

#endif
