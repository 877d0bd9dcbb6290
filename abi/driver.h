/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What stackring exports to other modules; examples/marker.c uses all of it.
 * Every function may be called from any context, NMIs included, and never waits.
 *
 * @session is the name of a session, or NULL for every one that has a name. The
 * functions that take it return 0, or -ENOENT if no such session is recording.
 */
#ifndef SR_ABI_DRIVER_H
#define SR_ABI_DRIVER_H

#include "record.h"

#define STACKRING_CAPTURE_DEPTH 32

struct stackring_frames {
	__u32 count;
	__u32 flags;
	__u64 frames[STACKRING_CAPTURE_DEPTH];
};

/* A task and its stacks at some moment. Plain data: copy it, or just forget it. */
struct stackring_capture {
	struct sr_task task;
	struct stackring_frames kernel;
	struct stackring_frames user;
};

/*
 * Records @size bytes of @text, with the caller's stacks. More than SR_MARKER_MAX
 * is refused with -EMSGSIZE. A ring that is too small or full gives -EMSGSIZE or
 * -ENOSPC, and counts a lost event.
 */
int stackring_mark(const char *session, const char *text, size_t size);

/* Takes the caller's task and stacks now, for a later stackring_mark_captured(). */
void stackring_capture(struct stackring_capture *capture);

/* As stackring_mark(), but the marker has the task and the stacks of @capture. */
int stackring_mark_captured(const char *session, const char *text, size_t size,
			    const struct stackring_capture *capture);

/* Stops a history session from recycling what it holds, until "stackring resume". */
int stackring_freeze(const char *session);

#endif
