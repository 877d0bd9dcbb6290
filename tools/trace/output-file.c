// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/trace/block.h"
#include "tools/trace/output-file.h"

#define CHOOSE_ANOTHER "choose another file with -o"

struct draft {
	struct draft *next;
	char *path;
	char *target;
	pid_t owner;		/* a child that we fork must leave it alone */
};

void drafts_remove(const struct drafts *drafts)
{
	for (struct draft *draft = drafts->newest; draft; draft = draft->next) {
		if (draft->owner == getpid() && unlink(draft->path))
			rmdir(draft->path);
	}
}

/* Takes over both strings. */
static struct draft *draft_add(struct drafts *drafts, char *path, char *target)
{
	struct draft *draft = xmalloc(sizeof(*draft));

	*draft = (struct draft) {
		.next = drafts->newest, .path = path, .target = target, .owner = getpid()
	};
	drafts->newest = draft;
	return draft;
}

static void draft_forget(struct drafts *drafts, struct draft *draft)
{
	for (struct draft *other = drafts->newest; other; other = other->next) {
		if (other->next == draft)
			other->next = draft->next;
	}
	if (drafts->newest == draft)
		drafts->newest = draft->next;
	free(draft->path);
	free(draft->target);
	free(draft);
}

/* Whoever ran us through sudo will want to read the result without it. */
static void make_private(int fd, mode_t mode, const char *name)
{
	const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");

	if (fchmod(fd, mode))
		warn("others may be able to read %s (%m), which shows kernel addresses", name);
	if (user && group && !geteuid() && fchown(fd, atol(user), atol(group)))
		warn("%s belongs to root (%m); read it with sudo", name);
}

static bool is_same_file(const char *path, int fd)
{
	struct stat named, held;

	/* Everyone may write to /dev/null at once. */
	return !stat(path, &named) && !fstat(fd, &held) && named.st_dev == held.st_dev &&
	       named.st_ino == held.st_ino && (!S_ISCHR(held.st_mode) || isatty(fd));
}

static bool names_descriptor(const char *path)
{
	return !fnmatch("/dev/fd/*", path, FNM_PATHNAME) ||
	       !fnmatch("/dev/std*", path, FNM_PATHNAME) ||
	       !fnmatch("/proc/*/fd/*", path, FNM_PATHNAME);
}

/* Nothing can be renamed onto a file that is mounted on its own, as containers' volumes may be. */
static bool is_mount_point(int fd)
{
	struct statx file;

	return !statx(fd, "", AT_EMPTY_PATH, 0, &file) &&
	       file.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

static bool is_link(const char *path)
{
	struct stat file;

	return !lstat(path, &file) && S_ISLNK(file.st_mode);
}

/*
 * Opens what is at @path, or returns -1 if nothing is. The kernel thereby checks that we may
 * write it, and that we may follow its links.
 */
static int open_target(const char *path)
{
	int fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC | (is_link(path) ? O_CREAT : 0), 0600);

	if (fd < 0 && (errno != ENOENT || !*path || is_link(path)))
		die("cannot write %s: %m; " CHOOSE_ANOTHER, path);
	return fd;
}

static void begin_draft(struct output *output)
{
	const char *name = output->name;
	char *target = is_link(name) ? realpath(name, NULL) : xstrdup(name), *path;

	if (!target || (output->fd >= 0 && !is_same_file(target, output->fd)))
		die("cannot tell where the link %s leads; " CHOOSE_ANOTHER, name);
	if (output->fd >= 0)
		close(output->fd);
	path = xasprintf("%.*s.stackring-XXXXXX", (int)(lbasename(target) - target), target);
	output->fd = mkostemp(path, O_CLOEXEC);
	if (output->fd < 0) {
		const char *reason = strerror(errno);

		die("cannot write %s%s: %s; " CHOOSE_ANOTHER, access(name, F_OK) ? "" : "beside ",
		    name, reason);
	}
	output->draft = draft_add(output->drafts, path, target);
	make_private(output->fd, 0600, name);
}

