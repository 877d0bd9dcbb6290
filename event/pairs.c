// SPDX-License-Identifier: GPL-2.0-only
/*
 * The open pairs are in one fixed table, which all CPUs share with no lock. Events with the same key
 * follow one another, as a request and its completion do. If two do race, a pair is timed too short or not at all.
 */
#include <linux/hash.h>
#include <linux/ktime.h>
#include <linux/vmalloc.h>

#include "event/pairs.h"
#include "history/history.h"
#include "session/cpu.h"

#define SR_WAYS 8
/* A pair that has been open this long may well have missed its end. It gives way where it is in the way. */
#define SR_STALE (60 * NSEC_PER_SEC)

/* A key may be in any way of one set. A way is free if its key is 0, and has a time only while it is not. */
struct sr_pair_set {
	u64 keys[SR_WAYS];
	struct {
		u64 began;
		u64 depth;
	} ways[SR_WAYS];
};

#define SR_SETS (SR_OPEN_PAIRS_MAX / SR_WAYS)

static u64 sr_field_value(struct sr_field field, const void *record, u32 size)
{
	const void *at = record + field.offset;

	if (!field.size || field.offset + field.size > size)
		return 0;
	return field.size == 8 ? *(const u64 *)at : field.size == 4 ? *(const u32 *)at :
	       field.size == 2 ? *(const u16 *)at : *(const u8 *)at;
}

static u64 sr_mix(u64 key, u64 part)
{
	key = (key ^ part) * GOLDEN_RATIO_64;
	return key ^ key >> 29;
}

/* An id is used again. Each CPU has an idle task, and all have the id 0. */
static u64 sr_thread_key(void)
{
	if (in_task() && current->pid)
		return sr_mix(current->start_time, current->pid);
	return (u64)(sr_current_context() + 1) << 32 | raw_smp_processor_id();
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

static void sr_pair_begin(struct sr_cpu *cpu, struct sr_pair_set *set, u64 key, enum sr_role_kind kind, u64 now)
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
	return is_cancelled ? 0 : began;
}

bool sr_pairs_time(const struct sr_source *source, const void *record, u32 size, bool may_begin)
{
	const struct sr_session *session = source->session;
	/* Pairs with the release in sr_pairs_add_role(). */
	u32 count = smp_load_acquire(&source->roles->count);
	u64 now = ktime_get_mono_fast_ns();
	bool is_slow = false;

	for (const struct sr_role *role = source->roles->at; role < source->roles->at + count; role++) {
		u64 first = sr_field_value(role->key[0], record, size), key, began;
		bool begins = role->kind < SR_ROLE_END, is_cancelled;
		struct sr_pair_set *set;

		if (role->flags & SR_ROLE_NOT_ZERO && !first)
			continue;
		key = sr_mix(sr_mix(GOLDEN_RATIO_64, role->family), first);
		key = sr_mix(key, sr_field_value(role->key[1], record, size) + sr_field_value(role->addend, record, size));
		key = sr_mix(key, role->flags & SR_ROLE_BY_THREAD ? sr_thread_key() : 0) | 1;
		set = session->history->pairs + hash_64(key, ilog2(SR_SETS));
		is_cancelled = role->kind == SR_ROLE_CANCEL || (begins && !may_begin) ||
			       sr_field_value(role->unless, record, size) & role->unless_mask;
		if (begins && !is_cancelled) {
			sr_pair_begin(raw_cpu_read(*session->cpus), set, key, role->kind, now);
			continue;
		}
		began = sr_pair_end(set, key, is_cancelled);
		is_slow |= began && now > began && now - began > role->limit;
	}
	return is_slow;
}

static bool sr_is_field(struct sr_field field)
{
	return !field.size ? !field.offset : field.size <= sizeof(u64) && is_power_of_2(field.size) && !(field.offset % field.size);
}

int sr_pairs_add_role(struct sr_source *source, const struct sr_role *role)
{
	struct sr_history *history = source->session->history;
	struct sr_roles *roles = source->roles;

	lockdep_assert_held(&source->session->lock);
	if (role->kind >= SR_ROLE_KINDS || role->flags & ~(SR_ROLE_BY_THREAD | SR_ROLE_NOT_ZERO) || !sr_is_field(role->key[0]) ||
	    !sr_is_field(role->key[1]) || !sr_is_field(role->addend) || !sr_is_field(role->unless))
		return -EINVAL;
	if (roles->count == SR_ROLES_MAX)
		return -ENOSPC;
	if (!history->pairs)
		history->pairs = __vmalloc(SR_SETS * sizeof(*history->pairs), GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!history->pairs)
		return -ENOMEM;
	roles->at[roles->count] = *role;
	/* Publishes the role and the table to sr_pairs_time(). */
	smp_store_release(&roles->count, roles->count + 1);
	return 0;
}
