// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/stat.h>

#include "tools/process/process.h"

#define REAP_INTERVAL	NS_PER_S
#define CHANGES_MAX	(1U << 18)
#define INHERITED_MAX	(1U << 22)

static void process_free(struct processes *processes, uint64_t *slot)
{
	struct process *process = (struct process *)*slot;

	if (!process)
		return;
	processes->inherited -= process->inherited;
	free(process->now.mappings.at);
	free(process->before_exec.mappings.at);
	free(process);
	processes->freed++;
	*slot = 0;
}

bool processes_would_replace(const struct processes *processes, const struct change *change)
{
	const struct process *process = processes_find(processes, change->pid);

	return change->type == CHANGE_MAP && process &&
	       maps_conflicts(&process->now, &change->mapping);
}

static uint64_t next_version(uint64_t version, const struct mapping *mapping)
{
	const uint64_t words[] = {
		mapping->start, mapping->end, mapping->offset, mapping->dso ? mapping->dso->serial :
			0
	};

	return hash_bytes(words, sizeof(words), version);
}

static void apply(struct processes *processes, const struct change *change)
{
	const struct process *parent = change->type == CHANGE_FORK ?
				       processes_find(processes, change->parent) : NULL;
	uint64_t *slot = map_at(&processes->by_pid, change->pid);
	struct process *process;

	if (change->type == CHANGE_RESET) {
		map_for_each(entry, &processes->by_pid)
			process_free(processes, &entry->value);
		map_clear(&processes->by_pid);
		return;
	}
	if (change->type == CHANGE_FORK && change->parent == change->pid)
		return;
	if (change->type == CHANGE_FORK || change->type == CHANGE_GONE ||
	    (processes->mappings_max && *slot &&
	     ((struct process *)*slot)->now.mappings.count > processes->mappings_max))
		process_free(processes, slot);
	if (change->type == CHANGE_GONE)
		return;
	if (!*slot)
		*slot = (uintptr_t)xcalloc(1, sizeof(*process));
	process = (struct process *)*slot;
	process->changed_at = change->time;
	/*
	 * A change after its exit means that its id went to another process, whose fork we missed.
	 */
	if (process->gone_at < change->time)
		process->gone_at = 0;

	switch (change->type) {
	case CHANGE_MAP:
		if (processes->notes_replaced && maps_conflicts(&process->now, &change->mapping))
			*map_at(&processes->replaced, change->pid) = true;
		maps_map(&process->now, change->mapping);
		process->version = next_version(process->version, &change->mapping);
		process->generates_code |= change->is_generated;
		break;
	case CHANGE_FORK:
		parent = processes->mappings_max && processes->inherited > INHERITED_MAX ? NULL :
			 parent;
		for (size_t i = 0; parent && i < parent->now.mappings.count; i++)
			vector_push(&process->now.mappings, parent->now.mappings.at[i]);
		process->inherited = process->now.mappings.count;
		processes->inherited += process->inherited;
		process->version = parent ? parent->version : 0;
		process->generates_code = parent && parent->generates_code;
		break;
	case CHANGE_EXEC:
		free(process->before_exec.mappings.at);
		process->before_exec = process->now;
		process->now = (struct maps) { 0 };
		process->version = 0;
		process->exited = false;
		process->generates_code = false;
		break;
	default:
		process->exited = true;
		break;
	}
}

/* The first thread can exit long before the others, and its zombie can stay long after. */
static bool has_gone(uint32_t pid, const struct process *process)
{
	struct stat threads;

	if (kill(pid, 0) && errno == ESRCH)
		return true;
	/* It has a link for each thread, and two more. */
	return process->exited && proc_is_ours() &&
	       !stat(short_text("/proc/%u/task", pid), &threads) && threads.st_nlink <= 3;
}

/* It asks after all, since the news of an exit may have been lost. */
static void reap(struct processes *processes, uint64_t time)
{
	map_for_each(entry, &processes->by_pid) {
		struct process *process = (struct process *)entry->value;

		if (process->gone_at && process->gone_at <= time) {
			if (processes->reaped)
				vector_push(processes->reaped, (struct change) {
					.time = process->gone_at,
					.sequence = 0,
					.type = CHANGE_GONE,
					.pid = entry->key,
				});
			process_free(processes, &entry->value);
			continue;
		}
		if (!process->gone_at && has_gone(entry->key, process))
			process->gone_at = now_ns();
		if (process->changed_at <= processes->reaped_at) {
			free(process->before_exec.mappings.at);
			process->before_exec = (struct maps) { 0 };
		}
	}
}

void processes_queue(struct processes *processes, const struct changes *changes)
{
	struct changes *waiting = &processes->waiting;

	if (processes->applied > waiting->count / 2) {
		waiting->count -= processes->applied;
		memmove(waiting->at, waiting->at + processes->applied,
			waiting->count * sizeof(*waiting->at));
		processes->applied = 0;
	}
	/* They are nearly in order already. */
	vector_for_each(change, changes) {
		size_t at = vector_push(waiting, *change);

		for (; at > processes->applied && waiting->at[at - 1].time > change->time; at--)
			waiting->at[at] = waiting->at[at - 1];
		waiting->at[at] = *change;
	}
}

void processes_advance(struct processes *processes, uint64_t time)
{
	while (processes->applied < processes->waiting.count &&
	       processes->waiting.at[processes->applied].time <= time)
		apply(processes, &processes->waiting.at[processes->applied++]);
}

bool processes_expire(struct processes *processes, uint64_t time)
{
	processes_advance(processes, time);
	if (processes->waiting.count - processes->applied > CHANGES_MAX)
		processes_advance(processes, processes->waiting.at[processes->waiting.count -
								   CHANGES_MAX].time);
	if (time < processes->reaped_at + REAP_INTERVAL)
		return false;
	reap(processes, time);
	processes->reaped_at = time;
	return true;
}

static void note_latest(struct map *latest, const struct changes *changes, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		uint64_t *time = map_at(latest, changes->at[i].pid);

		if (*time < changes->at[i].time)
			*time = changes->at[i].time;
	}
}

void processes_put_last(const struct processes *processes, struct changes *changes, size_t first)
{
	struct map latest = { 0 };

	map_for_each(entry, &processes->by_pid)
		*map_at(&latest, entry->key) = ((const struct process *)entry->value)->changed_at;
	note_latest(&latest, &processes->waiting, processes->applied, processes->waiting.count);
	note_latest(&latest, changes, 0, changes->count);
	for (size_t i = first; i < changes->count; i++)
		changes->at[i].time = map_get(&latest, changes->at[i].pid);
	map_clear(&latest);
}

void processes_keep_dsos(const struct processes *processes)
{
	map_for_each(entry, &processes->by_pid) {
		const struct process *process = (const struct process *)entry->value;

		vector_for_each(mapping, &process->now.mappings)
			dso_keep(mapping->dso);
		vector_for_each(mapping, &process->before_exec.mappings)
			dso_keep(mapping->dso);
	}
	for (size_t i = processes->applied; i < processes->waiting.count; i++)
		dso_keep(processes->waiting.at[i].mapping.dso);
}

void processes_free(struct processes *processes)
{
	map_for_each(entry, &processes->by_pid)
		process_free(processes, &entry->value);
	map_clear(&processes->by_pid);
	free(processes->waiting.at);
	map_clear(&processes->replaced);
}
