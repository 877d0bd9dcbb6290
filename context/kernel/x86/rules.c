// SPDX-License-Identifier: GPL-2.0-only
/*
 * Learns frame rules from the kernel's unwinder, whose tables are not exported.
 *
 * It is asked for one step on a made-up stack, where every word holds its own
 * address plus SR_LOADED. Each register that comes back then shows how it was
 * computed: from sp or from bp, and through a load or not.
 *
 *	0	  16K		32K	    48K		64K	  80K
 *	| sp + k    |  bp +- k	| *(sp + k) | *(bp +- k)  | slack   |
 */
#include <linux/module.h>
#include <linux/rculist.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "context/kernel/cache.h"
#include "context/kernel/unwind.h"
#include "context/kernel/x86/rules.h"

#define SR_REGION	SZ_16K
#define SR_BP_AT	(SR_REGION + SR_REGION / 2)
#define SR_LOADED	(2 * SR_REGION)
#define SR_MODEL_SIZE	(5 * SR_REGION)
#define SR_REALIGN_MAX	256
#define SR_MODULES_MAX	4096

u64 *sr_rules __read_mostly;
static unsigned long *sr_model __read_mostly;

/* Returns the rule for @ip, or 0 if the kernel itself could only guess. */
static u64 sr_rule_ask(unsigned long ip)
{
	const unsigned long sp = (unsigned long)sr_model, bp = sp + SR_BP_AT;
	struct unwind_state state = {
		.stack_info = {
			.type = STACK_TYPE_TASK,
			.begin = sr_model,
			.end = sr_model + SR_MODEL_SIZE / sizeof(long),
		},
		.stack_mask = BIT(STACK_TYPE_TASK),
		.task = current,
		.ip = ip,
		.sp = sp,
		.bp = bp,
	};
	bool stepped = unwind_next_frame(&state);
	unsigned long size = state.sp - sp, realigned = bp + SR_LOADED - state.sp;
	unsigned long saved_bp = state.sp - (state.bp - SR_LOADED);
	unsigned long regs = (unsigned long)state.regs - sp;

	if (state.error)
		return 0;
	if (!stepped)
		return sr_rule(ip, SR_RULE_END, 0, 0);
	if (state.regs && state.full_regs && regs < SR_REGION)
		return sr_rule(ip, SR_RULE_ENTRY, regs, 0);
	if (state.regs || state.signal || state.ip != state.sp - 8 + SR_LOADED)
		return sr_rule(ip, SR_RULE_OPAQUE, 0, 0);

	if (size >= 8 && size < SR_REGION) {
		if (state.bp == bp)
			return sr_rule(ip, SR_RULE_SP, size, 0);
		if (saved_bp >= 8 && saved_bp <= min(size, 8UL * S8_MAX))
			return sr_rule(ip, SR_RULE_SP, size, -(saved_bp / 8));
	} else if (state.bp == bp + SR_LOADED) {
		if (state.sp == bp + 16)
			return sr_rule(ip, SR_RULE_FRAME, 0, 0);
		if (realigned <= SR_REALIGN_MAX)
			return sr_rule(ip, SR_RULE_REALIGNED, realigned, 0);
	}
	return sr_rule(ip, SR_RULE_OPAQUE, 0, 0);
}

/* Returns whether @rule gives what the kernel's unwinder just did on the real stack. */
static bool sr_rule_reproduces(u64 rule, const struct sr_frame *from,
			       const struct unwind_state *step)
{
	struct sr_frame to;

	switch (sr_rule_kind(rule)) {
	case SR_RULE_OPAQUE:
		return true;
	case SR_RULE_END:
		return step->stack_info.type == STACK_TYPE_UNKNOWN;
	case SR_RULE_ENTRY:
		return (unsigned long)step->regs == from->sp + sr_rule_offset(rule);
	default:
		return step->stack_info.type != STACK_TYPE_UNKNOWN &&
		       from->sp >= (unsigned long)step->stack_info.begin &&
		       from->sp < (unsigned long)step->stack_info.end &&
		       sr_rule_apply(rule, from, (unsigned long)step->stack_info.end, &to) &&
		       to.sp == step->sp && to.bp == step->bp &&
		       (to.ip == step->ip || sr_hooked_return(to.sp - 8) == step->ip ||
			sr_returns_are_traced());
	}
}

