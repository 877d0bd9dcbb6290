// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows a value's loads. Any pointer may be wild, so each is checked for its range and may fault.
 * copy_from_kernel_nofault() does the same, at five times the cost.
 */
#include <linux/log2.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/word-at-a-time.h>

#include "context/user/copy-in.h"
#include "sources/function/values.h"
#include "sources/scratch.h"

/* x86 warns of a load from a non-canonical address, and cannot recover from the vsyscall page. */
#ifdef CONFIG_X86_64
static unsigned long sr_kernel_span __read_mostly;

#define SR_KERNEL_TOP (VSYSCALL_ADDR - sizeof(u64))
#define sr_is_kernel_address(address) (SR_KERNEL_TOP - (address) <= sr_kernel_span)
#define sr_note_kernel_span() (sr_kernel_span = SR_KERNEL_TOP + TASK_SIZE_MAX + PAGE_SIZE)
#else
#define sr_is_kernel_address(address) ((address) & BIT(55) && !IS_ERR_VALUE(address))
#define sr_note_kernel_span() do { } while (0)
#endif

static noinline bool sr_load_from_user(unsigned long address, u32 size, u64 *word)
{
	*word = 0;
	return sr_copy_in(word, address, size, 0) >= 0;
}

#define sr_load_as(type, address) ({					\
	type __number;							\
									\
	__get_kernel_nofault(&__number, address, type, fault);		\
	__number;							\
})

static __always_inline bool sr_load_value(unsigned long address, u32 size, u64 *word)
{
	u64 from_user;

	if (unlikely(!sr_is_kernel_address(address))) {
		if (!sr_load_from_user(address, size, &from_user))
			return false;
		*word = from_user;
	} else if (size == sizeof(u64)) {
		*word = sr_load_as(u64, address);
	} else if (size == sizeof(u32)) {
		*word = sr_load_as(u32, address);
	} else {
		*word = size == sizeof(u16) ? sr_load_as(u16, address) : sr_load_as(u8, address);
	}
	return true;
fault:
	return false;
}

/* These two return the string's size with its NUL, or 0. They may write a word past @room. */
static noinline u32 sr_copy_user_string(char *to, unsigned long address, u32 room)
{
	int length = sr_copy_in(to, address, room - 1, SR_COPY_STRING);

	if (length < 0)
		return 0;
	to[length] = '\0';
	return length + 1;
}

static __always_inline u32 sr_copy_kernel_string(char *to, unsigned long address, u32 room)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long word, zeroes;
	u32 length = 0;

	do {
		/* A word must not reach into the next page, unless the string does. */
		if (unlikely(offset_in_page(address + length) > PAGE_SIZE - sizeof(word))) {
			to[length] = sr_load_as(u8, address + length);
			if (!to[length++])
				return length;
			continue;
		}
		word = sr_load_as(u64, address + length);
		sr_put_word(to + length, word);
		if (has_zero(word, &zeroes, &constants)) {
			length += find_zero(create_zero_mask(prep_zero_mask(word, zeroes,
									    &constants))) + 1;
			break;
		}
		length += sizeof(word);
	} while (length < room);
	length = min(length, room);
	to[length - 1] = '\0';
	return length;
fault:
	return 0;
}

/* Appends the string at @address to a record of *@size bytes, and returns its __data_loc. */
static __always_inline u32 sr_append_string(void *record, u32 *size, unsigned long address)
{
	u32 at = *size, room = min_t(u32, SR_STRING_MAX, SR_SCRATCH_SIZE - 2 * sizeof(u64) - at);
	u32 length;

	if (unlikely(!room))
		return 0;
	length = likely(sr_is_kernel_address(address)) ?
		 sr_copy_kernel_string(record + at, address, room) :
		 sr_copy_user_string(record + at, address, room);
	/* A filter takes one that has no bytes as far as its NUL. */
	if (unlikely(!length))
		((char *)record)[(*size)++] = '\0';
	*size += length;
	return length << 16 | at;
}

static __always_inline bool sr_fetch(const struct sr_value *value, u64 *word, void *record,
				     u32 *size)
{
	const s32 *offset = value->offsets, *last = offset + value->loads - 1;

	if (value->loads) {
		for (; offset != last; offset++) {
			if (unlikely(!sr_load_value(*word + *offset, sizeof(*word), word)))
				return false;
		}
		if (!value->size) {
			*word = sr_append_string(record, size, *word + *last);
			return true;
		}
		if (unlikely(!sr_load_value(*word + *last, value->size, word)))
			return false;
	}
	if (unlikely(value->is_big_endian))
		*word = swab64(*word) >> (64 - BITS_PER_BYTE * value->size);
	if (unlikely(value->bits))
		*word = *word >> value->shift & GENMASK_ULL(value->bits - 1, 0);
	return true;
}

