// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <signal.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tools/trace/process.h"

#define REAP_INTERVAL		(5 * NS_PER_S)
#define CHANGES_MAX		(1U << 18)
#define BINARIES_PER_SWEEP	256

struct process *processes_find(const struct processes *processes, uint32_t pid)
{
	return (struct process *)map_get(&processes->by_pid, pid);
}

static void process_free(uint64_t *slot)
{
	struct process *process = (struct process *)*slot;

	if (!process)
		return;
	free(process->now.mappings.at);
	free(process->before_exec.mappings.at);
	jit_free(&process->jit);
	free(process);
	*slot = 0;
}

static void apply(struct processes *processes, const struct change *change)
{
	const struct process *parent = processes_find(processes, change->parent);
	uint64_t *slot = map_at(&processes->by_pid, change->pid);
	struct process *process;

	if (change->type == CHANGE_FORK)
		process_free(slot);
	if (!*slot)
		*slot = (uintptr_t)xcalloc(1, sizeof(*process));
	process = (struct process *)*slot;
	process->version = ++processes->versions;
	process->jit.pid = change->pid;

	switch (change->type) {
	case CHANGE_MAP:
		address_space_map(&process->now, change->mapping);
		break;
	case CHANGE_FORK:
		for (size_t i = 0; parent && i < parent->now.mappings.count; i++)
			vector_push(&process->now.mappings, parent->now.mappings.at[i]);
		break;
	case CHANGE_EXEC:
		free(process->before_exec.mappings.at);
		process->before_exec = process->now;
		process->now = (struct address_space) { 0 };
		process->exited = false;
		jit_free(&process->jit);
		break;
	case CHANGE_EXIT:
		process->exited = true;
		break;
	}
}

/* The first thread can exit long before the others, so ask whether the rest have gone. */
static void reap(struct processes *processes)
{
	map_for_each(entry, &processes->by_pid) {
		const struct process *process = (const struct process *)entry->value;

		if (process->exited && process->version <= processes->reaped_version &&
		    kill(entry->key, 0) && errno == ESRCH)
			process_free(&entry->value);
	}
	processes->reaped_version = processes->versions;
}

void processes_queue(struct processes *processes, struct change change)
{
	change.sequence = ++processes->queued;
	vector_push(&processes->changes, change);
	processes->unsorted = true;
}

void processes_queue_map(struct processes *processes, struct change change, const char *path,
			 uint64_t device, uint64_t inode)
{
	/* It stands in for a return address, and so no stack goes on from there. */
	if (!strcmp(path, "[uprobes]"))
		return;
	change.type = CHANGE_MAP;
	change.mapping.binary = binaries_get(&processes->binaries, change.pid, &change.mapping, path,
					     device, inode, change.time);
	processes_queue(processes, change);
}

static int by_time(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return compare_values(a->time, b->time) ?: compare_values(a->sequence, b->sequence);
}

void processes_advance(struct processes *processes, uint64_t time)
{
	if (processes->unsorted) {
		processes->changes.count -= processes->applied;
		memmove(processes->changes.at, processes->changes.at + processes->applied,
			processes->changes.count * sizeof(struct change));
		vector_sort(&processes->changes, by_time);
		processes->applied = 0;
		processes->unsorted = false;
	}
	while (processes->applied < processes->changes.count &&
	       processes->changes.at[processes->applied].time <= time)
		apply(processes, &processes->changes.at[processes->applied++]);

	if (time > processes->reaped_at + REAP_INTERVAL) {
		processes->reaped_at = time;
		reap(processes);
	}
}

/* Goes back through the changes that wait, and through forks, to an exec or to what is applied. */
void processes_foresee(struct processes *processes, uint32_t pid, uint64_t time,
		       struct address_space *space)
{
	VECTOR(const struct mapping *) newer = { 0 };
	const struct process *process;

	processes_advance(processes, 0);
	for (size_t i = processes->changes.count; pid && i-- > processes->applied;) {
		const struct change *change = &processes->changes.at[i];

		if (change->pid != pid || change->time > time)
			continue;
		if (change->type == CHANGE_MAP)
			vector_push(&newer, &change->mapping);
		else if (change->type != CHANGE_EXIT)
			pid = change->type == CHANGE_FORK ? change->parent : 0;
	}
	process = processes_find(processes, pid);
	space->mappings.count = 0;
	for (size_t i = 0; process && i < process->now.mappings.count; i++)
		vector_push(&space->mappings, process->now.mappings.at[i]);
	while (newer.count)
		address_space_map(space, *newer.at[--newer.count]);
	free(newer.at);
}

static void scan_maps(struct processes *processes, uint32_t pid)
{
	struct change change = { .time = now_ns(), .pid = pid };
	struct mapping *mapping = &change.mapping;
	char path[32], *line = NULL;
	size_t size = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%u/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return;
	while (getline(&line, &size, maps) > 0) {
		unsigned int major, minor;
		char protection[5];
		uint64_t inode;
		int name;

		line[strcspn(line, "\n")] = '\0';
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %" SCNu64 " %n",
			   &mapping->start, &mapping->end, protection, &mapping->offset, &major,
			   &minor, &inode, &name) != 7 || protection[2] != 'x')
			continue;
		processes_queue_map(processes, change, line + name, makedev(major, minor), inode);
	}
	free(line);
	fclose(maps);
}

/* In a new pid namespace, /proc may still be the old one's. */
static bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 && atoi(self) == getpid();
}

void processes_scan(struct processes *processes, uint32_t pid)
{
	const struct dirent *entry;
	DIR *proc;

	if (!proc_is_ours())
		return;
	if (pid) {
		scan_maps(processes, pid);
		return;
	}
	proc = opendir("/proc");
	while (proc && (entry = readdir(proc))) {
		if (atoi(entry->d_name) > 0)
			scan_maps(processes, atoi(entry->d_name));
	}
	if (proc)
		closedir(proc);
}

void processes_forget(struct processes *processes, uint64_t time)
{
	size_t waiting;

	processes_advance(processes, time);
	waiting = processes->changes.count - processes->applied;
	if (waiting > CHANGES_MAX)
		processes_advance(processes,
				  processes->changes.at[processes->changes.count - CHANGES_MAX].time);
	if (processes->binaries.opened < BINARIES_PER_SWEEP)
		return;

	map_for_each(entry, &processes->by_pid) {
		const struct process *process = (const struct process *)entry->value;

		vector_for_each(mapping, &process->now.mappings)
			binary_keep(mapping->binary);
		vector_for_each(mapping, &process->before_exec.mappings)
			binary_keep(mapping->binary);
	}
	for (size_t i = processes->applied; i < processes->changes.count; i++)
		binary_keep(processes->changes.at[i].mapping.binary);
	binaries_sweep(&processes->binaries);
}

void processes_free(struct processes *processes)
{
	map_for_each(entry, &processes->by_pid)
		process_free(&entry->value);
	map_clear(&processes->by_pid);
	free(processes->changes.at);
	binaries_free(&processes->binaries);
}
