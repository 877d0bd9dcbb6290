/* SPDX-License-Identifier: GPL-2.0-only */
/* The flight recorder: the kernel reads a session's rings itself, into a store. */
#ifndef SR_HISTORY_HISTORY_H
#define SR_HISTORY_HISTORY_H

#include "history/store.h"
#include "session/session.h"

/* It is allocated in whole pages, since a filtered dump may lack slabs. */
struct sr_history {
	struct sr_store store;
	struct sr_session *session;
	struct delayed_work ageing;
	struct work_struct gathering; /* flushes, at a freeze and after every SR_GATHER_INTERVAL */
	struct list_head reclaimable;

	/* The session's lock protects the journal. */
	struct sr_store journal;
	struct sr_push journal_push;
	u64 journal_time;
	struct sr_notes *notes;
	size_t notes_room;

	/* Only a memory dump uses this. */
	u64 anchor;
	char name[SR_NAME_SIZE];
	struct sr_info info;
	u32 namespaced;
	struct sr_drain *drains[];	/* by CPU */
};

extern const struct sr_consumer sr_history_consumer;

void sr_history_flush(struct sr_history *history);

int sr_history_read(struct sr_history *history, struct sr_history_read *request);
void sr_history_status(struct sr_history *history, struct sr_history_status *status);
void sr_history_clear(struct sr_history *history);
void sr_history_resume(struct sr_history *history);

int sr_history_note(struct sr_history *history, const struct sr_history_note *request);
int sr_history_recall(struct sr_history *history, const struct sr_history_note *request);
int sr_notes_add(struct sr_session *session, u16 type, u16 source, const void *text, u32 size);

int sr_reclaim_init(void);
void sr_reclaim_exit(void);
void sr_reclaim_add(struct sr_history *history);
void sr_reclaim_remove(struct sr_history *history);

int sr_anchor_init(void);
void sr_anchor_exit(void);
void sr_anchor_add(struct sr_history *history);
void sr_anchor_remove(struct sr_history *history);

int sr_panic_init(void);
void sr_panic_exit(void);

#endif
