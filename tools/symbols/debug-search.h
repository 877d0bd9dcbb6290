/* SPDX-License-Identifier: GPL-2.0-only */
/* Where whoever reads a trace looks for a program's symbols and lines, by its build id alone. */
#ifndef SYMBOLS_DEBUG_SEARCH_H
#define SYMBOLS_DEBUG_SEARCH_H

#include "tools/symbols/debug-file.h"
#include "tools/symbols/debuginfod.h"
#include "tools/util/map.h"
#include "tools/util/values.h"

/* Lines count for more, since a file that has them has symbols too. */
enum debug_content { DEBUG_NOTHING, DEBUG_SYMBOLS, DEBUG_LINES };

/* Set @folders, perhaps open @fetcher, and leave the rest zero. */
struct debug_search {
	const struct list *folders;
	struct fetcher fetcher;
	struct list paths;		/* of the ELF files in @folders that have symbols */
	struct map by_build_id;		/* a hash and a content, to 1 + an index in @paths */
	bool is_indexed;
};

/*
 * Opens the best file that there is of the build @build_id, and looks no further once it has what
 * is @wanted. @path is where the program was. Returns what the file has.
 */
enum debug_content debug_search_open(struct debug_search *search, struct debug_file *found,
				     const char *build_id, const char *path,
				     enum debug_content wanted);
void debug_search_free(struct debug_search *search);

#endif
