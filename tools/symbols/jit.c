// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "tools/symbols/jit.h"

#define LOOK_INTERVAL	(50 * NS_PER_MS)
#define ENTRIES_MAX	(1U << 22)

/* The process names the file by its id in its own pid namespace. */
static uint32_t innermost_pid(uint32_t pid)
{
	char line[256];
	FILE *status;

	snprintf(line, sizeof(line), "/proc/%u/status", pid);
	status = fopen(line, "re");
	while (status && fgets(line, sizeof(line), status)) {
		if (!strncmp(line, "NSpid:\t", strlen("NSpid:\t")))
			pid = atoi(strrchr(line, '\t'));
	}
	if (status)
		fclose(status);
	return pid;
}

static FILE *open_map(uint32_t pid)
{
	struct stat file;
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/root/tmp/perf-%u.map", pid, innermost_pid(pid));
	fd = open_regular(path, O_NOFOLLOW, &file);
	snprintf(path, sizeof(path), "/tmp/perf-%u.map", pid);
	if (fd < 0)
		fd = open_regular(path, O_NOFOLLOW, &file);
	return fd < 0 ? NULL : fdopen(fd, "r");
}

/* START SIZE NAME, in hexadecimal. Code gets replaced, so the later entry wins. */
static void add_entry(struct jit *jit, char *line)
{
	struct mapping entry = { 0 };
	uint64_t size;
	int name;

	line[strcspn(line, "\r\n")] = '\0';
	if (sscanf(line, "%" SCNx64 " %" SCNx64 " %n", &entry.start, &size, &name) != 2 ||
	    !line[name] || entry.start + size <= entry.start)
		return;
	vector_push(&jit->names, xstrdup(line + name));
	entry.end = entry.start + size;
	entry.function = jit->names.at[jit->names.count - 1];
	maps_map(&jit->functions, entry);
}

uint64_t jit_refresh(struct jit *jit)
{
	char line[4096];

	if (!jit->wanted || now_ns() - jit->looked_at < LOOK_INTERVAL)
		return jit->names.count;
	jit->looked_at = now_ns();
	jit->file = jit->file ?: open_map(jit->pid);
	if (!jit->file)
		return 0;

	clearerr(jit->file);
	for (long at = ftell(jit->file); jit->names.count < ENTRIES_MAX &&
	     fgets(line, sizeof(line), jit->file); at = ftell(jit->file)) {
		bool unfinished = feof(jit->file);

		add_entry(jit, line);
		/* The rest of that line may yet come, and then it is read again. */
		if (unfinished) {
			fseek(jit->file, at, SEEK_SET);
			break;
		}
	}
	return jit->names.count;
}

const char *jit_find(struct jit *jit, uint64_t address, uint64_t *into)
{
	const struct mapping *entry;

	jit->wanted = true;
	jit_refresh(jit);
	entry = maps_find(&jit->functions, address);
	*into = entry ? address - entry->start + entry->offset : 0;
	return entry ? entry->function : NULL;
}

void jit_free(struct jit *jit)
{
	vector_for_each(name, &jit->names)
		free(*name);
	free(jit->names.at);
	free(jit->functions.mappings.at);
	if (jit->file)
		fclose(jit->file);
	*jit = (struct jit) { .pid = jit->pid };
}
