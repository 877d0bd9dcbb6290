// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lock covers the hand-over of blocks and indexes, and never a copy. A push takes it
 * once, to reserve. A peek takes it to pin some blocks, copies, and then checks the tail.
 */
#include <linux/ktime.h>
#include <linux/vmalloc.h>

#include "history/store.h"

/* Raising the floor costs one epoch, and three quarters of the limit must be left. */
#define SR_EPOCHS_PER_LIMIT	10
#define SR_EPOCHS_PER_AGE	8
#define SR_SPARES_MAX		(SZ_8M / SR_BLOCK)
#define SR_PEEK_BLOCKS		32

/* Fail, rather than call up the OOM killer. */
#define SR_STORE_GFP		(GFP_KERNEL | __GFP_ZERO | __GFP_NORETRY | __GFP_NOWARN)

/* Tests replace these. */
#ifndef sr_store_clock
#define sr_store_clock()	ktime_get_mono_fast_ns()
#define sr_store_may_grow()	sr_memory_is_ample()
#define sr_store_new_block()	((void *)__get_free_page(SR_STORE_GFP))
#endif

static struct sr_epoch *sr_epoch(const struct sr_store *store, u32 epoch)
{
	return (struct sr_epoch *)&store->epochs[epoch % SR_EPOCHS];
}

static void **sr_slot(const struct sr_store *store, u64 index)
{
	return &store->blocks[index / SR_BLOCK % store->slots];
}

static u64 sr_published(struct sr_store *store)
{
	struct sr_push *push, *next;

	list_for_each_entry_safe(push, next, &store->in_flight, node) {
		/* Pairs with sr_store_commit(): the bytes of a push that is done are there. */
		u64 index = smp_load_acquire(&push->index);

		if (index != SR_PUSH_DONE)
			return index;
		list_del_init(&push->node);
	}
	return store->head;
}

static size_t sr_blocks_held(const struct sr_store *store)
{
	return (store->backed - store->tail) / SR_BLOCK;
}

/* The more it has taken in, the more it may take in next. */
static size_t sr_spares_wanted(const struct sr_store *store)
{
	size_t held = sr_blocks_held(store);

	return min(store->allowed - min(held, store->allowed),
		   max(store->least_spares, min_t(size_t, held, SR_SPARES_MAX)));
}

