/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages, memory and time, for everything above libstackring. */
#ifndef UTIL_UTIL_H
#define UTIL_UTIL_H

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "tools/util/libiberty.h"

#define EXIT_USAGE 2

#define NS_PER_MS	1000000ULL
#define NS_PER_S	1000000000ULL

#define __printf(f, a)	__attribute__((format(printf, f, a)))
#define __noinline	__attribute__((noinline))
#define __noreturn	__attribute__((noreturn))

/*
 * These print one line on standard error, as plain text whatever the arguments hold. Only the main
 * thread may die, or a thread inside run_diverted().
 */
void say(const char *format, ...) __printf(1, 2);
void warn(const char *format, ...) __printf(1, 2);
void die(const char *format, ...) __printf(1, 2) __noreturn;
void die_usage(const char *format, ...) __printf(1, 2) __noreturn;
/* Shows a passing line on a terminal, and nothing elsewhere. NULL erases it. */
void progress(const char *format, ...) __printf(1, 2);

/*
 * For a thread that must neither wait for standard error nor end the program. The messages of
 * @work go to @messages, and if it dies, this returns false. What it had allocated then leaks.
 */
bool run_diverted(void (*work)(void *argument), void *argument, FILE *messages);

uint64_t now_ns(void);
/* Returns what to add to now_ns() to get the time on the real-time clock. */
int64_t realtime_offset(void);
/* A file's time, on the clock of now_ns(); 0 if it is from before the boot. */
uint64_t monotonic_time_of(struct timespec stamp);
/*
 * Reads all of a small file, such as one of /proc, into a string of *@size bytes. Returns that,
 * which the caller frees, or NULL.
 */
char *read_text(size_t *size, const char *format, ...) __printf(2, 3);

/* Returns the milliseconds for poll(), rounded up. */
static inline int ms_until(uint64_t time, uint64_t now)
{
	uint64_t ms = time > now ? (time - now - 1) / NS_PER_MS + 1 : 0;

	return ms < INT32_MAX ? ms : INT32_MAX;
}

/* These die if they fail. */
int open_eventfd(void);
void start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument);

/* Opens @path to read, unless that would be a device or a pipe. @flags may be O_NOFOLLOW. */
int open_regular(const char *path, int flags, struct stat *file);

/*
 * Up to 63 characters, in one of a few buffers that are used in turn: for a printf()'s arguments.
 */
const char *short_text(const char *format, ...) __printf(1, 2);

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Each of @words has a space on both sides. */
static inline bool is_among(const char *word, const char *words)
{
	return strlen(word) < 32 && strstr(words, short_text(" %s ", word));
}

/* Memory that is all freed at once, by objalloc_free(). These die if there is none. */
struct objalloc *pool_create(void);
void *pool_alloc(struct objalloc *pool, size_t size);

/* Quick, and not for keys that must withstand an attacker. */
static inline uint64_t hash_bytes(const void *data, size_t size, uint64_t seed)
{
	const uint8_t *at = data, *end = at + size;
	uint64_t hash = seed + size, word;

	for (; end - at >= (ptrdiff_t)sizeof(word); at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = __builtin_bswap64((hash ^ word) * 0x9e3779b97f4a7c15ULL);
	}
	for (word = 0; at < end; at++)
		word = word << 8 | *at;
	return __builtin_bswap64((hash ^ word) * 0x9e3779b97f4a7c15ULL);
}

#define VARINT_MAX 10

/* Unsigned LEB128. Returns where it ends. */
static inline uint8_t *put_varint(uint8_t *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = value | 0x80;
	*to++ = value;
	return to;
}

/* A growing array of any type. All zeroes is an empty one. */
#define VECTOR(type) struct { __typeof__(type) (*at); size_t count, capacity; }

void *vector_grow(void *at, size_t *capacity, size_t wanted, size_t size);

/* Makes room for @more elements, and returns the first. The count stays as it is. */
#define vector_reserve(vector, more) ({							\
	__typeof__(vector) __v = (vector);						\
	size_t __wanted = __v->count + (more);						\
											\
	if (__wanted > __v->capacity || !__v->at)					\
		__v->at = vector_grow(__v->at, &__v->capacity, __wanted, sizeof(*__v->at)); \
	__v->at + __v->count;								\
})

#define vector_push(vector, ...) ({							\
	__typeof__(*(vector)->at) __element = (__VA_ARGS__);				\
											\
	*vector_reserve(vector, 1) = __element;						\
	(vector)->count++;								\
})

#define vector_sort(vector, compare) do {						\
	if ((vector)->count)								\
		qsort((vector)->at, (vector)->count, sizeof(*(vector)->at), compare);	\
} while (0)

/* Gives how many elements have a @field of at most @value, in a vector that is sorted by it. */
#define vector_upper_bound(vector, field, value) ({					\
	size_t __low = 0, __high = (vector)->count;					\
											\
	while (__low < __high) {							\
		size_t __middle = (__low + __high) / 2;					\
											\
		if ((vector)->at[__middle].field <= (value))				\
			__low = __middle + 1;						\
		else									\
			__high = __middle;						\
	}										\
	__low;										\
})

#define vector_for_each(element, vector) \
	for (__auto_type element = (vector)->at; \
	     element && element < (vector)->at + (vector)->count; element++)

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#define compare_values(a, b) (((a) > (b)) - ((a) < (b)))

#endif
