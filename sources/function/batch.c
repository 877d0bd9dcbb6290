// SPDX-License-Identifier: GPL-2.0-only
/* Gathers the functions that are not armed yet into batches. All of it is under sr_hooks_lock. */
#include <linux/log2.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "sources/function/function.h"

/* A batch that is being filled. */
struct sr_draft {
	struct sr_batch *batch;		/* or NULL */
	unsigned long *addresses;	/* each of its sites, once */
	u32 count;
};

#define sr_for_each_pending(hooked, source, hooks, kind)			\
	list_for_each_entry(source, &(hooks)->sources, node)			\
		if ((source)->how & (kind))					\
			sr_for_each_hooked(hooked, source)			\
				if (sr_is_pending(hooked))

static void sr_batch_free(struct sr_batch *batch)
{
	if (batch)
		kvfree(batch->buckets);
	kvfree(batch);
}

static int sr_draft_init(struct sr_draft *draft, struct sr_hooks *hooks, u32 room,
			 const struct sr_batch_ops *kind)
{
	struct sr_batch *batch = kvzalloc(struct_size(batch, sites, room), GFP_KERNEL);

	draft->batch = batch;
	draft->addresses = kvmalloc_array(room, sizeof(*draft->addresses), GFP_KERNEL);
	if (!batch || !draft->addresses)
		return -ENOMEM;
	batch->hooks = hooks;
	batch->kind = kind;
	batch->serial = get_random_u32();
	batch->mask = 2 * roundup_pow_of_two(room) - 1;
	batch->buckets = kvcalloc(batch->mask + 1, sizeof(*batch->buckets), GFP_KERNEL);
	return batch->buckets ? 0 : -ENOMEM;
}

static bool sr_draft_has(const struct sr_draft *draft, unsigned long address)
{
	return draft->batch && sr_site_at(draft->batch, address);
}

/* A function's sites run in the order in which they were added. */
static int sr_draft_add(struct sr_draft *draft, const struct sr_functions *source,
			unsigned long address)
{
	struct sr_site *last = (struct sr_site *)sr_site_at(draft->batch, address);
	struct sr_site *site = &draft->batch->sites[draft->batch->count++];
	const struct sr_site **bucket = sr_bucket(draft->batch, address);

	*site = (struct sr_site) { .address = address, .source = source };
	if (last) {
		u32 count = 2;

		for (; last->also; count++)
			last = (struct sr_site *)last->also;
		last->also = site;
		return count > SR_SHARERS_MAX ? -EMLINK : 0;
	}
	draft->addresses[draft->count++] = address;
	site->next = *bucket;
	*bucket = site;
	return 0;
}

/* Hooks the draft's batch, or frees it. An empty filter would mean every function. */
static int sr_draft_finish(struct sr_draft *draft, struct sr_hooks *hooks, int err)
{
	struct sr_batch *batch = draft->batch;
	struct sr_functions *source;

	if (!err && draft->count)
		err = batch->kind->hook(batch, draft->addresses, draft->count);
	kvfree(draft->addresses);
	if (err || !draft->count) {
		sr_batch_free(batch);
		return err;
	}
	list_add(&batch->node, &hooks->batches);
	sr_for_each_pending(hooked, source, hooks, SR_HOW_ENTRIES | SR_HOW_RETURNS)
		hooked->is_armed = sr_draft_has(draft, hooked->site);
	return 0;
}

int sr_batches_arm(struct sr_hooks *hooks)
{
	struct sr_draft returns = { }, entries = { };
	u32 return_count = 0, entry_count = 0;
	struct sr_functions *source;
	int err = 0;

	lockdep_assert_held(&sr_hooks_lock);
	sr_for_each_pending(hooked, source, hooks, SR_HOW_RETURNS)
		return_count++;
	sr_for_each_pending(hooked, source, hooks, SR_HOW_ENTRIES)
		entry_count++;
	if (SR_FPROBE && return_count)
		err = sr_draft_init(&returns, hooks, return_count + entry_count, &sr_fprobe_ops);
	if (!err && entry_count)
		err = sr_draft_init(&entries, hooks, entry_count, &sr_entries_ops);
	sr_for_each_pending(hooked, source, hooks, SR_HOW_RETURNS)
		err = err ?: sr_draft_add(&returns, source, hooked->site);
	sr_for_each_pending(hooked, source, hooks, SR_HOW_ENTRIES)
		err = err ?: sr_draft_add(sr_draft_has(&returns, hooked->site) ? &returns :
					  &entries, source, hooked->site);
	return sr_draft_finish(&entries, hooks, sr_draft_finish(&returns, hooks, err));
}

/* Once ftrace has given up after a fault, it leaves all its hooks in place. */
static void sr_batch_remove(struct sr_batch *batch)
{
	int err = batch->kind->unhook(batch);

	atomic64_add(batch->kind->missed(batch), &batch->hooks->session->hooks_missed);
	list_del(&batch->node);
	if (!err) {
		sr_batch_free(batch);
		return;
	}
	pr_err("stackring: ftrace cannot take its hooks out (error %d), so the module must stay\n",
	       err);
	__module_get(THIS_MODULE);
	batch->hooks->is_stuck = true;
	WRITE_ONCE(batch->hooks->is_off, true);
	synchronize_rcu();
}

/* A filter keeps the addresses of code that has gone, and would hook whatever comes there next. */
static void sr_batch_forget(struct sr_batch *batch, const struct module *module, bool only_init)
{
	u32 going = 0, staying = 0;
	unsigned long *addresses;

	for (u32 i = 0; i < batch->count; i++) {
		unsigned long address = batch->sites[i].address;

		going += sr_is_going(address, module, only_init);
		staying += address && !sr_is_going(address, module, only_init);
	}
	if (!staying)
		sr_batch_remove(batch);
	if (!staying || !going)
		return;

	addresses = kvmalloc_array(going, sizeof(*addresses), GFP_KERNEL);
	going = 0;
	for (u32 i = 0; i < batch->count; i++) {
		unsigned long address = batch->sites[i].address;

		if (!sr_is_going(address, module, only_init))
			continue;
		if (addresses && sr_site_at(batch, address) == &batch->sites[i])
			addresses[going++] = address;
		WRITE_ONCE(batch->sites[i].address, 0);
	}
	if (addresses)
		batch->kind->forget(batch, addresses, going);
	kvfree(addresses);
}

void sr_batches_forget(struct sr_hooks *hooks, const struct module *module, bool only_init)
{
	struct sr_batch *batch, *next;

	list_for_each_entry_safe(batch, next, &hooks->batches, node)
		sr_batch_forget(batch, module, only_init);
}

void sr_batches_remove(struct sr_hooks *hooks)
{
	struct sr_batch *batch, *next;

	list_for_each_entry_safe(batch, next, &hooks->batches, node)
		sr_batch_remove(batch);
}
