/* SPDX-License-Identifier: GPL-2.0-only */
/* The flight recorder: the kernel reads a session's rings itself, into a store. */
#ifndef SR_SESSION_HISTORY_HISTORY_H
#define SR_SESSION_HISTORY_HISTORY_H

#include "ringbuf/store.h"
#include "session/session.h"

struct sr_history {
	struct sr_store store;
	struct sr_session *session;
	struct delayed_work ageing;
	struct work_struct gathering;	/* flushes, at a freeze */
	atomic_t freeze_wanted;		/* set by the event path, and acted on by a drain */
};

int sr_history_create(struct sr_session *session, const struct sr_config *config);
void sr_history_stop(struct sr_history *history);
void sr_history_destroy(struct sr_history *history);

void sr_history_want_freeze(struct sr_cpu *cpu);
void sr_history_flush(struct sr_history *history);

int sr_history_read(struct sr_history *history, struct sr_history_read *request);
void sr_history_status(struct sr_history *history, struct sr_history_status *status);
void sr_history_clear(struct sr_history *history);
void sr_history_resume(struct sr_history *history);

int sr_panic_init(void);
void sr_panic_exit(void);

#endif
