// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "tools/process/mapped-file.h"

#define SPARE_DESCRIPTORS	16
#define HEADER_PAGES_MAX	4096	/* between the start of a file and its code */
#define BCACHEFS_MAGIC		0xca451a4e

/* These are the ways to open the file, from the surest to the least sure. */
enum route { BY_MAPPING, BY_ITS_PATH, BY_OUR_PATH };

static bool has_generation(int fd, uint64_t generation)
{
	long found = 0;

	return !generation || ioctl(fd, FS_IOC_GETVERSION, &found) || (uint32_t)found == generation;
}

/*
 * stat() gives a subvolume a device of its own, and a layer's file another device and perhaps
 * another inode.
 */
static bool could_be(int fd, const struct stat *file, const struct file_hint *hint,
		     enum route route)
{
	uint64_t changed = monotonic_time_of(route == BY_MAPPING ? file->st_mtim : file->st_ctim);
	struct statfs system;

	if (changed > hint->time && changed <= now_ns())
		return false;
	if (file->st_dev == hint->device)
		return file->st_ino == hint->inode;
	if (fstatfs(fd, &system))
		return false;
	if (system.f_type == OVERLAYFS_SUPER_MAGIC)
		return route != BY_OUR_PATH || (uint32_t)file->st_ino == (uint32_t)hint->inode;
	if (file->st_ino != hint->inode || route != BY_OUR_PATH)
		return file->st_ino == hint->inode;
	return ((uint32_t)system.f_type == BTRFS_SUPER_MAGIC ||
		(uint32_t)system.f_type == BCACHEFS_MAGIC) && has_generation(fd, hint->generation);
}

static bool leaves_enough(int fd)
{
	struct rlimit files;

	return !getrlimit(RLIMIT_NOFILE, &files) && (rlim_t)fd + SPARE_DESCRIPTORS < files.rlim_cur;
}

int mapped_file_open(const struct file_hint *hint, const struct mapping *mapping, struct stat *file)
{
	char path[PATH_MAX + 64];
	int error = ENOENT;

	for (enum route route = BY_MAPPING; route <= BY_OUR_PATH; route++) {
		int fd;

		if (route == BY_MAPPING)
			snprintf(path, sizeof(path), "/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
				 hint->thread, mapping->start, mapping->end);
		else if (route == BY_ITS_PATH)
			snprintf(path, sizeof(path), "/proc/%u/root%s", hint->thread, hint->path);
		fd = open_regular(route == BY_OUR_PATH ? hint->path : path, 0, file);
		if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == EACCES))
			error = errno;
		if (fd < 0)
			continue;
		if (!leaves_enough(fd))
			error = EMFILE;
		else if (could_be(fd, file, hint, route))
			return fd;
		close(fd);
	}
	errno = error;
	return -1;
}

static bool is_elf_at(int fd, uint64_t offset)
{
	char magic[SELFMAG];

	return pread(fd, magic, SELFMAG, offset) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

uint64_t mapped_file_base(int fd, uint64_t offset)
{
	uint64_t page = sysconf(_SC_PAGESIZE);

	if (is_elf_at(fd, 0))
		return 0;
	for (int left = HEADER_PAGES_MAX; left && offset >= page; left--, offset -= page) {
		if (is_elf_at(fd, offset))
			return offset;
	}
	return 0;
}

bool is_in_container(uint32_t thread)
{
	struct stat ours, theirs;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u/ns/mnt", thread);
	return !stat("/proc/self/ns/mnt", &ours) && !stat(path, &theirs) &&
	       theirs.st_ino != ours.st_ino;
}
