/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a function's hook does, whichever way it was called. Any function may be hooked, so a
 * handler enters the guard before it calls anything at all. Any context, with preemption off.
 */
#ifndef SR_SOURCES_FUNCTION_CALL_H
#define SR_SOURCES_FUNCTION_CALL_H

#include <linux/sched/task_stack.h>

#include "event/event.h"
#include "sources/function/function.h"
#include "sources/scratch.h"

/* What the kernel keeps for us from an entry until its return. @arguments may be left out. */
struct sr_call {
	u32 serial;			/* of the batch */
	u32 site;			/* the offset of the function's first in that */
	u32 wanted;			/* bit N, if the Nth of its sites wants the return */
	u32 sp;				/* its lower half */
	struct sr_gate *gate;		/* the one that it has changed, or NULL */
	struct sr_gate outer;		/* that gate as it was */
	u32 caller;			/* its lower half; only on a shadow stack */
	u64 began;			/* when it went through, or 0 if it has shut it */
	u64 arguments[SR_ARGUMENTS];
};

static inline size_t sr_call_size(bool needs_arguments)
{
	return needs_arguments ? sizeof(struct sr_call) : offsetof(struct sr_call, arguments);
}

/* An entry or a return, as a handler is told of it. */
struct sr_moment {
	unsigned long hook, caller, sp, bp;
	const void *regs;
	u32 outer;			/* see sr_guard_outer() */
};

/* Only the idle task runs functions while RCU is not watching, or before its CPU is up. */
static __always_inline bool sr_cpu_is_awake(void)
{
	return likely(current->pid) || (rcu_is_watching() && cpu_online(raw_smp_processor_id()));
}

/*
 * Begins an entry's handler. If it returns true, end that with sr_guard_leave(@outer).
 * @trap_state is as in struct sr_hit.
 */
static __always_inline bool sr_handler_begin(struct sr_hooks *hooks, u32 outer, u32 trap_state)
{
	if (unlikely(READ_ONCE(hooks->is_off)))
		return false;
	/* The event path's own calls count too, since they can be most of the cost. */
	raw_cpu_dec(hooks->cpus->countdown);
	if (unlikely(outer) && sr_hook_is_own(hooks->session, outer, trap_state))
		return false;
	sr_guard_enter();
	if (unlikely(!sr_cpu_is_awake())) {
		sr_guard_leave(outer);
		return false;
	}
	if (unlikely(raw_cpu_read(hooks->cpus->countdown) < 0))
		sr_watchdog_look(hooks);
	return true;
}

static __always_inline bool sr_source_admits(const struct sr_source *source)
{
	return sr_event_admit(&(struct sr_hit) { .source = source, .context = SR_CONTEXT_CURRENT },
			      false);
}

/* Records an event that has been admitted. */
static __always_inline void sr_function_event(const struct sr_functions *source,
					      const struct sr_moment *moment, u64 bases[SR_BASES],
					      const struct sr_origin *origin, u8 without,
					      bool is_return)
{
	u64 plain[SR_PLAIN_RECORD_MAX / sizeof(u64) + 1], *record = plain;
	u32 size;

	bases[SR_BASE_SP] = moment->sp;
	bases[SR_BASE_CALLER] = moment->caller;
	if (likely(source->values.is_plain)) {
		size = sr_values_copy(&source->values, bases, plain, (2 + is_return) * sizeof(u64));
	} else {
		record = sr_scratch_take(&source->source);
		if (unlikely(!record))
			return;
		size = sr_values_load(&source->values, bases, record);
	}
	record[1] = moment->hook;
	if (is_return)
		record[2] = moment->caller;
	sr_event_in_guard(&(struct sr_hit) {
		.source = &source->source,
		.context = SR_CONTEXT_CURRENT,
		.origin = origin,
		.fields = record + 1,
		.size = size - SR_FIELDS_OFFSET,
		.without = without,
	}, moment->outer);
	if (unlikely(record != plain))
		sr_scratch_release();
}

static __always_inline struct sr_origin sr_entry_origin(struct sr_made_frame *frame,
							struct sr_moment *moment)
{
	moment->caller = sr_true_caller(moment->caller, moment->sp, moment->bp);
	return sr_make_origin(frame, moment->hook + MCOUNT_INSN_SIZE, moment->sp, moment->bp,
			      moment->caller);
}

void sr_record_each(const struct sr_functions *source, struct sr_moment moment);

static __always_inline void sr_record_entry(const struct sr_functions *source,
					    struct sr_moment moment)
{
	const struct sr_filter *filter = source->source.filter;
	struct sr_made_frame frame;
	struct sr_origin origin;
	u64 bases[SR_BASES];

	if (unlikely(filter) ? !sr_event_may_want(&source->source) :
	    !sr_source_admits(&source->source))
		return;
	if (unlikely(filter) && filter->flags & SR_ADD_EACH) {
		sr_record_each(source, moment);
		return;
	}
	if (source->values.needs_arguments)
		sr_copy_arguments(bases + SR_BASE_ARGUMENT, moment.regs);
	origin = sr_entry_origin(&frame, &moment);
	sr_function_event(source, &moment, bases, &origin, source->without, false);
}

/* Threads with neighbouring ids get gates in different cache lines. */
#define SR_GATES_APART 16

/* The idle tasks all have the id 0. Its gate always looks open, so they take the slow path. */
static __always_inline struct sr_gate *sr_thread_gate(struct sr_gate *gates)
{
	u32 spread = current->pid * SR_GATES_APART;

	return gates + (spread % PID_MAX_LIMIT + spread / PID_MAX_LIMIT);
}