/*
 * Is @ip in text that stays put until sr_rules_purge() hears of it? Trampolines,
 * JIT code and a module's init text go without notice.
 *
 * __module_address() would say, but is not exported, and a notifier misses the modules
 * that came before us. So this reads their list, under RCU as that function does. It
 * enters at our own entry, which cannot leave; the head, which is no module, is
 * told by lying outside module space. Only a frame without a rule comes here.
 */
bool sr_text_lasts(unsigned long ip)
{
	unsigned int left = SR_MODULES_MAX;
	struct module *mod;

	if (ip < MODULES_VADDR)
		return ip >= __START_KERNEL_map;

	list_for_each_entry_rcu(mod, &THIS_MODULE->list, list, !preemptible()) {
		if ((unsigned long)mod >= MODULES_VADDR && within_module_core(ip, mod))
			return READ_ONCE(mod->state) == MODULE_STATE_LIVE;
		if (!--left)
			break;
	}
	return within_module_core(ip, THIS_MODULE);
}

/**
 * sr_rule_learn() - finds a rule, and keeps it if it is proven
 * @from: a frame whose return address is kernel text, and has no rule
 * @step: the kernel's unwinder, after its step from there
 *
 * Context: any, with preemption off.
 */
void sr_rule_learn(const struct sr_frame *from, const struct unwind_state *step)
{
	u32 home = sr_rule_home(from->ip), way = 0;
	u64 rule;

	/* After an error the unwinder is guessing, and would complain of the model. */
	if (step->error || !sr_text_lasts(from->ip))
		return;
	rule = sr_rule_ask(from->ip);
	if (!rule || !sr_rule_reproduces(rule, from, step))
		return;

	while (way < SR_RULE_WAYS - 1 && READ_ONCE(sr_rules[home ^ way]))
		way++;
	WRITE_ONCE(sr_rules[home ^ way], rule);
}

static int sr_rules_purge(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *mod = data;
	unsigned int cpu;

	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;

	/* Outlasts every sr_rule_learn() that still saw the module live. */
	synchronize_rcu();
	for (u32 i = 0; i < BIT(SR_RULE_BITS); i++) {
		if (within_module_core(sr_rule_address(READ_ONCE(sr_rules[i])), mod))
			WRITE_ONCE(sr_rules[i], 0);
	}
	/*
	 * Do this after the rules are purged, so that no new cached walk uses one. Two modules may
	 * go at once.
	 */
	smp_mb();
	for_each_possible_cpu(cpu)
		atomic_inc(&per_cpu(sr_local.rules_generation, cpu));
	return NOTIFY_OK;
}

static struct notifier_block sr_rules_notifier = { .notifier_call = sr_rules_purge };

int sr_rules_init(void)
{
	int err = -ENOMEM;

	sr_rules = vzalloc(sizeof(*sr_rules) << SR_RULE_BITS);
	sr_model = vmalloc(SR_MODEL_SIZE);
	if (sr_rules && sr_model) {
		for (u32 i = 0; i < SR_MODEL_SIZE / sizeof(long); i++)
			sr_model[i] = (unsigned long)&sr_model[i] + SR_LOADED;
		err = register_module_notifier(&sr_rules_notifier);
	}
	if (err) {
		vfree(sr_model);
		vfree(sr_rules);
	}
	return err;
}

void sr_rules_exit(void)
{
	unregister_module_notifier(&sr_rules_notifier);
	vfree(sr_model);
	vfree(sr_rules);
}
