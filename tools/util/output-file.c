// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/util/output-file.h"

static const char *unused_file;
static char *draft, *draft_of;

static void remove_unused_file(void)
{
	if (unused_file)
		unlink(unused_file);
	if (draft)
		unlink(draft);
}

static void give_up_draft(int number)
{
	remove_unused_file();
	raise(number);
}

/* Whoever ran us through sudo will want to read the result without it. */
static void give_to_sudo_user(int fd)
{
	const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");

	if (user && group && !geteuid() && fchown(fd, atol(user), atol(group)))
		warn("the output belongs to root (%m); read it with sudo");
}

/* Such as /dev/stdout. Everyone may write to /dev/null at once. */
static bool is_open_as(const char *path, int fd)
{
	struct stat named, held;

	return !stat(path, &named) && !fstat(fd, &held) && named.st_dev == held.st_dev && named.st_ino == held.st_ino &&
	       (!S_ISCHR(held.st_mode) || isatty(fd));
}

void output_open(struct output *output, const char *path, mode_t mode)
{
	*output = (struct output) { "standard output", STDOUT_FILENO, true };
	if (!strcmp(path, "-") || is_open_as(path, STDOUT_FILENO))
		return;

	*output = (struct output) { .name = path };
	output->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (output->fd >= 0) {
		static bool registered;

		unused_file = path;
		registered = registered || !atexit(remove_unused_file);
		give_to_sudo_user(output->fd);
	} else if (errno == EEXIST) {
		output->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, mode);
	}
	if (output->fd < 0)
		die("cannot write %s: %m; choose another file with -o", path);
}

void output_open_trace(struct output *output, const char *path)
{
	output_open(output, path, 0600);
	if (isatty(output->fd))
		die_usage("a trace is binary, and %s is a terminal; pipe it, or use -o FILE",
			  output->name);
	if (!output->is_stdout && is_open_as(path, STDERR_FILENO))
		die_usage("%s is standard error, and messages would spoil the trace; choose another file with -o", path);
}

void output_make_private(const struct output *output)
{
	struct stat file;

	if (!output->is_stdout && !fstat(output->fd, &file) && S_ISREG(file.st_mode) && file.st_mode & 077 &&
	    fchmod(output->fd, file.st_mode & 0700))
		warn("others can read %s (%m), and a trace shows kernel addresses; choose another file with -o", output->name);
}

void output_draft(struct output *output)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	struct stat file;
	int fd;

	if (output->is_stdout || fstat(output->fd, &file) || !S_ISREG(file.st_mode))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (signal(endings[i], SIG_IGN) != SIG_IGN)
			sigaction(endings[i], &(struct sigaction) { .sa_handler = give_up_draft, .sa_flags = SA_RESETHAND }, NULL);
	}
	atexit(remove_unused_file);
	draft_of = realpath(output->name, NULL);
	draft = xasprintf("%.*s/.stackring-XXXXXX", draft_of ? (int)(strrchr(draft_of, '/') - draft_of) : 0, draft_of ?: "");
	fd = draft_of ? mkostemp(draft, O_CLOEXEC) : -1;
	if (fd < 0)
		die("cannot write beside %s: %m; choose another folder with -o", output->name);
	if (fchown(fd, file.st_uid, file.st_gid))
		warn("%s will belong to you, and not to its present owner (%m)", output->name);
	close(output->fd);
	output->fd = fd;
}

void output_publish(void)
{
	char *finished = draft;

	draft = NULL;
	output_keep();
	if (finished && rename(finished, draft_of))
		die("cannot replace %s: %m; the trace is in %s", draft_of, finished);
	free(finished);
}

void output_keep(void)
{
	unused_file = NULL;
}

void output_begin(struct output *output)
{
	if (!draft)
		output_keep();
	/* Pipes and devices have nothing to empty. */
	if (!output->is_stdout && ftruncate(output->fd, 0) && errno != EINVAL)
		die("cannot write %s: %m; choose another file with -o", output->name);
}

bool output_is(const struct output *output, const char *path)
{
	struct stat ours, theirs;

	return !fstat(output->fd, &ours) && S_ISREG(ours.st_mode) &&
	       !(strcmp(path, "-") ? stat(path, &theirs) : fstat(STDIN_FILENO, &theirs)) &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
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
