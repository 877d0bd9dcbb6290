/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A history session's store, as /dev/stackring-NAME gives it: entries, back to back. */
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

#endif
