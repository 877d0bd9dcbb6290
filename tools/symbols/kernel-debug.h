/* SPDX-License-Identifier: GPL-2.0-only */
/* The debug information of the kernel and of modules, found by build id. */
#ifndef SYMBOLS_KERNEL_DEBUG_H
#define SYMBOLS_KERNEL_DEBUG_H

#include <elfutils/libdwfl.h>

#include "tools/symbols/debug-search.h"

/* Set the first three, and leave the rest zero. */
struct debug_places {
	const char *vmlinux;		/* or NULL */
	struct debug_search *search;
	const char *release;		/* of the kernel */
	struct list files;		/* that might be a kernel or a module */
	size_t given;			/* how many of those are in its folders */
	bool is_listed;
};

struct kernel_debug {
	Dwfl *dwfl;			/* or NULL, if none was found */
	Dwfl_Module *module;
	Dwarf *dwarf;
	Dwarf_Addr bias;
	struct map functions;		/* by the hash of a name: the last symbol to have it */
	int *earlier;			/* by symbol: the one before with that hash, or 0 */

	/* The first file with the right name that was of no use, and why. */
	char *rejected;
	bool is_stale, was_given;
};

/* @module is "" for the kernel itself. Dies if --vmlinux is of another build. */
void kernel_debug_open(struct kernel_debug *debug, struct debug_places *places, const char *module,
		       const char *build_id);
/* Where the debug information has @function, which ran at @start. Fails if that is in doubt. */
bool kernel_debug_address(const struct kernel_debug *debug, const char *function, uint64_t start,
			  uint64_t *address);
void kernel_debug_close(struct kernel_debug *debug);
void debug_places_free(struct debug_places *places);

#endif
