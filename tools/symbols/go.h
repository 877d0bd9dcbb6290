/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table of functions that every Go program keeps for its runtime, stripped or not. Go 1.18 and
 * later.
 */
#ifndef SYMBOLS_GO_H
#define SYMBOLS_GO_H

#include "tools/symbols/image.h"

/* All zeroes is that of any other program. Any thread may read it. */
struct go_table {
	struct cursor functions, names, steps;
	uint64_t count;
	uint64_t text;			/* the address that the functions' are from */
	uint32_t quantum;		/* of code, in bytes */
	uint32_t flags_at;		/* in a function's record */
};

#define GO_OUTERMOST		0x1
#define GO_SWITCHES_STACKS	0x2

struct go_function {
	uint64_t start, end;
	struct cursor name;		/* without its NUL */
	struct cursor frame_sizes;
	uint8_t flags;			/* GO_* */
};

bool go_table_open(struct go_table *table, const struct image *image, Elf *elf);
/* @number is below the count. */
struct go_function go_function(const struct go_table *table, uint64_t number);
/* If there is none at @address, @function->start is where the next begins, or UINT64_MAX. */
bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function);
/* Finds how far sp lies below the return address, and for how many bytes of code that holds. */
bool go_frame_size(const struct go_table *table, const struct go_function *function,
		   uint64_t address, uint32_t *size, uint64_t *length);

static inline bool go_function_is(const struct go_function *function, const char *name)
{
	return cursor_left(&function->name) == strlen(name) &&
	       !memcmp(function->name.at, name, strlen(name));
}

#endif
