// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "tools/trace/input-file.h"

static bool is_stdin(const struct input_file *file)
{
	return !strcmp(file->path, "-");
}

const char *input_file_name(const struct input_file *file)
{
	return is_stdin(file) ? "standard input" : file->path;
}

int input_file_open(const struct input_file *file)
{
	if (file->copy)
		return open(short_text("/proc/self/fd/%d", fileno(file->copy)),
			    O_RDONLY | O_CLOEXEC);
	if (is_stdin(file))
		return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	return open(file->path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
}

static const char *scratch_folder(void)
{
	return getenv("TMPDIR") ?: "/tmp";
}

void scratch_file_failed(const char *name)
{
	die("cannot keep a copy of %s in %s: %m; set TMPDIR to another folder", name,
	    scratch_folder());
}

FILE *open_scratch_file(const char *name)
{
	char *path = concat(scratch_folder(), "/stackring-XXXXXX", NULL);
	int fd = mkostemp(path, O_CLOEXEC);
	FILE *file = fd < 0 || unlink(path) ? NULL : fdopen(fd, "w");

	if (!file)
		scratch_file_failed(name);
	free(path);
	return file;
}

/* Standard input may be a file that someone has begun to read. A device is left to be refused. */
static bool can_be_read_once(const struct input_file *file)
{
	struct stat status;

	if (is_stdin(file) ? fstat(STDIN_FILENO, &status) : stat(file->path, &status))
		return false;
	return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) ||
	       (is_stdin(file) && S_ISREG(status.st_mode));
}

bool input_file_is_pipe(const struct input_file *file)
{
	return !file->copy && can_be_read_once(file);
}

void input_file_keep(struct input_file *file)
{
	const char *name = input_file_name(file);
	int fd = input_file_is_pipe(file) ? input_file_open(file) : -1;
	char bytes[1 << 16];
	ssize_t got;

	if (fd < 0)
		return;
	file->copy = open_scratch_file(name);
	while ((got = read(fd, bytes, sizeof(bytes))) > 0) {
		if (!fwrite(bytes, got, 1, file->copy) || fflush(file->copy))
			scratch_file_failed(name);
	}
	if (got < 0)
		die("cannot read %s: %m", name);
	close(fd);
}

void input_file_free(struct input_file *file)
{
	if (file->copy)
		fclose(file->copy);
	file->copy = NULL;
}
