/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The thread that attaches what modules bring as they load. The kernel holds each load until it
 * is done, so it never writes to any output: its messages and its new sources wait for the main
 * thread to collect them.
 */
#ifndef RECORD_ATTACHER_H
#define RECORD_ATTACHER_H

#include "tools/events/evlist.h"
#include "tools/record/source.h"

struct attacher {
	struct evlist *evlist;		/* the thread's, until attacher_join() */
	struct machine *machine;
	pthread_t thread;
	int stop_fd;

	/*
	 * The thread holds this while it attaches, so a source is collected before its first event.
	 */
	pthread_mutex_t lock;
	struct sources fresh;
	FILE *messages;			/* into the next two */
	char *text;
	size_t text_size;
	bool has_failed;
};

/* @sources are those that the session has so far. */
void attacher_start(struct attacher *attacher, struct evlist *evlist, struct machine *machine,
		    const struct sources *sources);
/* Prints its messages, and adds its new sources to @sources. Returns false once it has failed. */
bool attacher_collect(struct attacher *attacher, struct sources *sources);
void attacher_join(struct attacher *attacher);

#endif
