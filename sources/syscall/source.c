// SPDX-License-Identifier: GPL-2.0-only
/*
 * The syscalls:* events have no tracepoints of their own. One probe on raw_syscalls:sys_enter
 * serves all of a session's entries, by number, and another its exits.
 */
#include <linux/compat.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <asm/syscall.h>

#include "sources/scratch.h"
#include "sources/sources.h"
#include "sources/syscall/strings.h"
#include "sources/tracefs.h"

/* It is shared by the sources that it lists, under their session's lock. A probe reads @sources. */
struct sr_syscall_table {
	struct trace_event_file *raw;	/* the event whose tracepoint has the probe */
	void *probe;
	u32 attached, users;
	const struct sr_syscall *sources[NR_syscalls];
};

struct sr_syscall {
	struct sr_tracefs tracefs;
	struct sr_syscall_table *table;	/* NULL until it is attached */
	u32 size;			/* of its fields, but for the strings */
	bool reads_strings;
	bool is_late;			/* see SR_ADD_LATE_STRINGS */
	bool is_exec;
	struct sr_strings strings;
};

/* The threads that are in a call with a string that could not be read, by their lower bits. */
static pid_t sr_rereaders[1024] __read_mostly;

#define sr_syscall_of(pointer) container_of(pointer, struct sr_syscall, tracefs.counted.source)

/* The kernel's layout. An exit has its result in place of the arguments. */
struct sr_syscall_record {
	struct trace_entry common;
	int number;
	unsigned long arguments[6];
};

static __always_inline void sr_syscall_fill(struct sr_syscall_record *record, struct pt_regs *regs,
					    int number, bool is_exit)
{
	memset(record, 0, offsetof(struct sr_syscall_record, arguments));
	record->number = number;
	if (is_exit)
		record->arguments[0] = syscall_get_return_value(current, regs);
	else
		syscall_get_arguments(current, regs, record->arguments);
}

/* As through perf, the event has no kernel stack: its name says all that one would. */
static noinline void sr_syscall_hit(const struct sr_syscall *syscall,
				    struct sr_syscall_record *record)
{
	sr_event(&(struct sr_hit) {
		.source = &syscall->tracefs.counted.source,
		.context = SR_CONTEXT_TASK,
		.fields = &record->number,
		.size = syscall->size,
	});
}

static pid_t *sr_rereader(void)
{
	return sr_rereaders + current->pid % ARRAY_SIZE(sr_rereaders);
}

/* After an exec, the arguments point into memory that has gone. */
static bool sr_exit_has_strings(const struct sr_syscall *syscall, long result)
{
	return (!syscall->is_late || READ_ONCE(*sr_rereader()) == current->pid) &&
	       (!syscall->is_exec || result);
}

static noinline void sr_syscall_hit_with_strings(const struct sr_syscall *syscall,
						 struct pt_regs *regs, int number, bool is_exit)
{
	const struct sr_source *source = &syscall->tracefs.counted.source;
	u32 size, outer = sr_guard_outer();
	struct sr_syscall_record *record;
	unsigned long arguments[6];
	bool has_failed = false;

	record = sr_event_may_want(source) ? sr_scratch_take(source) : NULL;
	if (!record)
		return;
	sr_syscall_fill(record, regs, number, is_exit);
	syscall_get_arguments(current, regs, arguments);

	sr_guard_enter();
	size = sr_strings_load(&syscall->strings, arguments, record, &has_failed);
	if (!is_exit && unlikely(has_failed || READ_ONCE(*sr_rereader()) == current->pid))
		WRITE_ONCE(*sr_rereader(), has_failed ? current->pid : 0);
	sr_event_in_guard(&(struct sr_hit) {
		.source = source,
		.context = SR_CONTEXT_TASK,
		.fields = &record->number,
		.size = size - SR_FIELDS_OFFSET,
	}, outer);
	sr_guard_leave(outer);
	sr_scratch_release();
}

static __always_inline void sr_syscall_probe(const struct sr_syscall_table *table,
					     struct pt_regs *regs, unsigned long number,
					     bool is_exit)
{
	const struct sr_syscall *syscall;
	struct sr_syscall_record record;

	/* 32-bit calls have other numbers, and the kernel fires no such event for them. */
	if (number >= NR_syscalls || sr_is_compat_syscall())
		return;
	preempt_disable_notrace();
	syscall = READ_ONCE(table->sources[array_index_nospec(number, NR_syscalls)]);
	if (syscall && syscall->reads_strings &&
	    (!is_exit || sr_exit_has_strings(syscall, syscall_get_return_value(current, regs)))) {
		sr_syscall_hit_with_strings(syscall, regs, number, is_exit);
	} else if (syscall) {
		sr_syscall_fill(&record, regs, number, is_exit);
		sr_syscall_hit(syscall, &record);
	}
	preempt_enable_notrace();
}

static void sr_syscall_enter_probe(void *table, struct pt_regs *regs, long number)
{
	sr_syscall_probe(table, regs, number, false);
}

static void sr_syscall_exit_probe(void *table, struct pt_regs *regs, long result)
{
	sr_syscall_probe(table, regs, syscall_get_nr(current, regs), true);
}

static bool sr_is_exit(const struct trace_event_call *call)
{
	return ((const struct syscall_metadata *)call->data)->exit_event == call;
}

/* The system calls that this leaves go through perf, as probes. */
static bool sr_syscall_takes(const struct sr_add_event *request,
			     const struct trace_event_call *call)
{
	const struct syscall_metadata *metadata = call->data;

	return !(request->flags & SR_ADD_PERF) && !(call->flags & TRACE_EVENT_FL_DYNAMIC) &&
	       !strcmp(call->class->system, "syscalls") && metadata &&
	       (u32)metadata->syscall_nr < NR_syscalls;
}

