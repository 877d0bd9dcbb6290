/* SPDX-License-Identifier: GPL-2.0-only */
/* C++ and Rust symbols, as people write them. */
#ifndef TRACE_DEMANGLE_H
#define TRACE_DEMANGLE_H

#include "tools/util/util.h"

#define MANGLED_MAX	4096
#define DEMANGLED_MAX	16384

/* _Z and _R, or _GLOBAL_ for a constructor. */
static inline bool may_be_mangled(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R' || symbol[1] == 'G');
}

/*
 * Without parameters. Returns @room, or else @symbol itself. Sets *@gave_up if the symbol was made
 * to take for ever, and does nothing once that is set.
 */
const char *demangle(const char *symbol, char room[DEMANGLED_MAX], bool *gave_up);

#endif
