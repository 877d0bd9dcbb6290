// SPDX-License-Identifier: GPL-2.0-only
/* Hooks the places of one kind of links. causes.h has the outline. */
#include <linux/capability.h>
#include <linux/security.h>

#include "context/kernel/hooked.h"
#include "sources/causes/causes.h"
#include "sources/sources.h"

/* A completion may sleep, so there can be more of them than there are CPUs. */
#define SR_RETURNS_PER_CPU 16

struct sr_hooked_place {
	const struct sr_link_place *place;
	struct sr_linker *linker;
	struct tracepoint *tracepoint;
	union {
		struct sr_text dispatcher;
		struct ftrace_ops ops;
		struct kretprobe kretprobe;
	};
};

struct sr_linker {
	struct sr_source source;
	const struct sr_link_kind *kind;
	bool is_hooked;			/* in all of its places, so every beginning has an end */
	u32 count;			/* of @places that are */
	struct sr_hooked_place places[SR_PLACES_MAX];
};

#define sr_linker_of(pointer) container_of(pointer, struct sr_linker, source)

static __always_inline struct sr_passage sr_passage_of(const struct sr_hooked_place *hooked,
						       void *object, const struct sr_origin *origin)
{
	const struct sr_source *source = &hooked->linker->source;

	return (struct sr_passage) {
		.source = source,
		.links = source->session->target.links,
		.object = object,
		.origin = origin,
	};
}

static __always_inline void sr_pass(const struct sr_hooked_place *hooked, void *object,
				    const struct sr_origin *origin)
{
	const struct sr_passage passage = sr_passage_of(hooked, object, origin);

	if (likely(READ_ONCE(hooked->linker->is_hooked)))
		hooked->place->pass(&passage);
}

/* It reads no argument that its tracepoint lacks. */
static void sr_tracepoint_hook(void *data, void *first, void *second, void *third)
{
	const struct sr_hooked_place *hooked = data;
	const struct sr_origin origin = {
		.ip = _RET_IP_,
		.frame = __builtin_frame_address(0),
		.dispatcher = &hooked->dispatcher,
	};

	preempt_disable_notrace();
	sr_pass(hooked, hooked->place->argument ? third : first, &origin);
	preempt_enable_notrace();
}

static void sr_function_hook(unsigned long hook, unsigned long caller, struct ftrace_ops *ops,
			     struct ftrace_regs *regs)
{
	const struct sr_hooked_place *hooked = container_of(ops, struct sr_hooked_place, ops);
	unsigned long sp = sr_ftrace_sp(regs), bp = sr_ftrace_bp(regs);
	u64 arguments[SR_ARGUMENTS];
	struct sr_made_frame frame;
	struct sr_origin origin;
	void *object;

	preempt_disable_notrace();
	sr_copy_arguments(arguments, regs);
	object = (void *)arguments[hooked->place->argument];
	if (hooked->place->queues) {
		origin = sr_make_origin(&frame, hook + MCOUNT_INSN_SIZE, sp, bp,
					sr_true_caller(caller, sp, bp));
		sr_pass(hooked, object, &origin);
	} else {
		sr_pass(hooked, object, NULL);
	}
	preempt_enable_notrace();
}

#ifdef CONFIG_KRETPROBES
/* Returns NULL once it is being unhooked. */
static const struct sr_hooked_place *sr_place_of(struct kretprobe_instance *call)
{
	struct kretprobe *kretprobe = get_kretprobe(call);

	return kretprobe ? container_of(kretprobe, struct sr_hooked_place, kretprobe) : NULL;
}

static int sr_entry_hook(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const struct sr_hooked_place *hooked = sr_place_of(call);
	struct sr_passage passage;

	if (!hooked || !READ_ONCE(hooked->linker->is_hooked))
		return 1;
	passage = sr_passage_of(hooked, (void *)regs_get_kernel_argument(regs, 0), NULL);
	return !hooked->place->enter(&passage);
}

static int sr_return_hook(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const struct sr_hooked_place *hooked = sr_place_of(call);
	struct sr_passage passage;

	if (!hooked)
		return 0;
	passage = sr_passage_of(hooked, NULL, NULL);
	hooked->place->leave(&passage);
	return 0;
}

static int sr_attach_return(struct sr_hooked_place *hooked)
{
	int err;

	hooked->kretprobe = (struct kretprobe) {
		.kp.symbol_name = hooked->place->function_name,
		.entry_handler = sr_entry_hook,
		.handler = sr_return_hook,
		.maxactive = SR_RETURNS_PER_CPU * num_possible_cpus(),
	};
	err = register_kretprobe(&hooked->kretprobe);
	/* x86 would run a breakpoint's handler as an NMI, and so in another context. */
	if (err || !IS_ENABLED(CONFIG_X86) || kprobe_ftrace(&hooked->kretprobe.kp))
		return err;
	unregister_kretprobe(&hooked->kretprobe);
	return -EOPNOTSUPP;
}
#else
static int sr_attach_return(struct sr_hooked_place *hooked)
{
	return -EOPNOTSUPP;
}
#endif

