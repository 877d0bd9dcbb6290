// SPDX-License-Identifier: GPL-2.0-only
#include <tracefs.h>

#include "tools/events/probe-define.h"
#include "tools/events/uprobe.h"

/*
 * How many tasks may be inside a kretprobe's function at once: the kernel's limit for a probe that
 * was named, and fewer for each that a glob matched. The kernel's default is about ten.
 */
#define RETURNS_MAX	4096
#define RETURNS_OF_MANY	512

static const struct probe_kind {
	const char *prefix;
	const char *file;
	const char *type;
} kinds[] = {
	{ "kprobe:", "kprobe_events", "p" },
	{ "kretprobe:", "kprobe_events", "r" },
	{ "uprobe:", "uprobe_events", "p" },
	{ "uretprobe:", "uprobe_events", "r" },
};

static const struct probe_kind *kind_of(const char *pattern)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strncmp(pattern, kinds[i].prefix, strlen(kinds[i].prefix)))
			return &kinds[i];
	}
	return NULL;
}

bool is_probe(const char *pattern)
{
	return kind_of(pattern);
}

static bool is_off(const char *path)
{
	char *setting = read_text(NULL, "%s", path);
	bool off = setting && *setting == '0';

	free(setting);
	return off;
}

/* The kernel sets a probe again when its module comes back, but only one that names the module. */
static char *place_in_kernel(struct kallsyms *kallsyms, const char *place, const char *pattern,
			     bool *at_entry)
{
	char *name = xstrndup(place, strcspn(place, "+:%"));
	bool has_module = strchr(place, ':');
	struct kallsym symbol = { 0 };

	if (!strncmp(place, "__pfx_", strlen("__pfx_")))
		die("%s would never fire, since it is in the padding before a function; "
		    "leave out the __pfx_", pattern);
	if (has_module && !module_is_loaded(module_in(place)) &&
	    !kallsyms_find(kallsyms, strchr(place, ':') + 1, &symbol))
		warn("no module %s is loaded, so %s will fire only once one is", name, pattern);
	else if (!has_module)
		kallsyms_find(kallsyms, name, &symbol);
	*at_entry = !strpbrk(place, "+%") && strncmp(place, "0x", 2);
	free(name);
	if (has_module)
		return concat(module_in(place), strchr(place, ':'), NULL);
	return concat(symbol.module, *symbol.module ? ":" : "", place, NULL);
}

/* Returns the reason that the kernel gave for refusing a probe. */
static const char *complaint(const struct sr_add_event *request, int err)
{
	char *log = tracefs_error_last(NULL), *text = log ? strstr(log, "error: ") : NULL;

	if (!text || !strstr(log, request->system))
		return err == ENOENT ? "no such function" : strerror(err);
	text[strcspn(text, "\n")] = '\0';
	return text + strlen("error: ");
}

static void check_kprobes(const char *pattern)
{
	if (!tracefs_file_exists(NULL, "kprobe_events"))
		die("%s needs a kernel with CONFIG_KPROBE_EVENTS; use another, "
		    "or choose tracepoints", pattern);
	if (is_off("/sys/kernel/debug/kprobes/enabled"))
		die("%s would never fire, since kprobes are switched off; "
		    "write 1 to /sys/kernel/debug/kprobes/enabled", pattern);
}

static int define(const struct probe_kind *kind, const char *type,
		  const struct sr_add_event *request, const char *place, const char *fetch)
{
	char *command = xasprintf("%s:%s/%s %s%s\n", type, request->system, request->name, place,
				  fetch);
	int err = tracefs_put(kind->file, command);

	free(command);
	return err;
}

/* Each further place joins the same event. */
static void define_uprobe(const struct probe_kind *kind, struct sr_add_event *request,
			  const char *pattern, const char *target, const char *fetch)
{
	struct uprobe uprobe = uprobe_plan(pattern, target, fetch, *kind->type == 'r');

	vector_for_each(offset, &uprobe.places) {
		/* By descriptor, since the kernel would cut a path at its first space. */
		int err = define(kind, "p", request, short_text("/proc/self/fd/%d:%#" PRIx64,
								uprobe.fd, *offset), uprobe.fetch);

		if (err)
			die("cannot make %s: %s", pattern, complaint(request, err));
	}
	request->flags |= uprobe.has_no_frame ? SR_ADD_AT_ENTRY : 0;
	uprobe_free(&uprobe);
}

static bool define_kprobe(struct evlist *evlist, const struct probe_kind *kind,
			  struct sr_add_event *request, const char *pattern, const char *target,
			  const char *fetch, const char *found)
{
	bool at_entry = true, is_return = *kind->type == 'r';
	int returns = found ? RETURNS_OF_MANY : RETURNS_MAX;
	char *place;
	int err;

	if (!evlist->has_checked_kprobes)
		check_kprobes(pattern);
	evlist->has_checked_kprobes = true;
	place = found ? xstrdup(found) :
		place_in_kernel(&evlist->kernel->kallsyms, target, pattern, &at_entry);
	err = define(kind, is_return ? short_text("r%d", returns) : "p", request, place, fetch);
	if (err && !found)
		die("cannot make %s: %s; tracefs's available_filter_functions lists those that can "
		    "be probed", pattern, complaint(request, err));
	request->flags |= at_entry && !is_return ? SR_ADD_AT_ENTRY : 0;
	free(place);
	return !err;
}

bool probe_define(struct evlist *evlist, struct sr_add_event *request, const char *pattern,
		  const char *found)
{
	const struct probe_kind *kind = kind_of(pattern);
	const char *target = pattern + strlen(kind->prefix);
	bool is_user = *kind->prefix == 'u', is_defined = true;
	const char *fetch = probe_fetch(pattern);
	char *given = xstrndup(target, fetch - target);
	struct tracefs_objects *objects = evlist->tracefs;

	if (!*given || strpbrk(pattern, "\n#"))
		die_usage("\"%s\" is not a probe; write kprobe:FUNCTION or uprobe:PATH:FUNCTION",
			  pattern);
	snprintf(request->system, sizeof(request->system), "%s", objects->group);
	/* kprobe_profile has no groups, so the name alone must tell it from another run's. */
	snprintf(request->name, sizeof(request->name), "probe%u_%s", objects->probes++,
		 objects->group + strlen(PROBE_GROUP_PREFIX));
	snprintf(request->label, sizeof(request->label), "%.*s", (int)(fetch - pattern), pattern);
	if (is_user)
		define_uprobe(kind, request, pattern, given, fetch);
	else
		is_defined = define_kprobe(evlist, kind, request, pattern, given, fetch, found);
	free(given);
	return is_defined;
}
