/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pairs of one thread nest, whichever presets they are of, and so no time is counted twice. A
 * thread here is a task, a goroutine, or one context of a CPU. It has an entry only while it has
 * open pairs.
 */
#ifndef ANALYSIS_PAIRS_THREADS_H
#define ANALYSIS_PAIRS_THREADS_H

#include "tools/analysis/pairs/pairer.h"

struct thread {
	uint64_t id;
	uint64_t process;		/* if it is counted there; see union process_word */
	struct pair *innermost;
	/*
	 * These were still open when a pair around them ended, as after a longjmp(). A coroutine's
	 * may yet end, so they are kept until their stack pointer is used again.
	 */
	struct pair *overtaken;
	uint32_t count;
};

/* Returns 0 for a thread that cannot be told from others. */
uint64_t thread_id(struct pairer *pairer, const struct role *role, const struct sample *event);
/* Returns what to XOR into the key of a pair, so that only this thread can end it. */
uint64_t thread_key(uint64_t id, uint64_t sp);
bool is_on_kernel_stack(uint64_t id, uint64_t sp);

/* Finds or makes the entry. The caller adds one to its count, and then links a pair. */
struct thread *thread_get(struct pairer *pairer, uint64_t id, const struct sample *event);
void thread_link(struct thread *thread, struct pair *pair);
/* Moves a pair among the overtaken ones. */
void thread_overtake(struct pairer *pairer, struct pair *pair);
/* Takes a pair off its thread, and its time off the pair around it. That may free the thread. */
void thread_pop(struct pairer *pairer, struct pair *pair, bool was_counted);

void thread_note_exit(struct pairer *pairer, const struct task *task);
/* Returns the one later thread of a process that has open pairs, or NULL. */
struct thread *thread_of_exec(struct pairer *pairer, uint64_t pid);
/* Gives @thread its process's id, which no other may have. */
void thread_become_leader(struct pairer *pairer, struct thread *thread);

#endif
