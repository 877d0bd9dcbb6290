// SPDX-License-Identifier: GPL-2.0-only
#include "tools/events/watchpoint.h"
#include "tools/kernel/module.h"
#include "tools/record/source.h"
#include "tools/trace/fields/fields.h"
#include "tools/trace/preset.h"

/* As tracefs would have it, so that a marker needs no code of its own anywhere else. */
static const char marker_layout[] =
	LAYOUT_HEAD("marker")
	"\tfield:char text[];\toffset:8;\tsize:0;\tsigned:0;\n\n"
	"print fmt: \"%s\", REC->text\n";

static const char hardware_layout[] =
	LAYOUT_HEAD("hardware")
	"\tfield:u64 period;\toffset:8;\tsize:8;\tsigned:0;\n\n"
	"print fmt: \"period=%llu\", REC->period\n";

static const char origin_layout[] =
	LAYOUT_HEAD("origin")
	"\tfield:void * function;\toffset:8;\tsize:8;\tsigned:0;\n"
	"\tfield:int error;\toffset:16;\tsize:4;\tsigned:1;\n"
	"\tfield:unsigned int uncertain;\toffset:20;\tsize:4;\tsigned:0;\n"
	"\tfield:char name[24];\toffset:24;\tsize:24;\tsigned:0;\n"
	"\tfield:unsigned int guess;\toffset:48;\tsize:4;\tsigned:0;\n\n"
	"print fmt: \"%ps returned %d %s%s%s\", REC->function, REC->error, REC->name, "
	"REC->uncertain ? \" (uncertain)\" : \"\", REC->guess ? \" (a guess)\" : \"\"\n";

static const char failure_layout[] =
	LAYOUT_HEAD("return")
	"\tfield:void * function;\toffset:8;\tsize:8;\tsigned:0;\n"
	"\tfield:u64 duration;\toffset:16;\tsize:8;\tsigned:0;\n"
	"\tfield:int error;\toffset:24;\tsize:4;\tsigned:1;\n"
	"\tfield:u16 depth;\toffset:28;\tsize:2;\tsigned:0;\n"
	"\tfield:u16 guess;\toffset:30;\tsize:2;\tsigned:0;\n"
	"\tfield:char name[24];\toffset:32;\tsize:24;\tsigned:0;\n"
	"\tfield:char arguments[];\toffset:56;\tsize:0;\tsigned:0;\n\n"
	"print fmt: \"%ps(%s) %s%s%s depth=%u\", REC->function, REC->arguments, "
	"REC->error ? \"failed with \" : \"succeeded\", REC->name, "
	"REC->guess ? \" (a guess)\" : \"\", REC->depth\n";

/* Its first two fields are named as sched_switch's. */
static const char asleep_layout[] =
	LAYOUT_HEAD("asleep")
	"\tfield:pid_t prev_pid;\toffset:8;\tsize:4;\tsigned:1;\n"
	"\tfield:unsigned int prev_state;\toffset:12;\tsize:4;\tsigned:0;\n"
	"\tfield:int id;\toffset:16;\tsize:4;\tsigned:1;\n\n"
	"print fmt: \"prev_pid=%d prev_state=%s NR %d\", REC->prev_pid, "
	"__print_flags(REC->prev_state, \"|\", { 1, \"S\" }, { 2, \"D\" }, { 4, \"T\" }, "
	"{ 8, \"t\" }, { 0x40, \"P\" }, { 0x80, \"I\" }), REC->id\n";

const char *const hook_names[] = { "perf", "plain", "native", "ftrace", "fprobe", "kretprobe" };

/* Returns whether any is a string. */
static bool find_pointers(struct source *source, const char *system)
{
	struct objalloc *memory;
	bool is_string, has_strings = false;

	/* A system call's arguments point into user memory. */
	if (strstr(system, "syscalls"))
		return false;
	memory = pool_create();
	for (const struct field *field = layout_fields(source->layout, memory); field;
	     field = field->next) {
		if (!field_may_be_address(field) || field->offset < SR_FIELDS_OFFSET ||
		    !strcmp(field->name, SP_FIELD))
			continue;
		is_string = strstr(field->type, "char *");
		vector_push(&source->pointers, (struct pointer_field) {
			.offset = field->offset - SR_FIELDS_OFFSET, .is_string = is_string
		});
		has_strings |= is_string;
	}
	objalloc_free(memory);
	return has_strings;
}

