// SPDX-License-Identifier: GPL-2.0-only
/*
 * A hash table of windows. A window never changes once it is in, so the event
 * path reads it under RCU alone.
 */
#include <linux/hash.h>
#include <linux/mutex.h>
#include <linux/rculist.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "context/user/rules.h"

#define SR_BYTES_PER_BUCKET 1024
#define SR_CHAIN_MAX	32	/* bounds a look-up */
/* A wakeup costs as much as a few copies, and most code is passed through only once or twice. */
#define SR_MISSES_PER_WAKEUP 3

struct sr_window {
	struct hlist_node node;
	u64 place;
	u32 count;
	struct sr_user_rule rules[] __aligned(8);
};

/* The windows of one call, back to back. */
struct sr_block {
	struct list_head node;
	struct rcu_head rcu;
	u64 windows[];
};

struct sr_user_rules {
	u32 bits;			/* of a bucket's index */
	size_t limit;
	/*
	 * A window's place, plus its misses. Any walk writes these; a race loses a miss, which
	 * comes again.
	 */
	u64 wanted[SR_WANTED_MAX] ____cacheline_aligned;
	struct mutex lock;		/* of the buckets' writers, and of the next two */
	struct list_head blocks;
	size_t memory;
	struct hlist_head buckets[];
};

static u32 sr_hash_window(u64 place, unsigned int bits)
{
	return hash_64(place / SR_WINDOW, bits);
}

/* Gives up after *@left windows, and counts that down. */
static const struct sr_window *sr_find_window(const struct sr_user_rules *table, u64 place,
					      u32 *left)
{
	const struct sr_window *window;

	hlist_for_each_entry_rcu(window, &table->buckets[sr_hash_window(place, table->bits)], node,
				 true) {
		if (place - window->place < SR_WINDOW)
			return window;
		if (!--*left)
			break;
	}
	return NULL;
}

bool sr_user_rules_find(const struct sr_user_rules *table, u64 place, struct sr_user_rule *rule)
{
	u32 low = 0, high = SR_CHAIN_MAX;
	const struct sr_window *window = sr_find_window(table, place, &high);

	if (!window)
		return false;
	for (high = window->count; high - low > 1;) {
		u32 middle = (low + high) / 2;

		if (window->rules[middle].from <= place % SR_WINDOW)
			low = middle;
		else
			high = middle;
	}
	*rule = window->rules[low];
	return true;
}

/*
 * Notes that @place had no rule. Returns true once for a window, when it is worth waking the
 * reader.
 */
bool sr_user_rules_want(struct sr_user_rules *table, u64 place)
{
	u64 *slot = &table->wanted[sr_hash_window(place, ilog2(SR_WANTED_MAX))];
	u64 misses = READ_ONCE(*slot) - ALIGN_DOWN(place, SR_WINDOW);

	if (misses == SR_MISSES_PER_WAKEUP)
		return false;
	misses = misses < SR_MISSES_PER_WAKEUP ? misses + 1 : 1;
	WRITE_ONCE(*slot, ALIGN_DOWN(place, SR_WINDOW) + misses);
	return misses == SR_MISSES_PER_WAKEUP;
}

void sr_user_rules_take_wanted(struct sr_user_rules *table, u64 places[SR_WANTED_MAX])
{
	for (u32 i = 0; i < SR_WANTED_MAX; i++)
		places[i] = READ_ONCE(table->wanted[i]) ? xchg(&table->wanted[i], 0) & -SR_WINDOW :
			    0;
}

/*
 * Returns how many windows @rules make, or 0 if they are malformed. Any offset will do:
 * a walk masks every address, and is bounded by its depth.
 */
static u32 sr_count_windows(const struct sr_user_rule *rules, u32 count)
{
	u32 windows = 0;

	for (const struct sr_user_rule *rule = rules; rule < rules + count; rule++) {
		if (rule->kind >= SR_USER_KINDS || rule->from >= SR_WINDOW ||
		    (rule->from && (!windows || rule->from <= rule[-1].from)))
			return 0;
		windows += !rule->from;
	}
	return windows;
}

