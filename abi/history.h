/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A history session's store, as /dev/stackring-NAME gives it: entries, back to back. After them
 * come the arguments of the calls of ioctl.h that are for histories.
 */
#ifndef SR_ABI_HISTORY_H
#define SR_ABI_HISTORY_H

#include "ring.h"

#define SR_ENTRY_ALIGN 8

/**
 * struct sr_entry - one chunk that was taken from a ring
 * @size: of the entry, with its padding to SR_ENTRY_ALIGN
 * @cpu: whose ring
 * @drained: when it was taken
 *
 * A &struct sr_chunk follows, with just its published bytes. Its &sr_chunk.lost
 * counts only the losses since that writer's last entry. A chunk with no bytes
 * tells of losses alone, and may have the writer number that is past the last.
 */
struct sr_entry {
	__u32 size;
	__u32 cpu;
	__u64 drained;
};

SR_ASSERT_AT(sr_entry, cpu, 4);
SR_ASSERT_AT(sr_entry, drained, 8);
SR_ASSERT_SIZE(sr_entry, 16);

/* Epochs wrap. */
#define SR_EPOCH_BEFORE(a, b) ((__s32)((a) - (b)) < 0)

#define SR_READ_FLUSH		0x1	/* first move all that the rings hold into the store */
#define SR_READ_SINCE		0x2 /* with no index: pass over the epochs that ended by @since */
#define SR_READ_JOURNAL		0x4 /* read the journal instead, which begins with a whole write */

/**
 * struct sr_history_read - copies from the store, while recording goes on
 * @size: of this structure
 * @flags: SR_READ_*
 * @index: in: where to go on, or 0 for the oldest. Out: where to go on next.
 * @buffer: an address
 * @length: in: of the buffer. Out: bytes copied; the last entry may be cut.
 * @recycled: out: bytes after the old @index that are gone. If there were any, or
 *	this is the first call, start afresh: the copy begins with a whole entry,
 *	and @floor and @since apply from here on.
 * @end: out: the index past the newest entry
 * @since: in: for SR_READ_SINCE. Out: on every CPU, the history is whole from this time on.
 * @floor: out: chunks from an earlier epoch lack their stacks, and must be skipped
 * @reserved: out: zero
 * @before: out: how many events were ever stored under an epoch before @floor
 */
struct sr_history_read {
	__u32 size;
	__u32 flags;
	__u64 index;
	__u64 buffer;
	__u64 length;
	__u64 recycled;
	__u64 end;
	__u64 since;
	__u32 floor;
	__u32 reserved;
	__u64 before;
};

SR_ASSERT_SIZE(sr_history_read, 72);

/**
 * struct sr_history_status - the store, after a flush; all out, but for @size
 * @size: of this structure
 * @epoch: the current one
 * @limit: in bytes
 * @max_age: in nanoseconds, or 0
 * @memory: bytes in use
 * @first: the index of the oldest entry that is of use
 * @end: the index past the newest
 * @since: the history is whole from this time on
 * @frozen: when it was frozen, or 0
 * @pushed: events offered to the store: those it holds, plus the next three
 * @recycled: given up for a limit
 * @failed: refused, because it was frozen and full or had no memory
 * @cleared: given up on request
 * @short_of_memory: when it last stopped growing or shrank for the machine's sake, or 0
 * @given_back: bytes, by that shrinking
 * @handovers: how often a CPU has taken the store's lock to add to it
 */
struct sr_history_status {
	__u32 size;
	__u32 epoch;
	__u64 limit;
	__u64 max_age;
	__u64 memory;
	__u64 first;
	__u64 end;
	__u64 since;
	__u64 frozen;
	__u64 pushed;
	__u64 recycled;
	__u64 failed;
	__u64 cleared;
	__u64 short_of_memory;
	__u64 given_back;
	__u64 handovers;
};

SR_ASSERT_SIZE(sr_history_status, 120);

#define SR_NOTE_MAX		(64U << 10)
#define SR_JOURNAL_SIZE		(16U << 20)

enum sr_note_type {
	SR_NOTE_SOURCE,			/* a struct sr_source_info, from the kernel alone */
	SR_NOTE_FORMAT,			/* a source's format, as in tracefs */
	SR_NOTE_JOURNAL,		/* any bytes, for the journal, which keeps the newest */
	SR_NOTE_SESSION,		/* any bytes, for whoever saves the history */
};

/**
 * struct sr_history_note - keeps something beside a history, where a memory dump has it too
 * @size: of this structure
 * @type: an &enum sr_note_type
 * @source: for a format
 * @text: an address
 * @length: up to SR_NOTE_MAX. A write of nothing to the journal says that it is up to date.
 *
 * SR_IOC_HISTORY_RECALL copies the latest note of that type and source to @text, as far as @length
 * allows, and returns the note's length. It does not read the journal.
 */
struct sr_history_note {
	__u32 size;
	__u16 type;
	__u16 source;
	__u64 text;
	__u64 length;
};

SR_ASSERT_SIZE(sr_history_note, 24);

#endif