static void output_open(struct output *output, struct drafts *drafts, const char *path,
			bool is_export)
{
	bool is_stdout = !strcmp(path, "-") || is_same_file(path, STDOUT_FILENO);
	bool existed = !access(path, F_OK);
	struct stat file;

	*output = (struct output) {
		.name = is_stdout ? "standard output" : path,
		.fd = is_stdout ? STDOUT_FILENO : open_target(path),
		.is_stdout = is_stdout,
		.drafts = drafts,
	};
	if (output->fd < 0) {
		begin_draft(output);
		return;
	}
	if (fstat(output->fd, &file) || !S_ISREG(file.st_mode))
		return;
	if (is_export && is_trace_file(short_text("/proc/self/fd/%d", output->fd), 0))
		die("%s is a trace, and an export never replaces one; " CHOOSE_ANOTHER,
		    output->name);
	if (!is_stdout && !names_descriptor(path) && !is_mount_point(output->fd)) {
		begin_draft(output);
		/* The link led nowhere, and its target was made only to find where. */
		if (!existed)
			unlink(output->draft->target);
		return;
	}
	/*
	 * An empty file is one that the shell has just made for us. Any other may be a shared log.
	 */
	if (!file.st_size && file.st_mode & 077)
		make_private(output->fd, 0600, output->name);
	if (!is_stdout && ftruncate(output->fd, 0))
		die("cannot write %s: %m; " CHOOSE_ANOTHER, path);
}

void output_open_trace(struct output *output, struct drafts *drafts, const char *path)
{
	output_open(output, drafts, path, false);
	if (isatty(output->fd))
		die_usage("a trace is binary, and %s is a terminal; pipe it, or use -o FILE",
			  output->name);
	if (!output->is_stdout && is_same_file(path, STDERR_FILENO))
		die_usage("%s is standard error, "
			  "and messages would spoil the trace; " CHOOSE_ANOTHER, path);
}

static void publish(struct output *output)
{
	struct draft *draft = output->draft;

	if (rename(draft->path, draft->target)) {
		draft->owner = 0;
		die("cannot replace %s: %m; what was written is in %s", output->name, draft->path);
	}
	draft_forget(output->drafts, draft);
	output->draft = NULL;
}

/*
 * An earlier trace that was kept makes room. Any other file does not, and the next name is tried.
 */
static void keep_old(const char *path)
{
	char *old = concat(path, ".old", NULL);
	struct stat file;

	for (int number = 2; !lstat(old, &file) && !is_trace_file(old, O_NOFOLLOW); number++)
		old = reconcat(old, path, short_text(".old%d", number), NULL);
	if (rename(path, old))
		die("cannot keep %s as %s: %m; " CHOOSE_ANOTHER, path, old);
	say("kept the earlier %s as %s", path, old);
	free(old);
}

bool output_would_replace(const struct output *output)
{
	struct stat file;

	return output->draft && !stat(output->draft->target, &file) && file.st_size;
}

const char *output_keep_draft(struct output *output)
{
	output->draft->owner = 0;
	return output->draft->path;
}

void output_publish_trace(struct output *output)
{
	if (!output->draft)
		return;
	if (output_would_replace(output))
		keep_old(output->draft->target);
	publish(output);
}

FILE *output_open_export(struct output *output, struct drafts *drafts, const char *path)
{
	FILE *out;

	output_open(output, drafts, path, true);
	out = output->is_stdout ? stdout : fdopen(output->fd, "w");
	if (!out)
		xmalloc_failed(0);
	return out;
}

void output_close_export(struct output *output, FILE *out)
{
	finish_output(out, output->name);
	if ((output->draft && fsync(output->fd)) || (!output->is_stdout && fclose(out)))
		die("cannot write %s: %m", output->name);
}

void output_publish_export(struct output *output)
{
	if (output->draft)
		publish(output);
}

bool output_make_folder(struct drafts *drafts, const char *path)
{
	bool is_new = !mkdir(path, 0700);

	if (is_new)
		draft_add(drafts, xstrdup(path), NULL);
	else if (errno != EEXIST)
		die("cannot make the folder %s: %m; choose another with -o", path);
	return is_new;
}

void output_make_folder_private(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	make_private(fd, 0700, path);
	close(fd);
}

void finish_output(FILE *out, const char *name)
{
	if (!fflush(out) && !ferror(out))
		return;
	/* Whoever was reading has seen enough. */
	if (errno == EPIPE)
		_exit(EXIT_SUCCESS);
	die("cannot write %s: %m", name);
}
