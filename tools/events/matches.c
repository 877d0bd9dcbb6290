// SPDX-License-Identifier: GPL-2.0-only
/* Which functions a spec stands for, and whether they are a crowd. */
#include "tools/events/hook.h"
#include "tools/events/probes.h"
#include "tools/events/syscalls.h"
#include "tools/kernel/host.h"

/* A call has a function for each kind of program, such as __x64_sys_NAME and __ia32_sys_NAME. */
static void add_system_call(struct kallsyms *kallsyms, struct kallsym_list *all, const char *name)
{
	char *glob = concat("__*_sys_", name, NULL);
	struct kallsym_list found = kallsyms_match(kallsyms, glob, true);

	vector_for_each(function, &found.symbols) {
		if (!*function->module && !starts_with(function->name, "__do_") &&
		    !starts_with(function->name, "__se_")) {
			vector_push(&all->symbols, *function);
			function->name = NULL;
		}
	}
	kallsym_list_free(&found);
	free(glob);
}

static struct kallsym_list system_call_functions(struct kallsyms *kallsyms, const char *target)
{
	struct kallsym_list all = { 0 };
	struct list family = syscall_family(target);

	vector_for_each(name, &family.items) {
		if (!(*name)[strspn(*name, NAME_LETTERS)])
			add_system_call(kallsyms, &all, *name);
	}
	list_free(&family);
	return all;
}

bool crowd_has_begun(const struct probes *probes)
{
	return map_get(&probes->pass->evlist->attached, probes_begun_key(probes));
}

static void __noreturn refuse(const struct probes *probes, const char *reason)
{
	const struct event_spec *spec = probes->spec;
	size_t count = probes->functions.symbols.count;

	if (!is_gated(spec))
		die("%s matches %zu functions, and at most %d can be probed %s; narrow it down",
		    spec_title(spec), count, FUNCTIONS_MAX, reason);
	die("--%s would follow %zu functions, and at most %d can be probed %s; choose fewer with "
	    "--inside, such as --inside 'ext4_sync*'", spec->preset->name, count, FUNCTIONS_MAX,
	    reason);
}

bool crowd_is_needed(const struct probes *probes)
{
	enum sr_hook hook = hook_offered(probes->pass->evlist, probes_are_returns(probes));
	size_t count = probes->functions.symbols.count;
	bool is_hidden = count && !probes->functions.symbols.at->address;

	if (is_gated(probes->spec) && (hook == SR_HOOK_PERF || is_hidden))
		die("--%s cannot hook functions: %s", probes->spec->preset->name, is_hidden ?
		    KPTR_ADVICE : "that needs root, a kernel with CONFIG_DYNAMIC_FTRACE and "
		    "CONFIG_FPROBE or CONFIG_KRETPROBES, and no --hook perf");
	if (count <= FUNCTIONS_MAX)
		return is_gated(probes->spec) || crowd_has_begun(probes);
	if (hook == SR_HOOK_KRETPROBE)
		refuse(probes, "as they return, since this kernel has no fprobe (CONFIG_FPROBE, "
		       "from Linux 6.5)");
	if (hook == SR_HOOK_PERF)
		refuse(probes, "through tracefs");
	if (is_hidden)
		refuse(probes, "while kernel.kptr_restrict hides their addresses");
	if (probes->spec->freeze_over)
		refuse(probes, "for --freeze-over");
	return true;
}

struct kallsym_list probes_match(const struct probes *probes)
{
	struct kallsyms *kallsyms = &probes->pass->evlist->kernel->kallsyms;
	bool only_modules = crowd_has_begun(probes) && !strchr(probes->target, ':');
	struct kallsym_list found = { 0 };
	char *pattern;

	if (has_flag(probes, PART_ROOT))
		found = system_call_functions(kallsyms, probes->target);
	if (found.symbols.count) {
		if (!only_modules)
			return found;
		kallsym_list_free(&found);
		return (struct kallsym_list) { 0 };
	}
	pattern = concat(only_modules ? "*:" : "", probes->target, NULL);
	found = kallsyms_match(kallsyms, pattern, true);
	free(pattern);
	return found;
}
