// SPDX-License-Identifier: GPL-2.0-only
/* What a watchpoint may be put on. From there on it is a perf counter. */
#include <linux/capability.h>
#include <linux/log2.h>

#include "session/sources/source.h"

/*
 * The value is read back after each access, which a device's register may not bear. Elsewhere than
 * on x86 the trap comes before the access, and only perf's own handler is stepped past it.
 */
static int sr_watchpoint_check(unsigned long address)
{
#ifdef CONFIG_X86
	unsigned int level;
	const pte_t *entry = address >= TASK_SIZE_MAX && __is_canonical_address(address, boot_cpu_data.x86_virt_bits) ?
			     lookup_address(address, &level) : NULL;

	return entry && (pte_flags(*entry) & (_PAGE_PRESENT | _PAGE_PCD | _PAGE_PWT)) == _PAGE_PRESENT ? 0 : -EFAULT;
#else
	return -EOPNOTSUPP;
#endif
}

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
