// SPDX-License-Identifier: GPL-2.0-only
/* For the benchmark: hooks raw_syscalls:sys_enter as stackring would, and does nothing. */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/trace_events.h>

static bool plain;
module_param(plain, bool, 0444);

static struct trace_event_file *file;
static struct perf_event *counter;

static notrace void on_tracepoint(void *data)
{
}

static notrace void on_counter(struct perf_event *event, struct perf_sample_data *data,
			       struct pt_regs *regs)
{
}

static int __init sr_hook_init(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD,
		.pinned = 1,
	};

	file = trace_get_event_file(NULL, "raw_syscalls", "sys_enter");
	if (IS_ERR(file))
		return PTR_ERR(file);
	/* It is built in, and so stays. */
	trace_put_event_file(file);
	if (plain)
		return tracepoint_probe_register(file->event_call->tp, on_tracepoint, NULL);
	attr.config = file->event_call->event.type;
	counter = perf_event_create_kernel_counter(&attr, 0, NULL, on_counter, NULL);
	return PTR_ERR_OR_ZERO(counter);
}

static void __exit sr_hook_exit(void)
{
	if (plain)
		tracepoint_probe_unregister(file->event_call->tp, on_tracepoint, NULL);
	else
		perf_event_release_kernel(counter);
	tracepoint_synchronize_unregister();
}

module_init(sr_hook_init);
module_exit(sr_hook_exit);
MODULE_DESCRIPTION("An empty hook, for stackring's benchmark");
MODULE_LICENSE("GPL");
