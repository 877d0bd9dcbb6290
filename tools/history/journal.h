/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What processes had mapped while a history ran. Its helper writes this to the kernel, which
 * keeps the newest beside the events, so that the helper itself knows only the present, and
 * a memory dump has the past. docs/abi.md has the records.
 */
#ifndef HISTORY_JOURNAL_H
#define HISTORY_JOURNAL_H

#include "tools/process/process.h"

/* All zeroes has written nothing. */
struct journal {
	VECTOR(uint8_t) records;	/* that are not in the kernel yet */
	VECTOR(struct dso *) files;	/* nor are these, which wait for their places */
	uint64_t since_checkpoint;	/* bytes */
	uint64_t since_freeze;
	uint64_t whole_until;		/* the kernel was last told everything then */
	bool is_broken;			/* and has missed something since */
	uint32_t checkpoints;
};

void journal_add(struct journal *journal, const struct changes *changes);
/* Says under which keys the remains of @dso, and of its debug file, are kept. */
void journal_add_remains(struct journal *journal, const struct dso *dso, uint64_t key,
			 uint64_t debug_key);
/* Writes what waits and, now and then, all that is so at @present. Before any file is swept. */
void journal_write(struct journal *journal, struct stackring *session,
		   const struct processes *present, bool is_frozen);
void journal_free(struct journal *journal);

struct journal_reader {
	struct dsos *dsos;	/* files that it has are used, and the others are added as absent */
	struct changes changes;		/* in the order of writing */
	struct map by_serial;
};

void journal_reader_init(struct journal_reader *reader, struct dsos *dsos);
/*
 * Takes the whole records among @size bytes, which need not be trusted. Returns how many bytes
 * those are.
 */
size_t journal_read(struct journal_reader *reader, const void *bytes, size_t size);
/* Hands the changes over. */
void journal_reader_finish(struct journal_reader *reader, struct processes *processes);
/* Adds to @changes what makes others like @present, from the last change of each process on. */
void journal_checkpoint(const struct journal *journal, const struct processes *present,
			struct changes *changes);

#endif
