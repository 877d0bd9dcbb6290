// SPDX-License-Identifier: GPL-2.0-only
/* A static tracepoint. It reaches us by a native probe, by the plain probe, or through perf. */
#include <linux/tracepoint.h>

#include "event/event.h"
#include "sources/native/native.h"
#include "sources/sources.h"
#include "sources/tracefs.h"

/* A try fails only if another event changes the same CPU's count at that very moment. */
#define SR_CLAIM_TRIES 4

struct sr_tracepoint {
	struct sr_tracefs tracefs;
	struct sr_text dispatcher;
	void *probe;			/* that is on the tracepoint; NULL with perf */
	/*
	 * With perf: the events that a counter has delivered, and sr_check_probe() has yet to see.
	 */
	atomic_t __percpu *delivered;
	bool is_checked;	/* that probe is on the tracepoint, and so are the counters */
};

#define sr_tracepoint_of(pointer) \
	container_of(pointer, struct sr_tracepoint, tracefs.counted.source)

/*
 * Sets up *@origin, and returns a hit that has it. @ip is where the probe returns to, and @frame
 * is the probe's frame pointer.
 */
static __always_inline struct sr_hit sr_tracepoint_hit(const struct sr_source *source,
						       struct sr_origin *origin, unsigned long ip,
						       const unsigned long *frame)
{
	*origin = (struct sr_origin) {
		.ip = ip,
		.frame = frame,
		.dispatcher = &sr_tracepoint_of(source)->dispatcher,
	};
	return (struct sr_hit) {
		.source = source,
		.context = SR_CONTEXT_CURRENT,
		.origin = origin,
		.fields = "",
	};
}

static __always_inline void sr_native_event(const struct sr_source *source, void *record, u32 size,
					    unsigned long ip, const unsigned long *frame,
					    bool is_usual)
{
	struct sr_origin origin;
	struct sr_hit hit = sr_tracepoint_hit(source, &origin, ip, frame);
	struct sr_hit_copy copy;

	hit.fields = record + SR_FIELDS_OFFSET;
	hit.size = size - SR_FIELDS_OFFSET;
	if (unlikely(!sr_event_admit(&hit, !is_usual && source->filter)))
		return;
	if (is_usual)
		sr_event_take_usual(&hit);
	else
		sr_event_slowly(sr_hit_spill(&copy, &hit));
}

static noinline void sr_native_unusual(const struct sr_source *source, void *record, u32 size,
				       unsigned long ip, const unsigned long *frame)
{
	sr_native_event(source, record, size, ip, frame, false);
}

void sr_native_hit(const struct sr_source *source, void *record, u32 size, unsigned long ip,
		   const unsigned long *frame)
{
	if (sr_event_is_usual(source))
		sr_native_event(source, record, size, ip, frame, true);
	else
		sr_native_unusual(source, record, size, ip, frame);
}

static __always_inline bool sr_tracepoint_admit(const struct sr_source *source, bool has_filter)
{
	const struct sr_hit hit = { .source = source, .context = SR_CONTEXT_CURRENT };

	return sr_event_admit(&hit, has_filter);
}

/* These two are out of line, so that a hit which is turned down saves no registers. */
static noinline void sr_plain_take(const struct sr_source *source, unsigned long ip,
				   const unsigned long *frame)
{
	struct sr_origin origin;
	const struct sr_hit hit = sr_tracepoint_hit(source, &origin, ip, frame);

	sr_event_take(&hit, false);
}

static noinline void sr_counter_take(const struct perf_event *counter,
				     const struct perf_sample_data *sample, struct pt_regs *regs)
{
	struct sr_origin origin;
	struct sr_hit hit = sr_tracepoint_hit(counter->overflow_handler_context, &origin,
					      instruction_pointer(regs),
					      (const unsigned long *)sr_perf_frame(regs));

	hit.fields = sample->raw->frag.data + SR_FIELDS_OFFSET;
	hit.size = sample->raw->frag.size - SR_FIELDS_OFFSET;
	sr_event_take(&hit, hit.source->filter);
	sr_counter_wipe(counter, sample);
}

