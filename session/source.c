// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bpf.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "event/pairs.h"
#include "history/history.h"
#include "session/modules.h"
#include "session/source.h"
#include "sources/native/native.h"

#define SR_ADD_FREEZES (SR_ADD_FREEZE | SR_ADD_ONLY_FREEZE)
#define SR_PERF_EVENTS_UNHURRIED 16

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

/* Once it has had one, an event keeps an array of them, which may be empty again. */
static bool sr_has_bpf_program(const struct trace_event_call *call)
{
	const struct bpf_prog_array *programs;
	bool found;

	rcu_read_lock();
	programs = rcu_dereference(call->prog_array);
	found = programs && READ_ONCE(programs->items[0].prog);
	rcu_read_unlock();
	return found;
}

static void sr_source_choose_hook(struct sr_source *source, bool only_perf)
{
	const struct trace_event_call *call = source->file->event_call;

	if (only_perf || call->flags & TRACE_EVENT_FL_DYNAMIC)
		return;
	if (!(call->flags & TRACE_EVENT_FL_TRACEPOINT)) {
		source->hook = sr_syscall_is_native(call) ? SR_HOOK_NATIVE : SR_HOOK_PERF;
	} else if (SR_PLAIN_PROBES && !source->fields_max && !source->selective) {
		source->hook = SR_HOOK_PLAIN;
		source->probe = sr_plain_probe;
	} else {
		source->probe = sr_native_find(call);
		source->hook = source->probe ? SR_HOOK_NATIVE : SR_HOOK_PERF;
	}
}

static int sr_source_attach(struct sr_source *source)
{
	struct trace_event_call *call = source->file ? source->file->event_call : NULL;

	source->tracepoint = call && call->flags & TRACE_EVENT_FL_TRACEPOINT;
	source->kprobe = call && call->flags & TRACE_EVENT_FL_KPROBE;
	/* Synthetic events and user_events only pose as tracepoints: they have no dispatcher or fixed fields. */
	if (source->tracepoint && call->flags & TRACE_EVENT_FL_DYNAMIC)
		return -EOPNOTSUPP;
	/* An event probe takes a perf counter and never fires it. */
	if (call && call->flags & TRACE_EVENT_FL_EPROBE)
		return -EOPNOTSUPP;
	if (source->tracepoint) {
		int err = sr_source_find_dispatcher(source, call->tp);

		if (err)
			return err;
		source->page_fault = !strcmp(call->tp->name, "page_fault_kernel");
		source->selective |= source->page_fault;
		if (source->fields_max)
			source->fields_max = sr_fields_size(call);
	}
	if (source->hook == SR_HOOK_PERF)
		return sr_counters_attach(source);
	if (source->hook == SR_HOOK_NATIVE && !sr_source_is_on_all_cpus(source) &&
	    !cpumask_intersects(&source->session->target.cpus, cpu_online_mask))
		return -ENXIO;
	return source->probe ? tracepoint_probe_register(call->tp, source->probe, source) : sr_syscall_attach(source);
}

static void sr_source_detach(struct sr_source *source)
{
	if (source->hook == SR_HOOK_PERF)
		sr_counters_detach(source);
	else if (source->probe)
		tracepoint_probe_unregister(source->file->event_call->tp, source->probe, source);
	else
		sr_syscall_detach(source);
}

/* Once it is detached, and none of its probes is running. */
static void sr_source_let_go(struct sr_source *source)
{
	struct trace_event_file **files[] = { &source->file, &source->filter, &source->freeze_filter };

	for (int i = 0; i < ARRAY_SIZE(files); i++) {
		if (*files[i]) {
			sr_module_retake(source->unpinned);
			trace_put_event_file(*files[i]);
			*files[i] = NULL;
		}
	}
	source->unpinned = NULL;
	kfree(source->counters);
	source->counters = NULL;
}

static void sr_source_free(struct sr_source *source)
{
	sr_source_let_go(source);
	kfree(source->roles);
	kfree(source);
}

static int sr_source_check(const struct sr_session *session, const struct sr_source *source)
{
	const struct sr_source *other;

	lockdep_assert_held(&session->lock);
	if (session->ended)
		return -ENODEV;
	list_for_each_entry(other, &session->sources, node) {
		if (source->file ? other->file == source->file : source->hz && other->hz)
			return -EEXIST;
	}
	return session->source_count < SR_SOURCES_MAX ? 0 : -ENOSPC;
}

