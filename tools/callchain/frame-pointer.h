/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A step by frame pointer skips callers unless the code keeps one. This says where it is known to.
 */
#ifndef CALLCHAIN_FRAME_POINTER_H
#define CALLCHAIN_FRAME_POINTER_H

#include "tools/callchain/user-stack.h"
#include "tools/process/jits.h"

/*
 * For a stack that has any of STACK_CHAIN_FLAGS: might it lack a caller? @place has its process and
 * time.
 */
bool may_have_skipped(const struct user_stack *stack, struct jits *jits, struct jit_place place);

#endif
