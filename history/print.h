/* SPDX-License-Identifier: GPL-2.0-only */
/* An event of a history as a line of text, for a panic and for /dev/stackring.NAME.txt. */
#ifndef SR_HISTORY_PRINT_H
#define SR_HISTORY_PRINT_H

#include <linux/seq_buf.h>

#include "history/history.h"

#define SR_PRINT_FIELDS	8192	/* bytes; an event with more is printed without them */
/* Every byte may take an escape of four. */
#define SR_LINE_SIZE(text) (4 * (SR_LABEL_SIZE + (text)) + 128)

struct sr_printer {
	struct trace_iterator iterator;
	/* As tracefs would have it. */
	struct trace_entry common __aligned(8);
	u8 fields[SR_PRINT_FIELDS];
};

struct sr_shown {
	u64 time;
	u32 cpu;
	u16 source;
	const struct sr_task *task;
	const void *fields;
	u32 size;
};

void sr_print_event(struct seq_buf *line, struct sr_printer *printer, struct sr_session *session,
		    const struct sr_shown *event, u32 most);

static inline bool sr_entry_is_sound(const struct sr_entry *entry, u32 chunk_size)
{
	return entry->size >= sizeof(*entry) + sizeof(struct sr_chunk) &&
	       entry->size <= sizeof(*entry) + chunk_size;
}

#endif