static void sr_source_tell(const struct sr_source *source, struct sr_source_info *info)
{
	struct trace_event_call *call = source->file ? source->file->event_call : NULL;

	*info = (struct sr_source_info) { .source = source->id, .hz = source->hz };
	strscpy(info->label, source->label, sizeof(info->label));
	strscpy(info->purpose, source->purpose, sizeof(info->purpose));
	info->flags = (source->address ? SR_SOURCE_WATCHPOINT : 0) | (source->is_gone ? SR_SOURCE_GONE : 0) |
		      (source->fields_max ? SR_SOURCE_FIELDS : 0) |
		      (source->at_entry ? SR_SOURCE_AT_ENTRY : 0);
	if (!call)
		return;
	strscpy(info->system, call->class->system, sizeof(info->system));
	strscpy(info->name, trace_event_name(call), sizeof(info->name));
	info->flags |= (source->hook == SR_HOOK_NATIVE ? SR_SOURCE_NATIVE : source->hook == SR_HOOK_PLAIN ? SR_SOURCE_PLAIN : 0) |
		       (source->counters && sr_has_bpf_program(call) ? SR_SOURCE_HIDDEN : 0);
}

/* Before it can fire. If it then fails, the next to have its number replaces the notes. */
static noinline_for_stack int sr_source_note(const struct sr_source *source)
{
	struct sr_source_info info;

	sr_source_tell(source, &info);
	return sr_notes_add(source->session->history, SR_NOTE_SOURCE, source->id, &info, sizeof(info)) ?:
	       source->file ? sr_format_note(source) : 0;
}

/* Returns the source's number, or frees it. */
static int sr_source_install(struct sr_session *session, struct sr_source *source)
{
	int result;

	mutex_lock(&session->lock);
	source->session = session;
	source->id = session->source_count;
	result = sr_source_check(session, source) ?: session->history ? sr_source_note(source) : 0;
	if (!result) {
		result = sr_source_attach(source);
		/* In a running session, even a failed source may have left records. */
		session->source_count += !result || session->active;
	}
	if (!result) {
		list_add_tail_rcu(&source->node, &session->sources);
		result = source->id;
	}
	mutex_unlock(&session->lock);

	if (result < 0)
		sr_source_free(source);
	return result;
}

/* Finds and pins the event in a tracefs instance, or at the top for NULL. */
static int sr_get_event(struct trace_event_file **result, const char *instance, const struct sr_add_event *request)
{
	struct trace_event_file *file;

	if (instance && !*instance)
		return 0;
	file = trace_get_event_file(instance, request->system, request->name);
	if (IS_ERR(file))
		return PTR_ERR(file) == -EINVAL ? -ENOENT : PTR_ERR(file);
	*result = file;
	return 0;
}

static int sr_source_get_event(struct sr_source *source, const struct sr_session *session, const struct sr_add_event *request)
{
	const struct trace_event_call *call;
	struct module *module;
	int err = sr_get_event(&source->file, NULL, request) ?:
		  sr_get_event(&source->filter, request->filter, request) ?:
		  sr_get_event(&source->freeze_filter, request->freeze_filter, request);

	if (err)
		return err;
	call = source->file->event_call;
	module = call->flags & TRACE_EVENT_FL_DYNAMIC ? NULL : call->module;
	if (!sr_module_may_be_traced(session, module))
		return -EBUSY;
	if (session->flags & SR_CONFIG_AWAIT_MODULES) {
		source->unpinned = module;
		for (int files = 1 + !!source->filter + !!source->freeze_filter; files; files--)
			module_put(module);
	}
	if ((request->flags & SR_ADD_AT_ENTRY && !(call->flags & (TRACE_EVENT_FL_UPROBE | TRACE_EVENT_FL_KPROBE))) ||
	    (request->flags & SR_ADD_EACH && !(call->flags & TRACE_EVENT_FL_KPROBE)) || request->flags & SR_ADD_READS || request->length)
		return -EINVAL;
	source->type = call->event.type;
	return request->flags & SR_ADD_EACH && !capable(CAP_SYS_ADMIN) ? -EACCES : 0;
}

#define sr_is_terminated(text) (strnlen(text, sizeof(text)) < sizeof(text))

