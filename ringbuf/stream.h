/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Turns one writer's chunks back into whole messages, and the gaps between them. */
#ifndef SR_RINGBUF_STREAM_H
#define SR_RINGBUF_STREAM_H

#include "ringbuf/ring.h"

#define SR_STREAM_BUFFER SR_MESSAGE_MAX

struct sr_stream {
	u8 *buffer;		/* SR_STREAM_BUFFER bytes, from the owner */
	u32 held;		/* bytes of a message whose tail is still to come */
	u64 lost;		/* as reported so far */
	u64 malformed;
};

/* Whole messages, back to back, and how many were lost just before them. */
struct sr_run {
	const u8 *data;
	u32 size;
	u64 tag;
	u64 lost;
};

bool sr_stream_feed(struct sr_stream *stream, const struct sr_chunk *chunk, struct sr_run *run);
u64 sr_stream_gap(struct sr_stream *stream, u64 lost);

#endif
