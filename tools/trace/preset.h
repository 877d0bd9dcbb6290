/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What --latency, --leaks, --errors and --timeline stand for. A *pair* is a begin event and an end
 * event with the same key. A preset lists its events and their roles: for the recorder, for the
 * kernel's --freeze-over, and for reports.
 */
#ifndef TRACE_PRESET_H
#define TRACE_PRESET_H

#include "abi/ioctl.h"
#include "tools/util/util.h"

#define LATENCY_CHOICES	"syscalls locks block runq irqs work func:"
#define LEAKS_PRESET	"leaks"
#define TIMELINE_PRESET	"timeline"
#define ERRORS_PRESET	"errors"
#define ERROR_EVENT	"errors:origin"	/* what the recorder makes of its events */
#define PARTS_MAX	20
#define NO_ROLE		SR_ROLE_KINDS

/* These flags share a word with SR_ROLE_*. */
#define PART_STACKS	0x010	/* it is recorded with them */
#define PART_EVERYONE	0x020	/* SR_ADD_EVERYONE */
#define PART_EACH	0x040	/* SR_ADD_EACH */
#define PART_OPTIONAL	0x080	/* some kernels lack it */
#define PART_TO_FREEZE	0x100	/* only --freeze-over needs it */
/* Such a part is never recorded, but is read where a trace lacks the first part. */
#define PART_FALLBACK	0x200
#define PART_FUNCTION	0x400	/* a begin and an end must be probes of the same function */
#define PART_CHOSEN	0x800	/* a bystander's event is a cancel */
#define PART_ERRORS	0x1000	/* a probe of --errors */
#define PART_OWN_USER	0x2000	/* SR_ADD_OWN_USER_STACK */

struct part {
	const char *event;		/* as -e takes it */
	uint16_t role;			/* an enum sr_role_kind, or NO_ROLE */
	uint16_t flags;
	uint32_t family;		/* only the parts of one family pair up */
	const char *key[2], *addend;	/* fields, as in struct sr_role */
	const char *shown[2];		/* fields that tell a report's rows apart */
	const char *subject;		/* see struct sr_add_event */
	const char *asleep; /* a field with a task's state: if it sleeps, the event is a cancel */
	const char *label;		/* for a probe */
	const char *filter;
};

enum preset_style {
	STYLE_PLAIN,
	STYLE_BLOCK,			/* a completion ends all that it covers */
	STYLE_RUN_QUEUE,	/* a pair has the stack with which its thread last left a CPU */
	STYLE_HANDLER,			/* a pair has no stack, but for the handler that it shows */
};

struct preset {
	const char *name;		/* as it was asked for */
	const char *noun;		/* for its pairs */
	const char *needs;		/* of a kernel */
	enum preset_style style;
	const char *actor;		/* in place of the task's name, or NULL */
	struct part parts[PARTS_MAX];	/* up to the first that has no event */
	VECTOR(char *) texts;		/* that it owns */
};

#define preset_for_each_part(part, preset) \
	for (const struct part *part = (preset)->parts; part->event; part++)

/* These are bits of prev_state. A thread with none of STATES_ASLEEP was preempted. */
#define STATES_ASLEEP		0xff
#define STATE_UNINTERRUPTIBLE	0x02
#define STATES_GONE		0x30
#define STATES_IDLE		0xc0	/* or parked */

/* This lists the presets of --latency that have a name, and ends with NULL. */
extern const char *const latency_presets[];

/*
 * Takes what --latency does, LEAKS_PRESET or TIMELINE_PRESET. Returns NULL if it is none of those.
 */
struct preset *preset_parse(const char *text);
/* These take only what --latency does. For anything else, the second gives a usage error. */
struct preset *preset_parse_latency(const char *text);
struct preset *preset_choose(const char *text);
/* Makes the preset for --errors [MODULE:]GLOB. */
struct preset *preset_for_errors(const char *functions);
void preset_free(struct preset *preset);
/* Returns the space at which the values to fetch begin, or else the end of @pattern. */
const char *probe_fetch(const char *pattern);
/* Returns whether @part stands for the event of this name in a trace. */
bool part_matches(const struct part *part, const char *event);
/* Returns a value that both events of a pair share, given the name of one. */
uint32_t part_family(const struct part *part, const char *event);

#endif
