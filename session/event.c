// SPDX-License-Identifier: GPL-2.0-only
/*
 * The event path. All of it runs in any context, NMIs included, with preemption
 * off. It never sleeps, allocates or waits, and it trusts nothing in the mapping.
 */
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

#include "session/cpu.h"
#include "session/source.h"

static __always_inline bool sr_event_wanted(const struct sr_source *source)
{
	const struct sr_session *session = source->session;

	if (!sr_follows_current(&session->follower))
		return false;
	/* An interrupt that happens to strike the reader is not the reader's doing. */
	if (unlikely(task_tgid(current) == session->reader) && session->reader && in_task())
		return false;
	return likely(!source->page_fault) || !sr_user_walk_faulted();
}

/* Writes an event that brings definitions, or needs a new chunk. */
static noinline bool sr_event_write(struct sr_level *level, u64 tag, const struct sr_event *event,
				    struct sr_part fields)
{
	struct sr_intern *table = &level->context.table;
	const struct sr_part parts[] = {
		{ sr_intern_pending(table), sr_intern_pending_size(table) },
		{ event, sizeof(*event) },
		fields,
	};
	enum sr_write_result result = sr_writer_write(&level->writer, tag, parts,
						      ARRAY_SIZE(parts));

	if (result == SR_WRITE_DONE) {
		sr_intern_commit(table);
		return true;
	}
	sr_context_abort(&level->context);
	sr_writer_drop(&level->writer, result);
	return false;
}

/* Unwind, intern, write. @origin is NULL if the event came straight from user mode. */
static __always_inline void sr_event_record(struct sr_level *level, const struct sr_source *source,
					    const struct sr_origin *origin, struct sr_part fields)
{
	struct sr_context *context = &level->context;
	u32 flags = source->session->flags;
	u64 time = ktime_get_mono_fast_ns(), tag;
	struct sr_event event = {
		.record.units = (sizeof(event) + fields.size) / SR_RECORD_UNIT,
		.record.type = SR_RECORD_EVENT,
		.record.flags = sr_current_context(),
		.time = time,
		.source = source->id,
	};

	if (likely(flags & SR_CONFIG_KERNEL_STACKS && origin)) {
		sr_unwind_kernel(&context->kernel, origin);
		if (unlikely(flags & SR_CONFIG_VERIFY))
			sr_unwind_verify(&context->kernel, origin);
	} else {
		context->kernel.stack.count = 0;
	}
	if (likely(flags & SR_CONFIG_USER_STACKS))
		sr_unwind_user(&context->user);

	if (unlikely(!sr_context_intern(context, &event)))
		sr_context_reintern(context, &event);

	tag = SR_TAG(context->table.generation, time);
	if (likely(!sr_intern_pending_size(&context->table) &&
		   sr_writer_append(&level->writer, tag, &event, sizeof(event), fields.data,
				    fields.size)) ||
	    sr_event_write(level, tag, &event, fields))
		context->stacks += !!event.kernel + !!event.user;
}

/* Filter, enter a level, record, leave, wake. */
static __always_inline void sr_event(const struct sr_source *source, const struct sr_origin *origin,
				     struct sr_part fields)
{
	struct sr_session *session = source->session;
	struct sr_cpu *cpu = raw_cpu_read(*session->cpus);
	unsigned int depth;
	bool wake = false;

	if (unlikely(!READ_ONCE(session->active)))
		return;
	if (!sr_event_wanted(source)) {
		local_inc(&cpu->filtered);
		return;
	}

	depth = sr_level_enter();
	if (likely(depth < SR_LEVELS)) {
		struct sr_level *level = &cpu->levels[depth];

		/* Or the compiler works the address out afresh at every use. */
		OPTIMIZER_HIDE_VAR(level);
		sr_event_record(level, source, origin, fields);
		if (unlikely(level->writer.wake)) {
			level->writer.wake = false;
			wake = true;
		}
	} else {
		local_inc(&cpu->nested);
		sr_ring_drop(&cpu->ring);
	}
	sr_level_leave(depth);

	if (unlikely(wake))
		sr_cpu_wake_reader(cpu);
}

/* Called with a tracepoint's own arguments after @data, which it has no use for. */
void sr_plain_probe(void *data)
{
	const struct sr_source *source = data;
	const struct sr_origin origin = {
		.ip = _RET_IP_,
		.frame = __builtin_frame_address(0),
		.dispatcher = source->dispatcher,
	};

	/* Newer kernels call probes with preemption on. */
	preempt_disable_notrace();
	sr_event(source, &origin, (struct sr_part) { });
	preempt_enable_notrace();
}

void sr_counter_probe(struct perf_event *counter, struct perf_sample_data *sample,
		      struct pt_regs *regs)
{
	const struct sr_source *source = counter->overflow_handler_context;
	struct sr_origin origin = {
		.ip = instruction_pointer(regs),
		.dispatcher = source->dispatcher,
	};
	/* perf's record starts with the common fields, and is a whole number of units. */
	const struct sr_part fields = {
		.data = sample->raw->frag.data + SR_FIELDS_OFFSET,
		.size = min(sample->raw->frag.size - SR_FIELDS_OFFSET, source->fields_max),
	};

	/* A tracepoint has no registers to give: perf passes its probe's frame pointer as sp. */
	if (source->tracepoint) {
		origin.frame = (const unsigned long *)kernel_stack_pointer(regs);
	} else {
		origin.regs = regs;
		/* On x86 a kprobe's ip is one past its address, which is its first field. */
		if (source->kprobe && *(const unsigned long *)fields.data == origin.ip - 1)
			origin.ip--;
	}

	sr_event(source, user_mode(regs) ? NULL : &origin, fields);
}
