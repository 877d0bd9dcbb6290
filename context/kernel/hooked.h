/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A return hook puts its trampoline in the place of a return address. kretprobes, and fprobe while
 * it had a pool, keep the true one on a list in the task, which we only read. Any context.
 */
#ifndef SR_CONTEXT_KERNEL_HOOKED_H
#define SR_CONTEXT_KERNEL_HOOKED_H

#include <linux/kprobes.h>
#include <linux/rethook.h>
#include <linux/sched.h>

#define SR_RETURN_HOOKS_MAX 512

/* A hook's *place* is where the address was, or on arm64 the caller's frame record. */
#if defined(CONFIG_RETHOOK)
#define sr_return_hooks()	(current->rethooks.first)
#define sr_hook_place(link)	(container_of(link, struct rethook_node, llist)->frame)
#define sr_hook_return(link)	(container_of(link, struct rethook_node, llist)->ret_addr)
#elif defined(CONFIG_KRETPROBES)
#define sr_return_hooks()	(current->kretprobe_instances.first)
#define sr_hook_place(link) \
	((unsigned long)container_of(link, struct kretprobe_instance, llist)->fp)
#define sr_hook_return(link) \
	((unsigned long)container_of(link, struct kretprobe_instance, llist)->ret_addr)
#else
#define sr_return_hooks()	((struct llist_node *)NULL)
#define sr_hook_place(link)	((unsigned long)(link))
#define sr_hook_return(link)	((unsigned long)(link))
#endif

/* A task gets a shadow stack when the graph tracer first starts, and keeps it. */
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
#define sr_graph_stack()	(current->ret_stack)
#define sr_graph_depth()	(current->curr_ret_depth)
#else
#define sr_graph_stack()	NULL
#define sr_graph_depth()	(-1)
#endif

/* The function-graph tracer takes return addresses too, and exports no way to get them back. */
static inline bool sr_returns_are_traced(void)
{
	return sr_graph_stack() && sr_graph_depth() >= 0;
}

/*
 * Returns the address that was taken from @place, or 0. The list runs outwards from *@from, which
 * then moves on. Of several hooks in one place, the oldest has the true address.
 */
static __always_inline unsigned long sr_hooked_return_from(const struct llist_node **from,
							   unsigned long place)
{
	const struct llist_node *link = *from;
	unsigned int left = SR_RETURN_HOOKS_MAX;
	unsigned long address;

	for (; link && sr_hook_place(link) != place; link = link->next) {
		if (!--left)
			return 0;
	}
	if (!link)
		return 0;
	do {
		address = sr_hook_return(link);
		link = link->next;
	} while (link && sr_hook_place(link) == place && --left);
	*from = link;
	return address;
}

/* The idle task of a CPU that has been offline still has the hooks of its earlier life. */
static __always_inline const struct llist_node *sr_trusted_return_hooks(void)
{
	return sr_return_hooks() && current->pid ? sr_return_hooks() : NULL;
}

static __always_inline unsigned long sr_hooked_return(unsigned long place)
{
	const struct llist_node *first = sr_trusted_return_hooks();

	return sr_hooked_return_from(&first, place);
}

/* For a function's entry, where any hook that has its return address is the newest. */
static __always_inline unsigned long sr_true_caller(unsigned long caller, unsigned long sp,
						    unsigned long bp)
{
	const struct llist_node *first = sr_return_hooks();
	unsigned long place = IS_ENABLED(CONFIG_X86) ? sp : bp;

	return unlikely(first && sr_hook_place(first) == place) ?
	       sr_hooked_return_from(&first, place) : caller;
}

#endif
