// SPDX-License-Identifier: GPL-2.0-only
/*
 * The event path. All of it runs in any context, NMIs included, with preemption
 * off. It never sleeps, allocates or waits, and it trusts nothing in the mapping.
 *
 * In order: the task filter, the usual event, and then the ways in, into each of which
 * those are inlined. An event that needs a walk or a definition goes on in compose.c.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

#include "event/compose.h"
#include "event/pairs.h"
#include "session/source.h"
#include "sources/marker.h"
#include "sources/native/native.h"

static __always_inline struct sr_cpu *sr_this_cpu(const struct sr_session *session)
{
	return raw_cpu_read(*session->cpus);
}

static __always_inline bool sr_is_reader(const struct sr_session *session, struct task_struct *task)
{
	return unlikely(task_tgid(task) == session->creator) && !(session->flags & SR_CONFIG_OWN_EVENTS);
}

/* The task filter. It comes before all other work, the making of a stack frame included. */
static __always_inline bool sr_session_wants_current(const struct sr_session *session)
{
	/* An interrupt that happens to strike the reader is not the reader's doing. */
	return likely(sr_target_has(&session->target, current) && !(sr_is_reader(session, current) && in_task()));
}

static __always_inline bool sr_wants_current(const struct sr_source *source)
{
	return sr_session_wants_current(source->session) && !(unlikely(source->page_fault) && sr_user_walk_faulted());
}

/* Unlike a counter, a probe is on every CPU or none. */
static __always_inline bool sr_probe_wants(const struct sr_source *source)
{
	return sr_wants_current(source) && likely(!sr_this_cpu(source->session)->ignored);
}

/* Is the event about a thread that the session wants, such as the one being woken? */
static bool sr_wants_subject(const struct sr_source *source, const void *record, u32 size)
{
	struct task_struct *task;
	bool wanted = false;
	unsigned int depth;

	if (!source->subject || source->subject + sizeof(pid_t) > size)
		return false;
	/* The unlock can fire events, and so takes a level. */
	depth = sr_level_enter();
	if (depth < SR_LEVELS) {
		rcu_read_lock();
		task = pid_task(find_pid_ns(*(const pid_t *)(record + source->subject), &init_pid_ns),
				PIDTYPE_PID);
		wanted = task && task != current && sr_target_has(&source->session->target, task) &&
			 !sr_is_reader(source->session, task);
		rcu_read_unlock();
	}
	sr_level_leave(depth);
	return wanted;
}

static __always_inline bool sr_is_active(const struct sr_source *source)
{
	return likely(READ_ONCE(source->session->active));
}

static __always_inline void sr_count_filtered(const struct sr_source *source)
{
	local_inc(&sr_this_cpu(source->session)->filtered);
}

/* Field by field, or the compiler would fill all of it with zeroes first. Only a walk needs these in memory. */
#define SR_COPY_OF(origin) \
	(&(struct sr_origin) { (origin)->regs, (origin)->ip, (origin)->frame, (origin)->dispatcher, (origin)->at_entry, (origin)->is_past })
#define SR_COPY_OF_OCCURRENCE(what) (&(struct sr_occurrence) {						\
	(what)->source, (what)->flags, (what)->without, (what)->is_marker, (what)->at_entry, (what)->size, \
	(what)->origin ? SR_COPY_OF((what)->origin) : NULL, (what)->capture, (what)->fields		\
})

static __always_inline bool sr_kernel_stack_cached(struct sr_context *context, const struct sr_origin *origin, u16 *id)
{
	const union sr_proof *proof;

	if (!IS_ENABLED(CONFIG_UNWINDER_ORC) || !sr_kernel_cache_find(&context->kernel_cache, origin->frame, origin->ip, &proof))
		return false;
	*id = context->kernel_cache.last;
	context->kernel.hits += proof->head.frames;
	context->stacks++;
	return true;
}

/* The usual event has all its ids from the caches, and fits the cached chunk. Any other keeps the @ids that it got. */
static __always_inline bool sr_event_append(struct sr_level *level, u32 flags, const struct sr_occurrence *what, u64 time,
					    struct sr_ids *ids)
{
	struct sr_context *context = &level->context;
	u32 task;
	u8 *to;

