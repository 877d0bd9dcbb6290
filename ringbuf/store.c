// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lock covers the hand-over of blocks and indexes, and never a copy: a push
 * reserves, copies and commits, and a peek copies and then checks the tail.
 */
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "ringbuf/store.h"

/* Raising the floor costs one epoch, and three quarters of the limit must be left. */
#define SR_EPOCHS_PER_LIMIT	10
#define SR_EPOCHS_PER_AGE	8
#define SR_SPARES_MAX		(SZ_8M / SR_BLOCK)

/* Tests replace these. */
#ifndef sr_store_clock
#define sr_store_clock()	ktime_get_mono_fast_ns()
#define sr_store_new_block()	((void *)get_zeroed_page(GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN))
#endif

struct sr_push {
	struct list_head node;
	u64 index;
};

static struct sr_epoch *sr_epoch(const struct sr_store *store, u32 epoch)
{
	return (struct sr_epoch *)&store->epochs[epoch % SR_EPOCHS];
}

static void **sr_slot(const struct sr_store *store, u64 index)
{
	return &store->blocks[index / SR_BLOCK % store->slots];
}

static u64 sr_published(const struct sr_store *store)
{
	if (list_empty(&store->in_flight))
		return store->head;
	return list_first_entry(&store->in_flight, struct sr_push, node)->index;
}

static size_t sr_blocks_held(const struct sr_store *store)
{
	return (store->backed - store->tail) / SR_BLOCK;
}

/* The more it has taken in, the more it may take in next. */
static size_t sr_spares_wanted(const struct sr_store *store)
{
	size_t held = sr_blocks_held(store);

	return min(store->slots - held, max(store->least_spares, min_t(size_t, held, SR_SPARES_MAX)));
}

static void sr_raise_floor(struct sr_store *store, u64 *counter)
{
	*counter += sr_epoch(store, store->floor++)->records;
}

static void sr_start_epoch(struct sr_store *store)
{
	u32 next = store->epoch + 1;

	if (next - store->floor == SR_EPOCHS) {
		if (store->frozen)
			return;
		sr_raise_floor(store, &store->recycled);
	}
	WRITE_ONCE(store->epoch, next);
	/*
	 * Publish, and then read the clock; sr_event_record() reads the clock, and
	 * then the epoch. So no event that is later than this has an older tag.
	 */
	smp_mb();
	*sr_epoch(store, next) = (struct sr_epoch) { store->head, sr_store_clock() };
}

static void *sr_take_oldest(struct sr_store *store)
{
	void *block = *sr_slot(store, store->tail);

	WRITE_ONCE(store->tail, store->tail + SR_BLOCK);
	/* Before the block is written again. Pairs with sr_store_peek(). */
	smp_wmb();
	while (sr_epoch(store, store->floor)->index < store->tail) {
		if (store->floor == store->epoch)
			sr_start_epoch(store);
		sr_raise_floor(store, &store->recycled);
	}
	return block;
}

static void *sr_take_spare(struct sr_store *store)
{
	void **block = store->spares;

	if (block) {
		store->spares = *block;
		store->spare_count--;
		*block = NULL;
	}
	return block;
}

/*
 * What was still in the rings at a freeze is part of the evidence, and may take
 * the place of what is older. But never that of its own epoch, or of a later one.
 */
static bool sr_may_recycle(const struct sr_store *store, u32 tag)
{
	if (store->tail + SR_BLOCK > store->head)
		return false;
	return !store->frozen ||
	       (SR_EPOCH_BEFORE(tag, store->frozen_epoch) && !SR_EPOCH_BEFORE(tag, store->floor) &&
		sr_epoch(store, tag)->index >= store->tail + SR_BLOCK);
}

