/* SPDX-License-Identifier: GPL-2.0-only */
/* What uprobe:FILE:FUNCTION or usdt:FILE:[PROVIDER:]NAME stands for. */
#ifndef EVENTS_USER_TARGET_H
#define EVENTS_USER_TARGET_H

#include "tools/symbols/sdt.h"
#include "tools/util/values.h"

struct user_target {
	char *head;			/* the pattern up to its file's end, as it was typed */
	char *provider;			/* or NULL */
	char *name;			/* may be a glob, as may the provider */
	char *path;			/* of the file */
	int fd;
	struct symtab file;
	struct sdt_sites sites;		/* for usdt: all that the file has */
};

static inline bool is_usdt(const char *pattern)
{
	return starts_with(pattern, "usdt:");
}

/*
 * FILE is a path, a program in $PATH, or a library such as "libc". @pid is 0, or a process whose
 * own files come first. Returns NULL, or else what is wrong, for free(); then nothing is open.
 */
char *user_target_try(struct user_target *target, const char *pattern, int pid);
/* This dies instead. */
void user_target_open(struct user_target *target, const char *pattern, int pid);
void user_target_close(struct user_target *target);

bool user_target_has_site(const struct user_target *target, const struct sdt_site *site);
/* Returns a pattern with no glob for each function or tracepoint that it matches, sorted. */
struct list user_target_expand(struct user_target *target);

#endif
