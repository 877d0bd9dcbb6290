// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <fcntl.h>
#include <stddef.h>
#include <unistd.h>
#include <zlib.h>

#include "tools/trace/block.h"

#define FILE_MAGIC	"\x89STKRNG\n"
#define BLOCK_MAGIC	"\xb1SRB"
#define ZSTD_LEVEL	-2	/* half the work of level 1, for a tenth more bytes */
#define READ_SIZE	(128U << 10)

/* Numbers are little-endian. */
struct file_header {
	char magic[8];
	uint32_t version;
	uint32_t reserved;
};

struct block_header {
	char magic[4];
	uint32_t checksum;	/* CRC-32 of all that follows it in the block */
	uint32_t packed;
	uint32_t unpacked;
};

static uint32_t checksum(const uint8_t *block, size_t packed)
{
	size_t skip = offsetof(struct block_header, packed);

	return crc32(0, block + skip, sizeof(struct block_header) - skip + packed);
}

static void write_all(struct block_writer *writer, const void *data, size_t size)
{
	while (size && !writer->error) {
		ssize_t done = write(writer->fd, data, size);

		if (done < 0) {
			writer->error = errno == EINTR ? 0 : errno;
			continue;
		}
		data = (const char *)data + done;
		size -= done;
		writer->bytes += done;
	}
}

void block_writer_init(struct block_writer *writer, int fd)
{
	const struct file_header header = {
		.magic = FILE_MAGIC, .version = htole32(TRACE_VERSION), .reserved = 0
	};

	*writer = (struct block_writer) { .fd = fd, .zstd = ZSTD_createCCtx() };
	if (!writer->zstd)
		xmalloc_failed(0);
	write_all(writer, &header, sizeof(header));
}

void block_write(struct block_writer *writer, const void *data, size_t size)
{
	struct block_header header = { .magic = BLOCK_MAGIC, .unpacked = htole32(size) };
	size_t bound = ZSTD_compressBound(size), packed;
	uint8_t *block = vector_reserve(&writer->packed, sizeof(header) + bound);

	packed = ZSTD_compressCCtx(writer->zstd, block + sizeof(header), bound, data, size,
				   ZSTD_LEVEL);
	if (ZSTD_isError(packed)) {
		writer->error = writer->error ?: ENOMEM;
		return;
	}
	header.packed = htole32(packed);
	memcpy(block, &header, sizeof(header));
	header.checksum = htole32(checksum(block, packed));
	memcpy(block, &header, sizeof(header));
	write_all(writer, block, sizeof(header) + packed);
}

void block_writer_free(struct block_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	free(writer->packed.at);
}

/* Returns the next @size bytes without consuming them, or NULL if the file has fewer. */
static const uint8_t *peek(struct block_reader *reader, size_t size)
{
	while (reader->input.count - reader->consumed < size) {
		ssize_t got;

		if (reader->consumed) {
			reader->input.count -= reader->consumed;
			memmove(reader->input.at, reader->input.at + reader->consumed,
				reader->input.count);
			reader->consumed = 0;
		}
		got = read(reader->fd, vector_reserve(&reader->input, READ_SIZE), READ_SIZE);
		if (got < 0 && errno == EISDIR)
			die("%s is a directory; name a trace file", reader->name);
		if (got < 0)
			die("cannot read %s: %m", reader->name);
		if (!got)
			return NULL;
		reader->input.count += got;
		reader->bytes += got;
	}
	return reader->input.at + reader->consumed;
}

static int open_input(const struct input_file *file)
{
	const char *path = file->path;
	int fd = input_file_open(file);

	if (fd < 0 && errno == ENOENT)
		die("no file %s; name a trace, or make one with \"stackring record\"", path);
	if (fd < 0 && errno == EACCES)
		die("no permission to read %s: a trace is private to whoever recorded it; chown it",
		    path);
	if (fd < 0)
		die("cannot open %s: %m", path);
	if (isatty(fd))
		die("a trace cannot come from a terminal; name a file, or pipe one in");
	return fd;
}

bool is_trace_file(const char *path, int flags)
{
	struct file_header header;
	struct stat file;
	int fd = open_regular(path, flags, &file);
	bool is_trace = fd >= 0 && read(fd, &header, sizeof(header)) == sizeof(header) &&
			!memcmp(header.magic, FILE_MAGIC, sizeof(header.magic));

	if (fd >= 0)
		close(fd);
	return is_trace;
}

void block_reader_open(struct block_reader *reader, const struct input_file *file)
{
	struct file_header header = { 0 };
	bool whole;

	*reader = (struct block_reader) {
		.name = input_file_name(file),
		.fd = open_input(file),
		.zstd = ZSTD_createDCtx(),
	};
	if (!reader->zstd)
		xmalloc_failed(0);

	whole = peek(reader, sizeof(header));
	if (!reader->input.count)
		die("%s is empty, and so not a stackring trace; record it again", reader->name);
	reader->consumed = whole ? sizeof(header) : reader->input.count;
	memcpy(&header, reader->input.at, reader->consumed);
	if (!memcmp(header.magic, "PERFILE2", sizeof(header.magic)))
		die("%s is perf's, not a stackring trace; read it with \"perf report\"",
		    reader->name);
	if (memcmp(header.magic, FILE_MAGIC, whole ? sizeof(header.magic) : 1))
		die("%s is not a stackring trace; make one with \"stackring record\"",
		    reader->name);
	if (!whole)
		die("%s ends before its first event; record it again", reader->name);

	reader->version = le32toh(header.version);
	if (reader->version > TRACE_VERSION)
		die("%s has format version %u, and this program reads up to %d; "
		    "use a newer stackring", reader->name, reader->version, TRACE_VERSION);
}

/* Unpacks and consumes the block at the read position, if it is intact. */
static bool unpack(struct block_reader *reader, struct block_header header)
{
	size_t packed = le32toh(header.packed), unpacked = le32toh(header.unpacked);
	const uint8_t *block;

	if (memcmp(header.magic, BLOCK_MAGIC, sizeof(header.magic)) || unpacked > BLOCK_MAX ||
	    packed > ZSTD_compressBound(unpacked))
		return false;
	block = peek(reader, sizeof(header) + packed);
	if (!block)
		return false;
	if (checksum(block, packed) != le32toh(header.checksum)) {
		/*
		 * Real damage spoils a header here and there. Overlapping ones would take for ever.
		 */
		reader->checked_in_vain += packed;
		if (reader->checked_in_vain > 4 * (reader->bytes + BLOCK_MAX))
			die("%s is full of false block headers, and is no real trace; "
			    "record it again", reader->name);
		return false;
	}

	reader->block.count = 0;
	if (ZSTD_decompressDCtx(reader->zstd, vector_reserve(&reader->block, unpacked), unpacked,
				block + sizeof(header), packed) != unpacked)
		return false;
	reader->block.count = unpacked;
	reader->consumed += sizeof(header) + packed;
	return true;
}

bool block_read(struct block_reader *reader)
{
	struct block_header header;
	const uint8_t *at;

	for (bool skipped = false; (at = peek(reader, sizeof(header))); skipped = true) {
		memcpy(&header, at, sizeof(header));
		if (unpack(reader, header)) {
			reader->damaged += skipped;
			return true;
		}
		reader->consumed++;
	}
	return false;
}

void block_reader_close(struct block_reader *reader)
{
	close(reader->fd);
	ZSTD_freeDCtx(reader->zstd);
	free(reader->input.at);
	free(reader->block.at);
}
