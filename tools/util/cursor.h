/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads numbers out of a file's bytes. Past the end it reads zeroes, and is then spent. */
#ifndef UTIL_CURSOR_H
#define UTIL_CURSOR_H

#include "tools/util/util.h"

struct cursor {
	const uint8_t *at;
	const uint8_t *end;
};

static inline bool cursor_is_spent(const struct cursor *cursor)
{
	return cursor->at == cursor->end;
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return cursor->end - cursor->at;
}

/* Returns what is left after the next @size bytes. */
static inline struct cursor cursor_past(struct cursor cursor, uint64_t size)
{
	return (struct cursor) {
		.at = size < cursor_left(&cursor) ? cursor.at + size : cursor.end, .end = cursor.end
	};
}

/* The next @size bytes, or as many as there are. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
	const uint8_t *start = cursor->at;

	cursor->at = size < (size_t)(cursor->end - start) ? start + size : cursor->end;
	return (struct cursor) { .at = start, .end = cursor->at };
}

/* Little-endian, as are the only files that are read. */
static inline uint64_t cursor_fixed(struct cursor *cursor, size_t size)
{
	uint64_t value = 0;

	if (size > (size_t)(cursor->end - cursor->at)) {
		cursor->at = cursor->end;
		return 0;
	}
	memcpy(&value, cursor->at, size);
	cursor->at += size;
	return value;
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0, byte;
	unsigned int shift = 0;

	if (!is_signed && !cursor_is_spent(cursor) && *cursor->at < 0x80)
		return *cursor->at++;
	do {
		byte = cursor_fixed(cursor, 1);
		value |= (byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 64);
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
	return cursor_leb128(cursor, false);
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
	return cursor_leb128(cursor, true);
}

#endif