/* Backs @size more bytes. -EAGAIN means that the oldest block is still being written. */
static int sr_make_room(struct sr_store *store, size_t size, u32 tag)
{
	while (store->backed < store->head + size) {
		void *block = sr_take_spare(store);

		if (!block) {
			if (!sr_may_recycle(store, tag))
				return -ENOSPC;
			if (store->tail + SR_BLOCK > sr_published(store))
				return -EAGAIN;
			block = sr_take_oldest(store);
		}
		WRITE_ONCE(*sr_slot(store, store->backed), block);
		store->backed += SR_BLOCK;
	}
	return 0;
}

static int sr_reserve(struct sr_store *store, struct sr_push *push, size_t size, u32 tag,
		      u32 records)
{
	int err = sr_make_room(store, size, tag);

	if (err == -EAGAIN)
		return err;
	store->pushed += records;
	if (err) {
		store->failed += records;
		/* The rest of that epoch is of no use to the writer, and memory may yet come. */
		if (tag == store->epoch && sr_blocks_held(store) < store->slots)
			sr_start_epoch(store);
		return err;
	}

	if (SR_EPOCH_BEFORE(tag, store->floor))
		store->recycled += records;
	else
		sr_epoch(store, tag)->records += records;
	push->index = store->head;
	list_add_tail(&push->node, &store->in_flight);
	store->head += size;
	if (store->head - sr_epoch(store, store->epoch)->index >=
	    store->slots * SR_BLOCK / SR_EPOCHS_PER_LIMIT)
		sr_start_epoch(store);
	return 0;
}

/* The part of @size bytes at @index that lies in one block. */
static void *sr_span(const struct sr_store *store, u64 index, size_t size, size_t *span)
{
	*span = min_t(size_t, size, SR_BLOCK - index % SR_BLOCK);
	return READ_ONCE(*sr_slot(store, index)) + index % SR_BLOCK;
}

/**
 * sr_store_push() - appends bytes, recycling the oldest if it must
 * @store: the store
 * @data: the bytes
 * @size: how many
 * @tag: the epoch in which they were written
 * @records: how many of the caller's records they hold, for the counts
 *
 * Context: interrupts off, since another CPU may be waiting for the copy to end.
 * Return: false if there is no room, and none may be made.
 */
bool sr_store_push(struct sr_store *store, const void *data, size_t size, u32 tag, u32 records)
{
	struct sr_push push;
	bool refill;
	int err;

	do {
		raw_spin_lock(&store->lock);
		err = sr_reserve(store, &push, size, tag, records);
		refill = store->spare_count < sr_spares_wanted(store);
		raw_spin_unlock(&store->lock);
		cpu_relax();
	} while (err == -EAGAIN);

	if (!err) {
		for (size_t done = 0, span; done < size; done += span) {
			void *to = sr_span(store, push.index + done, size - done, &span);

			memcpy(to, data + done, span);
		}
		raw_spin_lock(&store->lock);
		list_del(&push.node);
		raw_spin_unlock(&store->lock);
	}
	if (refill)
		queue_work(system_highpri_wq, &store->refill);
	return !err;
}

/* Counts records that the caller did not push, because a push before them failed. */
void sr_store_refuse(struct sr_store *store, u32 records)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&store->lock, flags);
	store->pushed += records;
	store->failed += records;
	raw_spin_unlock_irqrestore(&store->lock, flags);
}

/* Either way a new epoch begins: one that may not recycle, or one with no failed push in it. */
void sr_store_freeze(struct sr_store *store, bool frozen)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&store->lock, flags);
	if (store->frozen != frozen) {
		store->frozen = false;
		sr_start_epoch(store);
		store->frozen = frozen;
		store->frozen_epoch = store->epoch;
		store->frozen_time = sr_epoch(store, store->epoch)->time;
	}
	raw_spin_unlock_irqrestore(&store->lock, flags);
}

