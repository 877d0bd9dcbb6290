// SPDX-License-Identifier: GPL-2.0-only
/* A source's perf counters, one on each CPU that the session wants. */
#include <linux/hw_breakpoint.h>
#include <linux/slab.h>

#include "session/cpu.h"
#include "session/modules.h"
#include "session/source.h"

#define sr_for_each_wanted_cpu(cpu, source) \
	for_each_cpu_and(cpu, cpu_online_mask, sr_source_is_on_all_cpus(source) ? cpu_online_mask : &(source)->session->target.cpus)

static struct perf_event *sr_counter_create(struct sr_source *source, unsigned int cpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .pinned = 1 };

	if (source->hz) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
		attr.sample_period = NSEC_PER_SEC / source->hz;
		return perf_event_create_kernel_counter(&attr, cpu, NULL, sr_timer_probe, source);
	}
	attr.sample_period = 1;
	if (source->address) {
		attr.type = PERF_TYPE_BREAKPOINT;
		attr.bp_addr = source->address;
		attr.bp_len = source->length;
		attr.bp_type = source->watches_reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
		return perf_event_create_kernel_counter(&attr, cpu, NULL, sr_watchpoint_probe, source);
	}
	attr.type = PERF_TYPE_TRACEPOINT;
	attr.config = source->file->event_call->event.type;
	/* Without PERIOD, an event that counts N would call us N times. */
	attr.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD;
	return perf_event_create_kernel_counter(&attr, cpu, NULL, source->tracepoint && !source->selective ?
						sr_tracepoint_probe : sr_counter_probe, source);
}

static void sr_counter_release(const struct sr_source *source, struct perf_event *counter)
{
	if (counter) {
		sr_module_retake(source->unpinned);
		perf_event_release_kernel(counter);
	}
}

/* A counter dies with its CPU, and does not come back with it. */
static int sr_counter_revive(struct sr_source *source, unsigned int cpu)
{
	struct perf_event *old = source->counters[cpu], *new;

	lockdep_assert_held(&source->session->lock);
	if (old && READ_ONCE(old->attach_state) & PERF_ATTACH_CONTEXT)
		return 0;
	/* A dead watchpoint still has its debug register. */
	if (source->address) {
		sr_counter_release(source, old);
		old = NULL;
		source->counters[cpu] = NULL;
	}
	new = sr_counter_create(source, cpu);
	if (IS_ERR(new))
		return PTR_ERR(new);
	source->counters[cpu] = new;
	module_put(source->unpinned);
	/* Only now: dropping an event's last counter would wait for the hotplug lock. */
	sr_counter_release(source, old);
	return 0;
}

void sr_counters_revive(struct sr_source *source)
{
	unsigned int cpu;

	sr_for_each_wanted_cpu(cpu, source) {
		int err = sr_counter_revive(source, cpu);

		if (err && err != -ENODEV)
			atomic_inc(&sr_cpu_find(source->session, cpu)->attach_failures);
	}
}

void sr_counters_detach(struct sr_source *source)
{
	unsigned int cpu;

	lockdep_assert_held(&source->session->lock);
	for_each_possible_cpu(cpu)
		sr_counter_release(source, source->counters[cpu]);
}

int sr_counters_attach(struct sr_source *source)
{
	int result = -ENXIO;
	unsigned int cpu;

	source->counters = kcalloc(nr_cpu_ids, sizeof(*source->counters), GFP_KERNEL);
	if (!source->counters)
		return -ENOMEM;

	/* perf takes the hotplug lock inside its own, so CPUs may come and go meanwhile. */
	sr_for_each_wanted_cpu(cpu, source) {
		int err = sr_counter_revive(source, cpu);

		result = err == -ENODEV && !result ? 0 : err;
		if (err && err != -ENODEV)
			break;
	}
	if (result) {
		sr_counters_detach(source);
		tracepoint_synchronize_unregister();
	}
	/* ENOSPC is for a session that is full. */
	if (result == -ENOSPC)
		return -EBUSY;
	/* The caller has had its permissions checked: this is the event's own refusal. */
	return result == -ENODEV || result == -EPERM || result == -EINVAL ? -EOPNOTSUPP : result;
}