/* The tracepoint's own arguments follow @source, unused. This source never has a filter. */
static void sr_plain_probe(void *source)
{
	/* Newer kernels call probes with preemption on. */
	preempt_disable_notrace();
	if (sr_tracepoint_admit(source, false))
		sr_plain_take(source, _RET_IP_, __builtin_frame_address(0));
	preempt_enable_notrace();
}

static __always_inline void sr_counter_probe(struct perf_event *counter,
					     struct perf_sample_data *sample, struct pt_regs *regs,
					     bool has_filter)
{
	const struct sr_source *source = counter->overflow_handler_context;

	if (sr_tracepoint_admit(source, has_filter))
		sr_counter_take(counter, sample, regs);
	else
		sr_counter_wipe(counter, sample);
	if (likely(!sr_event_is_own(source)))
		atomic_inc(this_cpu_ptr(sr_tracepoint_of(source)->delivered));
}

static void sr_tracepoint_probe(struct perf_event *counter, struct perf_sample_data *sample,
				struct pt_regs *regs)
{
	sr_counter_probe(counter, sample, regs, false);
}

static void sr_filtered_probe(struct perf_event *counter, struct perf_sample_data *sample,
			      struct pt_regs *regs)
{
	sr_counter_probe(counter, sample, regs, true);
}

/* Takes one off @delivered, unless it is 0. Running out of tries counts an event as lost. */
static bool sr_claim(atomic_t *delivered)
{
	int count = atomic_read(delivered);
	unsigned int tries;

	for (tries = 0; count && tries < SR_CLAIM_TRIES; tries++) {
		if (atomic_try_cmpxchg_relaxed(delivered, &count, count - 1))
			return true;
	}
	return false;
}

static noinline void sr_check_slowly(const struct sr_source *source)
{
	const struct sr_tracepoint *tracepoint = sr_tracepoint_of(source);
	unsigned int cpu;

	if (sr_event_is_own(source) || sr_claim(raw_cpu_ptr(tracepoint->delivered)))
		return;
	/*
	 * Newer kernels call probes with preemption on, so the task may have changed its CPU. One
	 * that the session leaves out has no counter, and must not take what another's has
	 * delivered.
	 */
	if (preemptible() &&
	    (sr_source_is_on_all_cpus(source) || !sr_ignores_this_cpu(source->session))) {
		for_each_online_cpu(cpu) {
			if (sr_claim(per_cpu_ptr(tracepoint->delivered, cpu)))
				return;
		}
	}
	preempt_disable_notrace();
	if (READ_ONCE(tracepoint->is_checked))
		sr_event_was_hidden(source);
	preempt_enable_notrace();
}

/*
 * perf drops an event without a word if a BPF program returns 0 for it, or if it fires inside
 * another. This plain probe runs after perf's, and counts such an event as lost.
 */
static void sr_check_probe(void *source)
{
	atomic_t *delivered = raw_cpu_ptr(sr_tracepoint_of(source)->delivered);
	int usual = 1;

	if (unlikely(sr_guard_outer() || !atomic_try_cmpxchg_relaxed(delivered, &usual, 0)))
		sr_check_slowly(source);
}

/*
 * Returns where an event's last field ends, so that the padding after it stays out of the ring.
 * With a dynamic array, only each event's own size can tell.
 */
static u32 sr_fields_size(const struct trace_event_call *call)
{
	const struct trace_event_fields *field = call->class->fields_array;
	u32 end = sizeof(struct trace_entry);

	for (; field->type; field++) {
		if (field->type == TRACE_FUNCTION_TYPE || strstr(field->type, "_loc ") ||
		    !field->size)
			return U32_MAX;
		end = ALIGN(end, field->align) + field->size;
	}
	return ALIGN(end, SR_RECORD_UNIT) - SR_FIELDS_OFFSET;
}

/* Synthetic events and user_events only pose as tracepoints, and are dynamic. */
static bool sr_tracepoint_takes(const struct sr_add_event *request,
				const struct trace_event_call *call)
{
	return call->flags & TRACE_EVENT_FL_TRACEPOINT && !(call->flags & TRACE_EVENT_FL_DYNAMIC);
}

