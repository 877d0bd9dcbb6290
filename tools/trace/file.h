/* SPDX-License-Identifier: GPL-2.0-only */
/* The trace file: its layout (see docs/trace-format.md), its writer and its reader. */
#ifndef TRACE_FILE_H
#define TRACE_FILE_H

#include "tools/trace/block.h"
#include "tools/trace/model.h"

/* An item's type is an enum kind, which defines an entry, or one of these. */
enum item_type {
	ITEM_EVENT = 64,
	ITEM_LOST,
	ITEM_NOTE,
	ITEM_STAT,
	ITEM_END,
	ITEM_BRANCH,	/* a stack, whose outer frames are an earlier one's */
	ITEM_LATE_NAME,	/* for a frame that awaits one, anywhere earlier in the file */
	ITEM_REPEAT,	/* an event that is like an earlier one of its block */
	ITEM_TOTAL,
	ITEM_CAUSED,	/* an event that has a cause */
};

/* A repeat says how the words of its fields differ. */
#define REPEAT_WORD		sizeof(uint64_t)
#define REPEAT_FIELDS_MAX	(64 * REPEAT_WORD)

/* An event that has been written in full. */
struct original {
	struct sample sample;	/* but for where its fields are */
	uint32_t fields_at;	/* in the block */
	uint32_t number;	/* among the block's originals */
	uint64_t block;		/* its number */
};

struct trace_writer {
	struct block_writer blocks;
	const struct model *model;
	VECTOR(uint8_t) block;
	uint32_t entries;	/* how many of the model's are in the file */
	struct map latest; /* by outermost frame: the index of the block's last stack to end so */
	uint64_t time;		/* of the block's last sample */
	struct original *originals;	/* the latest ones, by their likeness or their hash */
	uint64_t block_number;	/* from 1 on */
	uint32_t original_count;	/* in the block */
	size_t block_size;	/* at which it is written; the caller may lower it */
	uint64_t events;
	uint64_t lost;
};

/* Failure is sticky, in @writer->blocks.error, and the file stays readable up to it. */
void trace_writer_init(struct trace_writer *writer, int fd, const struct model *model);
void trace_write_sample(struct trace_writer *writer, const struct sample *sample);
void trace_write_note(struct trace_writer *writer, const char *key, const char *value);
void trace_write_stat(struct trace_writer *writer, uint32_t cpu, const char *name, uint64_t value);
void trace_write_late_name(struct trace_writer *writer, const struct frame *frame, const char *name,
			   uint64_t offset);
void trace_writer_flush(struct trace_writer *writer);
void trace_writer_finish(struct trace_writer *writer);

struct trace_note {
	char *key;
	char *value;
};

struct trace_stat {
	uint32_t cpu;
	char *name;
	uint64_t value;
};

struct trace_reader {
	struct block_reader blocks;
	struct model *model;
	struct map ids;		/* the file's, to the model's */
	const uint8_t *next;
	const uint8_t *end;
	uint64_t time;
	VECTOR(struct sample) originals;	/* of the block */
	uint64_t *repeated;	/* the fields of the last repeat */
	uint64_t kept;		/* bytes, roughly */
	bool has_looked_ahead;
	bool is_quiet;		/* the owner sets this to have no warnings */
	struct map late;	/* from a frame that awaits its name, to the one that has it */

	/* What has been read so far. */
	VECTOR(struct trace_note) notes;
	VECTOR(struct trace_stat) stats;
	uint64_t events;
	uint64_t lost;
	bool ended;
};

/* Dies if @file is not a trace that we can read. */
void trace_reader_open(struct trace_reader *reader, const struct input_file *file,
		       struct model *model);
/* Fields are valid until the next call. Warns, at the end, of a cut or damaged file. */
bool trace_read_sample(struct trace_reader *reader, struct sample *sample);
/* Looks among the notes that have been read so far. Returns "" if there is none. */
const char *trace_note(const struct trace_reader *reader, const char *key);
bool trace_is_complete(const struct trace_reader *reader);
void trace_reader_close(struct trace_reader *reader);

#endif
