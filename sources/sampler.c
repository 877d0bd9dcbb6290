// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples of whatever each CPU is doing: every so often, or at every so many hardware events.
 *
 * Time is best counted in cycles, whose NMI strikes even while interrupts are off. A timer's
 * interrupt has to wait for them. Its sample then lands just after the code that it was due in, and
 * is flagged so. See docs/time.md.
 */
#include <linux/delay.h>
#include <linux/math64.h>
#include <linux/sched/task_stack.h>

#include "event/event.h"
#include "sources/counters.h"
#include "sources/sources.h"

#define SR_CALIBRATION_US	500
#define SR_CYCLES_PER_S_MIN	10000000	/* a counter that is slower does not work */
#define SR_SPEED_RANGE		8	/* a CPU may become this much faster, or slower */
#define SR_DELAY_MIN		NSEC_PER_USEC
#define SR_SAMPLES_MAX		256	/* that one late interrupt may stand for */

/* Only the probe on this CPU uses these. */
struct sr_sampler_cpu {
	u64 time;		/* of the last sample */
	u64 stint;		/* see sr_current_stint(); that of the last sample, or 0 */
	u64 latency;		/* the least by which the timer has been late, or 0 */
};

struct sr_sampler {
	struct sr_counted counted;
	u32 hz;			/* or 0, for a hardware event */
	u32 interval;		/* in nanoseconds */
	struct sr_sampler_cpu __percpu *cpus;
};

#define sr_sampler_of(pointer) container_of(pointer, struct sr_sampler, counted.source)

static const char *const sr_hardware_names[] = SR_HARDWARE_NAMES;

/* This is how perf marks a counter that it has just stopped until the next tick. */
static bool sr_is_throttled(const struct perf_event *counter)
{
	return counter->hw.interrupts == ~0ULL;
}

/*
 * x86's NMIs strike even the entry code, before it has saved the task's registers. Until it has,
 * its stack pointer is not below them on the task's stack.
 */
static bool sr_lacks_user_regs(struct pt_regs *regs)
{
	unsigned long sp = kernel_stack_pointer(regs);

	return IS_ENABLED(CONFIG_X86) && in_nmi() && !user_mode(regs) &&
	       sr_state_context(sr_trap_state(regs, true)) == SR_CONTEXT_TASK &&
	       (sp < (unsigned long)task_stack_page(current) ||
		sp > (unsigned long)task_pt_regs(current));
}

static noinline void sr_sample(const struct perf_event *counter, struct pt_regs *regs, u8 flags,
			       u32 count)
{
	const struct sr_source *source = counter->overflow_handler_context;
	const struct sr_origin origin = { .regs = regs, .ip = instruction_pointer(regs) };
	u8 without = sr_lacks_user_regs(regs) ? SR_CONFIG_USER_STACKS : 0;
	struct sr_links *links = source->session->target.links;

	/* A sample's cause is that of the code which it has struck, and not of its own timer. */
	if (unlikely(links))
		sr_interval_borrow(links, sr_state_context(irq_count() - HARDIRQ_OFFSET -
							   (in_nmi() ? NMI_OFFSET : 0)));
	if (sr_is_throttled(counter) && READ_ONCE(source->session->active))
		local_inc(&sr_this_cpu(source->session)->throttles);
	while (count--) {
		sr_event(&(struct sr_hit) {
			.source = source,
			.context = SR_CONTEXT_CURRENT,
			.flags = flags,
			.without = without,
			.origin = user_mode(regs) ? NULL : &origin,
			.fields = &counter->attr.sample_period,
			.size = sizeof(counter->attr.sample_period),
		});
	}
	if (unlikely(links))
		sr_interval_end(links, SR_KEY_BORROWED);
}

static void sr_hardware_probe(struct perf_event *counter, struct perf_sample_data *sample,
			      struct pt_regs *regs)
{
	sr_sample(counter, regs, 0, 1);
}

/* This stays the same for as long as the current task keeps its CPU. It is 0 for the idle task. */
static u64 sr_current_stint(void)
{
	return current->pid ? (current->nvcsw + current->nivcsw) << 32 | current->pid : 0;
}

/*
 * A CPU changes its speed, so the period follows that. perf's own way aims at so many samples a
 * second even on a CPU that is mostly idle, and so makes short bursts of work look long. Idling
 * makes an interval long too, so a long one counts only if one task has run all through it.
 */
static void sr_cycles_probe(struct perf_event *counter, struct perf_sample_data *sample,
			    struct pt_regs *regs)
{
	const struct sr_sampler *sampler = sr_sampler_of(counter->overflow_handler_context);
	u64 now = ktime_get_mono_fast_ns(), stint = sr_current_stint();
	u64 period = counter->hw.sample_period, first = counter->attr.sample_period;
	struct sr_sampler_cpu *cpu = this_cpu_ptr(sampler->cpus);

