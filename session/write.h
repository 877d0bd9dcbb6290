/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SR_SESSION_WRITE_H
#define SR_SESSION_WRITE_H

#include "session/cpu.h"

enum sr_write_result sr_event_write(struct sr_level *level, u64 tag, const struct sr_event *event,
				    const void *fields, u32 size, const struct sr_copy *copy);
enum sr_write_result sr_event_with_copy(struct sr_level *level, const struct sr_session *session,
					const struct sr_event bare, u64 time, const void *fields, u32 size);

#endif
