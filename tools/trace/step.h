/* SPDX-License-Identifier: GPL-2.0-only */
/* One step from a frame to its caller's, by a row of .eh_frame. */
#ifndef TRACE_STEP_H
#define TRACE_STEP_H

#include "tools/trace/cfi.h"

struct machine {
	uint64_t registers[SR_REGS];
	uint32_t known;			/* bit N says that @registers[N] is */
	uint32_t ignored;		/* registers that are not worth restoring */
	bool (*load)(const struct machine *machine, uint64_t address, uint64_t *word);
	const void *memory;		/* for @load */
};

enum step { STEPPED, STEP_ENDED, STEP_FAILED };

static inline bool machine_knows(const struct machine *machine, uint64_t number)
{
	return number < SR_REGS && machine->known >> number & 1;
}

/* @row has a frame. */
enum step step_by_row(struct machine *machine, const struct cfi_row *row);

#endif
