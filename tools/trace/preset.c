// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/preset.h"
#include "tools/util/values.h"

#define THREAD		SR_ROLE_BY_THREAD
#define STACKS		PART_STACKS
#define EVERYONE	PART_EVERYONE
#define OPTIONAL	PART_OPTIONAL
#define FALLBACK	PART_FALLBACK
#define NARROWS		PART_NARROWS
#define NOT_ZERO	SR_ROLE_NOT_ZERO
#define WOKEN		(SR_ROLE_NOT_ZERO | SR_ROLE_OF_SUBJECT | PART_NARROWS)
#define CAUSE		(PART_STACKS | PART_EVERYONE | PART_OWN_USER)

/* A request is known by where it ends, which stays the same as a driver works through it. */
#define SECTORS		.key = { "dev", "sector" }, .addend = "nr_sector"
/*
 * NVMe queues a bio on a namespace's disk, and sends that same bio down a path, which is a hidden
 * disk. Other drivers that remap make a new bio, and have a major number of their own; NVMe's is
 * 259. Partitions have that too, but their bios are remapped before they are queued.
 */
#define OF_MULTIPATH	"old_dev >= 0x10300000 && old_dev < 0x10400000"
#define EXEC_PART \
	{ EXEC_EVENT, NO_ROLE, PART_EXEC | PART_PAIRED, .key = { "old_pid", "pid" } }
#define PAGE_ARRAY	" count=$retval:u64 pfn=page_array", NO_ROLE,				\
			STACKS | OPTIONAL | PART_EACH | PART_EACH_PAGE,				\
			.label = "memory:alloc_pages_bulk", .otherwise = " count=$retval:u32"
#define FIELD_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

const char *const latency_presets[] = { "syscalls", "locks", "block", "runq", "irqs", "work",
					NULL };

