// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <tracefs.h>
#include <unistd.h>

#include "tools/events/uprobe.h"
#include "tools/kernel/kallsyms.h"
#include "tools/kernel/tracefs-objects.h"
#include "tools/trace/preset.h"

#define PREFIX PROBE_GROUP_PREFIX

/* Tasks that may be inside a kretprobe's function at once. The first is the kernel's limit; its default is about ten. */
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

static char ours[32];		/* the group of our probes, and how our instances begin */
static int lock = -1;

static const char *root(void)
{
	const char *path;

	return tracefs_tracing_dir_is_mounted(false, &path) == 1 ? path : NULL;
}

/* Appends @text to a file of tracefs. Returns 0 or an errno. */
static int put(const char *file, const char *text)
{
	char *path = xasprintf("%s/%s", root(), file);
	int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	int err = fd < 0 || write(fd, text, strlen(text)) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	free(path);
	return err;
}

static void remove_all(const char *prefix)
{
	char *pattern = xasprintf("%s/instances/%s*", root(), prefix), *rest, name[160];
	char *probes = tracefs_instance_file_read(NULL, "dynamic_events", NULL);
	glob_t instances;

	if (!glob(pattern, GLOB_NOSORT, NULL, &instances)) {
		for (size_t i = 0; i < instances.gl_pathc; i++)
			rmdir(instances.gl_pathv[i]);
		globfree(&instances);
	}
	for (char *line = probes ? strtok_r(probes, "\n", &rest) : NULL; line;
	     line = strtok_r(NULL, "\n", &rest)) {
		if (sscanf(line, "%*[^:]:%150s", name + 2) == 1 &&
		    !strncmp(name + 2, prefix, strlen(prefix)))
			put("dynamic_events", memcpy(name, "-:", 2));
	}
	free(probes);
	free(pattern);
}

void tracefs_objects_end(void)
{
	if (lock >= 0)
		close(lock);
	lock = -1;
}

void tracefs_objects_sweep(void)
{
	tracefs_objects_end();
	lock = root() ? open(root(), O_RDONLY | O_CLOEXEC) : -1;
	if (lock >= 0 && !flock(lock, LOCK_EX | LOCK_NB))
		remove_all(PREFIX);
	else if (lock >= 0 && *ours)
		remove_all(ours);
	tracefs_objects_end();
}

void tracefs_objects_begin(void)
{
	uint32_t token = getpid();

	if (!*ours) {
		tracefs_objects_sweep();
		if (getrandom(&token, sizeof(token), GRND_INSECURE) < 0)
			token ^= now_ns();
		snprintf(ours, sizeof(ours), PREFIX "%08x", token);
	}
	lock = root() ? open(root(), O_RDONLY | O_CLOEXEC) : -1;
	flock(lock, LOCK_SH);
}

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
static char *place_in_kernel(const char *place, const char *pattern, bool *at_entry)
{
	char *name = xstrndup(place, strcspn(place, "+:%"));
	bool has_module = strchr(place, ':');
	struct kallsym symbol = { 0 };

	if (!strncmp(place, "__pfx_", strlen("__pfx_")))
		die("%s would never fire, since it is in the padding before a function; leave out the __pfx_", pattern);
	if (has_module && !module_is_loaded(module_in(place)) && !kallsyms_find(strchr(place, ':') + 1, &symbol))
		warn("no module %s is loaded, so %s will fire only once one is", name, pattern);
	else if (!has_module)
		kallsyms_find(name, &symbol);
	*at_entry = !strpbrk(place, "+%") && strncmp(place, "0x", 2);
	free(name);
	return has_module ? concat(module_in(place), strchr(place, ':'), NULL) : concat(symbol.module, *symbol.module ? ":" : "", place, NULL);
}

/* The last thing that the kernel had against a probe. */
static const char *complaint(int err)
{
	char *log = tracefs_error_last(NULL), *text = log ? strstr(log, "error: ") : NULL;

	if (!text || !strstr(log, ours))
		return err == ENOENT ? "no such function" : strerror(err);
	text[strcspn(text, "\n")] = '\0';
	return text + strlen("error: ");
}

static void check_kprobes(const char *pattern)
{
	static bool are_on;

	if (!are_on && !tracefs_file_exists(NULL, "kprobe_events"))
		die("%s needs a kernel with CONFIG_KPROBE_EVENTS; use another, or choose tracepoints", pattern);
	if (!are_on && is_off("/sys/kernel/debug/kprobes/enabled"))
		die("%s would never fire, since kprobes are switched off; write 1 to /sys/kernel/debug/kprobes/enabled", pattern);
	are_on = true;
}

