/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Function hooks. A source has any number of functions. Adding it only checks them; *arming* then
 * hooks all that are new in one batch, since each change has ftrace go over the whole kernel.
 *
 * Entries come from an ftrace_ops, and returns from fprobe or, without that, from a kretprobe each.
 * A function that has an fprobe gets its entries from there too.
 */
#ifndef SR_SOURCES_FUNCTION_FUNCTION_H
#define SR_SOURCES_FUNCTION_FUNCTION_H

#include <linux/fprobe.h>
#include <linux/irq_work.h>

#include "compat/ftrace.h"
#include "session/session.h"
#include "sources/function/values.h"

/* One function of a source. It is under sr_hooks_lock once that is attached. */
struct sr_hooked {
	unsigned long site;		/* 0 if it is not there, as while its module is away */
	u64 key;			/* see struct sr_function */
	struct sr_kretprobe *kretprobe;	/* or NULL */
	bool is_armed;
};

struct sr_functions {
	/* The event path reads these, which are fixed before it is armed. */
	struct sr_source source;
	u8 how;				/* SR_HOW_* */
	u8 without;			/* the SR_CONFIG_*_STACKS that its events do not get */
	u16 depth;			/* the most that is recorded behind a gate */
	unsigned long interrupt_exit;	/* the site of irq_exit_rcu(), if it has that as a callee */
	struct sr_values values;
	struct sr_hooks *hooks;

	struct list_head node;
	struct trace_event_file *filters[2];	/* that it pins, or NULL */
	u32 count, present;
	struct sr_hooked *hooked;
	const struct module *gone_with;	/* the one that took the last of them, or NULL */
};

#define sr_for_each_hooked(each, functions) \
	for (struct sr_hooked *each = (functions)->hooked; \
	     each < (functions)->hooked + (functions)->count; each++)

/* How many hooked calls a thread or an interrupt is in, from its root on; and where that is. */
struct sr_gate {
	u16 depth;
	u16 position;
};

/* Only this CPU uses these, but for @was_answered. See watchdog.c. */
struct sr_hooks_cpu {
	int countdown;
	struct sr_gate gates[SR_CONTEXT_NMI + 1];	/* the first is the idle task's */
	bool was_answered;
	u32 hits;			/* since @asked */
	u64 asked;			/* when, or 0 if a task has been seen to run since */
	u64 last_asked;
	struct irq_work ask;
	struct work_struct answer;
};

/* What all function sources of a session share. Those with SR_HOW_STEADY share a second. */
struct sr_hooks {
	/* The event path reads these. */
	bool is_off;
	bool is_steady;
	struct sr_hooks_cpu __percpu *cpus;
	struct sr_gate *gates;		/* by thread; NULL until a source needs them */
	struct sr_session *session;

	struct irq_work starve;
	struct work_struct disarm;

	/* These are under sr_hooks_lock. */
	struct list_head node;
	struct list_head sources;
	struct list_head batches;
	u32 users;
	bool has_ended;
	bool is_stuck;			/* a batch could not be unhooked, so this is never freed */
};

/* One source's part in one function, in a batch's hash table. */
struct sr_site {
	unsigned long address;		/* 0 once its module has gone */
	const struct sr_functions *source;
	const struct sr_site *also;	/* another source's in the same function, or NULL */
	const struct sr_site *next;	/* in its bucket: the first of another function */
};

#define SR_EAGER_BITS 4096

/* Functions that were armed together. Only the addresses in its table change after that. */
struct sr_batch {
	const struct sr_site **buckets;
	u32 mask;
	u32 serial;			/* tells it from one that had its address */
	struct sr_hooks *hooks;
	union {
		struct ftrace_ops ops;
		struct fprobe fprobe;
	};

	/* These are fprobe.c's. */
	struct sr_gate *gates;		/* those of @hooks, or NULL */
	DECLARE_BITMAP(eager, SR_EAGER_BITS);	/* hooks that may have work with the gate closed */
	/* These are rests.c's. */
	struct irq_work resume;
	struct hlist_node hotplug[2];

	const struct sr_batch_ops *kind;
	struct list_head node;
	u32 count;
	struct sr_site sites[];
};

/**
 * struct sr_batch_ops - one way to hook a batch
 * @hook: hooks these addresses, which are at least one and all different
 * @forget: takes some of them out, but not all
 * @unhook: stops it, and waits for its handlers
 * @missed: returns how many calls it has missed
 */