	if (what->capture)
		return false;
	if (what->origin && likely(flags & SR_CONFIG_KERNEL_STACKS) &&
	    unlikely(!sr_kernel_stack_cached(context, what->origin, &ids->kernel)))
		flags |= SR_CONFIG_VERIFY;	/* which also goes the long way */
	if (flags & SR_CONFIG_USER_STACKS &&
	    unlikely(what->at_entry || !sr_user_stack_cached(&context->walk, &ids->user)))
		return false;
	/* A marker's text would need padding. */
	if (unlikely(what->is_marker || flags & SR_CONFIG_VERIFY))
		return false;
	task = sr_context_task_id(context);
	if (unlikely(!task) ||
	    !sr_writer_reopen(&level->writer, SR_TAG(context->table.generation, time), sizeof(struct sr_event) + what->size, &to))
		return false;
	sr_event_fill((struct sr_event *)to, what, time, task, *ids);
	return sr_writer_append_body(&level->writer, to, sizeof(struct sr_event), what->fields, what->size);
}

static __always_inline enum sr_write_result sr_event_record(struct sr_level *level, const struct sr_session *session,
							    const struct sr_occurrence *what, bool may_retry)
{
	u64 time = ktime_get_mono_fast_ns();
	enum sr_write_result result;
	struct sr_ids ids = { };
	u32 epoch;

	/* The clock, and then the epoch, once: pairs with sr_start_epoch(). */
	smp_rmb();
	epoch = READ_ONCE(*session->epoch);
	if (unlikely(epoch != level->writer.epoch)) {
		sr_writer_set_epoch(&level->writer, epoch);
		sr_context_restart(&level->context);
	} else if (likely(sr_event_append(level, session->flags & ~what->without, what, time, &ids))) {
		return SR_WRITE_DONE;
	}
	result = sr_event_compose(level, session, SR_COPY_OF_OCCURRENCE(what), time, ids);
	if (unlikely(result != SR_WRITE_DONE) && (!may_retry || result != SR_WRITE_FULL))
		sr_writer_drop(&level->writer, result);
	return result;
}

/* Enter a level, record, leave, wake. If the caller @may_retry, a full ring is no loss yet. */
static __always_inline enum sr_write_result sr_event(const struct sr_session *session,
						     const struct sr_occurrence *what, bool may_retry)
{
	struct sr_cpu *cpu = sr_this_cpu(session);
	unsigned int depth = sr_level_enter();
	struct sr_level *level = cpu->levels;
	enum sr_write_result result;

	lockdep_assert_preemption_disabled();
	if (unlikely(depth)) {
		if (depth >= SR_LEVELS) {
			local_inc(&cpu->nested);
			sr_ring_drop(&cpu->ring);
			sr_level_leave(depth);
			return SR_WRITE_FULL;
		}
		level += depth;
	}
	/* Or the compiler works the address out afresh at every use. */
	OPTIMIZER_HIDE_VAR(level);

	result = sr_event_record(level, session, what, may_retry);
	if (likely(!level->writer.wake)) {
		sr_level_leave(depth);
	} else {
		level->writer.wake = false;
		sr_level_leave(depth);
		sr_cpu_wake_reader(cpu);
	}
	return result;
}

/* The ways in. */

static noinline void sr_plain_event(const struct sr_source *source, unsigned long ip,
				    const unsigned long *frame)
{
	const struct sr_origin origin = { .ip = ip, .frame = frame, .dispatcher = &source->dispatcher };

	sr_event(source->session, &(struct sr_occurrence) { source->id, .origin = &origin }, false);
}

/* Called with a tracepoint's own arguments after @data, which it has no use for. */
void sr_plain_probe(void *data)
{
	const struct sr_source *source = data;

	/* Newer kernels call probes with preemption on. */
	preempt_disable_notrace();
	if (sr_is_active(source)) {
		if (sr_probe_wants(source))
			sr_plain_event(source, _RET_IP_, __builtin_frame_address(0));
		else
			sr_count_filtered(source);
	}
	preempt_enable_notrace();
}

