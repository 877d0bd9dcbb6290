/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that processes run code from. Each is opened as soon as it is seen,
 * so that it outlives them, and its symbols are indexed when a stack first needs one.
 */
#ifndef PROCESS_DSO_H
#define PROCESS_DSO_H

#include <sys/stat.h>

#include "tools/lib/stackring.h"
#include "tools/process/mapped-file.h"
#include "tools/process/remains.h"
#include "tools/symbols/maps.h"
#include "tools/symbols/symtab.h"
#include "tools/trace/model.h"
#include "tools/unwind/cfi.h"

/* The rule loader's. */
struct loaded_rules {
	struct cfi cfi;
	struct map windows;		/* by offset */
	struct map glimpsed;		/* how often copies have passed through the others */
	uint32_t restarts;		/* the rule loader's, since which the rest holds */
	uint64_t ahead;			/* the offset up to which it has loaded unasked; UINT64_MAX at the end */
	uint64_t memory;		/* that this has taken in the kernel */
	bool in_demand;
};

/* A file that we do not hold, and seek only when a stack needs it. */
struct absent_file {
	struct dsos *dsos;
	char *build_id;			/* or empty */
	uint64_t base, size;
	struct timespec written;	/* with -1 for nanoseconds that are not known */
	uint64_t key, debug_key;	/* of its remains, or 0 */
};

/* Two threads use it: one names frames, and the other loads rules. */
struct dso {
	/* Fixed once it is open. */
	struct dso *same_inode;		/* an older one with the same key in struct dsos */
	char *path;
	uint64_t device;
	uint64_t inode;
	uint64_t generation;
	dev_t file_device;		/* these two are fstat()'s */
	ino_t file_inode;
	bool is_unique;			/* no other code can have the same device and inode */
	uint64_t serial;		/* no two have the same */
	uint64_t opened_at;
	int fd;				/* -1 if it could not be had */
	struct symtab symtab;		/* but for its symbols, which are the naming thread's */

	/* Set once, by whichever needs them first. */
	_Atomic bool placed;
	uint64_t place;
	bool debug_file_sought;
	_Atomic bool unwind_data_opened;
	bool has_unwind_data;		/* what it says is true of the code, even if that is nothing */
	struct unwind_data unwind_data;

	/* The naming thread's. */
	struct absent_file *absent;	/* until it has been sought; there is then no other thread */
	uint32_t journalled;		/* see journal.c */
	bool loaded;
	bool kept;
	model_id object;
	struct map frames;		/* offset * 2 + exact, to a model id */
	struct map sound;		/* see frame-pointer.c */
	struct cfi cfi;

	struct loaded_rules rules;
};

struct dsos {
	struct map by_inode;
	uint64_t serials;
	struct remains remains;
	struct map errors;		/* by the hash of its path, the errno of a file that could not be had */
	bool has_32_bit;
};

#define dsos_for_each(dso, dsos)			\
	map_for_each(__entry, &(dsos)->by_inode)	\
		for (struct dso *dso = (void *)__entry->value; dso; dso = dso->same_inode)

/* Sets the file of @mapping, and makes its offset one in that; or leaves it anonymous. */
void dsos_attach(struct dsos *dsos, struct mapping *mapping, const struct file_hint *hint);
/* One of which nothing is known yet. */
struct dso *dsos_add_absent(struct dsos *dsos);
void dso_describe(struct dso *dso, const char *path, const char *build_id, uint64_t place);
/* Frees those that dso_keep() has not been called for since the last sweep, unless @spare says otherwise. */
void dsos_sweep(struct dsos *dsos, bool (*spare)(struct dso *dso, void *argument), void *argument);
/* Closes a file that has been overwritten. The symbols that were copied from it stay. */
void dso_let_go(struct dso *dso);
void dso_seek(struct dso *dso);
void dso_keep(struct dso *dso);
void dsos_free(struct dsos *dsos);
model_id dso_name_frame(struct dso *dso, struct model *model, uint64_t offset, bool exact);
bool dso_is_signal_return(struct dso *dso, uint64_t offset);
uint64_t dso_find_place(struct dso *dso, struct stackring *session);
/* NULL if nothing can be known of the file. */
const struct unwind_data *dso_unwind_data(struct dso *dso);
/* After its unwind data was read: can what it said be trusted? */
bool dso_unwind_data_is_intact(struct dso *dso);
/* The function that holds @offset. Of the naming thread. */
bool dso_find_symbol(struct dso *dso, uint64_t offset, struct found_symbol *found);

/* Before anything but its path and place is looked at. */
static inline struct dso *dso_needed(struct dso *dso)
{
	if (dso && dso->absent)
		dso_seek(dso);
	return dso;
}

/* Unless @exact, @offset is a return address, and belongs to the call before it. */
static inline model_id dso_frame(struct dso *dso, struct model *model, uint64_t offset, bool exact)
{
	model_id id = map_get(&dso->frames, offset * 2 + exact);

	return model_has(model, id) ? id : dso_name_frame(dso, model, offset, exact);
}

/* The kernel's place for the file's first byte, or 0 if that cannot be had. */
static inline uint64_t dso_place(struct dso *dso, struct stackring *session)
{
	return dso->placed ? dso->place : dso_find_place(dso, session);
}

#endif