void sr_store_view(struct sr_store *store, struct sr_store_view *view)
{
	unsigned long flags;
	u64 now;

	raw_spin_lock_irqsave(&store->lock, flags);
	*view = (struct sr_store_view) {
		.first = sr_epoch(store, store->floor)->index,
		.since = sr_epoch(store, store->floor)->time,
		.floor = store->floor,
		.epoch = store->epoch,
		.memory = (sr_blocks_held(store) + store->spare_count) * SR_BLOCK,
		.frozen_time = store->frozen ? store->frozen_time : 0,
		.pushed = store->pushed,
		.recycled = store->recycled,
		.failed = store->failed,
		.cleared = store->cleared,
	};
	view->end = max(view->first, sr_published(store));
	raw_spin_unlock_irqrestore(&store->lock, flags);

	now = view->frozen_time ?: sr_store_clock();
	if (store->max_age && now > view->since + store->max_age)
		view->since = now - store->max_age;
}

/* Waits until all that has been pushed so far is published. */
void sr_store_settle(struct sr_store *store)
{
	u64 head = 0, published;

	do {
		cond_resched();
		raw_spin_lock_irq(&store->lock);
		head = head ?: store->head;
		published = sr_published(store);
		raw_spin_unlock_irq(&store->lock);
	} while (published < head);
}

/* Are @size bytes at @index there? The lock also orders this after an earlier copy. */
static int sr_check_range(struct sr_store *store, u64 index, size_t size)
{
	int err = 0;

	raw_spin_lock_irq(&store->lock);
	if (index < max(store->tail, store->cleared_to))
		err = -ESTALE;
	else if (index > store->head || (size && index + size > sr_published(store)))
		err = -EINVAL;
	raw_spin_unlock_irq(&store->lock);
	return err;
}

/**
 * sr_store_peek() - copies bytes out, while pushes go on
 * @store: the store
 * @index: of the first
 * @size: how many
 * @to: where to; after an error, it holds nothing of use
 *
 * Return: 0, -ESTALE if any was recycled or cleared, or -EINVAL if any is still to come.
 */
int sr_store_peek(struct sr_store *store, u64 index, size_t size, struct iov_iter *to)
{
	int err = mutex_lock_killable(&store->peeking);

	if (err)
		return err;
	err = sr_check_range(store, index, size);
	for (size_t done = 0, span; done < size && !err; done += span) {
		const void *from = sr_span(store, index + done, size - done, &span);

		/* A slot keeps its block until that is freed, so at worst we read newer bytes. */
		if (copy_to_iter(from, span, to) != span)
			err = -EFAULT;
		/* If we read newer bytes, we see the tail that let them in. Pairs with sr_take_oldest(). */
		smp_rmb();
		if (!err && index + done < READ_ONCE(store->tail))
			err = -ESTALE;
		cond_resched();
	}
	mutex_unlock(&store->peeking);
	return err;
}

/* Frees the blocks below the floor, and the spares that are no longer wanted. */
static void sr_trim(struct sr_store *store)
{
	void *block;

	mutex_lock(&store->peeking);
	do {
		raw_spin_lock_irq(&store->lock);
		if (store->tail + SR_BLOCK <= min(sr_epoch(store, store->floor)->index,
						  sr_published(store)))
			block = sr_take_oldest(store);
		else
			block = store->spare_count > sr_spares_wanted(store) ? sr_take_spare(store) :
									       NULL;
		raw_spin_unlock_irq(&store->lock);
		free_page((unsigned long)block);
		cond_resched();
	} while (block);
	mutex_unlock(&store->peeking);
}

/* Applies the age limit. To be called several times within it. */
void sr_store_expire(struct sr_store *store)
{
	const struct sr_epoch *epoch;
	u64 now;

	raw_spin_lock_irq(&store->lock);
	now = sr_store_clock();
	epoch = sr_epoch(store, store->epoch);
	if (!store->frozen && store->head > epoch->index &&
	    now > epoch->time + store->max_age / SR_EPOCHS_PER_AGE)
		sr_start_epoch(store);
	while (!store->frozen && store->floor != store->epoch &&
	       now > sr_epoch(store, store->floor + 1)->time + store->max_age)
		sr_raise_floor(store, &store->recycled);
	raw_spin_unlock_irq(&store->lock);
	sr_trim(store);
}

