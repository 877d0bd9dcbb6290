/* SPDX-License-Identifier: GPL-2.0-only */
/* User stacks. */
#ifndef SR_CONTEXT_USER_H
#define SR_CONTEXT_USER_H

#include "context/stack.h"

#define SR_USER_STACKS IS_ENABLED(CONFIG_X86_64)

#ifdef CONFIG_X86_64
void sr_unwind_user(struct sr_stack *stack);
void sr_unwind_user_from_entry(struct sr_stack *stack);
bool sr_user_walk_faulted(void);
#else
static inline void sr_unwind_user(struct sr_stack *stack) { }
static inline void sr_unwind_user_from_entry(struct sr_stack *stack) { }
static inline bool sr_user_walk_faulted(void) { return false; }
#endif

#endif
