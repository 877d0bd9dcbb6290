// SPDX-License-Identifier: GPL-2.0-only
/*
 * The open pairs are in one fixed table, which all CPUs share with no lock. Events with the same
 * key follow one another, as a request and its completion do. If two do race, a pair is timed too
 * short or not at all.
 */
#include <linux/hash.h>
#include <linux/ktime.h>
#include <linux/vmalloc.h>

#include "event/filter.h"
#include "event/pairs.h"

#define SR_WAYS 8
/* A pair that is open for this long has probably lost its end, and is evicted from a full set. */
#define SR_STALE (60 * NSEC_PER_SEC)

/*
 * A key may be in any way of one set. A way is free if its key is 0, and has a time only while it
 * is not.
 */
struct sr_pair_set {
	u64 keys[SR_WAYS];
	struct {
		u64 began;
		u64 depth;
	} ways[SR_WAYS];
};

#define SR_SETS (SR_OPEN_PAIRS_MAX / SR_WAYS)

static u64 sr_field_value(const struct sr_hit *hit, struct sr_field field)
{
	const void *at = sr_hit_record(hit) + field.offset;

	switch (sr_hit_has_field(hit, field.offset, field.size) ? field.size : 0) {
	case 8:
		return *(const u64 *)at;
	case 4:
		return *(const u32 *)at;
	case 2:
		return *(const u16 *)at;
	case 1:
		return *(const u8 *)at;
	default:
		return 0;
	}
}

static u64 sr_mix(u64 key, u64 part)
{
	key = (key ^ part) * GOLDEN_RATIO_64;
	return key ^ key >> 29;
}

/* Thread ids are reused, so the start time is part of the key. All idle tasks have the id 0. */
static u64 sr_thread_key(enum sr_event_context context)
{
	if (context == SR_CONTEXT_TASK && current->pid)
		return sr_mix(current->start_time, current->pid);
	return (u64)(context + 1) << 32 | raw_smp_processor_id();
}

static bool sr_is_stale(const struct sr_pair_set *set, int way, u64 now)
{
	u64 began = READ_ONCE(set->ways[way].began);

	return began && (s64)(now - began) > SR_STALE;
}

static void sr_pair_free(struct sr_pair_set *set, int way, u64 key)
{
	WRITE_ONCE(set->ways[way].began, 0);
	/* Pairs with the acquire in sr_pair_end(). */
	cmpxchg(&set->keys[way], key, 0);
}

static void sr_pair_begin(struct sr_cpu *cpu, struct sr_pair_set *set, u64 key,
			  enum sr_role_kind kind, u64 now)
{
	for (int way = 0; way < SR_WAYS; way++) {
		if (READ_ONCE(set->keys[way]) != key)
			continue;
		if (kind == SR_ROLE_BEGIN_NESTED && sr_is_stale(set, way, now)) {
			sr_pair_free(set, way, key);
			break;
		}
		if (kind == SR_ROLE_BEGIN)
			WRITE_ONCE(set->ways[way].began, now);
		else if (kind == SR_ROLE_BEGIN_NESTED)
			WRITE_ONCE(set->ways[way].depth, READ_ONCE(set->ways[way].depth) + 1);
		return;
	}
	for (int way = 0; way < SR_WAYS; way++) {
		if (READ_ONCE(set->keys[way]) || cmpxchg(&set->keys[way], 0, key))
			continue;
		WRITE_ONCE(set->ways[way].depth, 0);
		WRITE_ONCE(set->ways[way].began, now);
		return;
	}
	local_inc(&cpu->pairs_untimed);
	for (int way = 0; way < SR_WAYS; way++) {
		if (sr_is_stale(set, way, now))
			sr_pair_free(set, way, READ_ONCE(set->keys[way]));
	}
}

/* Returns when it began, or 0. Two begins that raced may have left the key twice. */
static u64 sr_pair_end(struct sr_pair_set *set, u64 key, bool is_cancelled)
{
	u64 began = 0;

	for (int way = 0; way < SR_WAYS; way++) {
		u64 depth;

		/* Pairs with sr_pair_free(): the way's last time has gone before this key came. */
		if (smp_load_acquire(&set->keys[way]) != key)
			continue;
		depth = READ_ONCE(set->ways[way].depth);
		if (depth && !is_cancelled) {
			WRITE_ONCE(set->ways[way].depth, depth - 1);
			continue;
		}
		began = max(began, READ_ONCE(set->ways[way].began));
		sr_pair_free(set, way, key);
	}
	return began;
}