static bool sr_makes_sense(const struct sr_session *session, const struct sr_add_event *request)
{
	u32 freeze = request->flags & SR_ADD_FREEZES;

	if (freeze ? !session->history || freeze == SR_ADD_FREEZES :
		     *request->freeze_filter || request->flags & SR_ADD_ANYWHERE)
		return false;
	return !(request->flags & ~(SR_ADD_NO_FIELDS | SR_ADD_FREEZES | SR_ADD_AT_ENTRY | SR_ADD_ANYWHERE |
				    SR_ADD_PERF | SR_ADD_ONLY_ASK | SR_ADD_NO_STACKS | SR_ADD_EVERYONE | SR_ADD_EACH | SR_ADD_ROLES |
				    SR_ADD_READS | SR_ADD_OWN_USER_STACK)) &&
	       !(freeze == SR_ADD_ONLY_FREEZE && *request->filter) && !request->reserved &&
	       request->subject % sizeof(pid_t) == 0 && request->subject <= U16_MAX &&
	       sr_is_terminated(request->system) && sr_is_terminated(request->name) &&
	       sr_is_terminated(request->label) && sr_is_terminated(request->filter) &&
	       sr_is_terminated(request->freeze_filter) && sr_is_terminated(request->purpose);
}

static int sr_source_create(struct sr_session *session, const struct sr_add_event *request)
{
	struct sr_source *source = kzalloc(sizeof(*source), GFP_KERNEL);
	int err;

	if (!source)
		return -ENOMEM;
	err = request->address ? sr_watchpoint_init(source, request) : sr_source_get_event(source, session, request);
	if (!err && request->flags & SR_ADD_ROLES) {
		source->roles = kzalloc(sizeof(*source->roles), GFP_KERNEL);
		err = source->roles ? 0 : -ENOMEM;
	}
	if (err) {
		sr_source_free(source);
		return err;
	}
	source->fields_max = request->flags & SR_ADD_NO_FIELDS ? 0 : U32_MAX;
	source->freeze = request->flags & SR_ADD_FREEZES;
	source->at_entry = request->flags & SR_ADD_AT_ENTRY;
	source->anywhere = request->flags & SR_ADD_ANYWHERE;
	source->subject = request->subject;
	source->everyone = request->flags & SR_ADD_EVERYONE;
	source->each = request->flags & SR_ADD_EACH;
	source->own_user_stack = request->flags & SR_ADD_OWN_USER_STACK;
	source->without = request->flags & SR_ADD_NO_STACKS ? SR_CONFIG_KERNEL_STACKS | SR_CONFIG_USER_STACKS : 0;
	source->selective = source->filter || source->freeze || source->subject || source->everyone || source->each ||
			    source->own_user_stack || source->without || source->roles;
	strscpy(source->purpose, request->purpose, sizeof(source->purpose));
	if (source->file)
		sr_source_choose_hook(source, request->flags & SR_ADD_PERF);
	if (request->flags & SR_ADD_ONLY_ASK) {
		err = source->hook;
		sr_source_free(source);
		return err;
	}
	if (!strscpy(source->label, request->label, sizeof(source->label)))
		snprintf(source->label, sizeof(source->label), "%s:%s", request->system,
			 request->name);
	return sr_source_install(session, source);
}

int sr_source_add(struct sr_session *session, const struct sr_add_event *request)
{
	int result;

	if (!sr_makes_sense(session, request))
		return -EINVAL;
	mutex_lock(&sr_modules_lock);
	result = sr_source_create(session, request);
	mutex_unlock(&sr_modules_lock);
	return result;
}

int sr_source_add_timer(struct sr_session *session, const struct sr_add_timer *request)
{
	struct sr_source *source;

	if (!request->hz || request->hz > SR_TIMER_HZ_MAX)
		return -ERANGE;
	source = kzalloc(sizeof(*source), GFP_KERNEL);
	if (!source)
		return -ENOMEM;
	source->hz = request->hz;
	strscpy(source->label, "cpu-clock", sizeof(source->label));
	return sr_source_install(session, source);
}

/* Under the session's lock, or in a panic. */
struct sr_source *sr_source_find(struct sr_session *session, u32 id)
{
	struct sr_source *source;

