// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/preset.h"
#include "tools/util/values.h"

#define THREAD		SR_ROLE_BY_THREAD
#define STACKS		PART_STACKS
#define EVERYONE	PART_EVERYONE
#define OPTIONAL	PART_OPTIONAL
#define FALLBACK	PART_FALLBACK
#define CAUSE		(PART_STACKS | PART_EVERYONE | PART_OWN_USER)

/* A request is known by where it ends, which stays the same as a driver works through it. */
#define SECTORS		.key = { "dev", "sector" }, .addend = "nr_sector"
#define FIELD_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

const char *const latency_presets[] = { "syscalls", "locks", "block", "runq", "irqs", "work",
					NULL };

static const struct preset presets[] = {
	{ "syscalls", "system calls", "CONFIG_FTRACE_SYSCALLS", .parts = {
		{ "raw_syscalls:sys_enter", SR_ROLE_BEGIN, THREAD | STACKS, .shown = { "id" } },
		{ "raw_syscalls:sys_exit", SR_ROLE_END, THREAD },
		{ "sched:sched_process_exit", SR_ROLE_CANCEL, THREAD },
		{ "syscalls:sys_enter_*", SR_ROLE_BEGIN, THREAD | FALLBACK, .shown = {
			"__syscall_nr"
		} },
		{ "syscalls:sys_exit_*", SR_ROLE_END, THREAD | FALLBACK },
	} },
	/* A mutex begins twice if it spins and then sleeps. */
	{ "locks", "waits for a lock", "Linux 5.19", .parts = {
		{ "lock:contention_begin", SR_ROLE_BEGIN_ONCE, THREAD | STACKS,
		  .key = { "lock_addr" }, .shown = { "lock_addr" } },
		{ "lock:contention_end", SR_ROLE_END, THREAD, .key = { "lock_addr" } },
	} },
	/* From the bio, since only that is sure to have the stack of whoever wanted it. */
	{ "block", "block requests", "CONFIG_BLOCK", STYLE_BLOCK, .parts = {
		{ "block:block_bio_queue", SR_ROLE_BEGIN, STACKS, SECTORS, .shown = {
			"dev", "rwbs"
		} },
		{ "block:block_bio_complete", SR_ROLE_END, EVERYONE, SECTORS },
		{ "block:block_rq_complete", SR_ROLE_END, EVERYONE, SECTORS },
		{ "block:block_bio_backmerge", SR_ROLE_CANCEL, EVERYONE | PART_TO_FREEZE, .key = {
			"dev", "sector"
		} },
		{ "block:block_rq_merge", SR_ROLE_CANCEL, EVERYONE | PART_TO_FREEZE, .key = {
			"dev", "sector"
		} },
		{ "block:block_bio_frontmerge", SR_ROLE_CANCEL, EVERYONE | PART_TO_FREEZE,
		  SECTORS },
		{ "block:block_rq_issue", SR_ROLE_BEGIN_ONCE, FALLBACK, SECTORS, .shown = {
			"dev", "rwbs"
		} },
	} },
	{ "runq", "waits for a CPU", "CONFIG_TRACING", STYLE_RUN_QUEUE, .parts = {
		{ "sched:sched_wakeup", SR_ROLE_BEGIN_ONCE, SR_ROLE_NOT_ZERO, .key = { "pid" },
		  .subject = "pid" },
		{ "sched:sched_wakeup_new", SR_ROLE_BEGIN, SR_ROLE_NOT_ZERO, .key = { "pid" },
		  .subject = "pid" },
		{ "sched:sched_switch", SR_ROLE_END, SR_ROLE_NOT_ZERO | EVERYONE, .key = {
			"next_pid"
		} },
		{ "sched:sched_switch", SR_ROLE_BEGIN, SR_ROLE_NOT_ZERO | STACKS | PART_CHOSEN,
		  .key = { "prev_pid" }, .asleep = "prev_state" },
	} },
	{ "irqs", "interrupts", "CONFIG_TRACING", STYLE_HANDLER, "[interrupt]", {
		{ "irq:irq_handler_entry", SR_ROLE_BEGIN, THREAD | EVERYONE, 0, .shown = {
			"name"
		} },
		{ "irq:irq_handler_exit", SR_ROLE_END, THREAD | EVERYONE, 0 },
		{ "irq:softirq_entry", SR_ROLE_BEGIN, THREAD | EVERYONE, 1, .shown = { "vec" } },
		{ "irq:softirq_exit", SR_ROLE_END, THREAD | EVERYONE, 1 },
		{ "irq_vectors:local_timer_entry", SR_ROLE_BEGIN, THREAD | EVERYONE | OPTIONAL, 2 },
		{ "irq_vectors:local_timer_exit", SR_ROLE_END, THREAD | EVERYONE | OPTIONAL, 2 },
	} },
	{ "work", "work items", "CONFIG_TRACING", STYLE_HANDLER, "[workqueue]", {
		{ "workqueue:workqueue_execute_start", SR_ROLE_BEGIN, THREAD | EVERYONE,
		  .key = { "work" }, .shown = { "function" } },
		{ "workqueue:workqueue_execute_end", SR_ROLE_END, THREAD | EVERYONE, .key = {
			"work"
		} },
	} },
	/*
	 * tools/analysis/memory/memory.c reads these. The kernel has no tracepoint where there is a
	 * probe.
	 */
	{ LEAKS_PRESET, "allocations", "CONFIG_KPROBE_EVENTS", .parts = {
		{ "kmem:kmalloc", NO_ROLE, STACKS },
		{ "kmem:kmem_cache_alloc", NO_ROLE, STACKS },
		{ "kmem:mm_page_alloc", NO_ROLE, STACKS },
		{ "percpu:percpu_alloc_percpu", NO_ROLE, STACKS },
		{ "kprobe:__vmalloc_node_range* size=$arg1:u64", NO_ROLE, STACKS,
		  .label = "memory:vmalloc" },
		{ "kretprobe:__vmalloc_node_range* ptr=$retval", NO_ROLE,
		  .label = "memory:vmalloc_return" },
		{ "kmem:kfree", NO_ROLE, STACKS | EVERYONE },
		{ "kmem:kmem_cache_free", NO_ROLE, STACKS | EVERYONE },
		{ "kmem:mm_page_free", NO_ROLE, STACKS | EVERYONE },
		{ "percpu:percpu_free_percpu", NO_ROLE, STACKS | EVERYONE },
		{ "kprobe:kmem_cache_free_bulk count=$arg2:u64 ptr=$arg3", NO_ROLE,
		  STACKS | EVERYONE | PART_EACH, .label = "memory:free_bulk" },
		{ "kprobe:kvfree_call_rcu head=$arg1 ptr=$arg2", NO_ROLE, STACKS | EVERYONE,
		  .label = "memory:free_rcu" },
		{ "kprobe:vfree ptr=$arg1", NO_ROLE, STACKS | EVERYONE, .label = "memory:vfree" },
		{ "kprobe:vfree_atomic ptr=$arg1", NO_ROLE, STACKS | EVERYONE,
		  .label = "memory:vfree_atomic" },
	} },
	/*
	 * tools/analysis/sched/sched.c reads these. Any task may be what the chosen ones wait for.
	 */
	{ TIMELINE_PRESET, "switches", "CONFIG_TRACING", .parts = {
		{ "sched:sched_switch", NO_ROLE, STACKS | EVERYONE },
		{ "sched:sched_waking", NO_ROLE, CAUSE, .subject = "pid" },
		{ "sched:sched_migrate_task", NO_ROLE, EVERYONE },
		{ "task:task_newtask", NO_ROLE, CAUSE },
		{ "sched:sched_process_exec", NO_ROLE, EVERYONE },
		{ "sched:sched_process_exit", NO_ROLE, EVERYONE },
		{ "irq:irq_handler_entry", NO_ROLE, EVERYONE },
		{ "irq:irq_handler_exit", NO_ROLE, EVERYONE },
		/* Leave out the softirqs that the tick raises: TIMER, SCHED, HRTIMER and RCU. */
		{ "irq:softirq_raise", NO_ROLE, CAUSE, .filter = "vec != 1 && vec < 7" },
		{ "irq:softirq_entry", NO_ROLE, EVERYONE },
		{ "irq:softirq_exit", NO_ROLE, EVERYONE },
		{ "timer:timer_start", NO_ROLE, CAUSE },
		{ "timer:timer_expire_entry", NO_ROLE, EVERYONE },
		{ "timer:hrtimer_start", NO_ROLE, CAUSE },
		{ "timer:hrtimer_expire_entry", NO_ROLE, EVERYONE },
		{ "workqueue:workqueue_queue_work", NO_ROLE, CAUSE },
		{ "workqueue:workqueue_execute_start", NO_ROLE, EVERYONE },
		{ "workqueue:workqueue_execute_end", NO_ROLE, EVERYONE },
	} },
};

