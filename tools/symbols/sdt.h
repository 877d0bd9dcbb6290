/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's static tracepoints, from the notes that <sys/sdt.h> leaves in it. */
#ifndef SYMBOLS_SDT_H
#define SYMBOLS_SDT_H

#include "tools/symbols/symtab.h"

/* One place in the code. Its texts last as long as the file is open. */
struct sdt_site {
	const char *provider, *name;
	const char *arguments;		/* in assembly, such as "-4@%eax 8@16(%rsp)" */
	uint64_t offset;		/* in the file */
	uint64_t semaphore;		/* likewise: of a counter that it tests first; or 0 */
};

struct sdt_sites {
	VECTOR(struct sdt_site) list;
};

/* A note that makes no sense is left out. */
struct sdt_sites sdt_read(const struct symtab *file);

#endif
