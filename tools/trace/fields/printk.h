/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's printf(), with its own kinds of %p. */
#ifndef TRACE_PRINTK_H
#define TRACE_PRINTK_H

#include "tools/trace/fields/expression.h"

#define PRINTK_VALUES_MAX 64

/* These give what the recorder learnt of a kernel address, or NULL if it learnt nothing. */
struct printk_names {
	const char *(*symbol)(void *argument, uint64_t address, uint64_t *offset,
			      const char **module);
	const char *(*string)(void *argument, uint64_t address);
	void *argument;
};

/* A value that is unknown, or missing, comes out as "?". */
void printk_format(FILE *out, const char *format, const struct value *values, size_t count,
		   const struct printk_names *names);
/* Finds the conversion that takes the value at @index, and copies what follows its %p, or "". */
void printk_extension(const char *format, size_t index, char extension[8]);
/* As %*pb does. */
void printk_bitmap(FILE *out, struct value bytes);
void printk_hex(FILE *out, struct value bytes, uint64_t count, const char *separator);

#endif
