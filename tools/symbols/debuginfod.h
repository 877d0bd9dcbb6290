/* SPDX-License-Identifier: GPL-2.0-only */
/* Fetches debug files from the servers in $DEBUGINFOD_URLS, through elfutils' client. */
#ifndef SYMBOLS_DEBUGINFOD_H
#define SYMBOLS_DEBUGINFOD_H

#include "tools/util/util.h"

/* All zeroes is one that is off. */
struct fetcher {
	struct debuginfod_client *client;
	bool has_given_up;
};

/* Dies if there is no server to ask. */
void fetcher_open(struct fetcher *fetcher);
/* Returns the path of a file in the client's cache, for free(); or NULL. It is unchecked. */
char *fetcher_get(struct fetcher *fetcher, const char *build_id, const char *name);
void fetcher_close(struct fetcher *fetcher);

#endif
