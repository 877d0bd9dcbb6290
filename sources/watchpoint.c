// SPDX-License-Identifier: GPL-2.0-only
/* What a watchpoint may be put on. From there on it is a perf counter. */
#include <linux/capability.h>
#include <linux/context_tracking_state.h>
#include <linux/hardirq.h>
#include <linux/log2.h>

#include "session/source.h"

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
	if (!entry || (pte_flags(*entry) & (_PAGE_PRESENT | _PAGE_PCD | _PAGE_PWT)) != _PAGE_PRESENT)
		return -EFAULT;
	return 0;
}
#else
/* On arm64 the trap comes before the access, and only perf's own handler is stepped past it. */
static int sr_watchpoint_check(unsigned long address)
{
	return -EOPNOTSUPP;
}
#endif

int sr_watchpoint_init(struct sr_source *source, const struct sr_add_event *request)
{
	if (!*request->label || *request->system || *request->name || *request->filter || *request->freeze_filter ||
	    request->subject || request->flags & (SR_ADD_AT_ENTRY | SR_ADD_EACH | SR_ADD_ROLES | SR_ADD_OWN_USER_STACK) ||
	    request->length > sizeof(long) || !is_power_of_2(request->length) || !IS_ALIGNED(request->address, request->length))
		return -EINVAL;
	if (!capable(CAP_SYS_ADMIN))
		return -EACCES;
	source->address = request->address;
	source->length = request->length;
	source->watches_reads = request->flags & SR_ADD_READS;
	return sr_watchpoint_check(source->address);
}
