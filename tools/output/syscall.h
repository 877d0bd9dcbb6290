/* SPDX-License-Identifier: GPL-2.0-only */
/* A system call as one line, much as strace has it. */
#ifndef OUTPUT_SYSCALL_H
#define OUTPUT_SYSCALL_H

#include "tools/trace/fields/fields.h"

/* All zeroes to begin with. */
struct syscall_printer {
	struct map calls;		/* what is known of each format; see map_state() */
};

/* To standard output. @entry or @exit is NULL if it was not seen. */
void print_syscall(struct syscall_printer *printer, struct fields *fields,
		   const struct sample *entry, const struct sample *exit);

#endif