static u64 sr_pair_key(const struct sr_hit *hit, const struct sr_role *role)
{
	u64 key = sr_mix(GOLDEN_RATIO_64, role->family);

	key = sr_mix(key, sr_field_value(hit, role->key[0]));
	key = sr_mix(key, sr_field_value(hit, role->key[1]) + sr_field_value(hit, role->addend));
	return sr_mix(key, role->flags & SR_ROLE_BY_THREAD ? sr_thread_key(hit->context) : 0) | 1;
}

static bool sr_may_begin(const struct sr_hit *hit, const struct sr_role *role, bool is_wanted)
{
	if (role->flags & SR_ROLE_OF_SUBJECT)
		return sr_wants_subject(hit);
	return is_wanted && !sr_ignores_this_cpu(hit->source->session);
}

bool sr_pairs_time(const struct sr_hit *hit, bool is_wanted)
{
	const struct sr_session *session = hit->source->session;
	const struct sr_filter *filter = hit->source->filter;
	/* Pairs with the release in sr_filter_add_role(). */
	u32 count = smp_load_acquire(&filter->role_count);
	u64 now = ktime_get_mono_fast_ns(), began = 0;
	bool is_slow = false;

	for (const struct sr_role *role = filter->roles; role < filter->roles + count; role++) {
		bool begins = role->kind < SR_ROLE_END, is_cancelled;
		struct sr_pair_set *set;
		u64 key;

		if (role->flags & SR_ROLE_NOT_ZERO && !sr_field_value(hit, role->key[0]))
			continue;
		key = sr_pair_key(hit, role);
		set = session->pairs + hash_64(key, ilog2(SR_SETS));
		if (begins && role->flags & SR_ROLE_CONTINUES) {
			if (began)
				sr_pair_begin(sr_this_cpu(session), set, key, role->kind, began);
			continue;
		}
		is_cancelled = role->kind == SR_ROLE_CANCEL ||
			       (begins && !sr_may_begin(hit, role, is_wanted)) ||
			       sr_field_value(hit, role->unless) & role->unless_mask;
		if (begins && !is_cancelled) {
			sr_pair_begin(sr_this_cpu(session), set, key, role->kind, now);
			continue;
		}
		began = sr_pair_end(set, key, is_cancelled);
		is_slow |= !is_cancelled && began && now > began && now - began > role->limit;
	}
	return is_slow;
}

static bool sr_field_valid(struct sr_field field)
{
	if (!field.size)
		return !field.offset;
	return field.size <= sizeof(u64) && is_power_of_2(field.size) &&
	       IS_ALIGNED(field.offset, field.size);
}

static int sr_filter_add_role(struct sr_session *session, struct sr_filter *filter,
			      const struct sr_role *role)
{
	lockdep_assert_held(&session->lock);
	if (!filter || !(filter->flags & SR_ADD_ROLES))
		return -ENOENT;
	if (role->kind >= SR_ROLE_KINDS || role->flags & ~SR_ROLE_FLAGS ||
	    !sr_field_valid(role->key[0]) || !sr_field_valid(role->key[1]) ||
	    !sr_field_valid(role->addend) || !sr_field_valid(role->unless))
		return -EINVAL;
	if (filter->role_count == SR_ROLES_MAX)
		return -ENOSPC;
	if (!session->pairs)
		session->pairs = __vmalloc(SR_SETS * sizeof(*session->pairs),
					   GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!session->pairs)
		return -ENOMEM;
	filter->roles[filter->role_count] = *role;
	/* Publishes the role and the table to sr_pairs_time(). */
	smp_store_release(&filter->role_count, filter->role_count + 1);
	return 0;
}

int sr_pairs_add_role(struct sr_session *session, const struct sr_role *role)
{
	struct sr_source *source;
	int err;

	mutex_lock(&session->lock);
	source = sr_source_find(session, role->source);
	err = sr_filter_add_role(session, source ? source->filter : NULL, role);
	mutex_unlock(&session->lock);
	return err;
}
