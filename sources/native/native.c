// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "sources/native/native.h"

const struct sr_native_event sr_native_first[1] SR_LISTED = { };
struct sr_cache_offsets sr_cache_offsets __read_mostly;

static bool sr_layouts_agree(const struct trace_event_fields *ours,
			     const struct trace_event_fields *theirs)
{
	/* Types are not compared, because the kernel replaces the enums in them by their values. */
	for (; ours->type && theirs->type && theirs->type != TRACE_FUNCTION_TYPE;
	     ours++, theirs++) {
		if (strcmp(ours->name, theirs->name) || ours->size != theirs->size ||
		    ours->align != theirs->align || ours->is_signed != theirs->is_signed)
			return false;
	}
	return !ours->type && !theirs->type;
}

void *sr_native_find(const struct trace_event_call *call)
{
	const struct module *module = call->module;
	const struct sr_native_event *event = sr_native_first;

	/*
	 * Such a module may bring its own copy of a header, with other structures behind the same
	 * fields.
	 */
	if (module && test_bit(TAINT_OOT_MODULE, &module->taints))
		return NULL;
	if (!sr_cache_offsets.are_known && str_has_prefix(call->tp->name, "kmem_cache_"))
		return NULL;
	/* The compiler believes that this array has no elements. */
	OPTIMIZER_HIDE_VAR(event);
	for (; event < sr_native_last; event++) {
		if (event->name && !strcmp(event->name, call->tp->name) &&
		    !strcmp(event->system, call->class->system))
			return sr_layouts_agree(event->class->fields, call->class->fields_array) ?
			       event->class->probe : NULL;
	}
	return NULL;
}

#define SR_ODD_SIZE 1001

static void sr_construct(void *object)
{
}

/* In SLUB come the flags, a long, the size and the object's size; and some way on, the name. */
static bool sr_cache_fits(const void *cache, slab_flags_t flags, const char *name,
			  struct sr_cache_offsets *at)
{
	size_t end = ksize(cache);
	char text[16] = "";

	for (at->object_size = 20;
	     at->object_size + 4 <= end && *(u32 *)(cache + at->object_size) != SR_ODD_SIZE;)
		at->object_size += 4;
	at->size = at->object_size - 4;
	at->flags = at->object_size - 20;
	for (at->name = ALIGN(at->object_size, 8); at->name + 8 <= end; at->name += 8) {
		if (!copy_from_kernel_nofault(text, *(void **)(cache + at->name),
					      strlen(name) + 1) && !strcmp(text, name))
			return *(u32 *)(cache + at->size) >= ALIGN(SR_ODD_SIZE, 8) &&
			       (*(slab_flags_t *)(cache + at->flags) & SLAB_RECLAIM_ACCOUNT) ==
			       flags;
	}
	return false;
}

/* From two caches of our own, which their constructor keeps from being merged with others. */
static void sr_cache_offsets_learn(void)
{
	struct sr_cache_offsets found[2] = { };

	for (int i = 0; i < ARRAY_SIZE(found); i++) {
		const char *name = i ? "stackring-b" : "stackring-a";
		slab_flags_t flags = i ? SLAB_RECLAIM_ACCOUNT : 0;
		struct kmem_cache *cache = kmem_cache_create(name, SR_ODD_SIZE, 0, flags,
							     sr_construct);

		found[i].are_known = cache && sr_cache_fits(cache, flags, name, &found[i]);
		kmem_cache_destroy(cache);
	}
	if (!memcmp(&found[0], &found[1], sizeof(*found)))
		sr_cache_offsets = found[0];
}

/* sr_scratch_exit() undoes it. */
int sr_native_init(void)
{
	sr_cache_offsets_learn();
	return sr_scratch_init();
}
