// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <unistd.h>
#include <zlib.h>

#include "tools/symbols/debug-file.h"

#define MINI_DEBUG_INFO_MAX	(256U << 20)
#define CHECKED_MAX		(4ULL << 30) /* by its checksum; a sparse file can be of any size */
#define ANOTHER_BUILD \
	"%s is of another build, and was not used; install the one that matches"

void format_build_id(const uint8_t *id, size_t size, char text[BUILD_ID_TEXT])
{
	*text = '\0';
	for (size_t i = 0; i < size && 2 * i + 2 < BUILD_ID_TEXT; i++)
		sprintf(text + 2 * i, "%02x", id[i]);
}

void read_build_id(Elf *elf, char text[BUILD_ID_TEXT])
{
	const uint8_t *id = NULL;
	ssize_t size = elf_kind(elf) == ELF_K_ELF ?
		       dwelf_elf_gnu_build_id(elf, (const void **)&id) : 0;

	format_build_id(id, size > 0 ? size : 0, text);
}

bool is_build_id(const char *text)
{
	return strlen(text) > 2 && !text[strspn(text, "0123456789abcdef")];
}

/* Returns 0, or -ENOENT, or -ESTALE for a file that is not of @build_id, unless that is empty. */
static int open_checked(struct debug_file *debug, const char *path, const char *build_id)
{
	char found[BUILD_ID_TEXT];
	struct stat file;
	int fd = open_regular(path, 0, &file);
	Elf *elf;

	if (fd < 0)
		return -ENOENT;
	*debug = (struct debug_file) { .path = xstrdup(path), .has_build_id = *build_id };
	image_open(&debug->image, fd, 0);
	elf = image_elf(&debug->image);
	read_build_id(elf, found);
	elf_end(elf);
	if (elf && (!*build_id || !strcmp(found, build_id)))
		return 0;
	debug_file_close(debug);
	return -ESTALE;
}

bool debug_file_open_quietly(struct debug_file *debug, const char *path, const char *build_id)
{
	return !open_checked(debug, path, build_id);
}

/* Another build's file would give wrong names, which is worse than none. */
bool debug_file_open(struct debug_file *debug, const char *path, const char *build_id)
{
	int err = open_checked(debug, path, build_id);

	if (err == -ESTALE)
		warn(ANOTHER_BUILD, path);
	return !err;
}

/* Frees @path. */
static bool try_file(struct debug_file *debug, char *path, const char *build_id, uint32_t checksum)
{
	bool is_open = debug_file_open(debug, path, build_id);

	if (is_open)
		debug->checksum = checksum;
	free(path);
	return is_open;
}

bool debug_file_find_link(struct debug_file *debug, const char *root, const char *store, Elf *elf,
			  const char *path, const char *build_id)
{
	int folder = lbasename(path) - path;
	GElf_Word sum;
	const char *link = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_debuglink(elf, &sum) : NULL;

	if (!link || strchr(link, '/'))
		return false;
	return (strcmp(link, path + folder) &&
		try_file(debug, xasprintf("%s%.*s%s", root, folder, path, link), build_id, sum)) ||
	       try_file(debug, xasprintf("%s%.*s.debug/%s", root, folder, path, link), build_id,
			sum) || try_file(debug, xasprintf("%s%s%.*s%s", root, store, folder, path,
							  link), build_id, sum);
}

const char *debug_store(const char *root)
{
	return (*root ? NULL : getenv("STACKRING_DEBUG_DIR")) ?: "/usr/lib/debug";
}

bool debug_file_find(struct debug_file *debug, const char *root, const char *store, Elf *elf,
		     const char *path, const char *build_id)
{
	return (is_build_id(build_id) &&
		try_file(debug, xasprintf("%s%s/.build-id/%.2s/%s.debug",
					  root, store, build_id, build_id + 2), build_id, 0)) ||
	       debug_file_find_link(debug, root, store, elf, path, build_id);
}

bool debug_file_matches(const struct debug_file *debug)
{
	unsigned char buffer[1 << 16];
	uint32_t sum = 0;
	ssize_t size;

	if (!debug->path || debug->has_build_id)
		return debug->path;
	for (uint64_t at = 0; at < debug->image.size && at < CHECKED_MAX &&
	     (size = pread(debug->image.fd, buffer, sizeof(buffer), at)) > 0; at += size)
		sum = crc32(sum, buffer, size);
	if (sum != debug->checksum)
		warn(ANOTHER_BUILD, debug->path);
	return sum == debug->checksum;
}

void debug_file_close(struct debug_file *debug)
{
	if (debug->path) {
		image_close(&debug->image);
		close(debug->image.fd);
		free(debug->path);
	}
	*debug = (struct debug_file) { 0 };
}

bool unpack_mini_debug_info(struct image *image, Elf *elf)
{
	GElf_Shdr header;
	const Elf_Data *packed = elf_rawdata(find_section(elf, ".gnu_debugdata", &header), NULL);
	lzma_ret result = LZMA_BUF_ERROR;

	for (size_t room = 1 << 20;
	     packed && result == LZMA_BUF_ERROR && room <= MINI_DEBUG_INFO_MAX; room *= 4) {
		uint8_t *bytes = xmalloc(room);
		uint64_t memory = MINI_DEBUG_INFO_MAX;
		size_t taken = 0, size = 0;

		result = lzma_stream_buffer_decode(&memory, 0, NULL, packed->d_buf, &taken,
						   packed->d_size, bytes, &size, room);
		if (result == LZMA_OK)
			*image = (struct image) {
				.bytes = xrealloc(bytes, size), .size = size, .fd = -1
			};
		else
			free(bytes);
	}
	return result == LZMA_OK;
}
