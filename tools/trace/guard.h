/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libtraceevent trusts event formats, and a trace's can be anything: a missing word
 * makes it follow a null pointer, and a field of 0 divide by it.
 */
#ifndef TRACE_GUARD_H
#define TRACE_GUARD_H

#include <stdbool.h>

/* Returns false if @work crashed. Whatever it was changing is then to be left alone. */
bool guarded(void (*work)(void *argument), void *argument);

#endif
