// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>

#include "tools/trace/demangle.h"

struct sink {
	char *room;
	size_t length;
	jmp_buf full;
};

/* A short symbol can stand for gigabytes. These demanglers work on the stack, and so may be left. */
static void put(const char *text, size_t length, void *argument)
{
	struct sink *sink = argument;

	if (length >= DEMANGLED_MAX - sink->length)
		longjmp(sink->full, 1);
	memcpy(sink->room + sink->length, text, length);
	sink->length += length;
	sink->room[sink->length] = '\0';
}

/* Rust's older symbols pass for C++ too, and end in a hash: "17h" and 16 digits. */
static bool may_be_rust(const char *symbol)
{
	return symbol[1] == 'R' || strstr(symbol, "17h");
}

static bool try(__typeof__(cplus_demangle_v3_callback) *demangler, const char *symbol, struct sink *sink)
{
	sink->length = 0;
	if (setjmp(sink->full))
		return false;
	return demangler(symbol, DMGL_ANSI, put, sink) && sink->length;
}

const char *demangle(const char *symbol, char room[DEMANGLED_MAX])
{
	struct sink sink;

	sink.room = room;
	if (may_be_mangled(symbol) && ((may_be_rust(symbol) && try(rust_demangle_callback, symbol, &sink)) ||
				       try(cplus_demangle_v3_callback, symbol, &sink)))
		return room;
	return symbol;
}
