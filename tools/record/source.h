/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's sources, with what tracefs says of their fields. */
#ifndef RECORD_SOURCE_H
#define RECORD_SOURCE_H

#include "tools/callchain/resolve.h"

/* A source's part in --errors. A return is told by how its value is read. */
enum errors_part { ERRORS_NONE, ERRORS_ENTRY, ERRORS_UNKNOWN, ERRORS_INT, ERRORS_WORD };

struct source {
	char *name;
	char *layout;
	char *strings;
	VECTOR(struct pointer_field) pointers;
	const char *hook;		/* one of hook_names[], or NULL for a timer */
	char *purpose;			/* the presets that asked for it, a line each */
	char *event;			/* its name in tracefs */
	uint64_t misses;		/* of a kprobe, as last counted */
	uint64_t misses_before;
	bool may_be_ours;		/* the kernel fires it as it tells us of a mapping */
	bool is_at_return;	/* its user stack begins in a function that is about to return */
	enum errors_part errors;
	model_id format;
};

struct sources {
	VECTOR(struct source) numbered;
	uint32_t first;			/* the number of the first of those */
	struct source marker;
	struct source origin;		/* what those of --errors come down to */
	uint32_t hz;			/* of the timer, or 0 */
	bool has_system_calls;
	bool may_have_kprobes;
};

/* This is indexed by enum sr_hook. */
extern const char *const hook_names[SR_HOOK_NATIVE + 1];

void sources_load(struct sources *sources, struct machine *machine);
/* Adds the numbered ones that it does not have yet. */
void sources_load_more(struct sources *sources, struct machine *machine);
/* Moves those of @later, which follow on from those of @sources. */
void sources_adopt(struct sources *sources, struct sources *later);
/* Stores their formats in a history, so that a memory dump has them. */
void sources_note(const struct sources *sources, struct stackring *session);
/* Returns how often their kprobes were missed, in any process. */
uint64_t sources_count_misses(struct sources *sources, struct machine *machine);
/* Returns NULL for a number that the session never gave out. */
struct source *sources_find(struct sources *sources, uint32_t number);
model_id source_format(struct source *source, struct model *model);
void sources_free(struct sources *sources);

#endif