/* Returns that of what runs on this CPU in @context. */
static __always_inline struct sr_gate *sr_gate_of(const struct sr_hooks *hooks, u32 context)
{
	if (likely(context == SR_CONTEXT_TASK && current->pid))
		return sr_thread_gate(hooks->gates);
	return raw_cpu_ptr(hooks->cpus)->gates + context;
}

/*
 * irq_exit_rcu() begins as part of an interrupt, and goes on in the context of what that has
 * struck. What it calls there is no callee of a root, so that gate is shut until it returns.
 */
static __always_inline bool sr_gate_shut(const struct sr_hooks *hooks, struct sr_call *call)
{
	struct sr_gate *gate = sr_gate_of(hooks, in_serving_softirq() ? SR_CONTEXT_SOFTIRQ :
						 SR_CONTEXT_TASK);

	if (!gate->depth)
		return false;
	call->gate = gate;
	call->outer = *gate;
	call->began = 0;
	*gate = (struct sr_gate) { };
	return true;
}

static __always_inline bool sr_gate_enter(const struct sr_functions *source, struct sr_call *call,
					  unsigned long sp)
{
	struct sr_gate *gate = sr_gate_of(source->hooks, sr_context_resolve(SR_CONTEXT_CURRENT));
	bool is_root = source->how & SR_HOW_ROOTS;
	u16 position = sp / sizeof(long);
	struct sr_gate outer = *gate;

	if (likely(!outer.depth && !is_root))
		return false;
	/* An interrupt's entry and exit count as the task's, but mostly run on another stack. */
	if (in_task() && sp - (unsigned long)task_stack_page(current) >= THREAD_SIZE)
		return false;
	/* This call is not below the root, whose return was missed or whose thread has died. */
	if (unlikely(outer.depth && (u16)(outer.position - position) > THREAD_SIZE / sizeof(sp))) {
		if (!in_task() && !is_root)
			return false;
		*gate = outer = (struct sr_gate) { };
	}
	if (outer.depth ? outer.depth > source->depth :
	    !is_root || !sr_source_admits(&source->source))
		return false;
	*gate = (struct sr_gate) {
		.depth = outer.depth + 1, .position = outer.depth ? outer.position : position
	};
	call->gate = gate;
	call->outer = outer;
	call->began = ktime_get_mono_fast_ns();
	return true;
}

/*
 * Says whether @source needs the return of this call of @site. The task may move to another CPU
 * before it returns, so the choice of CPUs rules nothing out. The caller has cleared @call->gate.
 */
static __always_inline bool sr_wants_return(const struct sr_functions *source, struct sr_call *call,
					    unsigned long site, unsigned long sp, const void *regs)
{
	const struct sr_filter *filter = source->source.filter;

	if (source->how & SR_HOW_GATED) {
		if (call->gate)
			return false;
		if (unlikely(site == source->interrupt_exit))
			return sr_gate_shut(source->hooks, call);
		if (!sr_gate_enter(source, call, sp))
			return false;
	} else if (!(filter && (filter->subject ||
				filter->flags & (SR_ADD_ANYWHERE | SR_ADD_EVERYONE))) &&
		   !sr_wants_task(source->source.session, current, SR_CONTEXT_CURRENT)) {
		sr_count_filtered(&source->source);
		return false;
	}
	if (source->values.needs_arguments)
		sr_copy_arguments(call->arguments, regs);
	call->sp = sp;
	return true;
}

/* This holds for an int, a long and a pointer alike. The reader knows which it is. */
static __always_inline bool sr_may_be_error(u64 result)
{
	return (u32)result >= (u32)-MAX_ERRNO;
}

/* Not every kernel gives the stack pointer at a return, so @moment needs none. */
static __always_inline void sr_record_return(const struct sr_functions *source,
					     const struct sr_call *call, struct sr_moment moment)
{
	const struct sr_session *session = source->source.session;
	u8 without = source->without;
	struct sr_made_frame frame;
	struct sr_origin origin;
	u64 bases[SR_BASES];

	bases[SR_BASE_RESULT] = sr_result_in(moment.regs);
	if (source->how & SR_HOW_GATED) {
		bool has_stacks = !call->outer.depth;

		*call->gate = call->outer;
		if (!call->began)
			return;
		if (source->how & SR_HOW_FAILURES) {
			has_stacks = sr_may_be_error(bases[SR_BASE_RESULT]);
			if (!has_stacks && call->outer.depth)
				return;
		}
		without |= has_stacks ? 0 : SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS;
		bases[SR_BASE_BEGAN] = call->began;
		bases[SR_BASE_DEPTH] = call->outer.depth;
	}
	/* Its task was wanted at its entry. */
	if (unlikely(source->source.filter) ? !sr_event_may_want(&source->source) :
	    unlikely(!READ_ONCE(session->active) || sr_ignores_this_cpu(session)))
		return;
	if (source->values.needs_arguments)
		__builtin_memcpy(bases + SR_BASE_ARGUMENT, call->arguments,
				 sizeof(call->arguments));
	moment.sp = (unsigned long)&frame + (call->sp - (u32)(unsigned long)&frame) +
		    (IS_ENABLED(CONFIG_X86) ? sizeof(long) : 0);
	origin = sr_make_origin(&frame, moment.caller, moment.sp, moment.bp, 0);
	sr_function_event(source, &moment, bases, &origin, without, true);
}

#endif