/* perf's record starts with the common fields, and is a whole number of units. */
static __always_inline u32 sr_size_of_fields(const struct sr_source *source, u32 size)
{
	return min(size - SR_FIELDS_OFFSET, source->fields_max);
}

/* A tracepoint has no registers to give: perf passes its probe's frame pointer, on x86 as sp. */
static __always_inline struct sr_origin sr_origin_of(const struct sr_source *source,
						     struct pt_regs *regs)
{
	return (struct sr_origin) {
		.ip = instruction_pointer(regs),
#ifdef CONFIG_ARM64
		.frame = (const unsigned long *)frame_pointer(regs),
#else
		.frame = (const unsigned long *)kernel_stack_pointer(regs),
#endif
		.dispatcher = &source->dispatcher,
	};
}

static noinline void sr_tracepoint_event(const struct sr_source *source, const struct perf_raw_frag *raw,
					 struct pt_regs *regs)
{
	const struct sr_origin origin = sr_origin_of(source, regs);
	const struct sr_occurrence what = {
		.source = source->id,
		.origin = &origin,
		.fields = raw->data + SR_FIELDS_OFFSET,
		.size = sr_size_of_fields(source, raw->size),
	};

	sr_event(source->session, &what, false);
}

/* The usual counter: on a tracepoint, and not selective. */
void sr_tracepoint_probe(struct perf_event *counter, struct perf_sample_data *sample,
			 struct pt_regs *regs)
{
	const struct sr_source *source = counter->overflow_handler_context;

	if (!sr_is_active(source))
		return;
	if (sr_wants_current(source))
		sr_tracepoint_event(source, &sample->raw->frag, regs);
	else
		sr_count_filtered(source);
}

static bool sr_filter_passes(const struct trace_event_file *file, void *record)
{
	return !file || filter_match_preds(rcu_dereference_sched(file->filter), record);
}

/* Whether to record an event of a selective source, and what else it then means. */
struct sr_choice {
	bool record, freeze;
	u8 flags;			/* SR_EVENT_* */
	u8 without;			/* SR_CONFIG_*_STACKS */
};

static struct sr_choice sr_choose(const struct sr_source *source, void *record, u32 size)
{
	bool bystander = !sr_wants_current(source);
	bool wanted = (!bystander || sr_wants_subject(source, record, size)) &&
		      !sr_this_cpu(source->session)->ignored;
	bool is_real = !(source->page_fault && sr_user_walk_faulted());
	struct sr_choice choice = { .without = source->without };

	choice.freeze = (wanted || (source->anywhere && is_real)) && source->freeze && sr_filter_passes(source->freeze_filter, record);
	choice.record = choice.freeze || ((wanted || (source->everyone && is_real)) && !(source->freeze & SR_ADD_ONLY_FREEZE) &&
					  sr_filter_passes(source->filter, record));
	if (!choice.record) {
		sr_count_filtered(source);
		return choice;
	}
	choice.flags = (wanted ? bystander : source->everyone) ? SR_EVENT_BYSTANDER : 0;
	if (!(wanted || choice.freeze) || (source->own_user_stack && !in_task()))
		choice.without |= SR_CONFIG_USER_STACKS;
	choice.freeze |= unlikely(source->roles) && sr_pairs_time(source, record, size, wanted);
	return choice;
}

/* Any kind of event that perf delivers. */
static noinline void sr_counter_event(const struct sr_source *source, const void *record, u32 size,
				      struct pt_regs *regs, struct sr_choice choice)
{
	struct sr_origin origin = sr_origin_of(source, regs);
	const struct sr_occurrence what = {
		.source = source->id,
		.flags = choice.flags,
		.without = choice.without,
		.at_entry = source->at_entry && user_mode(regs),
		.origin = user_mode(regs) ? NULL : &origin,
		.fields = record + SR_FIELDS_OFFSET,
		.size = sr_size_of_fields(source, size),
	};

