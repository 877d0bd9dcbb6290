/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the kernel supplied with the rules for user code. */
#ifndef CALLCHAIN_RULE_LOADER_H
#define CALLCHAIN_RULE_LOADER_H

#include "tools/process/dso.h"

/* All zeroes is one that has loaded nothing. */
struct rule_loader {
	struct stackring *session;	/* the owner sets this */
	uint32_t restarts;		/* how often the kernel was made to forget every rule */
	uint64_t memory;		/* that they take there */
};

/*
 * A recorder learns from copies. This gives the rule at @offset in the file, and may load
 * those around it. It is SR_USER_OPAQUE too if the file cannot be read. @exact is as in a frame.
 */
struct sr_user_rule rule_loader_rule(struct rule_loader *loader, struct dso *dso, uint64_t offset,
				     bool exact);

/*
 * A history has no copies. This gives the windows that the kernel has lacked, and
 * then some more of whole files. Returns whether there was anything to give.
 */
bool rule_loader_supply(struct rule_loader *loader, struct dsos *dsos);

#endif
