// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "tools/cli/perf-habits.h"
#include "tools/cli/whose.h"

#define FIELD(member) OPTION_FIELD(struct record_opts, member)

static void take_pids(void *target, const char *value)
{
	struct record_opts *opts = target;
	struct list list = { 0 };

	if (!value[strspn(value, " \t\r\n")])
		die_usage("-p got no process id; give one, or use -a for the whole system");
	parse_list(&list, "-p", value, ", \t\n");
	vector_for_each(pid, &list.items)
		vector_push(&opts->pids, parse_number("-p", *pid, 1, INT32_MAX));
	list_free(&list);
}

/* @path is either in the file system, or as /proc/PID/cgroup gives it. */
static uint64_t cgroup_id(const char *path)
{
	static const char *const roots[] = { "", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		char *full = concat(roots[i], path, NULL);
		struct statfs system;
		struct stat folder;
		bool found = !statfs(full, &system) && system.f_type == CGROUP2_SUPER_MAGIC &&
			     !stat(full, &folder) && S_ISDIR(folder.st_mode);

		free(full);
		if (found)
			return folder.st_ino;
	}
	die("--cgroup: no cgroup v2 at %s; give a folder under /sys/fs/cgroup", path);
}

static void take_cgroup(void *target, const char *value)
{
	struct record_opts *opts = target;
	char *path = trimmed(value, strlen(value));

	opts->config.cgroup = cgroup_id(path);
	free(path);
}

/* The kernel parses the list, but takes no spaces in it. */
static void take_cpus(void *target, const char *value)
{
	struct record_opts *opts = target;
	struct list list = { 0 };

	parse_list(&list, "-C", value, ", \t");
	vector_for_each(item, &list.items) {
		const char *cpus = opts->cpus ?: "";
		bool goes_on = !*cpus || **item == '-' || cpus[strlen(cpus) - 1] == '-';

		opts->cpus = reconcat(opts->cpus, cpus, goes_on ? "" : ",", *item, NULL);
	}
	opts->config.cpus = (uintptr_t)opts->cpus;
	list_free(&list);
}

/* The kernel keeps only the first bytes of a name. */
static void take_comms(void *target, const char *value)
{
	struct record_opts *opts = target;
	struct list list = { 0 };
	size_t count = 0;

	while (count < SR_COMMS_MAX && *opts->config.comms[count])
		count++;
	parse_list(&list, "--comm", value, ",");
	vector_for_each(name, &list.items) {
		const char *star = strchr(*name, '*');

		if (count == SR_COMMS_MAX)
			die_usage("--comm takes %d names at most; end one in * to match several",
				  SR_COMMS_MAX);
		if ((star && star[1]) || strchr(*name, '?'))
			die_usage("--comm %s: the only wildcard is a * at the end of a name",
				  *name);
		if (**name == '/')
			die_usage("--comm takes a task's name, and no path; write --comm %s",
				  lbasename(*name));
		snprintf(opts->config.comms[count++], SR_COMM_SIZE, "%s", *name);
	}
	list_free(&list);
}

const struct option_spec whose_options[] = {
	{
		.name = "all-cpus", .letter = 'a', .field = FIELD(all), .help = "the whole system",
	}, {
		.name = "pid", .letter = 'p', .value = "PIDS", .take = take_pids,
		.help = "these processes, and the children they fork from now on",
	}, {
		.name = "children", .field = FIELD(takes_children),
		.help = "with -p: also those that they have already, and theirs",
	}, {
		.name = "comm", .value = "NAMES", .take = take_comms,
		.help = "only threads and processes of these names, whenever they start",
	}, {
		.name = "cgroup", .value = "PATH", .take = take_cgroup,
		.help = "this cgroup v2 and those below it",
	}, {
		.name = "cpu", .letter = 'C', .value = "CPUS", .take = take_cpus,
		.help = "only on these CPUs, such as 0,2-3",
	},
	{ .name = "tid", .letter = 't', .value = "TID", .take = perf_refuse_thread },
	{ .name = "uid", .letter = 'u', .value = "USER", .take = perf_refuse_user },
	{ 0 }
};

/* A task's name may hold anything, and ends at the last bracket. */
static int parent_of(int pid)
{
	char *status = read_text(NULL, "/proc/%d/stat", pid);
	int parent = 0;

	if (status && strrchr(status, ')') &&
	    sscanf(strrchr(status, ')'), ") %*c %d", &parent) != 1)
		parent = 0;
	free(status);
	return parent;
}

/* It looks again until nothing is new: a child may have forked just before it was followed. */
void whose_visit_children(const struct record_opts *opts, child_visitor *visit, void *argument)
{
	bool has_new = opts->takes_children;
	struct map known = { 0 };
	glob_t all;

	vector_for_each(pid, &opts->pids)
		*map_at(&known, *pid) = true;
	while (has_new) {
		has_new = false;
		glob("/proc/[1-9]*", GLOB_NOSORT, NULL, &all);
		for (size_t i = 0; i < all.gl_pathc; i++) {
			int pid = atoi(all.gl_pathv[i] + strlen("/proc/"));
			int parent = map_get(&known, pid) ? 0 : parent_of(pid);

			if (!parent || !map_get(&known, parent))
				continue;
			*map_at(&known, pid) = true;
			has_new = true;
			visit(pid, argument);
		}
		globfree(&all);
	}
	map_clear(&known);
}
