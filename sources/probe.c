// SPDX-License-Identifier: GPL-2.0-only
/* An event that perf delivers with real registers: a kprobe, a uprobe, or a system call. */
#include "compat/ftrace.h"
#include "event/event.h"
#include "sources/sources.h"
#include "sources/tracefs.h"

#define X86_INT3 0xcc
#define SR_EACH_VALUES 6

struct sr_probe {
	struct sr_tracefs tracefs;
	bool at_entry;			/* its function has no frame there */
	bool each;			/* SR_ADD_EACH */
	bool each_page;			/* SR_ADD_EACH_PAGE */
};

#define sr_probe_of(pointer) container_of(pointer, struct sr_probe, tracefs.counted.source)

static void sr_user_probe(struct perf_event *counter, struct perf_sample_data *sample,
			  struct pt_regs *regs)
{
	const struct sr_source *source = counter->overflow_handler_context;

	sr_event(&(struct sr_hit) {
		.source = source,
		.context = SR_CONTEXT_TASK,
		.fields = sample->raw->frag.data + SR_FIELDS_OFFSET,
		.size = sample->raw->frag.size - SR_FIELDS_OFFSET,
		.at_entry = sr_probe_of(source)->at_entry,
	});
	sr_counter_wipe(counter, sample);
}

/* The first field is the probe's address or, for a kretprobe, its function's. */
static unsigned long sr_kprobe_address(const void *record)
{
	return *(const unsigned long *)(record + SR_FIELDS_OFFSET);
}

/* On x86 a kprobe's ip is one past its address. A kretprobe's is where its function returns to. */
static unsigned long sr_kprobe_ip(const void *record, struct pt_regs *regs)
{
	unsigned long ip = instruction_pointer(regs);

	return ip - (ip - 1 == sr_kprobe_address(record));
}

static noinline void sr_kprobe_hit(const struct sr_source *source, const void *record, u32 size,
				   struct pt_regs *regs)
{
	unsigned long address = sr_kprobe_address(record), ip = sr_kprobe_ip(record, regs);
	const struct sr_origin origin = {
		.regs = regs,
		.ip = ip,
		.at_entry = sr_probe_of(source)->at_entry,
		.is_past = ip != address,
	};
	/* x86 runs the handler of a breakpoint as an NMI, but not that of a jump or of ftrace. */
	bool counts_as_nmi = IS_ENABLED(CONFIG_X86) && in_nmi() && ip == address &&
			     READ_ONCE(*(const u8 *)ip) == X86_INT3;
	u32 state = sr_trap_state(regs, counts_as_nmi);

	sr_event(&(struct sr_hit) {
		.source = source,
		.context = sr_state_context(state),
		.trap_state = state,
		.origin = &origin,
		.fields = record + SR_FIELDS_OFFSET,
		.size = size - SR_FIELDS_OFFSET,
	});
}

/* Makes a hit of each word of an array; see SR_ADD_EACH. */
static void sr_kprobe_hit_each(const struct sr_source *source, const void *record, u32 size,
			       struct pt_regs *regs)
{
	/* The common fields and one address come before the values, or two for a kretprobe. */
	u32 first = sr_kprobe_ip(record, regs) == sr_kprobe_address(record) ? 2 : 3;
	u64 copy[4 + SR_EACH_VALUES] = { }, *word = &copy[first + 1];
	struct sr_cpu *cpu = sr_this_cpu(source->session);
	const u64 *words;

	if (size < (first + 2) * sizeof(u64) || !sr_event_may_want(source))
		return;
	/*
	 * A filter would look for the rest beyond the copy. perf adds up to four bytes of padding.
	 */
	if (size > (first + SR_EACH_VALUES) * sizeof(u64) + sizeof(u32)) {
		sr_count_lost(cpu, &cpu->oversize);
		return;
	}
	memcpy(copy, record, size);
	words = (const u64 *)*word;
	if (!words && copy[first])
		sr_kprobe_hit(source, copy, size, regs);
	for (u64 i = 0; words && i < copy[first]; i++) {
		if (i == SR_EACH_MAX || copy_from_kernel_nofault(word, words + i, sizeof(*word))) {
			sr_count_lost(cpu, &cpu->oversize);
			break;
		}
		/* With a virtual memory map, this reads nothing. */
		if (sr_probe_of(source)->each_page && *word)
			*word = page_to_pfn((struct page *)*word);
		sr_kprobe_hit(source, copy, size, regs);
	}
}

static void sr_kprobe_probe(struct perf_event *counter, struct perf_sample_data *sample,
			    struct pt_regs *regs)
{
	const struct sr_source *source = counter->overflow_handler_context;
	const struct perf_raw_frag *raw = &sample->raw->frag;
	struct sr_recursion recursion = sr_recursion_use_up();

	if (unlikely(sr_probe_of(source)->each))
		sr_kprobe_hit_each(source, raw->data, raw->size, regs);
	else
		sr_kprobe_hit(source, raw->data, raw->size, regs);
	sr_counter_wipe(counter, sample);
	sr_recursion_give_back(recursion);
}

/* An event probe takes a perf counter and never fires it. */
static bool sr_probe_takes(const struct sr_add_event *request, const struct trace_event_call *call)
{
	return !(call->flags & (TRACE_EVENT_FL_TRACEPOINT | TRACE_EVENT_FL_EPROBE));
}

static int sr_probe_create(struct sr_source *source, const struct sr_add_event *request,
			   struct trace_event_file *file)
{
	bool is_kprobe = file->event_call->flags & TRACE_EVENT_FL_KPROBE;
	bool is_uprobe = file->event_call->flags & TRACE_EVENT_FL_UPROBE;
	u32 flags = (is_kprobe || is_uprobe ? SR_ADD_AT_ENTRY : 0) | (is_kprobe ? SR_ADD_EACH : 0) |
		    (is_kprobe && IS_ENABLED(CONFIG_SPARSEMEM_VMEMMAP) ? SR_ADD_EACH_PAGE : 0);
	bool has_user_regs = is_uprobe || !(file->event_call->flags & TRACE_EVENT_FL_DYNAMIC);
	struct sr_probe *probe = sr_probe_of(source);
	int err;

	err = sr_tracefs_create(source, request, file, flags,
				has_user_regs ? sr_user_probe : sr_kprobe_probe);
	if (err)
		return err;
	probe->at_entry = request->flags & SR_ADD_AT_ENTRY;
	probe->each = request->flags & SR_ADD_EACH;
	probe->each_page = request->flags & SR_ADD_EACH_PAGE;
	return probe->each && !capable(CAP_SYS_ADMIN) ? -EACCES : 0;
}

static int sr_probe_attach(struct sr_source *source)
{
	return sr_format_note(source) ?: sr_counters_attach(source);
}

static void sr_probe_describe(const struct sr_source *source, struct sr_source_info *info)
{
	sr_tracefs_describe(source, info);
	info->flags |= sr_probe_of(source)->at_entry ? SR_SOURCE_AT_ENTRY : 0;
}

const struct sr_source_ops sr_probe_ops = {
	.size = sizeof(struct sr_probe),
	.takes = sr_probe_takes,
	.create = sr_probe_create,
	.attach = sr_probe_attach,
	.detach = sr_counters_detach,
	.destroy = sr_tracefs_destroy,
	.cpu_online = sr_counters_cpu_online,
	.describe = sr_probe_describe,
};
