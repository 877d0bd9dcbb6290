// SPDX-License-Identifier: GPL-2.0-only
/*
 * A hash table of windows. A window never changes once it is in, so the event
 * path reads it under RCU alone.
 */
#include <linux/hash.h>
#include <linux/mutex.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "context/rulebook.h"

#define SR_BUCKET_BITS	14
#define SR_CHAIN_MAX	32	/* bounds a look-up */

struct sr_window {
	struct hlist_node node;
	u64 place;
	struct rcu_head rcu;
	u32 count;
	struct sr_user_rule rules[];
};

struct sr_rulebook {
	struct hlist_head buckets[BIT(SR_BUCKET_BITS)];
	u64 wanted[SR_WANTED_MAX];	/* written by any walk; a race loses a wish, which comes again */
	struct mutex lock;		/* of the buckets' writers, and of @memory */
	size_t memory;
};

static u32 sr_hash_window(u64 place, unsigned int bits)
{
	return hash_64(place / SR_WINDOW, bits);
}

/* Gives up after *@left windows, and counts that down. */
static const struct sr_window *sr_find_window(const struct sr_rulebook *book, u64 place, u32 *left)
{
	const struct sr_window *window;

	hlist_for_each_entry_rcu(window, &book->buckets[sr_hash_window(place, SR_BUCKET_BITS)], node,
				 true) {
		if (place - window->place < SR_WINDOW)
			return window;
		if (!--*left)
			break;
	}
	return NULL;
}

bool sr_rulebook_find(const struct sr_rulebook *book, u64 place, struct sr_user_rule *rule)
{
	u32 low = 0, high = SR_CHAIN_MAX;
	const struct sr_window *window = sr_find_window(book, place, &high);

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

/* Notes that @place had no rule. Returns whether that is news. */
bool sr_rulebook_want(struct sr_rulebook *book, u64 place)
{
	u64 *slot = &book->wanted[sr_hash_window(place, ilog2(SR_WANTED_MAX))];

	place = ALIGN_DOWN(place, SR_WINDOW);
	if (READ_ONCE(*slot) == place)
		return false;
	WRITE_ONCE(*slot, place);
	return true;
}

void sr_rulebook_take_wanted(struct sr_rulebook *book, u64 places[SR_WANTED_MAX])
{
	for (u32 i = 0; i < SR_WANTED_MAX; i++)
		places[i] = READ_ONCE(book->wanted[i]) ? xchg(&book->wanted[i], 0) : 0;
}

/* Any offset will do: a walk masks every address, and is bounded by its depth. */
static bool sr_window_is_valid(const struct sr_window *window)
{
	for (u32 i = 0; i < window->count; i++) {
		const struct sr_user_rule *rule = &window->rules[i];

		if (rule->kind >= SR_USER_KINDS || rule->from >= SR_WINDOW ||
		    (i ? rule->from <= rule[-1].from : rule->from))
			return false;
	}
	return true;
}

static struct sr_window *sr_window_from_user(const struct sr_rules *request)
{
	struct sr_window *window = kmalloc(struct_size(window, rules, request->count), GFP_KERNEL);
	int err;

	if (!window)
		return ERR_PTR(-ENOMEM);
	window->place = request->place;
	window->count = request->count;
	if (copy_from_user(window->rules, u64_to_user_ptr(request->rules),
			   flex_array_size(window, rules, window->count)))
		err = -EFAULT;
	else if (!sr_window_is_valid(window))
		err = -EINVAL;
	else
		return window;
	kfree(window);
	return ERR_PTR(err);
}

static int sr_rulebook_insert(struct sr_rulebook *book, struct sr_window *window)
{
	size_t size = kmalloc_size_roundup(struct_size(window, rules, window->count));
	u32 left = SR_CHAIN_MAX;

	if (sr_find_window(book, window->place, &left))
		return -EEXIST;
	if (!left || size > SR_RULES_MEMORY - book->memory)
		return -ENOSPC;
	book->memory += size;
	hlist_add_head_rcu(&window->node, &book->buckets[sr_hash_window(window->place, SR_BUCKET_BITS)]);
	return 0;
}

static void sr_rulebook_clear(struct sr_rulebook *book)
{
	struct sr_window *window;
	struct hlist_node *next;

	for (u32 i = 0; i < ARRAY_SIZE(book->buckets); i++) {
		hlist_for_each_entry_safe(window, next, &book->buckets[i], node) {
			hlist_del_rcu(&window->node);
			kfree_rcu(window, rcu);
		}
		cond_resched();
	}
	for (u32 i = 0; i < SR_WANTED_MAX; i++)
		WRITE_ONCE(book->wanted[i], 0);
	book->memory = 0;
}

int sr_rulebook_add(struct sr_rulebook *book, struct sr_rules *request)
{
	struct sr_window *window;
	int err;

	if (request->flags & ~SR_RULES_AFRESH || !request->place || request->place % SR_WINDOW ||
	    !request->count || request->count > SR_WINDOW)
		return -EINVAL;
	window = sr_window_from_user(request);
	if (IS_ERR(window))
		return PTR_ERR(window);

	mutex_lock(&book->lock);
	if (request->flags & SR_RULES_AFRESH)
		sr_rulebook_clear(book);
	err = sr_rulebook_insert(book, window);
	request->memory = book->memory;
	mutex_unlock(&book->lock);
	if (err)
		kfree(window);
	return err;
}

struct sr_rulebook *sr_rulebook_create(void)
{
	struct sr_rulebook *book = kvzalloc(sizeof(*book), GFP_KERNEL);

	if (book)
		mutex_init(&book->lock);
	return book;
}

void sr_rulebook_destroy(struct sr_rulebook *book)
{
	if (!book)
		return;
	sr_rulebook_clear(book);
	mutex_destroy(&book->lock);
	kvfree(book);
}
