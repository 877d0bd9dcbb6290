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
#ifndef SR_RINGBUF_STORE_H
#define SR_RINGBUF_STORE_H

#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/uio.h>
#include <linux/workqueue.h>

#include "abi/history.h"

#define SR_BLOCK	PAGE_SIZE
#define SR_EPOCHS	256

struct sr_epoch {
	u64 index;
	u64 time;		/* whatever happened from then on has this tag, or a later one */
	u64 records;
};

/* Everything is under @lock, but for what is fixed at the start. */
struct sr_store {
	u32 epoch;		/* also read by writers, on every event */

	raw_spinlock_t lock ____cacheline_aligned;
	u32 floor;
	u64 tail, head, backed;
	u64 cleared_to;
	struct list_head in_flight;	/* pushes that are still copying, oldest first */
	void *spares;			/* a chain, through their first words */
	size_t spare_count;
	bool frozen;
	u32 frozen_epoch;		/* the first that may not recycle */
	u64 frozen_time;
	u64 pushed, recycled, failed, cleared;	/* records */

	void **blocks;			/* by index / SR_BLOCK, modulo @slots */
	size_t slots;
	size_t least_spares;
	u64 max_age;
	struct mutex peeking;		/* keeps blocks from being freed */
	struct work_struct refill;
	struct sr_epoch epochs[SR_EPOCHS];
};

/* One moment of a store. */
struct sr_store_view {
	u64 first, end;		/* the indexes of the floor, and past what is published */
	u64 since;		/* events from this time on are all there */
	u32 floor, epoch;
	u64 memory;
	u64 frozen_time;	/* 0 unless frozen */
	u64 pushed, recycled, failed, cleared;
};

int sr_store_init(struct sr_store *store, u64 limit, u64 max_age, size_t burst);
void sr_store_destroy(struct sr_store *store);

/* From a task or an interrupt, but not from an NMI. */
bool sr_store_push(struct sr_store *store, const void *data, size_t size, u32 tag, u32 records);
void sr_store_refuse(struct sr_store *store, u32 records);
void sr_store_freeze(struct sr_store *store, bool frozen);
void sr_store_view(struct sr_store *store, struct sr_store_view *view);

/* These sleep. */
void sr_store_settle(struct sr_store *store);
int sr_store_peek(struct sr_store *store, u64 index, size_t size, struct iov_iter *to);
void sr_store_expire(struct sr_store *store);
void sr_store_clear(struct sr_store *store);

/* For a panic, when nothing else runs: these take no lock. */
void sr_store_recent(const struct sr_store *store, u64 *first, u64 *end);
void sr_store_copy(const struct sr_store *store, u64 index, void *to, size_t size);

#endif
