/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The memory that one CPU's writers share with the reader: a header, then a
 * power-of-two number of equal chunks. All zeroes is an empty ring.
 * docs/ring.md has the protocol and the reason for each of its rules.
 */
#ifndef SR_ABI_RING_H
#define SR_ABI_RING_H

#include <linux/types.h>

#define SR_ASSERT_SIZE(type, bytes) \
	_Static_assert(sizeof(struct type) == (bytes), "size of " #type)
#define SR_ASSERT_AT(type, field, offset) \
	_Static_assert(__builtin_offsetof(struct type, field) == (offset), "offset of " #field)

#define SR_CHUNKS_MIN		8U
#define SR_CHUNKS_MAX		65536U	/* leaves 16 bits of a position for its wrap count */
#define SR_CHUNK_SIZE_MAX	65536U
#define SR_MESSAGE_MAX		131072U	/* the bytes of one write, over all its chunks */

/* Why a ring stopped. */
enum sr_ring_error {
	SR_RING_OK,
	SR_RING_BAD_POSITIONS,
	SR_RING_BAD_STATE,
};

/**
 * struct sr_ring_header - the start of a ring's mapping
 * @positions: write position in bits 0-31, advanced by writers; read position
 *	in bits 32-63, advanced by the reader. Both wrap.
 * @error: an &enum sr_ring_error, set by the side that met it
 * @reserved: zero
 * @lost: messages dropped, ever; written by the kernel. One entry per writer,
 *	then one for events that found no writer free.
 */
struct sr_ring_header {
	__u64 positions;
	__u32 error;
	__u32 reserved[13];
	__u64 lost[];
};

SR_ASSERT_AT(sr_ring_header, error, 8);
SR_ASSERT_AT(sr_ring_header, lost, 64);

/*
 * A chunk's state word:
 *
 *	 31   29 28   26  25     24   23    20 19    16 15             0
 *	+-------+-------+------+------+--------+--------+----------------+
 *	| FREE  |                  0                    |   wrap count   |
 *	+-------+-------+------+------+--------+--------+----------------+
 *	| other |   0   | TAIL | HEAD | format | writer | bytes published|
 *	+-------+-------+------+------+--------+--------+----------------+
 *
 * It changes only by compare-and-swap from an exact value:
 *
 *	who	from		to		if the swap loses
 *	writer	FREE(p)		WRITING(0)	leave a hole, reserve again
 *	writer	WRITING(0)	COMPLETE(N)	acknowledge, write it elsewhere
 *	writer	COMPLETE(N)	COMPLETE(M)	it was consumed: write it elsewhere
 *	writer	REWRITE		ACKNOWLEDGED	cannot happen
 *	reader	FREE(p)		FREE(p + n)	look at p again
 *	reader	WRITING(0)	REWRITE(0)	look at p again
 *	reader	COMPLETE	FREE(p + n)	look at p again
 *	reader	ACKNOWLEDGED	FREE(p + n)	cannot happen
 */
#define SR_CHUNK_STATE		0xe0000000U
#define SR_CHUNK_FREE		0x00000000U
#define SR_CHUNK_WRITING	0x20000000U	/* BeingWritten */
#define SR_CHUNK_COMPLETE	0x40000000U
#define SR_CHUNK_REWRITE	0x60000000U	/* RewriteRequested */
#define SR_CHUNK_ACKNOWLEDGED	0x80000000U	/* RewriteAcknowledged */

#define SR_CHUNK_RESERVED	0x1c000000U
#define SR_CHUNK_TAIL		0x02000000U	/* goes on from the writer's last chunk */
#define SR_CHUNK_HEAD		0x01000000U	/* goes on in the writer's next chunk */
#define SR_CHUNK_FORMAT		0x00f00000U
#define SR_CHUNK_FORMAT_RECORDS	0x00000000U	/* struct sr_chunk, then abi/record.h */
#define SR_CHUNK_WRITER		0x000f0000U
#define SR_CHUNK_WRITER_SHIFT	16
#define SR_CHUNK_BYTES		0x0000ffffU
#define SR_CHUNK_WRAP		0x0000ffffU

/**
 * struct sr_chunk - the start of every chunk
 * @state: the word above
 * @epoch: of the history store, when its messages were written; zero in a mapped ring
 * @tag: what all messages in the chunk have in common; see abi/record.h
 * @lost: the writer's entry of &sr_ring_header.lost when it took the chunk
 * @data: the messages
 *
 * The writer fills in the rest before it first publishes, so it is valid
 * whenever @state counts any bytes. Published bytes never change.
 */
struct sr_chunk {
	__u32 state;
	__u32 epoch;
	__u64 tag;
	__u64 lost;
	__u8 data[];
};

SR_ASSERT_AT(sr_chunk, epoch, 4);
SR_ASSERT_AT(sr_chunk, tag, 8);
SR_ASSERT_AT(sr_chunk, lost, 16);
SR_ASSERT_AT(sr_chunk, data, 24);

#endif