/* The format says how wide the result of an --errors function is, if BTF knew. */
static enum result_kind find_result_kind(const char *layout)
{
	if (strstr(layout, "s32 ret;"))
		return RESULT_INT;
	if (strstr(layout, "s64 ret;"))
		return RESULT_WORD;
	return strstr(layout, " ret;") ? RESULT_UNKNOWN : RESULT_NONE;
}

static void find_clones_fields(struct source *source)
{
	struct objalloc *memory = pool_create();
	const struct field *fields = layout_fields(source->layout, memory);
	const struct field *sp = field_named(fields, SP_FIELD);
	const struct field *caller = field_named(fields, CALLER_FIELD);

	if (sp && caller) {
		source->sp_at = sp->offset - SR_FIELDS_OFFSET;
		source->caller_at = caller->offset - SR_FIELDS_OFFSET;
	}
	objalloc_free(memory);
}

static void read_layout(struct source *source, struct machine *machine,
			const struct sr_source_info *info)
{
	source->layout = machine->ops->layout(machine, info);
	if (!source->layout)
		return;
	if (strstr(source->layout, CALLER_FIELD))
		find_clones_fields(source);
	source->result = find_result_kind(source->layout);
	if ((source->role == SOURCE_PLAIN || source->role == SOURCE_CALLS) &&
	    find_pointers(source, info->system))
		source->strings = machine->ops->tracefs_file(machine, "printk_formats");
}

static void add_own_sources(struct sources *sources)
{
	sources->marker = (struct source) {
		.name = xstrdup("marker"), .layout = xstrdup(marker_layout)
	};
	sources->origin = (struct source) {
		.name = xstrdup(ERROR_EVENT), .layout = xstrdup(origin_layout)
	};
	sources->failure = (struct source) {
		.name = xstrdup(FAILURE_EVENT), .layout = xstrdup(failure_layout)
	};
	sources->asleep = (struct source) {
		.name = xstrdup(ASLEEP_EVENT),
		.layout = xstrdup(asleep_layout),
		.names_system_calls = true,
	};
	vector_push(&sources->origin.pointers, (struct pointer_field) { 0 });
	vector_push(&sources->failure.pointers, (struct pointer_field) { 0 });
}

static enum source_role role_of(const char *purpose)
{
	if (!strcmp(purpose, ERRORS_PRESET "\n"))
		return SOURCE_ERRORS;
	if (!strcmp(purpose, CALLS_PRESET "\n"))
		return SOURCE_CALLS;
	return strcmp(purpose, FAILURES_PRESET "\n") ? SOURCE_PLAIN : SOURCE_FAILURES;
}

/* An entry, its return and all their clones have the same. */
static uint64_t function_key(const char *name)
{
	const char *function = strchrnul(name, ':');

	return hash_bytes(function, strlen(function), 0);
}

static enum sr_hook hook_of(const struct sr_source_info *info)
{
	if (source_hooks_functions(info))
		return info->flags & SR_SOURCE_FTRACE ? SR_HOOK_FTRACE :
		       info->flags & SR_SOURCE_FPROBE ? SR_HOOK_FPROBE : SR_HOOK_KRETPROBE;
	if (info->flags & SR_SOURCE_NATIVE)
		return SR_HOOK_NATIVE;
	return info->flags & SR_SOURCE_PLAIN ? SR_HOOK_PLAIN : SR_HOOK_PERF;
}