static const struct preset presets[] = {
	{ "syscalls", "system calls", "CONFIG_FTRACE_SYSCALLS", .parts = {
		{ "raw_syscalls:sys_enter", SR_ROLE_BEGIN, THREAD | STACKS | NARROWS,
		  .shown = { "id" } },
		{ "raw_syscalls:sys_exit", SR_ROLE_END, THREAD },
		{ EXIT_EVENT, SR_ROLE_CANCEL, THREAD | PART_EXIT },
		EXEC_PART,
		{ ASLEEP_EVENT, SR_ROLE_BEGIN, THREAD | PART_MADE, .shown = { "id" } },
		{ "syscalls:sys_enter_*", SR_ROLE_BEGIN, THREAD | FALLBACK,
		  .shown = { "__syscall_nr" } },
		{ "syscalls:sys_exit_*", SR_ROLE_END, THREAD | FALLBACK },
	} },
	{ SYSCALLS_PRESET, "system calls", "CONFIG_FTRACE_SYSCALLS", .parts = {
		{ "syscalls:sys_enter_*", SR_ROLE_BEGIN, THREAD | STACKS | NARROWS | PART_SYSCALL,
		  .shown = { "__syscall_nr" } },
		{ "syscalls:sys_exit_*", SR_ROLE_END, THREAD | PART_SYSCALL },
		{ EXIT_EVENT, SR_ROLE_CANCEL, THREAD | PART_EXIT },
		EXEC_PART,
	} },
	/* A mutex begins twice if it spins and then sleeps. */
	{ "locks", "waits for a lock", "Linux 5.19", .parts = {
		{ "lock:contention_begin", SR_ROLE_BEGIN_ONCE, THREAD | STACKS | NARROWS,
		  .key = { "lock_addr" }, .shown = { "lock_addr" } },
		{ "lock:contention_end", SR_ROLE_END, THREAD, .key = { "lock_addr" } },
	} },
	/*
	 * From the bio, since only that is sure to have the stack of whoever wanted it. One that a
	 * cgroup's limit has held back is queued by a worker.
	 */
	{ "block", "block requests", "CONFIG_BLOCK", STYLE_BLOCK, .parts = {
		{ "block:block_bio_queue", SR_ROLE_BEGIN, STACKS | EVERYONE | NARROWS, SECTORS,
		  .shown = { "dev", "rwbs" } },
		{ "kprobe:__blk_throtl_bio dev=bio->bi_bdev->bd_disk->part0->bd_dev "
		  "sector=bio->bi_iter.bi_sector nr_sector=bio->bi_iter.bi_size:b23@9/32",
		  NO_ROLE, STACKS | EVERYONE | OPTIONAL | PART_HOLDS, SECTORS, .shown = { "dev" },
		  .label = "block:throttle" },
		{ "block:block_bio_complete", SR_ROLE_END, EVERYONE, SECTORS },
		{ "block:block_rq_complete", SR_ROLE_END, EVERYONE, SECTORS },
		{ "block:block_bio_remap", NO_ROLE, EVERYONE | PART_REMAPS, SECTORS,
		  .filter = OF_MULTIPATH },
		{ "block:block_bio_remap", SR_ROLE_CANCEL, EVERYONE | PART_TO_FREEZE,
		  .key = { "old_dev", "old_sector" }, .addend = "nr_sector",
		  .filter = OF_MULTIPATH },
		{ "block:block_bio_remap", SR_ROLE_BEGIN,
		  EVERYONE | PART_TO_FREEZE | SR_ROLE_CONTINUES, SECTORS, .filter = OF_MULTIPATH },
		{ "block:block_bio_backmerge", SR_ROLE_CANCEL, EVERYONE | PART_TO_FREEZE,
		  .key = { "dev", "sector" } },
		{ "block:block_rq_merge", SR_ROLE_CANCEL, EVERYONE | PART_TO_FREEZE,
		  .key = { "dev", "sector" } },
		{ "block:block_bio_frontmerge", SR_ROLE_CANCEL, EVERYONE | PART_TO_FREEZE,
		  SECTORS },
		{ "block:block_rq_issue", SR_ROLE_BEGIN_ONCE, FALLBACK, SECTORS,
		  .shown = { "dev", "rwbs" } },
	} },
	{ "runq", "waits for a CPU", "CONFIG_TRACING", STYLE_RUN_QUEUE, .parts = {
		{ "sched:sched_wakeup", SR_ROLE_BEGIN_ONCE, WOKEN, .key = { "pid" },
		  .subject = "pid" },
		{ "sched:sched_wakeup_new", SR_ROLE_BEGIN, WOKEN, .key = { "pid" },
		  .subject = "pid" },
		{ SWITCH_EVENT, SR_ROLE_END, NOT_ZERO | EVERYONE, .key = { "next_pid" } },
		{ SWITCH_EVENT, SR_ROLE_BEGIN, NOT_ZERO | STACKS | PART_CHOSEN,
		  .key = { "prev_pid" }, .state = "prev_state" },
	} },
	{ "irqs", "interrupts", "CONFIG_TRACING", STYLE_HANDLER, "[interrupt]", {
		{ "irq:irq_handler_entry", SR_ROLE_BEGIN, THREAD | EVERYONE | NARROWS, 0,
		  .shown = { "name" } },
		{ "irq:irq_handler_exit", SR_ROLE_END, THREAD | EVERYONE, 0 },
		{ "irq:softirq_entry", SR_ROLE_BEGIN, THREAD | EVERYONE | NARROWS, 1,
		  .shown = { "vec" } },
		{ "irq:softirq_exit", SR_ROLE_END, THREAD | EVERYONE, 1 },
		{ "irq_vectors:local_timer_entry", SR_ROLE_BEGIN, THREAD | EVERYONE | OPTIONAL, 2 },
		{ "irq_vectors:local_timer_exit", SR_ROLE_END, THREAD | EVERYONE | OPTIONAL, 2 },
	} },
	{ "work", "work items", "CONFIG_TRACING", STYLE_HANDLER, "[workqueue]", {
		{ "workqueue:workqueue_execute_start", SR_ROLE_BEGIN, THREAD | EVERYONE | NARROWS,
		  .key = { "work" }, .shown = { "function" } },
		{ "workqueue:workqueue_execute_end", SR_ROLE_END, THREAD | EVERYONE,
		  .key = { "work" } },
	} },
	/* A thread is woken and switched in by others, who need not be followed. */
	{ OFF_CPU_PRESET, "sleeps", "CONFIG_TRACING", STYLE_SLEEP, .parts = {
		{ SWITCH_EVENT, SR_ROLE_BEGIN, NOT_ZERO | STACKS | PART_CHOSEN,
		  .key = { "prev_pid" }, .state = "prev_state" },
		{ SWITCH_EVENT, SR_ROLE_END, NOT_ZERO, .key = { "next_pid" },
		  .subject = "next_pid" },
		{ WAKING_EVENT, NO_ROLE, STACKS | PART_WAKES | PART_PAIRED, .key = { "pid" },
		  .subject = "pid" },
		{ ASLEEP_EVENT, SR_ROLE_BEGIN, PART_MADE, .key = { "prev_pid" },
		  .state = "prev_state" },
	} },
	/*
	 * tools/analysis/memory/memory.c reads these. The kernel has no tracepoint where there is a
	 * probe. Before Linux 6.9 a kretprobe cannot fetch arguments, so bulk allocations are only
	 * counted. A struct vm_struct begins with a link, an address, a size and flags.
	 */
	{ LEAKS_PRESET, "allocations", "CONFIG_KPROBE_EVENTS", .parts = {
		{ "kmem:kmalloc", NO_ROLE, STACKS | NARROWS },
		{ "kmem:kmem_cache_alloc", NO_ROLE, STACKS | NARROWS },
		{ "kmem:mm_page_alloc", NO_ROLE, STACKS | NARROWS },
		{ "percpu:percpu_alloc_percpu", NO_ROLE, STACKS | NARROWS },
		{ "kprobe:__vmalloc_node_range* size=$arg1:u64", NO_ROLE, STACKS | PART_PAIRED,
		  .label = "memory:vmalloc" },
		{ "kretprobe:__vmalloc_node_range* ptr=$retval:x64", NO_ROLE, PART_PAIRED,
		  .label = "memory:vmalloc_return" },
		{ "kretprobe:kmem_cache_alloc_bulk* count=size:u64 ptr=p bytes=s->size "
		  "done=$retval", NO_ROLE, STACKS | OPTIONAL | PART_EACH,
		  .label = "memory:alloc_bulk", .otherwise = " count=$retval:u32" },
		{ "kretprobe:alloc_pages_bulk_noprof" PAGE_ARRAY },
		{ "kretprobe:__alloc_pages_bulk" PAGE_ARRAY },
		{ "kretprobe:__get_vm_area_node* ptr=+8($retval):x64 size=+16($retval):u64 "
		  "flags=+24($retval):x64", NO_ROLE, STACKS | OPTIONAL, .label = "memory:map",
		  .filter = "flags & 5" },
		{ "kmem:kfree", NO_ROLE, STACKS | EVERYONE },
		{ "kmem:kmem_cache_free", NO_ROLE, STACKS | EVERYONE },
		{ "kmem:mm_page_free", NO_ROLE, STACKS | EVERYONE },
		{ "percpu:percpu_free_percpu", NO_ROLE, STACKS | EVERYONE },
		{ "kprobe:kmem_cache_free_bulk count=$arg2:u64 ptr=$arg3:x64", NO_ROLE,
		  STACKS | EVERYONE | PART_EACH, .label = "memory:free_bulk" },
		{ "kprobe:kvfree_call_rcu head=$arg1 ptr=$arg2", NO_ROLE, STACKS | EVERYONE,
		  .label = "memory:free_rcu" },
		{ "kprobe:vfree ptr=$arg1", NO_ROLE, STACKS | EVERYONE, .label = "memory:vfree" },
		{ "kprobe:vfree_atomic ptr=$arg1", NO_ROLE, STACKS | EVERYONE,
		  .label = "memory:vfree_atomic" },
		{ "kprobe:remove_vm_area ptr=$arg1", NO_ROLE, STACKS | EVERYONE,
		  .label = "memory:unmap" },
		/* clang inlines that one into this. */
		{ "kprobe:vunmap ptr=$arg1", NO_ROLE, STACKS | EVERYONE, .label = "memory:vunmap" },
	} },
	/*
	 * tools/analysis/sched/sched.c reads these. Any task may be what the chosen ones wait for.
	 */
	{ TIMELINE_PRESET, "switches", "CONFIG_TRACING", .parts = {
		{ SWITCH_EVENT, NO_ROLE, STACKS | EVERYONE | PART_PAIRED },
		{ WAKING_EVENT, NO_ROLE, CAUSE, .subject = "pid" },
		{ "sched:sched_migrate_task", NO_ROLE, EVERYONE },
		{ "task:task_newtask", NO_ROLE, CAUSE },
		{ EXEC_EVENT, NO_ROLE, EVERYONE },
		{ EXIT_EVENT, NO_ROLE, EVERYONE },
		{ "kprobe:throttle_cfs_rq", NO_ROLE, EVERYONE | OPTIONAL, .label = THROTTLE_EVENT },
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

static const struct part parts_of_threads[] = {
	{ EXIT_EVENT, NO_ROLE, PART_EXIT | PART_PAIRED }, EXEC_PART
};

static const char *own(struct preset *preset, char *text)
{
	vector_push(&preset->texts, text);
	return text;
}

/* Makes the first two parts the entry and the return of one call. */
static void pair_by_frame(struct preset *preset)
{
	for (struct part *part = preset->parts; part < preset->parts + 2; part++) {
		part->event = own(preset, concat(part->event, " " SP_FIELD "=$stack", NULL));
		part->flags |= PART_FRAME;
	}
	memcpy(preset->parts + 2, parts_of_threads, sizeof(parts_of_threads));
}

/* Only a path tells a program's function from a module's. The recorder looks for the rest. */
static void parse_functions(struct preset *preset, const char *text)
{
	char *functions = trimmed(text, strlen(text)), *pattern;
	const char *target = functions +
			     (starts_with(functions, "uprobe:") ? strlen("uprobe:") : 0);
	char kind = target > functions || target[strcspn(target, ":/")] == '/' ? 'u' : 'k';
	int length;

	pattern = xasprintf("%cprobe:%s", kind, target);
	own(preset, pattern);
	target = strchr(pattern, ':') + 1;
	length = probe_fetch(pattern) - target;
	/* The kernel spells a module's name with underscores. */
	for (char *at = pattern; kind == 'k' && memchr(at, ':', target + length - at); at++)
		*at = *at == '-' ? '_' : *at;
	preset->noun = "calls";
	preset->needs = "CONFIG_KPROBE_EVENTS";
	if (*target) {
		preset->parts[0] = (struct part) {
			.event = pattern,
			.role = SR_ROLE_BEGIN_NESTED,
			.flags = THREAD | STACKS | NARROWS | PART_FUNCTION,
		};
		preset->parts[1] = (struct part) {
			.event = own(preset, xasprintf("%cretprobe:%.*s ret=$retval", kind, length,
						       target)),
			.role = SR_ROLE_END,
			.flags = THREAD | PART_FUNCTION,
		};
	}
	free(functions);
}

/* Returns whether @begin and @end are the entry and the return of the same functions. */
static bool is_call(const char *begin, const char *end)
{
	const char *target = begin + strlen("kprobe:"), *other = end + strlen("kretprobe:");

	return *begin == *end && strchr("ku", *begin) &&
	       *begin && starts_with(begin + 1, "probe:") && starts_with(end + 1, "retprobe:") &&
	       probe_fetch(begin) - target == probe_fetch(end) - other &&
	       !strncmp(target, other, probe_fetch(begin) - target);
}

/* An event that the user has named needs no second part, which would forbid a filter on it. */
static void follow_threads(struct preset *preset)
{
	struct part *parts = preset->parts, *next = parts + 2;

	for (size_t i = 0; i < ARRAY_SIZE(parts_of_threads); i++) {
		if (event_matches(parts[0].event, parts_of_threads[i].event) ||
		    event_matches(parts[1].event, parts_of_threads[i].event))
			continue;
		*next = parts_of_threads[i];
		next++->flags |= PART_MAY_END;
	}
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
		.flags = THREAD | STACKS | NARROWS,
	};
	parts[1] = (struct part) {
		.event = own(preset, trimmed(end, slash - end)),
		.role = SR_ROLE_END,
		.flags = THREAD,
	};
	if (*slash) {
		const char *second = strchr(slash, '=') ?: slash;

		parts[0] = (struct part) {
			.event = parts[0].event, .role = SR_ROLE_BEGIN, .flags = STACKS | NARROWS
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
	else if (!*slash && is_call(parts[0].event, parts[1].event))
		pair_by_frame(preset);
	else if (!*slash)
		follow_threads(preset);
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
	if (strncasecmp(text, "func:", strlen("func:"))) {
		parse_two_events(preset, text);
	} else {
		parse_functions(preset, text + strlen("func:"));
		if (preset->parts->event)
			pair_by_frame(preset);
	}
	if (preset->parts->event)
		return preset;
	preset_free(preset);
	return NULL;
}

static bool is_for_latency(const char *text, size_t length)
{
	static const char *const others[] = {
		OFF_CPU_PRESET, LEAKS_PRESET, TIMELINE_PRESET, ERRORS_PRESET, CALLS_PRESET,
		FAILURES_PRESET
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (length == strlen(others[i]) && !strncasecmp(text, others[i], length))
			return false;
	}
	return length;
}

struct preset *preset_parse_latency(const char *text)
{
	return is_for_latency(text, strlen(text)) ? preset_parse(text) : NULL;
}

struct preset *preset_choose(const char *text)
{
	struct preset *preset = preset_parse_latency(text);

	if (!preset)
		die_usage("--latency: no \"%s\"; choose syscalls, locks, block, runq, irqs, work, "
			  "func:[MODULE:|FILE:]GLOB or BEGIN..END[/FIELD]", text);
	return preset;
}

/* tools/record/errors.c reads these. */
struct preset *preset_for_errors(const char *functions)
{
	struct preset *preset = xcalloc(1, sizeof(*preset));

	preset->name = ERRORS_PRESET;
	parse_functions(preset, functions + (strncasecmp(functions, "func:", strlen("func:")) ? 0 :
					     strlen("func:")));
	if (!preset->parts->event || strchr(preset->parts->event, ' ') ||
	    *preset->parts->event == 'u')
		die_usage("--errors takes functions as [MODULE:]GLOB, such as 'mydriver:*'");
	for (int i = 0; i < 2; i++)
		preset->parts[i] = (struct part) {
			.event = preset->parts[i].event,
			.role = NO_ROLE,
			.flags = PART_ERRORS | PART_PAIRED | (i ? STACKS : 0),
		};
	return preset;
}

/* tools/record/calls.c reads these. It makes the time of a call's entry into its duration. */
struct preset *preset_for_calls(const char *name, const char *functions, bool is_root)
{
	bool of_failures = !strcmp(name, FAILURES_PRESET);
	struct preset *preset = xcalloc(1, sizeof(*preset));
	char *target = trimmed(functions, strlen(functions));

	if (strstr(target, "()") && !strcmp(strstr(target, "()"), "()"))
		*strstr(target, "()") = '\0';
	if (!*target || strpbrk(target, " +%") || starts_with(target, "0x"))
		die_usage("--%s takes %s, and not \"%s\"", is_root ? name : "inside", is_root ?
			  "a system call or [MODULE:]FUNCTION" : "[MODULE:]GLOB", functions);
	preset->name = name;
	preset->parts[0] = (struct part) {
		.event = own(preset, concat("kretprobe:", target,
					    " duration=$began:u64 depth=$depth:u16",
					    of_failures ?
					    " $arg1 $arg2 $arg3 $arg4 $arg5 $arg6" : "",
					    " ret=$retval", NULL)),
		.role = NO_ROLE,
		.flags = STACKS | PART_PAIRED | (is_root ? PART_ROOT : PART_BENEATH) |
			 (of_failures ? PART_FAILURES : 0),
		.label = of_failures ? FAILURE_EVENT : CALL_EVENT,
	};
	free(target);
	return preset;
}

void preset_free(struct preset *preset)
{
	vector_for_each(text, &preset->texts)
		free(*text);
	free(preset->texts.at);
	free(preset);
}

bool presets_have(const char *names, const char *name)
{
	for (const char *at = names; *name && (at = strstr(at, name)); at++) {
		if ((at == names || at[-1] == '\n') && at[strlen(name)] == '\n')
			return true;
	}
	return false;
}

bool presets_have_latency(const char *names)
{
	for (size_t length; *names; names += length + !!names[length]) {
		length = strcspn(names, "\n");
		if (is_for_latency(names, length))
			return true;
	}
	return false;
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
	char *pattern = part->label ? xstrdup(part->label) :
			xstrndup(part->event, probe_fetch(part->event) - part->event);
	bool matches;

	if (part->flags & PART_FUNCTION && *event == 'u' && strchr(strchr(pattern, ':') + 1, ':'))
		*pattern = 'u';
	matches = !strcmp(pattern, event) || event_matches(pattern, event);
	free(pattern);
	return matches;
}

uint32_t part_family(const struct part *part, const char *event)
{
	const char *function = strchrnul(event, ':');

	return part->flags & (PART_FUNCTION | PART_FRAME) ?
	       hash_bytes(function, strlen(function), 0) : part->family;
}
