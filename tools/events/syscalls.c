// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>

#include "tools/events/syscalls.h"
#include "tools/trace/fields/constants.h"

/* What programs call in place of these names, or what the kernel calls them. */
static const char *const families[][8] = {
	{ "mount", "fsopen", "fsconfig", "fsmount", "move_mount", "mount_setattr", "open_tree" },
	{ "nanosleep", "clock_nanosleep" },
	{ "fork", "vfork", "clone", "clone3" },
	{ "clone", "clone3" },
	{ "accept", "accept4" },
	{ "pipe", "pipe2" },
	{ "access", "faccessat", "faccessat2" },
	{ "chmod", "fchmodat", "fchmodat2" },
	{ "chown", "fchownat" },
	{ "finit_module", "init_module" },
	{ "stat", "newstat", "newlstat", "newfstatat", "statx" },
	{ "lstat", "newlstat" },
	{ "fstat", "newfstat" },
	{ "fstatat", "newfstatat" },
	{ "umount2", "umount" },
	{ "uname", "newuname" },
	{ "pread", "pread64" },
	{ "pwrite", "pwrite64" },
	{ "sendfile", "sendfile64" },
	{ "fadvise64", "fadvise64_64" },
	{ "init_module", "finit_module" },
};

struct list syscall_family(const char *name)
{
	struct list family = { 0 };
	char *lower = xstrdup(name);

	for (char *at = lower; *at; at++)
		*at = tolower((unsigned char)*at);
	vector_push(&family.items, lower);
	/* These are such as mkdirat and renameat2. */
	if (syscall_exists_anywhere(lower)) {
		vector_push(&family.items, concat(lower, "at", NULL));
		vector_push(&family.items, concat(lower, "at2", NULL));
	}
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		for (size_t j = 1; families[i][j] && !strcmp(lower, *families[i]); j++)
			vector_push(&family.items, xstrdup(families[i][j]));
	}
	return family;
}

struct matches syscalls_match(const struct catalog *catalog, const char *pattern)
{
	size_t length = strchr(pattern + strlen("syscalls:sys_"), '_') + 1 - pattern;
	struct list family = syscall_family(pattern + length);
	struct matches matches = { 0 };
	bool has_any = false;

	vector_for_each(event, &catalog->events) {
		bool is_wanted = false;

		if (strncmp(event->full, pattern, length))
			continue;
		has_any = true;
		vector_for_each(name, &family.items)
			is_wanted |= !fnmatch(*name, event->full + length, 0);
		if (is_wanted)
			vector_push(&matches.events, event);
	}
	if (!has_any)
		die("--syscalls needs a kernel with CONFIG_FTRACE_SYSCALLS; use another");
	if (!matches.events.count)
		die("--syscalls: this kernel has no system call \"%s\"; "
		    "\"stackring list 'sys_enter_*'\" shows those that it has", pattern + length);
	list_free(&family);
	return matches;
}