static const char *own(struct preset *preset, char *text)
{
	vector_push(&preset->texts, text);
	return text;
}

static void parse_functions(struct preset *preset, const char *text)
{
	char *functions = trimmed(text, strlen(text));

	/* The kernel spells a module's name with underscores. */
	for (char *at = functions; strchr(at, ':'); at++)
		*at = *at == '-' ? '_' : *at;
	preset->noun = "calls";
	preset->needs = "CONFIG_KPROBE_EVENTS";
	if (*functions) {
		preset->parts[0] = (struct part) {
			.event = own(preset, concat("kprobe:", functions, NULL)),
			.role = SR_ROLE_BEGIN_NESTED,
			.flags = THREAD | STACKS | PART_FUNCTION,
		};
		preset->parts[1] = (struct part) {
			.event = own(preset, concat("kretprobe:", functions, " ret=$retval", NULL)),
			.role = SR_ROLE_END,
			.flags = THREAD | PART_FUNCTION,
		};
	}
	free(functions);
}

/* A uprobe's path may have dots and slashes too. */
static void parse_two_events(struct preset *preset, const char *text)
{
	const char *dots = strstr(text, ".."), *end, *slash;
	struct part *parts = preset->parts;

	while (dots && dots[2] == '/')
		dots = strstr(dots + 2, "..");
	if (!dots)
		return;
	end = dots + 2;
	slash = strrchr(end, '/');
	slash = slash && !slash[1 + strspn(slash + 1, FIELD_LETTERS "= ")] ? slash :
		strchr(end, '\0');
	preset->noun = "pairs";
	parts[0] = (struct part) {
		.event = own(preset, trimmed(text, dots - text)),
		.role = SR_ROLE_BEGIN_NESTED,
		.flags = THREAD | STACKS,
	};
	parts[1] = (struct part) {
		.event = own(preset, trimmed(end, slash - end)),
		.role = SR_ROLE_END,
		.flags = THREAD,
	};
	if (*slash) {
		const char *second = strchr(slash, '=') ?: slash;

		parts[0] = (struct part) {
			.event = parts[0].event, .role = SR_ROLE_BEGIN, .flags = STACKS
		};
		parts[1] = (struct part) {
			.event = parts[1].event, .role = SR_ROLE_END, .flags = EVERYONE
		};
		parts[0].key[0] = own(preset, trimmed(slash + 1, strcspn(slash + 1, "=")));
		parts[1].key[0] = own(preset, trimmed(second + 1, strlen(second + 1)));
	}
	if (!*parts[0].event || !*parts[1].event ||
	    (*slash && (!*parts[0].key[0] || !*parts[1].key[0])))
		parts[0].event = NULL;
}