static struct source *add_source(struct sources *sources, const struct sr_source_info *info,
				 uint32_t flags)
{
	struct source source = {
		.function = function_key(info->label),
		.role = role_of(info->purpose),
		.makes_links = info->flags & SR_SOURCE_LINKS,
		.is_return = starts_with(info->label, "kretprobe:"),
		.is_crowd = source_hooks_functions(info) && is_glob(info->label),
		.names_system_calls = !strcmp(info->system, "raw_syscalls"),
		.name = xstrdup(info->label),
		.purpose = xstrdup(info->purpose),
		.event = xstrdup(info->name),
	};
	size_t number;

	source.may_be_ours = !(flags & SR_CONFIG_OWN_EVENTS) && !strcmp(info->system, "kmem") &&
			     (!strncmp(info->name, "kmalloc", strlen("kmalloc")) ||
			      !strcmp(info->name, "kfree"));
	if (*info->name || source_hooks_functions(info))
		source.hook = hook_names[hook_of(info)];
	if (info->flags & SR_SOURCE_WATCHPOINT && info->flags & SR_SOURCE_FIELDS) {
		source.layout = xstrdup(watchpoint_layout);
		vector_push(&source.pointers, (struct pointer_field) { 0 });
	}
	if (info->flags & SR_SOURCE_HARDWARE && info->flags & SR_SOURCE_FIELDS)
		source.layout = xstrdup(hardware_layout);
	source.is_at_return = info->flags & SR_SOURCE_AT_ENTRY &&
			      starts_with(info->label, "uretprobe:");
	sources->hz = sources->hz ?: info->hz;
	sources->has_system_calls |= !strcmp(info->system, "syscalls");
	number = vector_push(&sources->numbered, source);
	return &sources->numbered.at[number];
}

/* Each line is a kprobe's name, its hits and its misses. */
struct misses sources_count_misses(struct sources *sources, struct machine *machine)
{
	char *profile = sources->may_have_kprobes ?
			machine->ops->tracefs_file(machine, "kprobe_profile") : NULL;
	char *rest, name[SR_EVENT_NAME_SIZE];
	struct misses total = { 0 };
	uint64_t misses;

	sources->hooking.size = sizeof(sources->hooking);
	if (machine->session)
		stackring_hooking(machine->session, &sources->hooking);
	total.all = sources->hooking.missed;
	total.returns = total.all;
	for (char *line = profile ? strtok_r(profile, "\n", &rest) : NULL; line;
	     line = strtok_r(NULL, "\n", &rest)) {
		if (sscanf(line, "%127s %*u %" SCNu64, name, &misses) != 2 || !misses)
			continue;
		vector_for_each(source, &sources->numbered) {
			if (strcmp(source->event, name))
				continue;
			source->misses = misses - source->misses_before;
			total.all += source->misses;
			if (source->layout && strstr(source->layout, " __probe_ret_ip;"))
				total.returns += source->misses;
		}
	}
	free(profile);
	return total;
}

void sources_load_more(struct sources *sources, struct machine *machine)
{
	struct sr_source_info info = {
		.size = sizeof(info), .source = sources->first + sources->numbered.count
	};

	for (; machine->ops->source(machine, &info); info.source++) {
		struct source *source;

		/* A reader of totals has to know which fields they lack. */
		if (machine->info.flags & SR_CONFIG_AGGREGATE)
			info.flags |= SR_SOURCE_FIELDS;
		source = add_source(sources, &info, machine->info.flags);
		sources->may_have_kprobes |= *info.name && (strstr(info.label, "probe") ||
							    strstr(info.name, "probe"));
		if (info.flags & SR_SOURCE_FIELDS && source->hook)
			read_layout(source, machine, &info);
	}
}

void sources_adopt(struct sources *sources, struct sources *later)
{
	vector_for_each(source, &later->numbered)
		vector_push(&sources->numbered, *source);
	sources->has_system_calls |= later->has_system_calls;
	sources->may_have_kprobes |= later->may_have_kprobes;
	later->first += later->numbered.count;
	later->numbered.count = 0;
}