static int define(const struct probe_kind *kind, const char *type, const char *name, const char *place,
		  const char *fetch)
{
	char *command = xasprintf("%s:%s/%s %s%s\n", type, ours, name, place, fetch);
	int err = put(kind->file, command);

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
		int err = define(kind, "p", request->name,
				 short_text("/proc/self/fd/%d:%#" PRIx64, uprobe.fd, *offset), uprobe.fetch);

		if (err)
			die("cannot make %s: %s", pattern, complaint(err));
	}
	request->flags |= uprobe.has_no_frame ? SR_ADD_AT_ENTRY : 0;
	uprobe_free(&uprobe);
}

static bool define_kprobe(const struct probe_kind *kind, struct sr_add_event *request,
			  const char *pattern, const char *target, const char *fetch, const char *found)
{
	bool at_entry = true, is_return = *kind->type == 'r';
	char *place;
	int err;

	check_kprobes(pattern);
	place = found ? xstrdup(found) : place_in_kernel(target, pattern, &at_entry);
	err = define(kind, is_return ? short_text("r%d", found ? RETURNS_OF_MANY : RETURNS_MAX) : "p",
		     request->name, place, fetch);
	if (err && !found)
		die("cannot make %s: %s; tracefs's available_filter_functions lists those that can be probed",
		    pattern, complaint(err));
	request->flags |= at_entry && !is_return ? SR_ADD_AT_ENTRY : 0;
	free(place);
	return !err;
}

bool tracefs_objects_probe(struct sr_add_event *request, const char *pattern, const char *found)
{
	const struct probe_kind *kind = kind_of(pattern);
	const char *target = pattern + strlen(kind->prefix);
	bool is_user = *kind->prefix == 'u', is_defined = true;
	const char *fetch = probe_fetch(pattern);
	char *given = xstrndup(target, fetch - target);
	static unsigned int count;

	if (!*given || strpbrk(pattern, "\n#"))
		die_usage("\"%s\" is not a probe; write kprobe:FUNCTION or uprobe:PATH:FUNCTION",
			  pattern);
	snprintf(request->system, sizeof(request->system), "%s", ours);
	/* kprobe_profile has no groups, so the name alone must tell it from another run's. */
	snprintf(request->name, sizeof(request->name), "probe%u_%s", count++, ours + strlen(PREFIX));
	snprintf(request->label, sizeof(request->label), "%.*s", (int)(fetch - pattern), pattern);
	if (is_user)
		define_uprobe(kind, request, pattern, given, fetch);
	else
		is_defined = define_kprobe(kind, request, pattern, given, fetch, found);
	free(given);
	return is_defined;
}

static void __noreturn bad_filter(const struct sr_add_event *request, const char *expression,
				  const char *file, int err)
{
	char *text = tracefs_instance_file_read(NULL, file, NULL);
	char *reason = text ? strstr(text, "parse_error: ") : NULL;

	if (reason)
		reason[strcspn(reason, "\n")] = '\0';
	die("the kernel refuses the filter \"%s\" for %s: %s; its fields are in %s/events/%s/%s/format",
	    expression, request->label, reason ? reason + strlen("parse_error: ") : strerror(err),
	    root(), request->system, request->name);
}

/* perf's way to set a filter is not exported, so an event that is never enabled holds it. */
void tracefs_objects_filter(struct sr_add_event *request, const char *expression, bool for_freeze)
{
	char *instance = for_freeze ? request->freeze_filter : request->filter, *path;
	int err;

	snprintf(instance, SR_INSTANCE_SIZE, "%s_%s", ours, for_freeze ? "freeze" : "filter");
	path = xasprintf("%s/instances/%s", root(), instance);
	err = mkdir(path, 0700) ? errno : 0;
	if (err && err != EEXIST)
		die("cannot make %s, which --filter needs: %m", path);
	path = reconcat(path, "instances/", instance, "/buffer_size_kb", NULL);
	if (!err)
		put(path, "1");

	path = reconcat(path, "instances/", instance, "/events/", request->system, "/", request->name,
			"/filter", NULL);
	err = put(path, expression);
	if (err)
		bad_filter(request, expression, path, err);
	free(path);
}