static int sr_tracepoint_create(struct sr_source *source, const struct sr_add_event *request,
				struct trace_event_file *file)
{
	struct sr_tracepoint *tracepoint = sr_tracepoint_of(source);
	const struct trace_event_call *call = file->event_call;
	int err = sr_tracefs_create(source, request, file, 0,
				    source->filter ? sr_filtered_probe : sr_tracepoint_probe);

	if (err)
		return err;
	source->fires_on_faults = !strcmp(call->tp->name, "page_fault_kernel");
	if (source->fields_max)
		source->fields_max = sr_fields_size(call);
	if (request->flags & SR_ADD_PERF)
		return 0;
	if (SR_PLAIN_PROBES && request->flags & SR_ADD_NO_FIELDS && !source->filter) {
		tracepoint->probe = sr_plain_probe;
		return sr_tracefs_set_hook(source, SR_HOOK_PLAIN);
	}
	tracepoint->probe = sr_native_find(call);
	return tracepoint->probe ? sr_tracefs_set_hook(source, SR_HOOK_NATIVE) : 0;
}

noinline_for_stack int sr_find_dispatcher(const struct tracepoint *tracepoint,
					  struct sr_text *dispatcher)
{
	struct sr_symbol symbol = { .address = (unsigned long)tracepoint->iterator };
	int err = sr_symbol_find(&symbol);

	*dispatcher = (struct sr_text) { .start = symbol.start, .size = symbol.length };
	return err;
}

static void sr_stop_checking(struct sr_source *source)
{
	WRITE_ONCE(sr_tracepoint_of(source)->is_checked, false);
	if (SR_PLAIN_PROBES)
		tracepoint_probe_unregister(source->call->tp, sr_check_probe, source);
}

/* The check comes first, so that it sees every event that a counter delivers. */
static int sr_attach_through_perf(struct sr_source *source)
{
	struct sr_tracepoint *tracepoint = sr_tracepoint_of(source);
	int err = 0;

	tracepoint->delivered = alloc_percpu(atomic_t);
	if (!tracepoint->delivered)
		return -ENOMEM;
	if (SR_PLAIN_PROBES)
		err = tracepoint_probe_register_prio(source->call->tp, sr_check_probe, source,
						     TRACEPOINT_DEFAULT_PRIO - 1);
	if (err)
		return err;
	err = sr_counters_attach(source);
	if (err) {
		sr_stop_checking(source);
		tracepoint_synchronize_unregister();
	}
	WRITE_ONCE(tracepoint->is_checked, !err);
	return err;
}

static int sr_tracepoint_attach(struct sr_source *source)
{
	void *probe = sr_tracepoint_of(source)->probe;
	int err = sr_format_note(source) ?:
		  sr_find_dispatcher(source->call->tp, &sr_tracepoint_of(source)->dispatcher);

	if (err)
		return err;
	return probe ? tracepoint_probe_register(source->call->tp, probe, source) :
		       sr_attach_through_perf(source);
}

static void sr_tracepoint_detach(struct sr_source *source)
{
	void *probe = sr_tracepoint_of(source)->probe;

	if (probe) {
		tracepoint_probe_unregister(source->call->tp, probe, source);
	} else {
		sr_stop_checking(source);
		sr_counters_detach(source);
	}
}

static void sr_tracepoint_destroy(struct sr_source *source)
{
	free_percpu(sr_tracepoint_of(source)->delivered);
	sr_tracefs_destroy(source);
}

static void sr_tracepoint_describe(const struct sr_source *source, struct sr_source_info *info)
{
	sr_tracefs_describe(source, info);
	info->flags |= sr_tracepoint_of(source)->is_checked && SR_PLAIN_PROBES ?
		       SR_SOURCE_CHECKED : 0;
}

const struct sr_source_ops sr_tracepoint_ops = {
	.size = sizeof(struct sr_tracepoint),
	.takes = sr_tracepoint_takes,
	.create = sr_tracepoint_create,
	.attach = sr_tracepoint_attach,
	.detach = sr_tracepoint_detach,
	.destroy = sr_tracepoint_destroy,
	.cpu_online = sr_counters_cpu_online,
	.describe = sr_tracepoint_describe,
	.is_in_module = sr_tracefs_is_in_module,
};
