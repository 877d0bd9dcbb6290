/* SPDX-License-Identifier: GPL-2.0-only */
/* Forks, execs, exits and new mappings of code, as they are heard of or found in /proc. */
#ifndef PROCESS_CHANGE_H
#define PROCESS_CHANGE_H

#include "tools/process/dso.h"

/* These numbers are also those of a journal's records. */
enum change_type {
	CHANGE_MAP,
	CHANGE_FORK,
	CHANGE_EXEC,
	CHANGE_EXIT,			/* of its first thread */
	CHANGE_GONE,			/* and of all the others */
	CHANGE_RESET,			/* nothing is known of any process */
};

struct change {
	uint64_t time;
	uint32_t sequence;		/* orders those of one time */
	enum change_type type;
	uint32_t pid;
	uint32_t parent;		/* for a fork */
	uint32_t thread;		/* for a mapping: one that was there */
	struct mapping mapping;
	bool is_generated;		/* the mapping is of no program or library */
};

struct changes {
	struct change *at;		/* as in a VECTOR() */
	size_t count, capacity;
};

/* All zeroes is no news. */
struct news {
	struct dsos dsos;		/* of all mappings so far */
	struct changes changes;		/* the owner takes them out */
};

void news_add(struct news *news, struct change change);
/* Adds a new mapping of the file so described, and opens that. */
void news_add_map(struct news *news, struct mapping mapping, struct file_hint hint);
/* Adds what /proc says of @pid, or of every process for 0, as having been so since @time. */
void news_scan(struct news *news, uint32_t pid, uint64_t time);
void changes_sort(struct changes *changes);
void news_free(struct news *news);
/* In a new pid namespace, /proc may still be the old one's. */
bool proc_is_ours(void);

#endif