	if (!source->tracepoint) {
		origin.frame = NULL;
		origin.regs = regs;
		origin.at_entry = source->at_entry;
		/* On x86 a kprobe's ip is one past its address, which is its first field. */
		if (source->kprobe && *(const unsigned long *)what.fields == origin.ip - 1)
			origin.ip--;
		/* That of a kretprobe is the function which has returned. */
		origin.is_past = source->address || (source->kprobe && *(const unsigned long *)what.fields != origin.ip);
	}
	sr_event(source->session, &what, false);
}

/* See SR_ADD_EACH. */
static noinline void sr_each_event(const struct sr_source *source, const void *record, u32 size, struct pt_regs *regs,
				   struct sr_choice choice)
{
	struct {
		struct trace_entry common;
		u64 ip, count, word;
	} one = { };
	const u64 *words;

	if (size >= sizeof(one))
		memcpy(&one, record, sizeof(one));
	if (!one.count)
		sr_count_filtered(source);
	words = (const u64 *)one.word;
	for (u64 i = 0; i < one.count; i++) {
		if (i == SR_EACH_MAX || copy_from_kernel_nofault(&one.word, words + i, sizeof(*words))) {
			local_inc(&sr_this_cpu(source->session)->oversize);
			sr_ring_drop(&sr_this_cpu(source->session)->ring);
			break;
		}
		sr_counter_event(source, &one, sizeof(one), regs, choice);
	}
}

static noinline void sr_selective_event(const struct sr_source *source, void *record, u32 size,
					struct pt_regs *regs)
{
	const struct sr_choice choice = sr_choose(source, record, size);

	if (choice.record && source->each)
		sr_each_event(source, record, size, regs, choice);
	else if (choice.record)
		sr_counter_event(source, record, size, regs, choice);
	if (choice.freeze)
		sr_history_want_freeze(sr_this_cpu(source->session));
}

/* Before a record is filled in at some cost. It counts those that it turns down. */
bool sr_source_may_want(const struct sr_source *source)
{
	if (!sr_is_active(source))
		return false;
	if (source->subject || sr_source_is_on_all_cpus(source) || sr_probe_wants(source))
		return true;
	sr_count_filtered(source);
	return false;
}

/* No trace has these, but a filter may ask for them. */
static void sr_fill_common_fields(const struct sr_source *source, struct trace_entry *common)
{
	common->type = source->type;
	common->flags = (irqs_disabled() ? TRACE_FLAG_IRQS_OFF : 0) | (tif_need_resched() ? TRACE_FLAG_NEED_RESCHED : 0) |
			(in_hardirq() ? TRACE_FLAG_HARDIRQ : 0) | (in_serving_softirq() ? TRACE_FLAG_SOFTIRQ : 0) |
			(in_nmi() ? TRACE_FLAG_NMI : 0);
	/* Less the probe's own. */
	common->preempt_count = min_t(int, (preempt_count() & PREEMPT_MASK) - IS_ENABLED(CONFIG_PREEMPT_COUNT), 0xf);
	common->pid = current->pid;
}

/* A native probe's event that is selective, or has no kernel stack. */
static noinline void sr_any_native_event(const struct sr_source *source, void *record, u32 size,
					 const struct sr_origin *origin)
{
	struct sr_choice choice = { true };

	if (source->selective) {
		if (source->filter || source->freeze_filter)
			sr_fill_common_fields(source, record);
		choice = sr_choose(source, record, size);
	}
	if (choice.record)
		sr_event(source->session, &(struct sr_occurrence) {
			source->id, choice.flags, choice.without, .origin = origin, .fields = record + SR_FIELDS_OFFSET,
			.size = sr_size_of_fields(source, size)
		}, false);
	if (choice.freeze)
		sr_history_want_freeze(sr_this_cpu(source->session));
}

