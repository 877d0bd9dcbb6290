// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <limits.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tools/process/change.h"

#define DELETED " (deleted)"

void news_add(struct news *news, struct change change)
{
	change.sequence = news->changes.count;
	vector_push(&news->changes, change);
}

/* It never had a name, and the kernel too takes it for anonymous; see SR_CONFIG_USER_RULES. */
static bool is_shared_memory(const struct file_hint *hint)
{
	static const char *const names[] = { "/memfd:", "/dev/zero", "/SYSV", "/anon_hugepage" };

	for (size_t i = 0; hint->is_shared && i < ARRAY_SIZE(names); i++) {
		if (!strncmp(hint->path, names[i], strlen(names[i])))
			return true;
	}
	return false;
}

void news_add_map(struct news *news, struct mapping mapping, struct file_hint hint)
{
	size_t length = strlen(hint.path);
	char path[PATH_MAX];
	bool is_generated;

	/* It stands in for a return address, and so no stack goes on from there. */
	if (!strcmp(hint.path, "[uprobes]"))
		return;
	if (length > strlen(DELETED) && !strcmp(hint.path + length - strlen(DELETED), DELETED)) {
		snprintf(path, sizeof(path), "%.*s", (int)(length - strlen(DELETED)), hint.path);
		hint.path = path;
	}
	if (!is_shared_memory(&hint))
		dsos_attach(&news->dsos, &mapping, &hint);
	is_generated = mapping.dso ? mapping.dso->binary.fd >= 0 &&
		       !mapping.dso->binary.symtab.segments.count : strncmp(hint.path, "[v", 2) &&
		       strcmp(hint.path, "[stack]");
	news_add(news, (struct change) {
		.time = hint.time,
		.sequence = 0,
		.type = CHANGE_MAP,
		.pid = hint.pid,
		.thread = hint.thread,
		.mapping = mapping,
		.is_generated = is_generated,
	});
}

/* Returns whether the thread has any mappings. */
static bool scan_thread(struct news *news, struct file_hint hint)
{
	char path[32], *line = NULL;
	bool any = false;
	size_t size = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%u/maps", hint.thread);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	for (; getline(&line, &size, maps) > 0; any = true) {
		struct mapping mapping = { 0 };
		unsigned int major, minor;
		char protection[5];
		int name;

		line[strcspn(line, "\n")] = '\0';
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %" SCNu64 " %n",
			   &mapping.start, &mapping.end, protection, &mapping.offset, &major,
			   &minor, &hint.inode, &name) != 7 || protection[2] != 'x')
			continue;
		hint.path = line + name;
		hint.device = makedev(major, minor);
		hint.is_shared = protection[3] == 's';
		news_add_map(news, mapping, hint);
	}
	free(line);
	fclose(maps);
	return any;
}

/* A process lives on after its first thread. */
static void scan_maps(struct news *news, uint32_t pid, uint64_t time)
{
	struct file_hint hint = { .pid = pid, .thread = pid, .time = time };
	const struct dirent *entry;
	struct stat status;
	char path[32];
	DIR *threads;

	snprintf(path, sizeof(path), "/proc/%u/task", pid);
	/* It has a link for each thread, and two more. */
	if (scan_thread(news, hint) || stat(path, &status) || status.st_nlink <= 3)
		return;
	threads = opendir(path);
	while (threads && (entry = readdir(threads))) {
		hint.thread = atoi(entry->d_name);
		if (hint.thread && scan_thread(news, hint))
			break;
	}
	if (threads)
		closedir(threads);
}

bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 && atoi(self) == getpid();
}

void news_scan(struct news *news, uint32_t pid, uint64_t time)
{
	const struct dirent *entry;
	DIR *proc;

	if (!proc_is_ours())
		return;
	if (pid) {
		scan_maps(news, pid, time);
		return;
	}
	proc = opendir("/proc");
	while (proc && (entry = readdir(proc))) {
		if (atoi(entry->d_name) > 0)
			scan_maps(news, atoi(entry->d_name), time);
	}
	if (proc)
		closedir(proc);
}

static int by_time(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return compare_values(a->time, b->time) ?: compare_values(a->sequence, b->sequence);
}

void changes_sort(struct changes *changes)
{
	vector_sort(changes, by_time);
}

void news_free(struct news *news)
{
	free(news->changes.at);
	dsos_free(&news->dsos);
}
