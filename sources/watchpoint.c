// SPDX-License-Identifier: GPL-2.0-only
/* Accesses to a word of kernel memory, from a debug register. */
#include <linux/capability.h>
#include <linux/context_tracking_state.h>
#include <linux/hardirq.h>
#include <linux/hw_breakpoint.h>
#include <linux/log2.h>

#include "event/event.h"
#include "sources/counters.h"
#include "sources/sources.h"

#ifdef CONFIG_X86
static bool sr_is_within_percpu(unsigned long address, const void __percpu *first,
				const void __percpu *end)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (address >= (unsigned long)per_cpu_ptr(first, cpu) &&
		    address < (unsigned long)per_cpu_ptr(end, cpu))
			return true;
	}
	return false;
}

#define sr_is_in_percpu(address, variable) \
	sr_is_within_percpu(address, &(variable), &(variable) + 1)

/*
 * The entry code uses this data before a debug trap has turned watchpoints off, or on every
 * interrupt, so a watchpoint there can trap for ever. perf refuses only some of it. Most of the
 * variables have no exported name, but the linker puts the architecture's per-CPU data first, and
 * x86_spec_ctrl_current is the last of that part that the entry code uses. The others are aligned
 * to cache lines, and lie further on.
 */
static bool sr_is_entry_data(unsigned long address)
{
#ifdef CONFIG_CONTEXT_TRACKING
	if (sr_is_in_percpu(address, context_tracking))
		return true;
#endif
	return sr_is_within_percpu(address, &sr_first_percpu, &x86_spec_ctrl_current + 1) ||
	       sr_is_in_percpu(address, sr_hot_percpu) || sr_is_in_percpu(address, irq_stat);
}

/* The value is read back after each access, which a device's register may not bear. */
static int sr_watchpoint_check(unsigned long address)
{
	unsigned int level;
	const pte_t *entry;

	if (address < TASK_SIZE_MAX ||
	    !__is_canonical_address(address, boot_cpu_data.x86_virt_bits))
		return -EFAULT;
	if (sr_is_entry_data(address))
		return -EOPNOTSUPP;
	entry = lookup_address(address, &level);
	if (!entry ||
	    (pte_flags(*entry) & (_PAGE_PRESENT | _PAGE_PCD | _PAGE_PWT)) != _PAGE_PRESENT)
		return -EFAULT;
	return 0;
}

/* It runs after the access, in a trap that counts as an NMI. The CPU's watchpoints are off. */
static void sr_watchpoint_probe(struct perf_event *counter, struct perf_sample_data *sample,
				struct pt_regs *regs)
{
	const struct sr_origin origin = { .regs = regs, .ip = regs->ip, .is_past = true };
	unsigned long fault_address = read_cr2();
	u32 state = sr_trap_state(regs, true);
	struct {
		struct trace_entry common;
		u64 value;
	} record = { };

	copy_from_kernel_nofault(&record.value, (const void *)counter->attr.bp_addr,
				 counter->attr.bp_len);
	sr_event(&(struct sr_hit) {
		.source = counter->overflow_handler_context,
		.context = sr_state_context(state),
		.trap_state = state,
		.origin = user_mode(regs) ? NULL : &origin,
		.fields = &record.value,
		.size = sizeof(record.value),
	});
	/*
	 * The trap may have struck as a page fault began, and our user walk can fault too. Unlike
	 * a real NMI, it does not save the faulting address.
	 */
	if (read_cr2() != fault_address)
		write_cr2(fault_address);
}
#else
#define sr_watchpoint_probe NULL

/* On arm64 the trap comes before the access, and only perf's own handler is stepped past it. */
static int sr_watchpoint_check(unsigned long address)
{
	return -EOPNOTSUPP;
}
#endif

static bool sr_watchpoint_takes(const struct sr_add_event *request,
				const struct trace_event_call *call)
{
	return !call;
}

static int sr_watchpoint_create(struct sr_source *source, const struct sr_add_event *request,
				struct trace_event_file *file)
{
	const u32 unfit = SR_ADD_AT_ENTRY | SR_ADD_EACH | SR_ADD_ROLES | SR_ADD_OWN_USER_STACK;
	struct sr_counted *counted = sr_counted_of(source);

	if (!*request->label || *request->system || *request->name || *request->filter ||
	    *request->freeze_filter || request->subject || request->flags & unfit ||
	    request->length > sizeof(long) || !is_power_of_2(request->length) ||
	    !IS_ALIGNED(request->address, request->length))
		return -EINVAL;
	if (!capable(CAP_SYS_ADMIN))
		return -EACCES;
	/* Saving one write would often cause the next. */
	if (source->filter)
		source->filter->spares_reader = true;
	counted->probe = sr_watchpoint_probe;
	counted->attr = (struct perf_event_attr) {
		.type = PERF_TYPE_BREAKPOINT,
		.sample_period = 1,
		.bp_addr = request->address,
		.bp_len = request->length,
		.bp_type = request->flags & SR_ADD_READS ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W,
	};
	return sr_watchpoint_check(request->address);
}

static void sr_watchpoint_describe(const struct sr_source *source, struct sr_source_info *info)
{
	info->flags |= SR_SOURCE_WATCHPOINT;
}

static bool sr_watchpoint_is_in_module(const struct sr_source *source,
				       const struct module *module, bool only_init)
{
	unsigned long address = sr_counted_of(source)->attr.bp_addr;

	return only_init ? within_module_init(address, module) : within_module(address, module);
}

const struct sr_source_ops sr_watchpoint_ops = {
	.size = sizeof(struct sr_counted),
	.takes = sr_watchpoint_takes,
	.create = sr_watchpoint_create,
	.attach = sr_counters_attach,
	.detach = sr_counters_detach,
	.destroy = sr_counters_destroy,
	.cpu_online = sr_counters_cpu_online,
	.describe = sr_watchpoint_describe,
	.is_in_module = sr_watchpoint_is_in_module,
};