struct preset *preset_parse(const char *text)
{
	struct preset *preset = xcalloc(1, sizeof(*preset));

	text = own(preset, trimmed(text, strlen(text)));
	preset->name = text;
	for (size_t i = 0; i < ARRAY_SIZE(presets); i++) {
		if (!strcasecmp(text, presets[i].name)) {
			preset_free(preset);
			return xmemdup(&presets[i], sizeof(*preset), sizeof(*preset));
		}
	}
	if (!strncasecmp(text, "func:", strlen("func:")))
		parse_functions(preset, text + strlen("func:"));
	else
		parse_two_events(preset, text);
	if (preset->parts->event)
		return preset;
	preset_free(preset);
	return NULL;
}

struct preset *preset_parse_latency(const char *text)
{
	return strcasecmp(text, LEAKS_PRESET) && strcasecmp(text, TIMELINE_PRESET) ?
	       preset_parse(text) : NULL;
}

struct preset *preset_choose(const char *text)
{
	struct preset *preset = preset_parse_latency(text);

	if (!preset)
		die_usage("--latency: no \"%s\"; choose syscalls, locks, block, runq, irqs, work, "
			  "func:[MODULE:]GLOB or BEGIN..END[/FIELD]", text);
	return preset;
}

/* tools/record/errors.c reads these. */
struct preset *preset_for_errors(const char *functions)
{
	struct preset *preset = xcalloc(1, sizeof(*preset));

	preset->name = ERRORS_PRESET;
	parse_functions(preset, functions + (strncasecmp(functions, "func:", strlen("func:")) ? 0 :
					     strlen("func:")));
	if (!preset->parts->event || strchr(preset->parts->event, ' '))
		die_usage("--errors takes functions as [MODULE:]GLOB, such as 'mydriver:*'");
	preset->parts[0] = (struct part) {
		.event = preset->parts[0].event, .role = NO_ROLE, .flags = PART_ERRORS
	};
	preset->parts[1] = (struct part) {
		.event = preset->parts[1].event, .role = NO_ROLE, .flags = PART_ERRORS | STACKS
	};
	return preset;
}

void preset_free(struct preset *preset)
{
	vector_for_each(text, &preset->texts)
		free(*text);
	free(preset->texts.at);
	free(preset);
}

/* A uprobe's path may have spaces and colons, but then it has a slash before its next colon. */
const char *probe_fetch(const char *pattern)
{
	const char *at = strchrnul(pattern, ':');

	if (*pattern != 'u')
		return strchrnul(pattern, ' ');
	while (*at) {
		at = strchrnul(strchrnul(at + 1, ':'), ' ');
		if (at[strcspn(at, ":/")] != '/')
			break;
	}
	return at;
}

/* A probe's name in a trace leaves out the values that it fetches. */
bool part_matches(const struct part *part, const char *event)
{
	char *pattern = xstrndup(part->event, probe_fetch(part->event) - part->event);
	bool matches = !strcmp(pattern, event) || event_matches(pattern, event);

	free(pattern);
	return matches;
}

uint32_t part_family(const struct part *part, const char *event)
{
	const char *function = strchrnul(event, ':');

	return part->flags & PART_FUNCTION ? hash_bytes(function, strlen(function), 0) :
	       part->family;
}