struct sr_batch_ops {
	int (*hook)(struct sr_batch *batch, unsigned long *addresses, u32 count);
	void (*forget)(struct sr_batch *batch, unsigned long *addresses, u32 count);
	int (*unhook)(struct sr_batch *batch);
	u64 (*missed)(const struct sr_batch *batch);
};

extern const struct sr_batch_ops sr_entries_ops, sr_fprobe_ops;
extern struct mutex sr_hooks_lock;
extern struct list_head sr_all_hooks;

/* sites.c. These run under sr_hooks_lock. */
int sr_hooked_place(struct sr_functions *source, struct sr_hooked *hooked, unsigned long address,
		    unsigned long site);
void sr_hooked_remove(struct sr_functions *source, struct sr_hooked *hooked);
bool sr_site_exists(unsigned long site);

/* batch.c. So do these. */
int sr_batches_arm(struct sr_hooks *hooks);
void sr_batches_forget(struct sr_hooks *hooks, const struct module *module, bool only_init);
void sr_batches_remove(struct sr_hooks *hooks);

/* kretprobe.c. So do these. A kretprobe that is removed goes on firing until the flush. */
int sr_kretprobe_create(struct sr_functions *source, struct sr_hooked *hooked,
			unsigned long address);
int sr_kretprobe_arm(struct sr_kretprobe *kretprobe);
u64 sr_kretprobe_missed(const struct sr_kretprobe *kretprobe);
void sr_kretprobe_remove(struct sr_kretprobe *kretprobe);
void sr_kretprobes_flush(void);

/* each.c */
bool sr_values_fit_each(const struct sr_values *values);

/* rests.c */
#if SR_FPROBE && defined(SR_HAVE_FPROBE_POOL)
int sr_fprobe_rests_init(void);
void sr_fprobe_rests_exit(void);
void sr_fprobe_rests_begin(struct sr_batch *batch);
void sr_fprobe_rests_end(struct sr_batch *batch);
void sr_fprobe_rest_in_nmi(struct sr_batch *batch);
#else
static inline int sr_fprobe_rests_init(void) { return 0; }
static inline void sr_fprobe_rests_exit(void) { }
static inline void sr_fprobe_rests_begin(struct sr_batch *batch) { }
static inline void sr_fprobe_rests_end(struct sr_batch *batch) { }
static inline void sr_fprobe_rest_in_nmi(struct sr_batch *batch) { }
#endif

/* hooks.c */
int sr_hooks_join(struct sr_functions *source);
void sr_hooks_leave(struct sr_functions *source);
void sr_hooks_put(struct sr_hooks *hooks);
int sr_hooks_arm(struct sr_hooks *hooks);

/* watchdog.c */
void sr_watchdog_init(struct sr_hooks *hooks);
void sr_watchdog_look(struct sr_hooks *hooks);
void sr_watchdog_destroy(struct sr_hooks *hooks);

/* Says whether a function still waits for a batch to hook it. */
static inline bool sr_is_pending(const struct sr_hooked *hooked)
{
	return hooked->site && !hooked->is_armed && !hooked->kretprobe;
}

static inline bool sr_is_going(unsigned long address, const struct module *module, bool only_init)
{
	return only_init ? within_module_init(address, module) : within_module(address, module);
}

static __always_inline const struct sr_site **sr_bucket(const struct sr_batch *batch,
							unsigned long address)
{
	/* Functions lie evenly enough for a hash to add nothing. */
	return batch->buckets + (address >> 4 & batch->mask);
}

/* Returns the first site that has @address, or NULL. Any context. */
static __always_inline const struct sr_site *sr_site_at(const struct sr_batch *batch,
							unsigned long address)
{
	const struct sr_site *site = *sr_bucket(batch, address);

	while (likely(site) && unlikely(READ_ONCE(site->address) != address))
		site = site->next;
	return site;
}

/*
 * With IBT, a hook comes after the function's ENDBR if that has one. Every site is then four bytes
 * into its function, which is within the hook either way.
 */
#define SR_SITE_SLACK (IS_ENABLED(CONFIG_X86_KERNEL_IBT) ? 4 : 0)

static __always_inline const struct sr_site *sr_site_of_hook(const struct sr_batch *batch,
							     unsigned long hook)
{
	const struct sr_site *site = sr_site_at(batch, hook);

	return !SR_SITE_SLACK || likely(site) ? site : sr_site_at(batch, hook + SR_SITE_SLACK);
}

#endif