/* The usual way in. */
void sr_native_event(const struct sr_source *source, void *record, u32 size, unsigned long ip,
		     const unsigned long *frame)
{
	const struct sr_origin origin = { .ip = ip, .frame = frame, .dispatcher = &source->dispatcher };

	if (!sr_is_active(source))
		return;
	if (unlikely(source->selective))
		sr_any_native_event(source, record, size, SR_COPY_OF(&origin));
	else if (sr_session_wants_current(source->session) && likely(!sr_this_cpu(source->session)->ignored))
		sr_event(source->session, &(struct sr_occurrence) {
			source->id, .origin = &origin, .fields = record + SR_FIELDS_OFFSET,
			.size = sr_size_of_fields(source, size)
		}, false);
	else
		sr_count_filtered(source);
}

/* As through perf, it has no kernel stack: the event's name says all that one would. */
void sr_syscall_event(const struct sr_source *source, void *record, u32 size)
{
	if (!sr_is_active(source))
		return;
	if (source->selective || sr_probe_wants(source))
		sr_any_native_event(source, record, size, NULL);
	else
		sr_count_filtered(source);
}

void sr_counter_probe(struct perf_event *counter, struct perf_sample_data *sample,
		      struct pt_regs *regs)
{
	const struct sr_source *source = counter->overflow_handler_context;

	if (!sr_is_active(source))
		return;
	if (unlikely(source->selective))
		sr_selective_event(source, sample->raw->frag.data, sample->raw->frag.size, regs);
	else if (sr_wants_current(source))
		sr_counter_event(source, sample->raw->frag.data, sample->raw->frag.size, regs, (struct sr_choice) { });
	else
		sr_count_filtered(source);
}

void sr_timer_probe(struct perf_event *counter, struct perf_sample_data *sample,
		    struct pt_regs *regs)
{
	static const u8 no_fields[SR_FIELDS_OFFSET];
	const struct sr_source *source = counter->overflow_handler_context;

	if (!sr_is_active(source))
		return;
	/* This is how perf marks a counter that it has just stopped until the next tick. */
	if (counter->hw.interrupts == ~0ULL)
		local_inc(&sr_this_cpu(source->session)->throttles);
	if (sr_wants_current(source))
		sr_counter_event(source, no_fields, sizeof(no_fields), regs, (struct sr_choice) { });
	else
		sr_count_filtered(source);
}

/* It is called after the access, in a trap that counts as an NMI. The CPU's watchpoints are off meanwhile. */
void sr_watchpoint_probe(struct perf_event *counter, struct perf_sample_data *sample,
			 struct pt_regs *regs)
{
	const struct sr_source *source = counter->overflow_handler_context;
	enum sr_event_context context = hardirq_count() > HARDIRQ_OFFSET ? SR_CONTEXT_HARDIRQ :
					in_serving_softirq() ? SR_CONTEXT_SOFTIRQ : SR_CONTEXT_TASK;
	struct {
		struct trace_entry common;
		u64 value;
	} record = { };
	unsigned long fault_address = sr_fault_address();
	struct sr_choice choice;

	if (!sr_is_active(source))
		return;
	if (context == SR_CONTEXT_TASK && sr_is_reader(source->session, current)) {
		sr_count_filtered(source);
		return;
	}
	copy_from_kernel_nofault(&record.value, (const void *)source->address, source->length);
	choice = sr_choose(source, &record, sizeof(record));
	choice.flags |= context ^ sr_current_context();
	if (choice.record)
		sr_counter_event(source, &record, sizeof(record), regs, choice);
	if (choice.freeze)
		sr_history_want_freeze(sr_this_cpu(source->session));
	/* It may have struck as a page fault began, and a walk can fault too. Unlike an NMI, this trap saves nothing. */
	if (sr_fault_address() != fault_address)
		sr_set_fault_address(fault_address);
}

enum sr_write_result sr_event_mark(struct sr_session *session, const struct sr_marker *marker,
				   bool final)
{
	const struct sr_occurrence what = {
		.source = SR_SOURCE_MARKER,
		.is_marker = true,
		.origin = marker->origin,
		.capture = marker->capture,
		.fields = marker->text,
		.size = marker->size,
	};

	return READ_ONCE(session->active) ? sr_event(session, &what, !final) : SR_WRITE_STOPPED;
}
