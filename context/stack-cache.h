/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Spares most events their user walk. A walk depends only on a few registers and
 * on the words that it loads, so it notes those down. If a later event finds all
 * of them the same, it has the same stack, and can take that one's id.
 *
 * A memo belongs to one nesting level, and may be used in any context.
 */
#ifndef SR_CONTEXT_STACK_CACHE_H
#define SR_CONTEXT_STACK_CACHE_H

#include <linux/hash.h>
#include <linux/sched.h>

/* Checks are made this many at a time. */
#define SR_CHECK_GROUP 4

#define SR_MEMO_THREADS 32

struct sr_check {
	unsigned long address;
	unsigned long value;
};

struct sr_memo_slot {
	unsigned long ip, sp;
	unsigned long bp;		/* 0 if the walk had no use for it */
	u64 token;			/* the era, plus whatever else the walk depended on */
	const struct sr_check *checks, *end;
	u32 id;
} __aligned(64);

struct sr_memo {
	struct sr_memo_slot *slots;
	u32 mask;
	u64 era;
	u64 hits;
	u32 *id_wanted;			/* of the slot just filled, or else @unwanted */
	u32 unwanted;
	struct sr_check *checks, *free;
	struct sr_check *last_start;	/* a walk that starts later might not fit */
	const struct sr_memo_slot *latest[SR_MEMO_THREADS];	/* to be filled by each thread, by its id */
};

size_t sr_memo_size(u32 depth, size_t table_bytes);
void sr_memo_init(struct sr_memo *memo, void *zeroed, u32 depth, size_t table_bytes);
void sr_memo_keep(struct sr_memo *memo, unsigned long ip, unsigned long sp, unsigned long bp,
		  u64 token, struct sr_check *end);

/* For when ids go stale. */
static inline void sr_memo_forget(struct sr_memo *memo)
{
	memo->era++;
	memo->free = memo->checks;
}

/* Forked processes share their addresses. Their ids are mostly in a row, and so then are their slots. */
static __always_inline struct sr_memo_slot *sr_memo_slot(const struct sr_memo *memo,
							 unsigned long ip, unsigned long sp)
{
	return memo->slots + ((hash_32(ip + sp, 16) + current->tgid) & memo->mask);
}

/* Where a walk may note up to three checks for each frame, before sr_memo_keep(). */
static __always_inline struct sr_check *sr_memo_open(struct sr_memo *memo)
{
	if (unlikely(memo->free > memo->last_start))
		sr_memo_forget(memo);
	return memo->free;
}

/* After the walk's stack has been interned. */
static __always_inline void sr_memo_set_id(struct sr_memo *memo, u32 id)
{
	*memo->id_wanted = id;
	memo->id_wanted = &memo->unwanted;
}

#endif
