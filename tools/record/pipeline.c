// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <unistd.h>

#include "tools/record/pipeline.h"
#include "tools/util/util.h"

#define PTS "/dev/pts/"

struct link {
	char path[48];			/* /proc/PID/fd/N */
	char target[32];
};

struct pipeline {
	VECTOR(struct link) links;	/* every descriptor that is of a pipe or a terminal */
	VECTOR(int) members;
};

static struct link read_link(const char *path)
{
	struct link link = { 0 };

	snprintf(link.path, sizeof(link.path), "%s", path);
	if (readlink(path, link.target, sizeof(link.target) - 1) < 0 ||
	    (strncmp(link.target, "pipe:", 5) && strncmp(link.target, "/dev/pt", 7)))
		*link.target = '\0';
	return link;
}

static int number_in(const char *info, const char *key, int base)
{
	const char *line = info ? strstr(info, key) : NULL;

	return line ? strtol(line + strlen(key), NULL, base) : -1;
}

/* Returns whether what is written to @target comes out of @link. */
static bool reads(const struct link *link, const char *target)
{
	bool is_terminal = !strncmp(target, PTS, strlen(PTS)), does;
	char *info;

	if (is_terminal ? !strstr(link->target, "ptmx") : strcmp(link->target, target))
		return false;
	info = read_text(NULL, "/proc/%d/fdinfo/%s", atoi(link->path + strlen("/proc/")),
			 lbasename(link->path));
	does = is_terminal ? number_in(info, "tty-index:", 10) == atoi(target + strlen(PTS)) :
			     !(number_in(info, "flags:", 8) & 1);
	free(info);
	return does;
}

static bool has_member(const struct pipeline *pipeline, int pid)
{
	vector_for_each(member, &pipeline->members) {
		if (*member == pid)
			return true;
	}
	return pid == getpid();
}

/* Each passes it on by its standard output; or, like tmux, by a terminal that it was handed. */
static void add_readers(struct pipeline *pipeline, const char *target)
{
	vector_for_each(link, &pipeline->links) {
		int pid = atoi(link->path + strlen("/proc/"));

		if (pipeline->members.count == SR_IGNORED_MAX || has_member(pipeline, pid) ||
		    !reads(link, target))
			continue;
		vector_push(&pipeline->members, pid);
		vector_for_each(own, &pipeline->links) {
			int fd = atoi(lbasename(own->path));

			if (atoi(own->path + strlen("/proc/")) == pid &&
			    (fd == STDOUT_FILENO ||
			     (fd > STDERR_FILENO && !strncmp(own->target, PTS, strlen(PTS)))))
				add_readers(pipeline, own->target);
		}
	}
}

void ignore_pipeline(struct stackring *session)
{
	struct link ours = read_link("/proc/self/fd/1");
	struct pipeline pipeline = { 0 };
	char *names = xstrdup("");
	glob_t all = { 0 };

	if (*ours.target)
		glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &all);
	for (size_t i = 0; i < all.gl_pathc; i++) {
		struct link link = read_link(all.gl_pathv[i]);

		if (*link.target)
			vector_push(&pipeline.links, link);
	}
	add_readers(&pipeline, ours.target);
	vector_for_each(pid, &pipeline.members) {
		char *name = read_text(NULL, "/proc/%d/comm", *pid);

		if (name && stackring_follow(session, *pid, SR_FOLLOW_NEVER) >= 0)
			names = reconcat(names, names, *names ? ", " : "", strtok(name, "\n") ?: "",
					 NULL);
		free(name);
	}
	if (*names)
		say("leaving out what carries this output (%s); --own-events keeps it in", names);
	globfree(&all);
	free(pipeline.links.at);
	free(pipeline.members.at);
	free(names);
}
