/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The history store: a stream of bytes from all CPUs, of which it keeps the
 * newest. Every byte has a 64-bit index that only grows.
 *
 *	   tail    epochs[floor].index               published     head    backed
 *	    |  dead  |            readable              | in flight |  room  |
 *
 * The stream is cut into epochs, and each push is tagged with the one in which
 * its bytes were written. What is tagged e lies after epochs[e].index, and needs
 * nothing from an earlier epoch. So the tags from the floor up make sense alone.
 */
#ifndef SR_HISTORY_STORE_H
#define SR_HISTORY_STORE_H

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>
#include <linux/uio.h>
#include <linux/workqueue.h>

#include "abi/dump.h"

#define SR_BLOCK	PAGE_SIZE

/* A store may always take and keep this much, however short memory is, and its last whole epoch. */
#define SR_STORE_KEPT	SZ_4M

/*
 * One pusher's claim on the bytes that it is copying. It stays on the list until someone finds it
 * done.
 */
struct sr_push {
	struct list_head node;
	u64 index;		/* or SR_PUSH_DONE */
	u32 size;
};

/* Everything is under @lock, but for what is fixed at the start. */
struct sr_store {
	u32 epoch;		/* also read by writers, on every event */

	raw_spinlock_t lock ____cacheline_aligned;
	u32 floor;
	u64 tail, head, backed;
	u64 cleared_to;
	struct list_head in_flight;	/* pushes that may still be copying, oldest first */
	void *spares;			/* a chain, through their first words */
	size_t spare_count;
	size_t allowed;			/* blocks: @slots, or fewer while memory is short */
	bool frozen;
	u32 frozen_epoch;		/* the first that may not recycle */
	u64 frozen_time;
	u64 pushed, recycled, failed, cleared;	/* records */
	u64 handovers;			/* how often a push has taken the lock */
	u64 short_time;			/* when memory was last short, or 0 */
	u64 given_back;			/* bytes */

	void **blocks;			/* by index / SR_BLOCK, modulo @slots */
	size_t slots;
	size_t least_spares;
	u64 max_age;
	u64 epoch_size;
	struct work_struct refill;
	struct sr_epoch epochs[SR_EPOCHS];
};

/* This describes a store at one moment. */
struct sr_store_view {
	u64 first, end;		/* the indexes of the floor, and past what is published */
	u64 since;		/* events from this time on are all there */
	u64 before;		/* records that were stored under an earlier tag than @floor */
	u32 floor, epoch;
	u64 memory;
	u64 frozen_time;	/* 0 unless frozen */
	u64 pushed, recycled, failed, cleared;
	u64 handovers, short_time, given_back;
};

int sr_store_init(struct sr_store *store, u64 limit, u64 max_age, size_t burst);
void sr_store_destroy(struct sr_store *store);

void sr_push_init(struct sr_push *push);
void sr_push_destroy(struct sr_store *store, struct sr_push *push);

/* May be called from a task or an interrupt, but not from an NMI. */
bool sr_store_push(struct sr_store *store, struct sr_push *push, const void *data, u32 size,
		   u32 tag, u32 records);
void sr_store_refuse(struct sr_store *store, u32 records);
void sr_store_freeze(struct sr_store *store, bool frozen);
void sr_store_view(struct sr_store *store, u64 since, struct sr_store_view *view);

/* Ends a push that succeeded. */
static inline void sr_store_commit(struct sr_push *push)
{
	/* Pairs with sr_published(). */
	smp_store_release(&push->index, SR_PUSH_DONE);
}

/* Reclaim calls these, so they wait for nothing that allocates. */
size_t sr_store_surplus(struct sr_store *store);
size_t sr_store_give_back(struct sr_store *store, size_t blocks);

/* These sleep. */
void sr_store_wait_published(struct sr_store *store);
int sr_store_peek(struct sr_store *store, u64 index, size_t size, struct iov_iter *to);
void sr_store_expire(struct sr_store *store);
void sr_store_clear(struct sr_store *store);

/* For a panic, when nothing else runs: these take no lock. */
u64 sr_store_recent(const struct sr_store *store);
u64 sr_store_skip_unfinished(const struct sr_store *store, u64 index);
void sr_store_copy(const struct sr_store *store, u64 index, void *to, size_t size);

/*
 * Returns a number of pages. No store grows with less than twice this available, and with less than
 * this they shrink.
 */
static inline long sr_memory_reserve(void)
{
	return min_t(unsigned long, totalram_pages() / 32, SZ_1G / PAGE_SIZE);
}

static inline bool sr_memory_is_ample(void)
{
	return si_mem_available() >= 2 * sr_memory_reserve();
}

#endif