	list_for_each_entry(source, &session->sources, node) {
		if (source->id == id)
			return source;
	}
	return NULL;
}

int sr_source_add_role(struct sr_session *session, const struct sr_role *role)
{
	struct sr_source *source;
	int err;

	mutex_lock(&session->lock);
	source = sr_source_find(session, role->source);
	err = source && source->roles ? sr_pairs_add_role(source, role) : -ENOENT;
	mutex_unlock(&session->lock);
	return err;
}

int sr_source_describe(struct sr_session *session, struct sr_source_info *info)
{
	const struct sr_source *source;
	bool numbered;

	mutex_lock(&session->lock);
	source = sr_source_find(session, info->source);
	/* One that failed in a running session has used up its number. Readers stop at the first ENOENT. */
	numbered = source || (info->source < session->source_count && !session->ended);
	if (source)
		sr_source_tell(source, info);
	else if (numbered)
		*info = (struct sr_source_info) { .source = info->source, .label = "[not attached]" };
	mutex_unlock(&session->lock);
	return numbered ? 0 : -ENOENT;
}

/* Gives every source a live counter on every online CPU. */
void sr_sources_revive(struct sr_session *session)
{
	struct sr_source *source;

	mutex_lock(&session->lock);
	list_for_each_entry(source, &session->sources, node) {
		if (source->counters)
			sr_counters_revive(source);
	}
	mutex_unlock(&session->lock);
}

static bool sr_source_is_of(const struct sr_source *source, const struct module *module, bool only_init)
{
	if (source->address)
		return only_init ? within_module_init(source->address, module) : within_module(source->address, module);
	return !only_init && source->unpinned == module;
}

/* Those of @module, or all for NULL. */
static void sr_sources_detach(struct sr_session *session, const struct module *module, bool only_init)
{
	unsigned int count = 0, perf_events = 0;
	struct sr_source *source;
	bool hurry;

	lockdep_assert_held(&session->lock);
	list_for_each_entry(source, &session->sources, node) {
		if (source->is_gone || (module && !sr_source_is_of(source, module, only_init)))
			continue;
		count++;
		perf_events += source->file && source->hook == SR_HOOK_PERF;
	}
	if (module && !count)
		return;
	/*
	 * perf waits for a grace period for each event, under event_mutex, so the waits cannot
	 * overlap: a thousand events hold up all tracing for most of a minute. Expediting
	 * interrupts every CPU instead, so it is kept for such sessions. Our own probes share
	 * one grace period, and need no hurry.
	 */
	hurry = perf_events > SR_PERF_EVENTS_UNHURRIED;
	if (hurry)
		rcu_expedite_gp();
	list_for_each_entry(source, &session->sources, node) {
		if (!source->is_gone && (!module || sr_source_is_of(source, module, only_init))) {
			sr_source_detach(source);
			source->is_gone = true;
		}
	}
	tracepoint_synchronize_unregister();
	/* Markers hold only preemption off, and newer kernels' tracepoints use SRCU. */
	synchronize_rcu();
	if (hurry)
		rcu_unexpedite_gp();
}

/* They keep their numbers and labels. */
static void sr_sources_drop(struct sr_session *session, const struct module *module, bool only_init)
{
	struct sr_source *source;

	mutex_lock(&session->lock);
	sr_sources_detach(session, module, only_init);
	list_for_each_entry(source, &session->sources, node) {
		if (source->is_gone)
			sr_source_let_go(source);
	}
	mutex_unlock(&session->lock);
}

/* Detaches and frees them all. Afterwards, no probe of any kind is running for @session. */
void sr_sources_remove(struct sr_session *session)
{
	struct sr_source *source, *next;

	mutex_lock(&session->lock);
	sr_sources_detach(session, NULL, false);
	list_for_each_entry_safe(source, next, &session->sources, node)
		sr_source_free(source);
	INIT_LIST_HEAD(&session->sources);
	kfree(session->syscalls);
	session->syscalls = NULL;
	mutex_unlock(&session->lock);
}

int sr_source_init(void)
{
	int err = sr_scratch_init();

	if (err)
		return err;
	sr_cache_offsets_learn();
	err = sr_modules_init(sr_sources_drop);
	if (err)
		sr_scratch_exit();
	return err;
}

void sr_source_exit(void)
{
	sr_modules_exit();
	sr_scratch_exit();
}