/* It makes do with what it has, until the next epoch. */
static void sr_stop_growing(struct sr_store *store)
{
	store->allowed = sr_blocks_held(store) + store->spare_count;
	store->short_time = sr_store_clock();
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
	if (!store->frozen)
		store->allowed = store->slots;
	WRITE_ONCE(store->epoch, next);
	/*
	 * Publish, and then read the clock; sr_event_record() reads the clock, and
	 * then the epoch. So no event that is later than this has an older tag.
	 */
	smp_mb();
	*sr_epoch(store, next) = (struct sr_epoch) {
		.index = store->head, .time = sr_store_clock()
	};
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
	u64 published = sr_published(store);

	while (store->backed < store->head + size) {
		void *block = sr_take_spare(store);

		if (!block) {
			if (!sr_may_recycle(store, tag))
				return -ENOSPC;
			if (store->tail + SR_BLOCK > published)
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

	store->handovers++;
	if (err == -EAGAIN)
		return err;
	store->pushed += records;
	if (err) {
		store->failed += records;
		/* The rest of that epoch is of no use to the writer, and memory may yet come. */
		if (tag == store->epoch &&
		    sr_blocks_held(store) < (store->frozen ? store->allowed : store->slots))
			sr_start_epoch(store);
		return err;
	}

	if (SR_EPOCH_BEFORE(tag, store->floor))
		store->recycled += records;
	else
		sr_epoch(store, tag)->records += records;
	push->size = size;
	WRITE_ONCE(push->index, store->head);
	list_move_tail(&push->node, &store->in_flight);
	/* A dump never shows bytes below the head that are neither written nor claimed. */
	barrier();
	store->head += size;
	if (store->head - sr_epoch(store, store->epoch)->index >=
	    min_t(u64, store->epoch_size, store->allowed * SR_BLOCK / SR_EPOCHS_PER_LIMIT))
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
 * @push: the caller's own; on success, to be passed to sr_store_commit() at once
 * @data: the bytes
 * @size: how many
 * @tag: the epoch in which they were written
 * @records: how many of the caller's records they hold, for the counts
 *
 * Context: interrupts off, since another CPU may be waiting for the copy to end.
 * Return: false if there is no room, and none may be made.
 */
bool sr_store_push(struct sr_store *store, struct sr_push *push, const void *data, u32 size,
		   u32 tag, u32 records)
{
	bool refill;
	int err;

	do {
		raw_spin_lock(&store->lock);
		err = sr_reserve(store, push, size, tag, records);
		refill = store->spare_count < sr_spares_wanted(store);
		raw_spin_unlock(&store->lock);
		cpu_relax();
	} while (err == -EAGAIN);

	for (size_t done = 0, span; !err && done < size; done += span) {
		void *to = sr_span(store, push->index + done, size - done, &span);

		memcpy(to, data + done, span);
	}
	if (refill)
		queue_work(system_highpri_wq, &store->refill);
	return !err;
}

void sr_push_init(struct sr_push *push)
{
	INIT_LIST_HEAD(&push->node);
	push->index = SR_PUSH_DONE;
}

void sr_push_destroy(struct sr_store *store, struct sr_push *push)
{
	raw_spin_lock_irq(&store->lock);
	list_del_init(&push->node);
	raw_spin_unlock_irq(&store->lock);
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
		/*
		 * Memory goes back oldest first, so the next shortage would take the evidence and
		 * leave the rest.
		 */
		if (frozen && store->short_time)
			store->allowed = sr_blocks_held(store) + store->spare_count;
	}
	raw_spin_unlock_irqrestore(&store->lock, flags);
}

/* The view's floor is the last epoch to begin by @since, or else the store's own. */
void sr_store_view(struct sr_store *store, u64 since, struct sr_store_view *view)
{
	unsigned long flags;
	u64 now, before;
	u32 floor;

	raw_spin_lock_irqsave(&store->lock, flags);
	before = store->recycled + store->cleared;
	for (floor = store->floor;
	     floor != store->epoch && sr_epoch(store, floor + 1)->time <= since; floor++)
		before += sr_epoch(store, floor)->records;
	*view = (struct sr_store_view) {
		.first = sr_epoch(store, floor)->index,
		.since = sr_epoch(store, floor)->time,
		.before = before,
		.floor = floor,
		.epoch = store->epoch,
		.memory = (sr_blocks_held(store) + store->spare_count) * SR_BLOCK,
		.frozen_time = store->frozen ? store->frozen_time : 0,
		.pushed = store->pushed,
		.recycled = store->recycled,
		.failed = store->failed,
		.cleared = store->cleared,
		.handovers = store->handovers,
		.short_time = store->short_time,
		.given_back = store->given_back,
	};
	view->end = max(view->first, sr_published(store));
	raw_spin_unlock_irqrestore(&store->lock, flags);

	now = view->frozen_time ?: sr_store_clock();
	if (store->max_age && now > view->since + store->max_age)
		view->since = now - store->max_age;
}

/* Waits until all that has been pushed so far is published. */
void sr_store_wait_published(struct sr_store *store)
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

/* Pins the blocks of @size bytes at @index, if those are there. Returns how many. */
static int sr_pin_range(struct sr_store *store, u64 index, size_t size, struct page **pages)
{
	int result = 0;

	raw_spin_lock_irq(&store->lock);
	if (index < max(store->tail, store->cleared_to))
		result = -ESTALE;
	else if (index > store->head || (size && index + size > sr_published(store)))
		result = -EINVAL;
	for (u64 at = index; result >= 0 && at < index + size;
	     at = round_down(at, SR_BLOCK) + SR_BLOCK) {
		pages[result] = virt_to_page(*sr_slot(store, at));
		get_page(pages[result++]);
	}
	raw_spin_unlock_irq(&store->lock);
	return result;
}

static int sr_peek_some(struct sr_store *store, u64 index, size_t size, struct iov_iter *to)
{
	struct page *pages[SR_PEEK_BLOCKS];
	int count = sr_pin_range(store, index, size, pages), err = min(count, 0);

	for (int i = 0; i < count; i++) {
		size_t span = min_t(size_t, size, SR_BLOCK - index % SR_BLOCK);

		/* At worst the block has been recycled, and we read newer bytes. */
		if (!err &&
		    copy_to_iter(page_address(pages[i]) + index % SR_BLOCK, span, to) != span)
			err = -EFAULT;
		/* If so, we see the tail that let them in. Pairs with sr_take_oldest(). */
		smp_rmb();
		if (!err && index < READ_ONCE(store->tail))
			err = -ESTALE;
		put_page(pages[i]);
		index += span;
		size -= span;
	}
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
	int err;

	do {
		size_t some = min_t(size_t, size, SR_PEEK_BLOCKS * SR_BLOCK - index % SR_BLOCK);

		err = sr_peek_some(store, index, some, to);
		index += some;
		size -= some;
		cond_resched();
	} while (size && !err);
	return err;
}

/* The newest events stay, or those that a freeze was for if little has come since. */
static size_t sr_surplus(struct sr_store *store)
{
	u32 epoch = store->epoch;
	u64 end = sr_published(store);

	if (store->frozen && !SR_EPOCH_BEFORE(store->frozen_epoch, store->floor) && store->head -
	    sr_epoch(store, store->frozen_epoch)->index <= 2 * SR_SPARES_MAX * SR_BLOCK) {
		epoch = store->frozen_epoch;
		end = min(end, sr_epoch(store, epoch)->index);
	}
	/* An epoch that has lost its beginning is of no use. */
	for (epoch -= epoch != store->floor; epoch != store->floor; epoch--) {
		if (sr_epoch(store, epoch)->index + SR_STORE_KEPT <= end)
			break;
	}
	end = min(end, sr_epoch(store, epoch)->index);
	return (end - min(end, store->tail)) / SR_BLOCK;
}

/* Returns how many blocks sr_store_give_back() could free. */
size_t sr_store_surplus(struct sr_store *store)
{
	size_t blocks;

	raw_spin_lock_irq(&store->lock);
	blocks = sr_surplus(store);
	raw_spin_unlock_irq(&store->lock);
	return blocks;
}

/* Frees up to @blocks of the oldest, and returns how many. */
size_t sr_store_give_back(struct sr_store *store, size_t blocks)
{
	size_t freed;

	for (freed = 0; freed < blocks; freed++) {
		void *block = NULL;

		raw_spin_lock_irq(&store->lock);
		if (sr_surplus(store)) {
			block = sr_take_oldest(store);
			store->given_back += SR_BLOCK;
			sr_stop_growing(store);
		}
		raw_spin_unlock_irq(&store->lock);
		if (!block)
			break;
		free_page((unsigned long)block);
		cond_resched();
	}
	return freed;
}

/* Frees the blocks below the floor, and the spares that are no longer wanted. */
static void sr_trim(struct sr_store *store)
{
	void *block;

	do {
		raw_spin_lock_irq(&store->lock);
		if (store->tail + SR_BLOCK <= min(sr_epoch(store, store->floor)->index,
						  sr_published(store)))
			block = sr_take_oldest(store);
		else
			block = store->spare_count > sr_spares_wanted(store) ?
				sr_take_spare(store) : NULL;
		raw_spin_unlock_irq(&store->lock);
		free_page((unsigned long)block);
		cond_resched();
	} while (block);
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
	/* A full store has no spares, and now it has nothing to recycle either. */
	queue_work(system_highpri_wq, &store->refill);
	flush_work(&store->refill);
}

static void sr_fill_spares(struct sr_store *store)
{
	void **block = NULL;

	for (;;) {
		bool more, is_small;

		raw_spin_lock_irq(&store->lock);
		if (block && store->spare_count < sr_spares_wanted(store)) {
			*block = store->spares;
			store->spares = block;
			store->spare_count++;
			block = NULL;
		}
		more = store->spare_count < sr_spares_wanted(store);
		is_small = sr_blocks_held(store) + store->spare_count < SR_STORE_KEPT / SR_BLOCK;
		raw_spin_unlock_irq(&store->lock);
		free_page((unsigned long)block);
		if (!more)
			return;

		cond_resched();
		block = is_small || sr_store_may_grow() ? sr_store_new_block() : NULL;
		if (!block)
			break;
	}
	raw_spin_lock_irq(&store->lock);
	sr_stop_growing(store);
	raw_spin_unlock_irq(&store->lock);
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
	INIT_WORK(&store->refill, sr_refill);
	/* The only block could never be recycled, and a page may be as large as the limit. */
	store->slots = max_t(u64, limit / SR_BLOCK, 2);
	store->allowed = store->slots;
	/* Memory goes back by the epoch, so one is a small part of the machine's too. */
	store->epoch_size = clamp_t(u64, totalram_pages() / 256 * PAGE_SIZE, limit /
				    (SR_EPOCHS / 2), store->slots * SR_BLOCK / SR_EPOCHS_PER_LIMIT);
	store->least_spares = DIV_ROUND_UP(burst, SR_BLOCK);
	store->max_age = max_age;
	store->epochs[0].time = sr_store_clock();

	/* Not from a slab, which a filtered dump may lack. */
	store->blocks = __vmalloc(store->slots * sizeof(*store->blocks), SR_STORE_GFP);
	if (!store->blocks)
		return -ENOMEM;
	sr_fill_spares(store);
	return store->short_time ? -ENOMEM : 0;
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
	vfree(store->blocks);
}

/*
 * Where the last few epochs begin: enough to hold the newest events, with all that they refer to.
 */
u64 sr_store_recent(const struct sr_store *store)
{
	u32 epoch = store->epoch - min(store->epoch - store->floor, 3U);

	/* A panic must not put the reboot off for long. */
	while (epoch != store->epoch && sr_epoch(store, epoch)->index + SZ_64M < store->head)
		epoch++;
	return sr_epoch(store, epoch)->index + SZ_256M < store->head ? store->head :
	       sr_epoch(store, epoch)->index;
}

/* Steps over the pushes at @index that stopped CPUs never finished. */
u64 sr_store_skip_unfinished(const struct sr_store *store, u64 index)
{
	const struct sr_push *push;
	u32 left = nr_cpu_ids;

	list_for_each_entry(push, &store->in_flight, node) {
		if (push->index == index)
			index += push->size;
		if (!--left)
			break;
	}
	return index;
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
