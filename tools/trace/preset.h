/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What --latency, --off-cpu, --leaks, --errors and --timeline stand for. A *pair* is a begin event
 * and an end event with the same key. A preset lists its events and their roles: for the recorder,
 * for the kernel's --freeze-over, and for reports.
 */
#ifndef TRACE_PRESET_H
#define TRACE_PRESET_H

#include "abi/ioctl.h"
#include "tools/util/util.h"

#define LATENCY_CHOICES	"syscalls locks block runq irqs work func:"
#define OFF_CPU_PRESET	"off-cpu"
#define LEAKS_PRESET	"leaks"
#define TIMELINE_PRESET	"timeline"
#define ERRORS_PRESET	"errors"
#define CALLS_PRESET	"calls"
#define FAILURES_PRESET	"errors-in"
#define SYSCALLS_PRESET	"each-syscall"	/* of --syscalls; it has pairs, as for --latency */
#define PARTS_MAX	24
#define NO_ROLE		SR_ROLE_KINDS
/* With fewer frames, --leaks cannot tell which allocator has asked another for memory. */
#define LEAKS_DEPTH	32

#define TIMER_EVENT	"cpu-clock"
#define SWITCH_EVENT	"sched:sched_switch"
#define WAKING_EVENT	"sched:sched_waking"
#define EXIT_EVENT	"sched:sched_process_exit"
#define EXEC_EVENT	"sched:sched_process_exec"
#define THROTTLE_EVENT	"sched:throttle"
/* A call of --calls, at its return. */
#define CALL_EVENT	"calls:return"
/* The recorder makes these: of --errors-in, of --errors, and of threads that it finds asleep. */
#define FAILURE_EVENT	"errors:return"
#define ERROR_EVENT	"errors:origin"
#define ASLEEP_EVENT	"stackring:asleep"

/* A probe at a function's entry or return has these fields, so that its calls can be told apart. */
#define SP_FIELD	"__sp"
#define CALLER_FIELD	"__caller"	/* if the compiler has made copies of the function */
#define GOROUTINE_FIELD	"__goroutine"	/* in Go, which has its own threads, */
#define STACK_TOP_FIELD	"__stack_top"	/* and moves their stacks */

/* These flags share a word with SR_ROLE_*. */
#define PART_STACKS	0x000010	/* it is recorded with them */
#define PART_EVERYONE	0x000020	/* SR_ADD_EVERYONE */
#define PART_EACH	0x000040	/* SR_ADD_EACH */
#define PART_EACH_PAGE	0x000080	/* SR_ADD_EACH_PAGE */
#define PART_OWN_USER	0x000100	/* SR_ADD_OWN_USER_STACK */
#define PART_PAIRED	0x000200	/* it has no role, but is of no use without another part */
#define PART_OPTIONAL	0x000400	/* some kernels lack it */
#define PART_NARROWS	0x000800	/* a filter on it chooses what the preset reports */
#define PART_TO_FREEZE	0x001000	/* only --freeze-over needs it */
/* Such a part is never recorded, but is read where a trace lacks the first part. */
#define PART_FALLBACK	0x002000
#define PART_MADE	0x004000	/* it is ASLEEP_EVENT, and so began before its time */
#define PART_FUNCTION	0x008000	/* a begin and an end must be probes of the same function */
#define PART_FRAME	0x010000	/* and of the same call, as SP_FIELD tells */
#define PART_CHOSEN	0x020000	/* a bystander's event is a cancel */
#define PART_EXIT	0x040000	/* its thread will end no pair that is open */
#define PART_WAKES	0x080000	/* it wakes the thread of the pair with its key */
#define PART_HOLDS	0x100000	/* a bio is held back here, before it is queued */
#define PART_ERRORS	0x200000	/* a probe of --errors */
#define PART_EXEC	0x400000	/* its thread may have had another id until just now */
#define PART_REMAPS	0x800000	/* a bio goes on under another device's number */
/* With PART_EXIT: a pair may yet end as its thread exits, but is not open if it does not. */
#define PART_MAY_END	0x1000000
#define PART_ROOT	0x2000000	/* SR_HOW_ROOTS */
#define PART_BENEATH	0x4000000	/* SR_HOW_BENEATH */
#define PART_FAILURES	0x8000000	/* SR_HOW_FAILURES */
#define PART_SYSCALL	0x10000000	/* only the calls that --syscalls names have it */

struct part {
	const char *event;		/* as -e takes it */
	uint16_t role;			/* an enum sr_role_kind, or NO_ROLE */
	uint32_t flags;
	uint32_t family;		/* only the parts of one family pair up */
	const char *key[2], *addend;	/* fields, as in struct sr_role */
	const char *shown[2];		/* fields that tell a report's rows apart */
	const char *subject;		/* see struct sr_add_event */
	const char *state;	/* a field with a task's state, which may make it a cancel */
	const char *label;		/* for a probe */
	const char *filter;
	const char *otherwise;		/* values to fetch, where its own cannot be had */
};

enum preset_style {
	STYLE_PLAIN,
	STYLE_BLOCK,			/* a completion ends all that it covers */
	STYLE_RUN_QUEUE,	/* a pair has the stack with which its thread last left a CPU */
	STYLE_SLEEP,			/* a pair begins only if its thread goes to sleep */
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

/* Takes what --latency does, or another preset's name. Returns NULL if it is neither. */
struct preset *preset_parse(const char *text);
/* These take only what --latency does. For anything else, the second gives a usage error. */
struct preset *preset_parse_latency(const char *text);
struct preset *preset_choose(const char *text);
/* Makes the preset for --errors [MODULE:]GLOB. */
struct preset *preset_for_errors(const char *functions);
/* Makes one for a root of --calls or --errors-in, which is its @name, or for what is beneath. */
struct preset *preset_for_calls(const char *name, const char *functions, bool is_root);
void preset_free(struct preset *preset);
/* @names has a preset on each line, as a trace notes them. */
bool presets_have(const char *names, const char *name);
bool presets_have_latency(const char *names);
/* Returns the space at which the values to fetch begin, or else the end of @pattern. */
const char *probe_fetch(const char *pattern);
/* Returns whether @part stands for the event of this name in a trace. */
bool part_matches(const struct part *part, const char *event);
/* Returns a value that both events of a pair share, given the name of one. */
uint32_t part_family(const struct part *part, const char *event);

#endif
