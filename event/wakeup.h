/* SPDX-License-Identifier: GPL-2.0-only */
/* Calling a ring's consumer. Any context, on that ring's CPU, with no level held. */
#ifndef SR_EVENT_WAKEUP_H
#define SR_EVENT_WAKEUP_H

#include "session/cpu.h"

void sr_wake_consumer(struct sr_cpu *cpu);
/* The session must have a history. */
void sr_request_freeze(struct sr_cpu *cpu);

#endif