/**
 * sr_values_load() - fills in values of any kind
 * @values: a source's
 * @bases: those that they need
 * @record: SR_SCRATCH_SIZE bytes
 *
 * Context: any, inside the guard.
 * Return: the record's size.
 */
u32 sr_values_load(const struct sr_values *values, const u64 bases[SR_BASES], void *record)
{
	/* The strings begin a word further on, where the last value's store cannot reach. */
	u32 size = values->size + sizeof(u64), unread = 0;
	void *to = record + values->start;

	sr_put_word(record + values->size, 0);
	for (const struct sr_value *value = values->first, *end = values->end; value != end;
	     value++) {
		u64 word = bases[value->base];

		if (unlikely(!sr_fetch(value, &word, record, &size))) {
			unread |= value->size ? BIT(value - values->first) : 0;
			word = 0;
		}
		sr_put_word(to, word);
		to += value->size ?: sizeof(u32);
	}
	sr_put_word(to, unread);
	sr_put_word(record + size, 0);
	return ALIGN(size, SR_RECORD_UNIT);
}

static void sr_print_string(struct trace_seq *out, u32 place, const void *record, u32 size)
{
	if (place >> 16 && (u16)place + (place >> 16) <= size)
		trace_seq_printf(out, " \"%.*s\"", (int)(place >> 16),
				 (const char *)record + (u16)place);
	else
		trace_seq_puts(out, " (unreadable)");
}

/* The kernel does not know their names. The @size bytes of @record may be any. */
void sr_values_print(const struct sr_values *values, struct trace_seq *out, const void *record,
		     u32 size)
{
	u32 at = values->start, unread = 0;

	if (size < values->size)
		return;
	if (values->notes_unread)
		memcpy(&unread, record + values->size - sizeof(unread), sizeof(unread));
	trace_seq_printf(out, "(%ps)", *(void *const *)(record + SR_FIELDS_OFFSET));
	for (const struct sr_value *value = values->first; value != values->end; value++) {
		u64 word = 0;

		memcpy(&word, record + at, value->size ?: sizeof(u32));
		at += value->size ?: sizeof(u32);
		if (!value->size || unread & BIT(value - values->first))
			sr_print_string(out, value->size ? 0 : word, record, size);
		else
			trace_seq_printf(out, " %#llx", word);
	}
}

static bool sr_value_valid(const struct sr_value *value, u32 how)
{
	if (value->base >= SR_BASES || value->loads > SR_LOADS_MAX || value->is_big_endian > 1 ||
	    memchr_inv(value->reserved, 0, sizeof(value->reserved)) ||
	    (value->base == SR_BASE_RESULT && !(how & SR_HOW_RETURNS)) ||
	    ((value->base == SR_BASE_BEGAN || value->base == SR_BASE_DEPTH) &&
	     !(how & SR_HOW_GATED)))
		return false;
	if (!value->size)
		return value->loads && !value->bits && !value->is_big_endian;
	return value->size <= sizeof(u64) && is_power_of_2(value->size) &&
	       value->shift + value->bits <= BITS_PER_BYTE * value->size;
}

void sr_values_set_up(void)
{
	sr_note_kernel_span();
}

/* The caller destroys @values even if this fails. */
int sr_values_init(struct sr_values *values, const struct sr_add_event *request)
{
	const struct sr_value *table;

	if (request->value_count > SR_VALUES_MAX)
		return -E2BIG;
	table = memdup_user(u64_to_user_ptr(request->values),
			    request->value_count * sizeof(*table));
	if (IS_ERR(table))
		return PTR_ERR(table);
	values->first = table;
	values->end = table + request->value_count;
	values->start = SR_FIELDS_OFFSET + (request->how & SR_HOW_RETURNS ? 2 : 1) * sizeof(u64);
	values->size = values->start;
	values->is_plain = true;
	for (const struct sr_value *value = table; value != values->end; value++) {
		if (!sr_value_valid(value, request->how))
			return -EINVAL;
		values->size += value->size ?: sizeof(u32);
		values->is_plain &= !value->loads && !value->bits && !value->is_big_endian;
		values->needs_arguments |= value->base >= SR_BASE_ARGUMENT;
		values->notes_unread |= value->loads && value->size;
	}
	values->size += values->notes_unread ? sizeof(u32) : 0;
	/* A filter is made for some event in tracefs, and may look anywhere in its record. */
	values->is_plain &= values->size <= SR_PLAIN_RECORD_MAX && !*request->filter &&
			    !*request->freeze_filter;
	return 0;
}

void sr_values_destroy(struct sr_values *values)
{
	kfree(values->first);
}
