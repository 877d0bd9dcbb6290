/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules for user code that one session was given, and the places that it lacked. */
#ifndef SR_CONTEXT_USER_RULES_H
#define SR_CONTEXT_USER_RULES_H

#include <linux/types.h>

#include "abi/ioctl.h"

struct sr_rulebook;

struct sr_rulebook *sr_rulebook_create(size_t limit);
void sr_rulebook_destroy(struct sr_rulebook *book);
int sr_rulebook_add(struct sr_rulebook *book, struct sr_rules *request);
void sr_rulebook_take_wanted(struct sr_rulebook *book, u64 places[SR_WANTED_MAX]);

/* Any context, with preemption off. */
bool sr_rulebook_find(const struct sr_rulebook *book, u64 place, struct sr_user_rule *rule);
bool sr_rulebook_want(struct sr_rulebook *book, u64 place);

#endif
