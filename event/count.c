// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/slab.h>

#include "event/count.h"

static bool sr_key_is_valid(struct sr_key key)
{
	if (key.kind == SR_KEY_NONE)
		return !key.offset && !key.size;
	if (key.kind > SR_KEY_SIGNED_WEIGHT || key.offset < SR_FIELDS_OFFSET ||
	    key.offset + key.size > SR_FIELDS_OFFSET + SR_KEY_BYTES_MAX)
		return false;
	if (key.kind >= SR_KEY_WEIGHT)
		return is_power_of_2(key.size) && key.size <= sizeof(u64);
	return key.kind == SR_KEY_BYTES ? key.size : key.size == sizeof(u32);
}

/* Gives @source a keying, if the request needs one. */
int sr_keying_create(struct sr_source *source, const struct sr_add_event *request)
{
	const struct sr_key *key, *end = request->keys + SR_KEYS_MAX;
	u32 size = SR_FIELDS_OFFSET, weights = 0, words;
	struct sr_keying *keying;

	for (key = request->keys; key < end; key++) {
		if (!sr_key_is_valid(*key))
			return -EINVAL;
		if (key->kind >= SR_KEY_WEIGHT)
			weights++;
		else
			size = max_t(u32, size, key->offset + key->size);
	}
	words = DIV_ROUND_UP(size - SR_FIELDS_OFFSET, sizeof(u32));
	if (!words && !weights && !(request->flags & SR_ADD_SINGLY))
		return 0;
	if (weights > 1 || !(source->session->flags & SR_CONFIG_AGGREGATE))
		return -EINVAL;

	keying = kzalloc(struct_size(keying, masks, words), GFP_KERNEL);
	if (!keying)
		return -ENOMEM;
	keying->is_sent_singly = request->flags & SR_ADD_SINGLY;
	keying->words = words;
	for (key = request->keys; key < end; key++) {
		if (key->kind >= SR_KEY_WEIGHT)
			keying->weight = *key;
		else if (key->kind == SR_KEY_BYTES)
			memset((u8 *)keying->masks + key->offset - SR_FIELDS_OFFSET, ~0, key->size);
		else if (key->kind != SR_KEY_NONE)
			keying->arrays[keying->array_count++] = *key;
	}
	source->keying = keying;
	return 0;
}

static __always_inline u64 sr_weight_of(const struct sr_hit *hit, struct sr_key key)
{
	const void *field = sr_hit_record(hit) + key.offset;
	u64 weight;

	if (!key.size || !sr_hit_has_field(hit, key.offset, key.size))
		return 0;
	if (key.size == sizeof(u64))
		return max_t(s64, *(const s64 *)field, 0);
	weight = key.size == sizeof(u32) ? *(const u32 *)field :
		 key.size == sizeof(u16) ? *(const u16 *)field : *(const u8 *)field;
	return key.kind == SR_KEY_SIGNED_WEIGHT && weight >> (8 * key.size - 1) ? 0 : weight;
}

/* Moves the arrays up behind the first @size bytes of @to. Returns the new size. */
static noinline u32 sr_keep_arrays(u8 *to, u32 size, const struct sr_hit *hit,
				   const struct sr_keying *keying)
{
	u32 room = min_t(u32, sr_hit_kept_size(hit), SR_KEY_BYTES_MAX) & ~(SR_RECORD_UNIT - 1);
	const void *record = sr_hit_record(hit);

	for (const struct sr_key *key = keying->arrays; key < keying->arrays + keying->array_count;
	     key++) {
		u32 after = key->offset + key->size, base = key->kind == SR_KEY_REL_LOC ? after : 0;
		u32 place, from, length;

		if (after > SR_FIELDS_OFFSET + min(size, room))
			continue;
		place = *(const u32 *)(record + key->offset);
		from = base + (place & 0xffff);
		length = min(place >> 16, room - size);
		if (from < SR_FIELDS_OFFSET || !sr_hit_has_field(hit, from, length))
			length = 0;
		memcpy(to + size, record + from, length);
		place = place ? length << 16 | (SR_FIELDS_OFFSET + size - base) : 0;
		memcpy(to + key->offset - SR_FIELDS_OFFSET, &place, sizeof(place));
		size += length;
	}
	memset(to + size, 0, -size % sizeof(u64));
	return ALIGN(size, SR_RECORD_UNIT);
}

/* Gives @next the weight and the chosen fields of @hit. Returns the size of those. */
static __always_inline u32 sr_keep_fields(struct sr_tally *next, const struct sr_hit *hit)
{
	const struct sr_keying *keying = hit->source->keying;
	const u32 *from = hit->fields;
	u32 *to = (u32 *)next->fields;
	u32 words;

	next->total.sum = sr_weight_of(hit, keying->weight);
	words = min_t(u32, keying->words, sr_hit_kept_size(hit) / sizeof(u32));
	for (u32 i = 0; i < words; i++)
		to[i] = from[i] & keying->masks[i];
	if (words & 1)
		to[words] = 0;
	return keying->array_count ? sr_keep_arrays((u8 *)to, words * sizeof(u32), hit, keying) :
	       words * sizeof(u32);
}

/* The rest of sr_event_add(). It needs neither the clock nor the ring. */
bool sr_count_fields(struct sr_totals *totals, const struct sr_source *source, const void *fields,
		     u32 size)
{
	struct sr_tally *next = totals->next;

	if (unlikely(READ_ONCE(totals->is_due)))
		return false;
	if (likely(!source->keying))
		return sr_totals_add(totals, 0, 0);
	size = sr_keep_fields(next, &(struct sr_hit) {
		.source = source, .fields = fields, .size = size
	});
	next->event.record.units += size / SR_RECORD_UNIT;
	return sr_totals_add(totals, sr_tally_field_words(next), next->total.sum);
}

/* For an event that has to be composed: leaves @hit with its kept fields, and returns its time. */
u64 sr_count_begin(struct sr_level *level, struct sr_hit *hit)
{
	struct sr_totals *totals = &level->totals;
	u64 time = ktime_get_mono_fast_ns();

	if (READ_ONCE(totals->is_due))
		sr_totals_flush(totals, &level->writer, time);
	totals->next->total.slot = 0;
	totals->next->total.sum = 0;
	hit->size = hit->source->keying ? sr_keep_fields(totals->next, hit) : 0;
	hit->fields = totals->next->fields;
	hit->is_counted = true;
	return time;
}
