// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tools/record/change.h"

void news_add(struct news *news, struct change change)
{
	change.sequence = news->changes.count;
	vector_push(&news->changes, change);
}

void news_add_map(struct news *news, struct change change, const char *path, uint64_t device,
		  uint64_t inode)
{
	/* It stands in for a return address, and so no stack goes on from there. */
	if (!strcmp(path, "[uprobes]"))
		return;
	change.type = CHANGE_MAP;
	change.mapping.dso = dsos_get(&news->dsos, change.pid, &change.mapping, path, device,
				      inode, change.time);
	news_add(news, change);
}

static void scan_maps(struct news *news, uint32_t pid)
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
		news_add_map(news, change, line + name, makedev(major, minor), inode);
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

void news_scan(struct news *news, uint32_t pid)
{
	const struct dirent *entry;
	DIR *proc;

	if (!proc_is_ours())
		return;
	if (pid) {
		scan_maps(news, pid);
		return;
	}
	proc = opendir("/proc");
	while (proc && (entry = readdir(proc))) {
		if (atoi(entry->d_name) > 0)
			scan_maps(news, atoi(entry->d_name));
	}
	if (proc)
		closedir(proc);
}

static int by_time(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return compare_values(a->time, b->time) ?: compare_values(a->sequence, b->sequence);
}

void news_sort(struct news *news)
{
	vector_sort(&news->changes, by_time);
}

void news_free(struct news *news)
{
	free(news->changes.at);
	dsos_free(&news->dsos);
}
