// SPDX-License-Identifier: GPL-2.0-only
/* Samples of whatever each CPU is doing, from perf's cpu-clock. */
#include "event/event.h"
#include "sources/counters.h"
#include "sources/sources.h"

struct sr_timer {
	struct sr_counted counted;
	u32 hz;
};

#define sr_timer_of(pointer) container_of(pointer, struct sr_timer, counted.source)

static void sr_timer_probe(struct perf_event *counter, struct perf_sample_data *sample,
			   struct pt_regs *regs)
{
	const struct sr_source *source = counter->overflow_handler_context;
	const struct sr_origin origin = { .regs = regs, .ip = instruction_pointer(regs) };

	/* This is how perf marks a counter that it has just stopped until the next tick. */
	if (counter->hw.interrupts == ~0ULL && READ_ONCE(source->session->active))
		local_inc(&sr_this_cpu(source->session)->throttles);
	sr_event(&(struct sr_hit) {
		.source = source,
		.context = SR_CONTEXT_CURRENT,
		.origin = user_mode(regs) ? NULL : &origin,
		.fields = "",
	});
}

static void sr_timer_describe(const struct sr_source *source, struct sr_source_info *info)
{
	info->hz = sr_timer_of(source)->hz;
}

static const struct sr_source_ops sr_timer_ops = {
	.size = sizeof(struct sr_timer),
	.attach = sr_counters_attach,
	.detach = sr_counters_detach,
	.destroy = sr_counters_destroy,
	.cpu_online = sr_counters_cpu_online,
	.describe = sr_timer_describe,
};

int sr_timer_add(struct sr_session *session, const struct sr_add_timer *request)
{
	struct sr_source *source;
	struct sr_timer *timer;

	if (!request->hz || request->hz > SR_TIMER_HZ_MAX)
		return -ERANGE;
	source = sr_source_alloc(session, &sr_timer_ops);
	if (!source)
		return -ENOMEM;
	source->identity = &sr_timer_ops;
	strscpy(source->label, "cpu-clock", sizeof(source->label));

	timer = sr_timer_of(source);
	timer->hz = request->hz;
	timer->counted.probe = sr_timer_probe;
	timer->counted.attr = (struct perf_event_attr) {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = NSEC_PER_SEC / request->hz,
	};
	return sr_source_install(source);
}
