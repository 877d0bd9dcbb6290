/* SPDX-License-Identifier: GPL-2.0-only */
/* Markers: text with a stack, from a write() or from another module. */
#ifndef SR_SOURCES_MARKER_H
#define SR_SOURCES_MARKER_H

#include "abi/driver.h"
#include "context/kernel/unwind.h"
#include "ringbuf/writer.h"
#include "session/session.h"

struct sr_marker {
	const char *text;
	u32 size;
	const struct sr_origin *origin;			/* where the stack begins, unless */
	const struct stackring_capture *capture;	/* it was taken earlier */
};

/* May be called in any context, with preemption off. A full ring is a loss unless @may_retry. */
enum sr_write_result sr_marker_hit(struct sr_session *session, const struct sr_marker *marker,
				   bool may_retry);
int sr_marker_write(struct sr_session *session, const struct sr_marker *marker, bool may_stall);

#endif
