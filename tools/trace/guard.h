/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libtraceevent trusts event formats, and a trace's can be anything: a missing word
 * makes it follow a null pointer. Nothing else is
 * guarded in this way; ELF files are read with every offset checked.
 *
 * Jumping out of such a fault is safe so far as it is a read, in a function that holds no lock:
 * what libtraceevent had allocated leaks, and no more. It is no defence against a format
 * that makes it write out of bounds, and docs/security.md says so.
 */
#ifndef TRACE_GUARD_H
#define TRACE_GUARD_H

#include <stdbool.h>

/* Returns false if @work crashed. Whatever it was changing is then to be left alone. */
bool guarded(void (*work)(void *argument), void *argument);

#endif
