/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's sources, with what tracefs says of their fields. */
#ifndef RECORD_SOURCE_H
#define RECORD_SOURCE_H

#include "tools/callchain/resolve.h"

/* What the recorder has to do with a source's events before a trace gets them. */
enum source_role { SOURCE_PLAIN, SOURCE_ERRORS, SOURCE_CALLS, SOURCE_FAILURES };
/* How to read an error from the field "ret". */
enum result_kind { RESULT_NONE, RESULT_UNKNOWN, RESULT_INT, RESULT_WORD };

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
	enum source_role role;
	enum result_kind result;
	bool makes_links;		/* its events are causes, and no samples */
	bool is_crowd;			/* its name is a glob; its events take their functions' */
	struct map members;		/* those sources, which share all but their names with it */
	bool is_return;			/* a kretprobe */
	uint64_t function;		/* of a probe: the same for its entry, return and clones */
	uint32_t sp_at, caller_at;	/* of one of several clones: those fields; or else 0 */
	bool names_system_calls;	/* by their numbers, which 32-bit calls have their own of */
	uint64_t count;			/* of its events that were delivered */
	model_id formats[2];		/* the second is for 32-bit calls */
};

struct sources {
	VECTOR(struct source) numbered;
	uint32_t first;			/* the number of the first of those */
	struct source marker;
	struct source origin;		/* what those of --errors come down to */
	struct source failure;		/* and those of --errors-in */
	struct source asleep;
	uint32_t hz;			/* of the timer, or 0 */
	bool has_system_calls;
	bool may_have_kprobes;
	struct sr_hooking hooking;	/* as last asked for */
};

/* How often their kprobes and hooks were missed, in any process. */
struct misses {
	uint64_t all;
	uint64_t returns;	/* by those on returns; a hook on an entry alone misses none */
};

/* This is indexed by enum sr_hook. */
extern const char *const hook_names[SR_HOOK_KRETPROBE + 1];

void sources_load(struct sources *sources, struct machine *machine);
/* Adds the numbered ones that it does not have yet. */
void sources_load_more(struct sources *sources, struct machine *machine);
/* Moves those of @later, which follow on from those of @sources. */
void sources_adopt(struct sources *sources, struct sources *later);
/* Stores their formats and the session's @notes in a history, for snapshots and memory dumps. */
void sources_note(const struct sources *sources, struct stackring *session, const char *notes);
/* Returns the presets that they were added for, a line each. The caller frees it. */
char *sources_presets(const struct sources *sources);
struct misses sources_count_misses(struct sources *sources, struct machine *machine);
/* Returns what is wrong with a source of this session, or NULL. The caller frees it. */
char *source_caveat(const struct sr_info *session, const struct sr_source_info *source);
/* Returns the same for a session's function hooks. */
char *hooking_caveat(const struct sr_hooking *hooking);
/* Returns the source that stands for one @function of a crowd. */
struct source *source_member(struct source *crowd, const char *function);
/* Returns the one whose events a trace has in place of those of @source, or that itself. */
struct source *sources_outcome(struct sources *sources, struct source *source);
model_id source_add_format(struct source *source, struct model *model, bool is_32_bit);

/* Returns NULL for a number that the session never gave out. */
static inline struct source *sources_find(struct sources *sources, uint32_t number)
{
	if (number < sources->numbered.count)
		return &sources->numbered.at[number];
	return number == SR_SOURCE_MARKER ? &sources->marker : NULL;
}

static inline model_id source_format(struct source *source, struct model *model, uint32_t flags)
{
	bool is_32_bit = flags & SR_EVENT_32_BIT && source->names_system_calls;

	return model_has(model, source->formats[is_32_bit]) ? source->formats[is_32_bit] :
	       source_add_format(source, model, is_32_bit);
}

/* Returns @size bytes of an event's fields as a number, or 0 if it is too short to have them. */
static inline uint64_t event_word(const struct stackring_event *event, size_t offset, size_t size)
{
	uint64_t word = 0;

	if (offset + size <= event->fields_size)
		memcpy(&word, (const char *)event->fields + offset, size);
	return word;
}

void sources_free(struct sources *sources);

#endif