static int sr_syscall_create(struct sr_source *source, const struct sr_add_event *request,
			     struct trace_event_file *file)
{
	const struct syscall_metadata *metadata = file->event_call->data;
	u32 values = sr_is_exit(file->event_call) ? 1 : metadata->nb_args;
	u32 end = offsetof(struct sr_syscall_record, arguments) + values * sizeof(long);
	struct sr_syscall *syscall = sr_syscall_of(source);
	int err;

	syscall->size = end - SR_FIELDS_OFFSET;
	syscall->is_late = request->flags & SR_ADD_LATE_STRINGS;
	syscall->is_exec = str_has_prefix(metadata->name, "sys_execve");
	err = sr_tracefs_create(source, request, file, 0, NULL) ?:
	      sr_strings_init(&syscall->strings, metadata, request, end);
	syscall->reads_strings = syscall->strings.arguments &&
				 (source->fields_max || request->glob_count);
	return err ?: sr_tracefs_set_hook(source, SR_HOOK_NATIVE);
}

static struct sr_syscall_table *sr_syscall_table_create(bool is_exit)
{
	struct sr_syscall_table *table = kzalloc(sizeof(*table), GFP_KERNEL);
	int err;

	if (!table)
		return ERR_PTR(-ENOMEM);
	table->probe = is_exit ? sr_syscall_exit_probe : sr_syscall_enter_probe;
	table->raw = trace_get_event_file(NULL, "raw_syscalls", is_exit ? "sys_exit" : "sys_enter");
	err = PTR_ERR_OR_ZERO(table->raw) ?:
	      tracepoint_probe_register(table->raw->event_call->tp, table->probe, table);
	if (!err)
		return table;
	if (!IS_ERR(table->raw))
		trace_put_event_file(table->raw);
	kfree(table);
	return ERR_PTR(err);
}

static struct sr_syscall_table *sr_syscall_table_get(struct sr_session *session, bool is_exit)
{
	const struct sr_source *other;

	lockdep_assert_held(&session->lock);
	list_for_each_entry_reverse(other, &session->sources, node) {
		if (other->ops == &sr_syscall_ops && sr_is_exit(other->call) == is_exit)
			return sr_syscall_of(other)->table;
	}
	return sr_syscall_table_create(is_exit);
}

static int sr_syscall_attach(struct sr_source *source)
{
	const struct syscall_metadata *metadata = source->call->data;
	struct sr_syscall_table *table;
	int err = sr_format_note(source);

	if (err)
		return err;
	table = sr_syscall_table_get(source->session, sr_is_exit(source->call));
	if (IS_ERR(table))
		return PTR_ERR(table);
	sr_syscall_of(source)->table = table;
	table->attached++;
	table->users++;
	/* Publishes the source to sr_syscall_probe(), whose loads depend on this pointer. */
	smp_store_release(&table->sources[metadata->syscall_nr], sr_syscall_of(source));
	return 0;
}

/* A system call is in no module, so all of a session's are detached together. */
static void sr_syscall_detach(struct sr_source *source)
{
	struct sr_syscall_table *table = sr_syscall_of(source)->table;

	if (!--table->attached)
		tracepoint_probe_unregister(table->raw->event_call->tp, table->probe, table);
}

static void sr_syscall_destroy(struct sr_source *source)
{
	struct sr_syscall_table *table = sr_syscall_of(source)->table;

	if (table && !--table->users) {
		trace_put_event_file(table->raw);
		kfree(table);
	}
	sr_strings_destroy(&sr_syscall_of(source)->strings);
	sr_tracefs_destroy(source);
}

static void sr_syscall_print(const struct sr_source *source, struct trace_seq *out,
			     const void *bytes, u32 size)
{
	const struct syscall_metadata *metadata = source->call->data;
	const struct sr_syscall *syscall = sr_syscall_of(source);
	const struct sr_syscall_record *record = bytes;
	bool is_exit = sr_is_exit(source->call);

	if (size < syscall->strings.start)
		return;
	if (is_exit)
		trace_seq_printf(out, "%ld", record->arguments[0]);
	for (int i = 0; i < metadata->nb_args; i++) {
		if (!is_exit)
			trace_seq_printf(out, "%s%s: %#lx", i ? ", " : "", metadata->args[i],
					 record->arguments[i]);
		sr_strings_print(&syscall->strings, i, out, record, size);
	}
}

const struct sr_source_ops sr_syscall_ops = {
	.size = sizeof(struct sr_syscall),
	.takes = sr_syscall_takes,
	.create = sr_syscall_create,
	.attach = sr_syscall_attach,
	.detach = sr_syscall_detach,
	.destroy = sr_syscall_destroy,
	.print = sr_syscall_print,
};

int sr_syscall_number(const struct sr_syscall_name *request)
{
	const struct syscall_metadata *metadata;
	struct trace_event_file *file;
	int number = -ENOENT;

	if (request->flags & ~SR_SYSCALL_STRINGS ||
	    strnlen(request->name, sizeof(request->name)) == sizeof(request->name))
		return -EINVAL;
	file = trace_get_event_file(NULL, "syscalls", request->name);
	if (IS_ERR(file))
		return -ENOENT;
	metadata = file->event_call->data;
	/* A user may have put a probe of their own in that system. */
	if (!(file->event_call->flags & TRACE_EVENT_FL_DYNAMIC) && metadata &&
	    metadata->syscall_nr >= 0)
		number = request->flags ? sr_strings_of(metadata) : metadata->syscall_nr;
	trace_put_event_file(file);
	return number;
}
