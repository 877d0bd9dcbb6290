/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules for user code that one session was given, and the places that it lacked. */
#ifndef SR_CONTEXT_USER_RULES_H
#define SR_CONTEXT_USER_RULES_H

#include <linux/types.h>

#include "abi/ioctl.h"

struct sr_user_rules;

struct sr_user_rules *sr_user_rules_create(size_t limit);
void sr_user_rules_destroy(struct sr_user_rules *table);
int sr_user_rules_add(struct sr_user_rules *table, struct sr_rules *request);
void sr_user_rules_take_wanted(struct sr_user_rules *table, u64 places[SR_WANTED_MAX]);

/* May be called in any context, with preemption off. */
bool sr_user_rules_find(const struct sr_user_rules *table, u64 place, struct sr_user_rule *rule);
bool sr_user_rules_want(struct sr_user_rules *table, u64 place);

#endif
