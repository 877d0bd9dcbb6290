// SPDX-License-Identifier: GPL-2.0-only
/*
 * Histories give their oldest memory back when the machine needs it. A shrinker is also
 * called while there is page cache to spare, and a history cannot be read in again, so
 * ours acts only once little is available. The OOM notifier is for what that misses, such
 * as one node that is full.
 */
#include <linux/oom.h>
#include <linux/shrinker.h>
#include <linux/slab.h>

#include "history/history.h"

#define SR_RECLAIM_BATCH	(SZ_1M / PAGE_SIZE)
#define SR_OOM_BATCH		(SZ_32M / PAGE_SIZE)

/* Nothing allocates under it, so reclaim may wait for it. */
static DEFINE_MUTEX(sr_reclaim_lock);
static LIST_HEAD(sr_reclaimable);
static struct shrinker *sr_shrinker;

/*
 * From the one with most to give, but from a frozen one only if no other has any. Returns how many.
 */
static unsigned long sr_reclaim(unsigned long pages, bool even_frozen)
{
	struct sr_history *history, *best = NULL;
	size_t most = 0;

	mutex_lock(&sr_reclaim_lock);
	list_for_each_entry(history, &sr_reclaimable, reclaimable) {
		size_t surplus = sr_store_surplus(&history->store);

		if (surplus > most && (even_frozen || !READ_ONCE(history->store.frozen))) {
			most = surplus;
			best = history;
		}
	}
	pages = best ? sr_store_give_back(&best->store, pages) : 0;
	mutex_unlock(&sr_reclaim_lock);
	return pages;
}

static unsigned long sr_shrinker_count(struct shrinker *shrinker, struct shrink_control *control)
{
	struct sr_history *history;
	unsigned long pages = 0;

	if (si_mem_available() >= sr_memory_reserve())
		return 0;
	mutex_lock(&sr_reclaim_lock);
	list_for_each_entry(history, &sr_reclaimable, reclaimable)
		pages += sr_store_surplus(&history->store);
	mutex_unlock(&sr_reclaim_lock);
	return pages;
}

static unsigned long sr_shrinker_scan(struct shrinker *shrinker, struct shrink_control *control)
{
	return sr_memory_is_ample() ? SHRINK_STOP : sr_reclaim(control->nr_to_scan, false) ?:
	       SHRINK_STOP;
}

/* The kernel kills nothing if we free something. */
static int sr_before_oom(struct notifier_block *block, unsigned long action, void *freed)
{
	*(unsigned long *)freed += sr_reclaim(SR_OOM_BATCH, false) ?:
				   sr_reclaim(SR_OOM_BATCH, true);
	return NOTIFY_OK;
}

static struct notifier_block sr_oom_notifier = { .notifier_call = sr_before_oom };

void sr_reclaim_add(struct sr_history *history)
{
	mutex_lock(&sr_reclaim_lock);
	list_add(&history->reclaimable, &sr_reclaimable);
	mutex_unlock(&sr_reclaim_lock);
}

void sr_reclaim_remove(struct sr_history *history)
{
	mutex_lock(&sr_reclaim_lock);
	list_del_init(&history->reclaimable);
	mutex_unlock(&sr_reclaim_lock);
}

int sr_reclaim_init(void)
{
	sr_shrinker = sr_shrinker_alloc();
	if (!sr_shrinker)
		return -ENOMEM;
	sr_shrinker->count_objects = sr_shrinker_count;
	sr_shrinker->scan_objects = sr_shrinker_scan;
	sr_shrinker->batch = SR_RECLAIM_BATCH;
	sr_shrinker->seeks = 0;
	if (sr_shrinker_register(sr_shrinker)) {
		shrinker_free(sr_shrinker);
		return -ENOMEM;
	}
	register_oom_notifier(&sr_oom_notifier);
	return 0;
}

void sr_reclaim_exit(void)
{
	unregister_oom_notifier(&sr_oom_notifier);
	shrinker_free(sr_shrinker);
}
