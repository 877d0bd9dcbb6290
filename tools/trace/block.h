/* SPDX-License-Identifier: GPL-2.0-only */
/* A trace file's outer layer: a header, then blocks that are each checked and unpacked alone. */
#ifndef TRACE_BLOCK_H
#define TRACE_BLOCK_H

#include <zstd.h>

#include "tools/trace/input-file.h"

#define TRACE_VERSION	3
#define BLOCK_MAX	(4U << 20)	/* unpacked */

struct block_writer {
	int fd;
	int error;		/* the errno of the first failed write */
	uint64_t bytes;
	ZSTD_CCtx *zstd;
	VECTOR(uint8_t) packed;
};

void block_writer_init(struct block_writer *writer, int fd);
void block_write(struct block_writer *writer, const void *data, size_t size);
void block_writer_free(struct block_writer *writer);

struct block_reader {
	const char *name;	/* for messages */
	int fd;
	uint32_t version;
	uint64_t bytes;		/* read from the file */
	uint64_t damaged;	/* stretches that were passed over */
	uint64_t checked_in_vain;	/* bytes */
	ZSTD_DCtx *zstd;
	VECTOR(uint8_t) input;
	size_t consumed;	/* of @input */
	VECTOR(uint8_t) block;
};

/* @flags may be O_NOFOLLOW. */
bool is_trace_file(const char *path, int flags);
void block_reader_open(struct block_reader *reader, const struct input_file *file);
/* Puts the next intact block in @reader->block. */
bool block_read(struct block_reader *reader);

static inline size_t block_unread(const struct block_reader *reader)
{
	return reader->input.count - reader->consumed;
}

void block_reader_close(struct block_reader *reader);

#endif
