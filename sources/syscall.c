// SPDX-License-Identifier: GPL-2.0-only
/* The syscalls:* events have no tracepoints of their own. Two probes serve all of a session's, by number. */
#include <linux/compat.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <asm/syscall.h>
#include <trace/syscall.h>

#include "session/source.h"
#include "sources/native/native.h"

/* One for entries, and one for exits. Under the session's lock, but that a probe reads @sources. */
struct sr_syscalls {
	struct trace_event_file *raw;	/* the event whose tracepoint it is on, while it has any source */
	u32 count;
	struct sr_source *sources[NR_syscalls];
};

/* As the kernel's two. An exit has its result in place of the arguments. */
struct sr_syscall_record {
	struct trace_entry common;
	int number;
	unsigned long arguments[6];
};

static __always_inline const struct sr_source *sr_syscall_source(const struct sr_syscalls *table, struct pt_regs *regs,
								 unsigned long number)
{
	/* Those have other numbers, and the kernel fires no such event for them. */
	if (number >= NR_syscalls || sr_is_compat_syscall(regs))
		return NULL;
	return READ_ONCE(table->sources[array_index_nospec(number, NR_syscalls)]);
}

static __always_inline void sr_syscall_probe(const struct sr_syscalls *table, struct pt_regs *regs, long number,
					     bool is_exit)
{
	struct sr_syscall_record record;
	const struct sr_source *source;

	preempt_disable_notrace();
	source = sr_syscall_source(table, regs, number);
	if (source) {
		memset(&record, 0, offsetof(struct sr_syscall_record, arguments));
		record.number = number;
		if (is_exit)
			record.arguments[0] = syscall_get_return_value(current, regs);
		else
			syscall_get_arguments(current, regs, record.arguments);
		sr_syscall_event(source, &record, source->record_size);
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

bool sr_syscall_is_native(const struct trace_event_call *call)
{
	const struct syscall_metadata *syscall = call->data;

	return !(call->flags & (TRACE_EVENT_FL_TRACEPOINT | TRACE_EVENT_FL_DYNAMIC)) && !strcmp(call->class->system, "syscalls") &&
	       syscall && (u32)syscall->syscall_nr < NR_syscalls && (sr_is_exit(call) || !sr_syscall_reads_user(syscall));
}

int sr_syscall_attach(struct sr_source *source)
{
	const struct trace_event_call *call = source->file->event_call;
	const struct syscall_metadata *syscall = call->data;
	struct sr_session *session = source->session;
	bool is_exit = sr_is_exit(call);
	struct sr_syscalls *table;

	lockdep_assert_held(&session->lock);
	session->syscalls = session->syscalls ?: kcalloc(2, sizeof(*session->syscalls), GFP_KERNEL);
	if (!session->syscalls)
		return -ENOMEM;
	table = &session->syscalls[is_exit];
	if (!table->count) {
		struct trace_event_file *raw = trace_get_event_file(NULL, "raw_syscalls", is_exit ? "sys_exit" : "sys_enter");
		int err = PTR_ERR_OR_ZERO(raw) ?:
			  tracepoint_probe_register(raw->event_call->tp, is_exit ? sr_syscall_exit_probe : sr_syscall_enter_probe, table);

		if (err && !IS_ERR(raw))
			trace_put_event_file(raw);
		if (err)
			return err;
		table->raw = raw;
	}
	table->count++;
	source->record_size = offsetof(struct sr_syscall_record, arguments) + (is_exit ? 1 : syscall->nb_args) * sizeof(long);
	/* Publishes the source to sr_syscall_source(), whose loads depend on this one. */
	smp_store_release(&table->sources[syscall->syscall_nr], source);
	return 0;
}

/* The caller then waits for the probes to end, and frees @session->syscalls. */
void sr_syscall_detach(struct sr_source *source)
{
	bool is_exit = sr_is_exit(source->file->event_call);
	struct sr_syscalls *table = &source->session->syscalls[is_exit];

	if (--table->count)
		return;
	tracepoint_probe_unregister(table->raw->event_call->tp, is_exit ? sr_syscall_exit_probe : sr_syscall_enter_probe, table);
	trace_put_event_file(table->raw);
}
