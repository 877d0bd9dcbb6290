/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SR_EVENT_SLEEPER_H
#define SR_EVENT_SLEEPER_H

#include "session/session.h"

int sr_sleeper_describe(const struct sr_session *session, struct sr_sleeper *sleeper);

#endif