	if (now - cpu->time < sampler->interval || (stint && stint == cpu->stint)) {
		u64 took = clamp_t(u64, now - cpu->time, sampler->interval / 2,
				   2ULL * sampler->interval);

		/* A change shows only after the next interval, so go a quarter of the way. */
		period = (3 * period + mul_u64_u64_div_u64(period, sampler->interval, took)) / 4;
		counter->hw.sample_period = clamp(period, first / SR_SPEED_RANGE,
						  first * SR_SPEED_RANGE);
	}
	cpu->time = now;
	cpu->stint = sr_is_throttled(counter) ? 0 : stint;
	sr_sample(counter, regs, 0, 1);
}

/* Says whether an instruction just before @ip seems to turn interrupts on. */
static bool sr_follows_unmasking(unsigned long ip)
{
#ifdef CONFIG_X86_64
	/* After these common opcodes, STI's byte is an operand, as in 48 89 fb: mov %rdi, %rbx. */
	static const char take_operand[] = "\x01\x09\x21\x29\x31\x39\x3b\x63\x74\x75\x80\x81"
		"\x83\x84\x85\x88\x89\x8b\xb6\xb7\xc1\xd1\xe8\xe9\xeb\xf7";
	const u8 sti = 0xfb, popf = 0x9d, hlt = 0xf4, jcc = 0x70;
	u8 code[10];

	if (copy_from_kernel_nofault(code, (const void *)ip - sizeof(code), sizeof(code)) ||
	    code[9] == hlt)
		return false;
	/* STI takes effect after one more instruction. A byte before ff is part of a distance. */
	for (int i = 1; i < 9; i++) {
		bool is_jumped_over = i > 1 && (code[i - 2] & 0xf0) == jcc && code[i - 1] == 1;

		if (code[i] == sti && code[i + 1] != 0xff &&
		    (is_jumped_over ||
		     !memchr(take_operand, code[i - 1], sizeof(take_operand) - 1)))
			return true;
	}
	return code[9] == popf;
#else
	u32 code[4];

	if (copy_from_kernel_nofault(code, (const void *)ip - sizeof(code), sizeof(code)))
		return false;
	for (int i = 0; i < ARRAY_SIZE(code); i++) {
		/* MSR DAIF, Xt and MSR DAIFClr, #imm */
		if ((code[i] & 0xffffffe0) == 0xd51b4220 || (code[i] & 0xfffff0ff) == 0xd50340ff)
			return true;
	}
	return false;
#endif
}

/*
 * A timer is also late when a hypervisor is, and bytes may look like an instruction by chance. So
 * it takes both to show that interrupts were off. The idle loop sleeps with them off.
 */
static void sr_timer_probe(struct perf_event *counter, struct perf_sample_data *sample,
			   struct pt_regs *regs)
{
	const struct sr_sampler *sampler = sr_sampler_of(counter->overflow_handler_context);
	s64 delay = ktime_get_mono_fast_ns() - hrtimer_get_expires(&counter->hw.hrtimer);
	struct sr_sampler_cpu *cpu = this_cpu_ptr(sampler->cpus);
	bool is_overdue;

	if (delay > 0 && (!cpu->latency || delay < cpu->latency))
		cpu->latency = delay;
	is_overdue = delay >= (s64)(cpu->latency + cpu->latency / 2 + SR_DELAY_MIN) &&
		     !user_mode(regs) && (!is_idle_task(current) || in_serving_softirq()) &&
		     sr_follows_unmasking(instruction_pointer(regs));
	/*
	 * perf passes over the intervals that have gone by meanwhile. Make up for them whatever
	 * the cause, or a hypervisor's pauses would count only where interrupts were off.
	 */
	sr_sample(counter, regs, is_overdue ? SR_EVENT_OVERDUE : 0,
		  clamp_t(s64, 1 + delay / sampler->interval, 1, SR_SAMPLES_MAX));
}

static void sr_sampler_describe(const struct sr_source *source, struct sr_source_info *info)
{
	const struct sr_sampler *sampler = sr_sampler_of(source);

	info->hz = sampler->hz;
	if (sampler->counted.attr.type == PERF_TYPE_HARDWARE)
		info->flags |= SR_SOURCE_HARDWARE;
}

static void sr_sampler_destroy(struct sr_source *source)
{
	sr_counters_destroy(source);
	free_percpu(sr_sampler_of(source)->cpus);
}

static const struct sr_source_ops sr_sampler_ops = {
	.size = sizeof(struct sr_sampler),
	.attach = sr_counters_attach,
	.detach = sr_counters_detach,
	.destroy = sr_sampler_destroy,
	.cpu_online = sr_counters_cpu_online,
	.describe = sr_sampler_describe,
};

