/* SPDX-License-Identifier: GPL-2.0-only */
/* Which samples count. */
#ifndef ANALYSIS_SELECT_H
#define ANALYSIS_SELECT_H

#include "tools/trace/model.h"

/* One end of --time. */
struct bound {
	uint64_t ns;
	bool relative;
};

/* Begin with SELECT_ALL. */
struct selection {
	VECTOR(const char *) events;	/* lists of globs */
	VECTOR(const char *) comms;
	VECTOR(uint64_t) pids;
	struct bound from, to;
	uint64_t origin;		/* of the bounds that are relative */
	struct map verdicts;		/* on formats and tasks: 1 for no, 2 for yes */
};

#define SELECT_ALL ((struct selection) { .to.ns = UINT64_MAX })

bool selection_has(struct selection *selection, const struct model *model, const struct sample *sample);
void selection_free(struct selection *selection);

/* On the trace's clock. */
static inline uint64_t selection_time(const struct selection *selection, struct bound bound)
{
	return bound.ns + (bound.relative ? selection->origin : 0);
}

#endif
