// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "context/compat.h"
#include "session/cpu.h"
#include "session/source.h"

/* A counter dies with its CPU, and does not come back with it. */
static int sr_counter_revive(struct sr_source *source, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = source->file->event_call->event.type,
		.sample_period = 1,
		/* Without PERIOD, an event that counts N would call us N times. */
		.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD,
		.pinned = 1,
	};
	struct perf_event *old = source->counters[cpu], *new;

	if (old && READ_ONCE(old->attach_state) & PERF_ATTACH_CONTEXT)
		return 0;
	new = perf_event_create_kernel_counter(&attr, cpu, NULL, sr_counter_probe, source);
	if (IS_ERR(new))
		return PTR_ERR(new);
	source->counters[cpu] = new;
	/* Only now: dropping an event's last counter would wait for the hotplug lock. */
	if (old)
		perf_event_release_kernel(old);
	return 0;
}

static void sr_source_detach(struct sr_source *source)
{
	unsigned int cpu;

	if (!source->counters) {
		tracepoint_probe_unregister(source->file->event_call->tp, sr_plain_probe, source);
		return;
	}
	for_each_possible_cpu(cpu) {
		if (source->counters[cpu])
			perf_event_release_kernel(source->counters[cpu]);
	}
}

static int sr_counters_attach(struct sr_source *source)
{
	int result = -ENODEV;
	unsigned int cpu;

	source->counters = kcalloc(nr_cpu_ids, sizeof(*source->counters), GFP_KERNEL);
	if (!source->counters)
		return -ENOMEM;

	/* perf takes the hotplug lock inside its own, so CPUs may come and go meanwhile. */
	for_each_online_cpu(cpu) {
		int err = sr_counter_revive(source, cpu);

		if (err == -ENODEV)
			continue;
		result = err;
		if (err)
			break;
	}
	if (result) {
		sr_source_detach(source);
		tracepoint_synchronize_unregister();
	}
	/* The caller has had its permissions checked: this is the event's own refusal. */
	return result == -ENODEV || result == -EPERM || result == -EINVAL ? -EOPNOTSUPP : result;
}

static int sr_source_find_dispatcher(struct sr_source *source, const struct tracepoint *tracepoint)
{
	struct sr_symbol symbol = { .address = (unsigned long)tracepoint->iterator };
	int err = sr_symbol_find(&symbol);

	source->dispatcher = (struct sr_text) { symbol.start, symbol.length };
	return err;
}

/*
 * Where a static event's last field ends, so that the padding after it stays out
 * of the ring. With a dynamic array, only each event's own size can tell.
 */
static u32 sr_fields_size(const struct trace_event_call *call)
{
	u32 end = sizeof(struct trace_entry);

	for (const struct trace_event_fields *field = call->class->fields_array; field->type; field++) {
		if (field->type == TRACE_FUNCTION_TYPE ||
		    strstr(field->type, "_loc ") || !field->size)
			return U32_MAX;
		end = ALIGN(end, field->align) + field->size;
	}
	return ALIGN(end, SR_RECORD_UNIT) - SR_FIELDS_OFFSET;
}

static int sr_source_attach(struct sr_source *source)
{
	struct trace_event_call *call = source->file->event_call;

	source->tracepoint = call->flags & TRACE_EVENT_FL_TRACEPOINT;
	source->kprobe = call->flags & TRACE_EVENT_FL_KPROBE;
	if (source->tracepoint) {
		int err = sr_source_find_dispatcher(source, call->tp);

		if (err)
			return err;
		source->page_fault = !strcmp(call->tp->name, "page_fault_kernel");
		if (source->fields_max)
			source->fields_max = sr_fields_size(call);
		else if (SR_PLAIN_PROBES)
			return tracepoint_probe_register(call->tp, sr_plain_probe, source);
	}
	return sr_counters_attach(source);
}

static void sr_source_free(struct sr_source *source)
{
	trace_put_event_file(source->file);
	kfree(source->counters);
	kfree(source);
}

static int sr_source_check(const struct sr_session *session, const struct trace_event_file *file)
{
	const struct sr_source *other;

	list_for_each_entry(other, &session->sources, node) {
		if (other->file == file)
			return -EEXIST;
	}
	return session->source_count < SR_SOURCES_MAX ? 0 : -ENOSPC;
}

/* Returns the new source's number. */
int sr_source_add(struct sr_session *session, const struct sr_add_event *request)
{
	struct trace_event_file *file;
	struct sr_source *source;
	int result;

	if (request->flags & ~SR_ADD_NO_FIELDS || request->system[SR_EVENT_NAME_SIZE - 1] ||
	    request->name[SR_EVENT_NAME_SIZE - 1])
		return -EINVAL;

	file = trace_get_event_file(NULL, request->system, request->name);
	if (IS_ERR(file))
		return PTR_ERR(file) == -EINVAL ? -ENOENT : PTR_ERR(file);
	source = kzalloc(sizeof(*source), GFP_KERNEL);
	if (!source) {
		trace_put_event_file(file);
		return -ENOMEM;
	}
	source->session = session;
	source->file = file;
	source->fields_max = request->flags & SR_ADD_NO_FIELDS ? 0 : U32_MAX;

	mutex_lock(&session->lock);
	source->id = session->source_count;
	result = sr_source_check(session, file);
	if (!result) {
		result = sr_source_attach(source);
		/* In a running session, even a failed source may have left records. */
		session->source_count += !result || session->active;
	}
	if (!result) {
		list_add_tail(&source->node, &session->sources);
		result = source->id;
	}
	mutex_unlock(&session->lock);

	if (result < 0)
		sr_source_free(source);
	return result;
}

/* Gives every source a live counter on every online CPU. */
void sr_sources_revive(struct sr_session *session)
{
	struct sr_source *source;
	unsigned int cpu;

	mutex_lock(&session->lock);
	list_for_each_entry(source, &session->sources, node) {
		for_each_online_cpu(cpu) {
			int err = source->counters ? sr_counter_revive(source, cpu) : 0;

			if (err && err != -ENODEV)
				atomic_inc(&sr_cpu_find(session, cpu)->attach_failures);
		}
	}
	mutex_unlock(&session->lock);
}

/* The caller waits for running probes before sr_sources_free(). */
void sr_sources_detach(struct sr_session *session)
{
	struct sr_source *source;

	list_for_each_entry(source, &session->sources, node)
		sr_source_detach(source);
}

void sr_sources_free(struct sr_session *session)
{
	struct sr_source *source, *next;

	list_for_each_entry_safe(source, next, &session->sources, node)
		sr_source_free(source);
}
