// SPDX-License-Identifier: GPL-2.0-only
/*
 *	file-test cut		reads a trace that is cut at each byte in turn
 *	file-test damaged	and one with each byte spoilt in turn
 *	file-test absurd	writes files whose sizes make no sense, for the CLI to refuse
 *	file-test symbol NAME	writes a trace whose one frame has that mangled name
 */
#include <assert.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/trace/file.h"

#define BLOCKS		4
#define PER_BLOCK	20
#define HEADER		16

static struct model model;
static uint8_t bytes[BLOCK_MAX];
static uint64_t ends[BLOCKS + 1];	/* of each block; the last has no events */

static int create(const char *path)
{
	return open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
}

static int write_trace(void)
{
	struct trace_writer writer;
	int fd = create("trace");

	trace_writer_init(&writer, fd, &model);
	for (uint64_t i = 0; i < BLOCKS * PER_BLOCK; i++) {
		trace_write_sample(&writer, &(struct sample) {
			.time = 1000 * i, .task = MODEL_ADD(&model, KIND_TASK, task, 1, i / 7),
			.fields = &i, .fields_size = sizeof(i),
		});
		if (i % PER_BLOCK == PER_BLOCK - 1)
			trace_writer_flush(&writer);
		ends[i / PER_BLOCK] = writer.blocks.bytes;
	}
	trace_writer_finish(&writer);
	ends[BLOCKS] = writer.blocks.bytes;
	return fd;
}

/* It has exactly the events of the blocks that lie wholly before @from or wholly after @to. */
static void expect_all_but(uint64_t from, uint64_t to)
{
	struct trace_reader reader;
	struct sample sample;

	model_reset(&model);
	trace_reader_open(&reader, &(struct input_file) { .path = "trace" }, &model);
	for (uint64_t i = 0; i < BLOCKS * PER_BLOCK; i++) {
		uint64_t block = i / PER_BLOCK;

		if (ends[block] <= from || (block && ends[block - 1] > to))
			assert(trace_read_sample(&reader, &sample) && sample.time == 1000 * i &&
			       !memcmp(sample.fields, &i, sizeof(i)));
	}
	assert(!trace_read_sample(&reader, &sample) && !trace_is_complete(&reader));
	trace_reader_close(&reader);
}

static void cut(void)
{
	int fd = write_trace();

	for (uint64_t size = ends[BLOCKS] - 1; size >= HEADER; size--) {
		assert(!ftruncate(fd, size));
		expect_all_but(size, UINT64_MAX);
	}
}

static void damaged(void)
{
	int fd = write_trace();

	assert(pread(fd, bytes, sizeof(bytes), 0) > 0);
	for (uint64_t at = HEADER; at < ends[BLOCKS]; at++) {
		assert(pwrite(fd, &(uint8_t) { bytes[at] ^ 1 << at % 8 }, 1, at) == 1);
		expect_all_but(at, at);
		assert(pwrite(fd, bytes + at, 1, at) == 1);
	}
}

/* @count blocks of the first @size of @bytes, each with another number at @counter. */
static int write_blocks(const char *path, size_t size, int count, size_t counter)
{
	struct block_writer writer;

	block_writer_init(&writer, create(path));
	for (int i = 0; i < count; i++) {
		memcpy(bytes + counter, &i, sizeof(i));
		block_write(&writer, bytes, size);
	}
	return writer.fd;
}

#define BYTES(text) (memcpy(bytes, text, sizeof(text) - 1), sizeof(text) - 1)

static void absurd(void)
{
	static const uint32_t huge[] = { 0x425253b1, 0, 2 << 20, BLOCK_MAX };
	static const uint32_t huger[] = { 0x425253b1, 0, UINT32_MAX, UINT32_MAX };
	struct block_writer writer;
	int fd;

	/* 4 GiB of strings, of 2 MiB each. */
	write_blocks("strings", BYTES("\1\x80\x80\x80\1\1") - 1 + (2 << 20), 2048, 8);
	/* Stacks of 500 frames, each with other flags. */
	memset(bytes, 0, sizeof(bytes));
	for (size_t at = 0; at + 508 <= sizeof(bytes); at += 508)
		memcpy(bytes + at, (uint8_t []) { KIND_STACK, 0xf9, 3, 1, 1, 0x80 | at,
						  0x80 | at >> 7, at >> 14 & 0x7f }, 8);
	write_blocks("stacks", sizeof(bytes) / 508 * 508, 100, 100);

	/* A stack of 500 frames, and branches of a few bytes that each share them all. */
	memset(bytes, 0, sizeof(bytes));
	memcpy(bytes, (uint8_t []) { KIND_STACK, 0xf7, 3, 1, 1, 0 }, 6);
	for (size_t at = 506; at + 10 <= sizeof(bytes); at += 10)
		memcpy(bytes + at, (uint8_t []) { ITEM_BRANCH, 8, 2, 0x80 | at, 0x80 | at >> 7,
						  0x80 | at >> 14, 1, 1, 0xf4, 3 }, 10);
	write_blocks("branches", 506 + (sizeof(bytes) - 506) / 10 * 10, 1, 100);

	write_blocks("item", BYTES("\1\xff\xff\xff\xff\xff\xff\xff\xff\x7f"), 1, 100);
	write_blocks("cpu", BYTES("\x41\7\0\xff\xff\xff\xff\7\1"), 1, 100);
	fd = write_blocks("headers", 0, 0, 0);
	for (int i = 0; i < 1 << 18; i++)
		assert(write(fd, huge, sizeof(huge)) > 0);
	block_writer_init(&writer, create("block"));
	assert(write(writer.fd, huger, sizeof(huger)) > 0);
	block_write(&writer, "\x44", 2);
}

static void symbol(const char *name)
{
	model_id function = MODEL_ADD(&model, KIND_FUNCTION, function,
				      .name = model_add_string(&model, name), .mangled = 1);
	model_id frame = MODEL_ADD(&model, KIND_FRAME, frame, .function = function);
	struct trace_writer writer;

	trace_writer_init(&writer, create("trace"), &model);
	trace_write_sample(&writer,
			   &(struct sample) { .user = model_add_stack(&model, 0, &frame, 1) });
	trace_writer_finish(&writer);
}

int main(int argc, char **argv)
{
	assert(argc >= 2);
	if (!strcmp(argv[1], "cut"))
		cut();
	else if (!strcmp(argv[1], "damaged"))
		damaged();
	else if (!strcmp(argv[1], "absurd"))
		absurd();
	else
		symbol(argv[2]);
	return 0;
}