void sources_load(struct sources *sources, struct machine *machine)
{
	add_own_sources(sources);
	sources_load_more(sources, machine);
	/* Misses of another tool's probe from before now are not ours. Those of a history are. */
	sources_count_misses(sources, machine);
	vector_for_each(source, &sources->numbered) {
		source->misses_before = strncmp(source->name, "kprobes:", strlen("kprobes:")) ? 0 :
					source->misses;
		source->misses = 0;
	}
}

char *sources_presets(const struct sources *sources)
{
	char *all = xstrdup("");
	const char *last = "";

	/* The sources of one glob are next to each other. */
	vector_for_each(source, &sources->numbered) {
		if (*source->purpose && strcmp(source->purpose, last)) {
			last = source->purpose;
			all = reconcat(all, all, last, NULL);
		}
	}
	return all;
}

void sources_note(const struct sources *sources, struct stackring *session, const char *notes)
{
	checked(stackring_history_note(session, SR_NOTE_SESSION, 0, notes, strlen(notes)));
	for (size_t i = 0; i < sources->numbered.count; i++) {
		const struct source *source = &sources->numbered.at[i];

		if (source->layout &&
		    stackring_history_note(session, SR_NOTE_FORMAT, i, source->layout,
					   strlen(source->layout)))
			warn("%s; in a memory dump, the fields of %s may have no names",
			     stackring_error(), source->name);
	}
}

/* A session that awaits modules attaches their sources again as they come back. */
char *source_caveat(const struct sr_info *session, const struct sr_source_info *source)
{
	if (!(source->flags & SR_SOURCE_GONE) || session->flags & SR_CONFIG_AWAIT_MODULES)
		return NULL;
	return xasprintf("%s has gone with its module, and has recorded nothing since; "
			 "start again once that is loaded", source->label);
}

char *hooking_caveat(const struct sr_hooking *hooking)
{
	return !hooking->starved ? NULL :
	       xasprintf("the function hooks turned themselves off at %s, since they left a CPU no "
			 "time for its tasks, and recorded nothing after that; hook fewer "
			 "functions", timestamp_text(hooking->starved));
}

struct source *source_member(struct source *crowd, const char *function)
{
	uint64_t *known = map_at(&crowd->members, hash_bytes(function, strlen(function), 0));
	const char *glob = strrchr(crowd->name, ':') + 1;
	struct source *member = (struct source *)*known;

	if (member || !*function)
		return member ?: crowd;
	member = xmemdup(crowd, sizeof(*crowd), sizeof(*crowd));
	member->name = xasprintf("%.*s%.*s", (int)(glob - crowd->name), crowd->name,
				 (int)(matched_length(glob, function) ?:
				       function_name_length(function)), function);
	member->function = function_key(member->name);
	member->formats[0] = 0;
	*known = (uintptr_t)member;
	return member;
}

struct source *sources_outcome(struct sources *sources, struct source *source)
{
	if (source->role == SOURCE_ERRORS)
		return &sources->origin;
	return source->role == SOURCE_FAILURES ? &sources->failure : source;
}

model_id source_add_format(struct source *source, struct model *model, bool is_32_bit)
{
	char *layout = concat(is_32_bit && source->layout ? LAYOUT_32_BIT : "", source->layout,
			      NULL);

	source->formats[is_32_bit] = MODEL_ADD(model, KIND_FORMAT, format,
					       model_add_string(model, source->name),
					       model_add_string(model, layout),
					       model_add_string(model, source->strings ?: ""));
	free(layout);
	return source->formats[is_32_bit];
}

static void source_free(struct source *source)
{
	map_for_each(entry, &source->members)
		free(((struct source *)entry->value)->name);
	map_free_states(&source->members);
	free(source->name);
	free(source->event);
	free(source->purpose);
	free(source->layout);
	free(source->strings);
	free(source->pointers.at);
}

void sources_free(struct sources *sources)
{
	vector_for_each(source, &sources->numbered)
		source_free(source);
	source_free(&sources->marker);
	source_free(&sources->origin);
	source_free(&sources->failure);
	source_free(&sources->asleep);
	free(sources->numbered.at);
	*sources = (struct sources) { 0 };
}
