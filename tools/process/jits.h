/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The processes that generate code. The learner keeps their maps read, and frames are named from
 * those.
 */
#ifndef PROCESS_JITS_H
#define PROCESS_JITS_H

#include "tools/process/change.h"
#include "tools/symbols/jit.h"

#define JITS_ENDED_MAX 1024

struct jit;

/* Any thread may use it. */
struct jits {
	pthread_mutex_t lock;
	struct map by_pid;		/* to the newest */
	VECTOR(struct jit *) live;
	uint64_t serials;
	uint64_t polled_at;
	uint32_t unpinnings;
	uint64_t ended, ends[JITS_ENDED_MAX];	/* how many have, and when the last of them did */
};

#define JITS_NONE ((struct jits) { .lock = PTHREAD_MUTEX_INITIALIZER })

/* A frame's code. @address is that of its instruction. */
struct jit_place {
	uint32_t pid;
	uint64_t address;
	uint64_t time;
};

/* Call this for each change, in time order. */
void jits_hear(struct jits *jits, const struct change *change);
/* Reads what the maps have gained; unless it @is_urgent, only now and then. */
void jits_poll(struct jits *jits, bool is_urgent);
/*
 * Lets go of the processes that had ended by @time or before the last JITS_ENDED_MAX, but for those
 * that are pinned.
 */
void jits_forget(struct jits *jits, uint64_t time);
void jits_free(struct jits *jits);

/* A number that stays the same for as long as the process's names do. */
uint64_t jits_version(struct jits *jits, uint32_t pid, uint64_t time);
/*
 * The function there, which the caller frees, and how far @into it that is. If it is NULL, *@serial
 * is that of a map that may yet have one, or 0. With @pin, that map is then kept until
 * jits_unpin().
 */
char *jits_name(struct jits *jits, struct jit_place place, uint64_t *into, uint64_t *serial,
		bool pin);
void jits_unpin(struct jits *jits);
/*
 * Returns whether the code is known to have set its frame pointer there. @in_file is for code that
 * a runtime brought with it.
 */
bool jits_has_frame(struct jits *jits, struct jit_place place, bool exact, bool in_file);

#endif