#define SR_HARDWARE_ATTR(event, period) ((struct perf_event_attr) {			\
	.type = PERF_TYPE_HARDWARE, .size = sizeof(struct perf_event_attr),		\
	.config = event, .sample_period = period, .pinned = 1				\
})

static long sr_count_cycles(void *counter)
{
	u64 enabled, running, began = ktime_get_ns();
	u64 before = perf_event_read_value(counter, &enabled, &running), cycles;

	udelay(SR_CALIBRATION_US);
	cycles = perf_event_read_value(counter, &enabled, &running) - before;
	return mul_u64_u64_div_u64(cycles, NSEC_PER_SEC, ktime_get_ns() - began ?: 1);
}

/* Returns cycles a second, or 0 if no counter is free, or works, or has an NMI. */
static u64 sr_cycles_rate(void)
{
	struct perf_event_attr attr = SR_HARDWARE_ATTR(PERF_COUNT_HW_CPU_CYCLES, U32_MAX / 2);
	int cpu = raw_smp_processor_id();
	struct perf_event *counter;
	u64 rate;

	if (!sr_pmu_has_nmi())
		return 0;
	counter = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(counter))
		return 0;
	rate = work_on_cpu(cpu, sr_count_cycles, counter);
	perf_event_release_kernel(counter);
	return rate < SR_CYCLES_PER_S_MIN ? 0 : rate;
}

static void sr_sample_time(struct sr_sampler *sampler, const struct sr_add_timer *request, u64 rate)
{
	struct sr_counted *counted = &sampler->counted;

	counted->source.identity = &sr_sampler_ops;
	strscpy(counted->source.label, "cpu-clock", sizeof(counted->source.label));
	sampler->hz = request->hz;
	sampler->interval = NSEC_PER_SEC / request->hz;
	if (rate) {
		counted->probe = sr_cycles_probe;
		counted->attr = SR_HARDWARE_ATTR(PERF_COUNT_HW_CPU_CYCLES, rate / request->hz);
		return;
	}
	counted->probe = sr_timer_probe;
	counted->attr = (struct perf_event_attr) {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = sampler->interval,
	};
}

static void sr_sample_hardware(struct sr_counted *counted, const struct sr_add_timer *request)
{
	const char *const *name = &sr_hardware_names[request->event];

	counted->source.identity = name;
	counted->source.fields_max = U32_MAX;
	strscpy(counted->source.label, *name, sizeof(counted->source.label));
	counted->probe = sr_hardware_probe;
	counted->attr = SR_HARDWARE_ATTR(request->event, request->period);
	/* A KVM guest's time is its thread's, but its events are of code that we cannot name. */
	counted->attr.exclude_guest = 1;
}

static int sr_sampler_check(const struct sr_add_timer *request)
{
	if (request->kind == SR_SAMPLE_HARDWARE) {
		if (request->hz || request->event >= ARRAY_SIZE(sr_hardware_names))
			return -EINVAL;
		return request->period && request->period <= SR_PERIOD_MAX ? 0 : -ERANGE;
	}
	if (request->kind > SR_SAMPLE_HARDWARE || request->event || request->period)
		return -EINVAL;
	return request->hz && request->hz <= SR_TIMER_HZ_MAX ? 0 : -ERANGE;
}

/* @rate is that of the cycles which are to keep time, or 0. */
static int sr_sampler_create(struct sr_session *session, const struct sr_add_timer *request,
			     u64 rate)
{
	struct sr_source *source = sr_source_alloc(session, &sr_sampler_ops);
	struct sr_sampler *sampler;
	int result;

	if (!source)
		return -ENOMEM;
	sampler = sr_sampler_of(source);
	sampler->cpus = alloc_percpu(struct sr_sampler_cpu);
	if (!sampler->cpus) {
		sr_source_free(source);
		return -ENOMEM;
	}
	if (request->kind == SR_SAMPLE_HARDWARE)
		sr_sample_hardware(&sampler->counted, request);
	else
		sr_sample_time(sampler, request, rate);
	result = sr_source_install(source);
	/* That is perf's word for a PMU that lacks the event, or for none at all. */
	return result == -ENOENT ? -EOPNOTSUPP : result;
}

int sr_sampler_add(struct sr_session *session, const struct sr_add_timer *request)
{
	int result = sr_sampler_check(request);
	u64 rate;

	if (result)
		return result;
	rate = request->kind == SR_SAMPLE_TIME ? sr_cycles_rate() : 0;
	result = sr_sampler_create(session, request, rate);
	/* Another CPU may have no counter to spare. */
	if (rate && (result == -EBUSY || result == -EOPNOTSUPP))
		result = sr_sampler_create(session, request, 0);
	return result;
}
