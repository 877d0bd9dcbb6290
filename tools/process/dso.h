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
#include "tools/process/python.h"
#include "tools/process/remains.h"
#include "tools/symbolize/symbolize.h"
#include "tools/symbols/maps.h"
#include "tools/unwind/cfi.h"

/* What the thread that loads rules keeps of a file. No other thread uses it. */
struct loaded_rules {
	struct cfi cfi;
	struct map windows;		/* by offset */
	struct map miss_counts;		/* how often copies have passed through other windows */
	uint32_t restarts;		/* the rule loader's count when the following were reset */
	uint64_t ahead;			/* how far it has loaded unasked; UINT64_MAX at the end */
	uint64_t memory;		/* that those rules take in the kernel */
	bool in_demand;
};

/* What the thread that names frames keeps of a file. No other thread uses it. */
struct dso_names {
	model_id object;
	struct map frames;		/* from offset * 2 + exact, to a model id */
	struct map sound;		/* see frame-pointer.c */
	struct cfi cfi;
	bool has_python_loop;		/* among its frames so far */
};

/* A file that we do not hold, and seek only when a stack needs it. */
struct absent_file {
	struct dsos *dsos;
	char *build_id;			/* or empty */
	uint64_t base, size;
	struct timespec written;	/* with -1 for nanoseconds that are not known */
	uint64_t key, debug_key;	/* of its remains, or 0 */
};

/* How the kernel and fstat() tell a file from others. It is fixed once the file is open. */
struct file_identity {
	uint64_t device, inode, generation;
	dev_t stat_device;
	ino_t stat_inode;
	bool is_unique;			/* no other code can have the same device and inode */
};

struct dso {
	struct dso *same_inode;		/* an older one with the same key in struct dsos */
	struct file_identity id;
	uint64_t serial;		/* no two have the same */
	uint64_t opened_at;
	struct binary binary;
	struct python_build python;	/* is fixed once the file is open */
	struct dso_names names;
	struct loaded_rules rules;

	/* See dso_place(). Either thread may set these, once, under the binary's lock. */
	_Atomic bool placed;
	uint64_t place;

	struct absent_file *absent; /* until it has been sought; there is then only one thread */
	uint32_t journalled;		/* see journal.c */
	bool kept;			/* see dsos_sweep() */
};

struct dsos {
	struct map by_inode;
	uint64_t serials;
	struct remains remains;
	struct map errors; /* by the hash of its path, the errno of a file that could not be had */
	bool has_32_bit;
	bool has_new_python, has_too_many_pythons;	/* see dsos_supply_pythons() */
};

#define dsos_for_each(dso, dsos)			\
	map_for_each(__entry, &(dsos)->by_inode)	\
		for (struct dso *dso = (void *)__entry->value; dso; dso = dso->same_inode)

/* Sets the file of @mapping, and makes its offset one in that; or leaves it anonymous. */
void dsos_attach(struct dsos *dsos, struct mapping *mapping, const struct file_hint *hint);
/* One of which nothing is known yet. */
struct dso *dsos_add_absent(struct dsos *dsos);
void dso_describe(struct dso *dso, const char *path, const char *build_id, uint64_t place);
/*
 * Frees those that dso_keep() has not been called for since the last sweep, unless @spare says
 * otherwise.
 */
void dsos_sweep(struct dsos *dsos, bool (*spare)(struct dso *dso, void *argument), void *argument);
/* Closes a file that has been overwritten. The symbols that were copied from it stay. */
void dso_let_go(struct dso *dso);
void dso_seek(struct dso *dso);
void dso_keep(struct dso *dso);
void dsos_free(struct dsos *dsos);
model_id dso_name_frame(struct dso *dso, struct model *model, uint64_t offset, bool exact);
bool dso_is_signal_return(struct dso *dso, uint64_t offset);
uint64_t dso_find_place(struct dso *dso, struct stackring *session);

/* Opens an absent file. Call this before using anything but its path and its place. */
static inline struct dso *dso_needed(struct dso *dso)
{
	if (dso && dso->absent)
		dso_seek(dso);
	return dso;
}

static inline const struct unwind_data *dso_unwind_data(struct dso *dso)
{
	return binary_unwind_data(&dso_needed(dso)->binary);
}

/* Unless @exact, @offset is a return address, and belongs to the call before it. */
static inline model_id dso_frame(struct dso *dso, struct model *model, uint64_t offset, bool exact)
{
	model_id id = map_get(&dso->names.frames, offset * 2 + exact);

	return model_has(model, id) ? id : dso_name_frame(dso, model, offset, exact);
}

/* The kernel's place for the file's first byte, or 0 if that cannot be had. */
static inline uint64_t dso_place(struct dso *dso, struct stackring *session)
{
	return dso->placed ? dso->place : dso_find_place(dso, session);
}

/* Gives @session the layouts of the interpreters that were opened since the last call. */
void dsos_supply_pythons(struct dsos *dsos, struct stackring *session);

#endif