static int sr_attach_function(struct sr_hooked_place *hooked)
{
	const struct sr_link_place *place = hooked->place;
	char name[48];
	int err;

	hooked->ops.func = sr_function_hook;
	hooked->ops.flags = SR_FTRACE_SAVE_ARGUMENTS | FTRACE_OPS_FL_PERMANENT;
	if (place->function)
		err = ftrace_set_filter_ip(&hooked->ops, (unsigned long)place->function, 0, 0);
	else
		err = ftrace_set_filter(&hooked->ops, name,
					strscpy(name, place->function_name, sizeof(name)), 0);
	err = err ?: register_ftrace_function(&hooked->ops);
	if (err)
		ftrace_free_filter(&hooked->ops);
	return err;
}

static void sr_match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct sr_hooked_place *hooked = data;

	if (!strcmp(tracepoint->name, hooked->place->tracepoint))
		hooked->tracepoint = tracepoint;
}

static int sr_attach_tracepoint(struct sr_hooked_place *hooked)
{
	for_each_kernel_tracepoint(sr_match_tracepoint, hooked);
	if (!hooked->tracepoint || !SR_PLAIN_PROBES)
		return -EOPNOTSUPP;
	return sr_find_dispatcher(hooked->tracepoint, &hooked->dispatcher) ?:
	       tracepoint_probe_register_prio(hooked->tracepoint, sr_tracepoint_hook, hooked,
					      TRACEPOINT_DEFAULT_PRIO + hooked->place->priority);
}

static int sr_attach_place(struct sr_hooked_place *hooked)
{
	if (hooked->place->tracepoint)
		return sr_attach_tracepoint(hooked);
	return hooked->place->enter ? sr_attach_return(hooked) : sr_attach_function(hooked);
}

static void sr_linker_detach(struct sr_source *source)
{
	struct sr_linker *linker = sr_linker_of(source);

	while (linker->count) {
		struct sr_hooked_place *hooked = linker->places + --linker->count;

		if (hooked->tracepoint) {
			tracepoint_probe_unregister(hooked->tracepoint, sr_tracepoint_hook, hooked);
		} else if (hooked->place->enter) {
			unregister_kretprobe(&hooked->kretprobe);
		} else {
			unregister_ftrace_function(&hooked->ops);
			ftrace_free_filter(&hooked->ops);
		}
	}
}

static int sr_linker_attach(struct sr_source *source)
{
	struct sr_linker *linker = sr_linker_of(source);

	for (const struct sr_link_place *place = linker->kind->places;
	     linker->count < SR_PLACES_MAX && (place->pass || place->enter); place++) {
		struct sr_hooked_place *hooked = linker->places + linker->count;
		int err;

		hooked->place = place;
		hooked->linker = linker;
		err = sr_attach_place(hooked);
		if (err) {
			sr_linker_detach(source);
			tracepoint_synchronize_unregister();
			return err == -ENOMEM ? err : -EOPNOTSUPP;
		}
		linker->count++;
	}
	WRITE_ONCE(linker->is_hooked, true);
	return 0;
}

static bool sr_linker_takes(const struct sr_add_event *request, const struct trace_event_call *call)
{
	return request->flags & SR_ADD_LINKS;
}

static int sr_linker_create(struct sr_source *source, const struct sr_add_event *request,
			    struct trace_event_file *file)
{
	struct sr_linker *linker = sr_linker_of(source);

	if (request->flags & ~(SR_ADD_LINKS | SR_ADD_ALL_CPUS) || request->address ||
	    request->how || request->subject || *request->filter || !source->session->target.links)
		return -EINVAL;
	if (!capable(CAP_SYS_ADMIN))
		return -EACCES;
	if (security_locked_down(LOCKDOWN_KPROBES))
		return -EPERM;
	linker->kind = sr_link_kind_find(request->name);
	source->identity = linker->kind;
	return linker->kind ? 0 : -ENOENT;
}

static void sr_linker_destroy(struct sr_source *source)
{
}

static void sr_linker_describe(const struct sr_source *source, struct sr_source_info *info)
{
	info->flags |= SR_SOURCE_LINKS;
}

const struct sr_source_ops sr_linker_ops = {
	.size = sizeof(struct sr_linker),
	.takes = sr_linker_takes,
	.create = sr_linker_create,
	.attach = sr_linker_attach,
	.detach = sr_linker_detach,
	.destroy = sr_linker_destroy,
	.describe = sr_linker_describe,
};