/* Forgets everything, and so ends a freeze too. */
void sr_store_clear(struct sr_store *store)
{
	raw_spin_lock_irq(&store->lock);
	store->frozen = false;
	sr_start_epoch(store);
	while (store->floor != store->epoch)
		sr_raise_floor(store, &store->cleared);
	store->cleared_to = store->head;
	raw_spin_unlock_irq(&store->lock);
	sr_trim(store);
}

/* Returns false if memory ran out. */
static bool sr_fill_spares(struct sr_store *store)
{
	void **block = NULL;

	for (;;) {
		bool more;

		raw_spin_lock_irq(&store->lock);
		if (block && store->spare_count < sr_spares_wanted(store)) {
			*block = store->spares;
			store->spares = block;
			store->spare_count++;
			block = NULL;
		}
		more = store->spare_count < sr_spares_wanted(store);
		raw_spin_unlock_irq(&store->lock);
		free_page((unsigned long)block);
		if (!more)
			return true;

		cond_resched();
		block = sr_store_new_block();
		if (!block)
			return false;
	}
}

static void sr_refill(struct work_struct *work)
{
	sr_fill_spares(container_of(work, struct sr_store, refill));
}

/**
 * sr_store_init() - makes an empty store
 * @store: zeroed; to be destroyed even if this fails
 * @limit: in bytes
 * @max_age: in nanoseconds, or 0
 * @burst: how many bytes may come before a worker can run
 *
 * Return: 0 or -ENOMEM.
 */
int sr_store_init(struct sr_store *store, u64 limit, u64 max_age, size_t burst)
{
	raw_spin_lock_init(&store->lock);
	INIT_LIST_HEAD(&store->in_flight);
	mutex_init(&store->peeking);
	INIT_WORK(&store->refill, sr_refill);
	/* The only block could never be recycled, and a page may be as large as the limit. */
	store->slots = max_t(u64, limit / SR_BLOCK, 2);
	store->least_spares = DIV_ROUND_UP(burst, SR_BLOCK);
	store->max_age = max_age;
	store->epochs[0].time = sr_store_clock();

	store->blocks = kvcalloc(store->slots, sizeof(*store->blocks), GFP_KERNEL | __GFP_NOWARN);
	return store->blocks && sr_fill_spares(store) ? 0 : -ENOMEM;
}

/* Nothing may be pushing or peeking. */
void sr_store_destroy(struct sr_store *store)
{
	cancel_work_sync(&store->refill);
	for (u64 index = store->tail; index < store->backed; index += SR_BLOCK) {
		free_page((unsigned long)*sr_slot(store, index));
		cond_resched();
	}
	while (store->spares)
		free_page((unsigned long)sr_take_spare(store));
	kvfree(store->blocks);
	mutex_destroy(&store->peeking);
}

/* The last few epochs: enough to hold the newest events, with all that they refer to. */
void sr_store_recent(const struct sr_store *store, u64 *first, u64 *end)
{
	u32 epoch = store->epoch - min(store->epoch - store->floor, 3U);

	*end = sr_published(store);
	/* A panic must not put the reboot off for long. */
	while (epoch != store->epoch && sr_epoch(store, epoch)->index + SZ_64M < *end)
		epoch++;
	*first = sr_epoch(store, epoch)->index + SZ_256M < *end ? *end : sr_epoch(store, epoch)->index;
}

/* Gives zeroes for what is not there, since a stopped CPU may have left things half done. */
void sr_store_copy(const struct sr_store *store, u64 index, void *to, size_t size)
{
	if (index < store->tail || index + size > store->backed) {
		memset(to, 0, size);
		return;
	}
	for (size_t done = 0, span; done < size; done += span) {
		const void *from = sr_span(store, index + done, size - done, &span);

		memcpy(to + done, from, span);
	}
}
