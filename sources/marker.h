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

/* On the event path. With @final, a marker that finds no room is counted as lost. */
enum sr_write_result sr_event_mark(struct sr_session *session, const struct sr_marker *marker,
				   bool final);

int sr_marker_write(struct sr_session *session, const struct sr_marker *marker, bool may_stall);
enum sr_reader_state sr_reader_state(const struct sr_session *session);

/* Something has changed for the markers that are stalled. */
static inline void sr_markers_retry(struct sr_session *session)
{
	/* Its barrier pairs with the one in sr_marker_write(). */
	if (wq_has_sleeper(&session->stalled))
		wake_up_interruptible_all(&session->stalled);
}

#endif
