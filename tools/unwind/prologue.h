/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells from code that has no unwind data whether it keeps a frame pointer. In doubt, it does not.
 */
#ifndef UNWIND_PROLOGUE_H
#define UNWIND_PROLOGUE_H

#include "tools/util/cursor.h"

#define PROLOGUE_MAX	64	/* bytes that are looked at, from a function's start */
#define EPILOGUE_MAX	16	/* and on either side of an instruction that was interrupted */
#define LOOK_BACK_MAX	1024	/* and back from a frame's address, where the start is not known */

/*
 * From how many bytes into the function that begins with @code it has its frame; or 0 if it makes
 * none.
 */
size_t prologue_length(struct cursor code);
/*
 * Returns whether the nearest function that seems to begin before the end of @code has made its
 * frame by then.
 */
bool prologue_lies_before(struct cursor code);
/* May the frame have gone again, where the code @before ends and the code @after begins? */
bool is_in_epilogue(struct cursor before, struct cursor after);

#endif
