// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include "tools/symbols/debug-file.h"

void read_build_id(Elf *elf, char text[BUILD_ID_TEXT])
{
	const unsigned char *id;
	ssize_t size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, (const void **)&id) : 0;

	*text = '\0';
	for (ssize_t i = 0; i < size && 2 * i + 2 < BUILD_ID_TEXT; i++)
		sprintf(text + 2 * i, "%02x", id[i]);
}

static uint32_t file_checksum(int fd)
{
	unsigned char buffer[1 << 16];
	uint32_t sum = 0;
	ssize_t size;

	while ((size = read(fd, buffer, sizeof(buffer))) > 0)
		sum = crc32(sum, buffer, size);
	return sum;
}

/* Frees @path. Another build's file would give wrong names, which is worse than none. */
static bool try_file(struct debug_file *debug, char *path, const char *build_id, uint32_t checksum)
{
	char found[BUILD_ID_TEXT];
	struct stat file;

	debug->fd = open_regular(path, 0, &file);
	if (debug->fd >= 0) {
		elf_version(EV_CURRENT);
		debug->elf = elf_begin(debug->fd, ELF_C_READ, NULL);
		read_build_id(debug->elf, found);
		if (!debug->elf)
			close(debug->fd);
		if (*build_id ? strcmp(found, build_id) : file_checksum(debug->fd) != checksum) {
			warn("%s is of another build, and was not used; install the one that matches", path);
			debug_file_close(debug);
		}
	}
	free(path);
	return debug->elf;
}

static bool try_link(struct debug_file *debug, const char *root, Elf *elf, const char *path,
		     const char *build_id)
{
	int folder = lbasename(path) - path;
	GElf_Word checksum;
	const char *link = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_debuglink(elf, &checksum) : NULL;

	if (!link || strchr(link, '/'))
		return false;
	return (strcmp(link, path + folder) &&
		try_file(debug, xasprintf("%.*s%s", folder, path, link), build_id, checksum)) ||
	       try_file(debug, xasprintf("%.*s.debug/%s", folder, path, link), build_id, checksum) ||
	       try_file(debug, xasprintf("%s%.*s%s", root, folder, path, link), build_id, checksum);
}

bool debug_file_find(struct debug_file *debug, Elf *elf, const char *path, const char *build_id)
{
	const char *root = getenv("STACKRING_DEBUG_DIR") ?: "/usr/lib/debug";
	size_t digits = strspn(build_id, "0123456789abcdef");

	return (digits > 2 && !build_id[digits] &&
		try_file(debug, xasprintf("%s/.build-id/%.2s/%s.debug", root, build_id, build_id + 2),
			 build_id, 0)) ||
	       try_link(debug, root, elf, path, build_id);
}

void debug_file_close(struct debug_file *debug)
{
	if (debug->elf) {
		elf_end(debug->elf);
		close(debug->fd);
	}
	*debug = (struct debug_file) { 0 };
}