static int sr_user_rules_link(struct sr_user_rules *table, struct sr_window *window)
{
	u32 left = SR_CHAIN_MAX;

	if (sr_find_window(table, window->place, &left))
		return -EEXIST;
	if (!left)
		return -ENOSPC;
	hlist_add_head_rcu(&window->node,
			   &table->buckets[sr_hash_window(window->place, table->bits)]);
	return 0;
}

/* Succeeds if any of the windows is new. */
static int sr_user_rules_insert(struct sr_user_rules *table, u64 place,
				const struct sr_user_rule *rules, u32 count, u32 windows)
{
	const struct sr_user_rule *end = rules + count;
	size_t size = kmalloc_size_roundup(sizeof(struct sr_block) + windows *
					   sizeof(struct sr_window) + count * sizeof(*rules));
	struct sr_window *window;
	struct sr_block *block;
	u32 left = SR_CHAIN_MAX;
	int err = -EEXIST;

	lockdep_assert_held(&table->lock);
	if (size > table->limit - table->memory)
		return windows == 1 && sr_find_window(table, place, &left) ? -EEXIST : -ENOSPC;
	block = kmalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (!block)
		return -ENOMEM;

	for (window = (void *)block->windows; rules < end; place += SR_WINDOW) {
		int result;

		window->place = place;
		window->count = 0;
		do {
			window->rules[window->count++] = *rules++;
		} while (rules < end && rules->from);
		result = sr_user_rules_link(table, window);
		err = err && result != -EEXIST ? result : err;
		window = (void *)&window->rules[window->count];
	}
	if (err) {
		kfree(block);
		return err;
	}
	list_add(&block->node, &table->blocks);
	table->memory += size;
	return 0;
}

static void sr_user_rules_clear(struct sr_user_rules *table)
{
	struct sr_block *block, *next;

	/* A walk that is in a chain stays among the old windows, which outlast it. */
	for (u32 i = 0; i < BIT(table->bits); i++)
		WRITE_ONCE(table->buckets[i].first, NULL);
	list_for_each_entry_safe(block, next, &table->blocks, node) {
		kfree_rcu(block, rcu);
		cond_resched();
	}
	INIT_LIST_HEAD(&table->blocks);
	for (u32 i = 0; i < SR_WANTED_MAX; i++)
		WRITE_ONCE(table->wanted[i], 0);
	table->memory = 0;
}

int sr_user_rules_add(struct sr_user_rules *table, struct sr_rules *request)
{
	struct sr_user_rule *rules;
	int err = -EINVAL;
	u32 windows;

	if (request->flags & ~SR_RULES_AFRESH || !request->place ||
	    request->place % SR_WINDOW || !request->count || request->count > SR_WINDOW)
		return -EINVAL;
	rules = memdup_user(u64_to_user_ptr(request->rules), request->count * sizeof(*rules));
	if (IS_ERR(rules))
		return PTR_ERR(rules);

	windows = sr_count_windows(rules, request->count);
	if (windows) {
		mutex_lock(&table->lock);
		if (request->flags & SR_RULES_AFRESH)
			sr_user_rules_clear(table);
		err = sr_user_rules_insert(table, request->place, rules, request->count, windows);
		request->memory = table->memory;
		mutex_unlock(&table->lock);
	}
	kfree(rules);
	return err;
}

/* Its windows may take @limit bytes. */
struct sr_user_rules *sr_user_rules_create(size_t limit)
{
	u32 bits = order_base_2(limit / SR_BYTES_PER_BUCKET);
	struct sr_user_rules *table = kvzalloc(struct_size(table, buckets, BIT(bits)), GFP_KERNEL);

	if (!table)
		return NULL;
	table->bits = bits;
	table->limit = limit;
	mutex_init(&table->lock);
	INIT_LIST_HEAD(&table->blocks);
	return table;
}

void sr_user_rules_destroy(struct sr_user_rules *table)
{
	if (!table)
		return;
	sr_user_rules_clear(table);
	mutex_destroy(&table->lock);
	kvfree(table);
}
