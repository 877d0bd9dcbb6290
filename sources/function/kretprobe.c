// SPDX-License-Identifier: GPL-2.0-only
/* Returns where there is no fprobe: a kretprobe for each function of each source. */
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "sources/function/call.h"

#if !SR_FPROBE
/* How many tasks may be inside a function at once: one that was named, or one of many. */
#define SR_POOL_OF_ONE		4096
#define SR_POOL_OF_MANY		512
#define SR_REMOVED_MAX		SR_KRETPROBES_MAX

struct sr_kretprobe {
	struct kretprobe kretprobe;
	const struct sr_functions *source;
	unsigned long site;
};

/* The kernel waits for a grace period however many it takes out, so they are gathered first. */
static struct kretprobe *sr_removed[SR_REMOVED_MAX];
static unsigned int sr_removed_count;

/* Returns NULL if it is being removed. */
static const struct sr_kretprobe *sr_kretprobe_of(struct kretprobe_instance *instance)
{
	return (const struct sr_kretprobe *)get_kretprobe(instance);
}

/* Returns 0 to have the return hooked. On arm64 it runs in a trap. */
static int sr_kretprobe_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sr_kretprobe *probe = sr_kretprobe_of(instance);
	struct sr_call *call = (struct sr_call *)instance->data;
	u32 outer = sr_guard_outer();
	bool is_wanted;

	if (!probe || !sr_handler_begin(probe->source->hooks, outer, sr_trap_state(regs, false)))
		return 1;
	call->gate = NULL;
	is_wanted = sr_wants_return(probe->source, call, probe->site, kernel_stack_pointer(regs),
				    regs);
	sr_guard_leave(outer);
	return !is_wanted;
}

static int sr_kretprobe_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct sr_recursion recursion = sr_recursion_use_up();
	const struct sr_kretprobe *probe = sr_kretprobe_of(instance);
	u32 outer = sr_guard_outer();

	sr_guard_enter();
	if (probe && !READ_ONCE(probe->source->hooks->is_off))
		sr_record_return(probe->source, (const struct sr_call *)instance->data,
				 (struct sr_moment) {
			.hook = probe->site, .caller = instruction_pointer(regs),
			.bp = frame_pointer(regs), .regs = regs, .outer = outer,
		});
	sr_guard_leave(outer);
	sr_recursion_give_back(recursion);
	return 0;
}

/* The kernel checks the function now, and leaves its code alone until it is armed. */
int sr_kretprobe_create(struct sr_functions *source, struct sr_hooked *hooked,
			unsigned long address)
{
	struct sr_kretprobe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	int err;

	if (!probe)
		return -ENOMEM;
	probe->source = source;
	probe->site = hooked->site;
	probe->kretprobe.kp.addr = (kprobe_opcode_t *)address;
	probe->kretprobe.kp.flags = KPROBE_FLAG_DISABLED;
	probe->kretprobe.entry_handler = sr_kretprobe_entry;
	probe->kretprobe.handler = sr_kretprobe_return;
	probe->kretprobe.data_size = sr_call_size(source->values.needs_arguments);
	probe->kretprobe.maxactive = source->how & SR_HOW_ONE_OF_MANY ? SR_POOL_OF_MANY :
				     SR_POOL_OF_ONE;
	err = register_kretprobe(&probe->kretprobe);
	if (err)
		kfree(probe);
	else
		hooked->kretprobe = probe;
	return err;
}

int sr_kretprobe_arm(struct sr_kretprobe *probe)
{
	return enable_kretprobe(&probe->kretprobe);
}

u64 sr_kretprobe_missed(const struct sr_kretprobe *probe)
{
	return READ_ONCE(probe->kretprobe.nmissed) + READ_ONCE(probe->kretprobe.kp.nmissed);
}

void sr_kretprobe_remove(struct sr_kretprobe *probe)
{
	lockdep_assert_held(&sr_hooks_lock);
	atomic64_add(sr_kretprobe_missed(probe), &probe->source->source.session->hooks_missed);
	sr_removed[sr_removed_count++] = &probe->kretprobe;
	if (sr_removed_count == SR_REMOVED_MAX)
		sr_kretprobes_flush();
}

void sr_kretprobes_flush(void)
{
	lockdep_assert_held(&sr_hooks_lock);
	unregister_kretprobes(sr_removed, sr_removed_count);
	while (sr_removed_count)
		kfree(sr_removed[--sr_removed_count]);
}
#endif
