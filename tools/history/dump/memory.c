// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <endian.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/history/dump/compressed.h"
#include "tools/history/dump/memory.h"
#include "tools/trace/input-file.h"

#define ADDRESSES_END	(1ULL << 52)
#define SEGMENTS_MAX	(1U << 22)
#define FLAT_HEADER	4096
#define FORMS \
	"give QEMU's dump-guest-memory, /proc/vmcore, or what makedumpfile made of it"

static bool read_all(int fd, void *to, size_t size, uint64_t offset)
{
	return offset <= INT64_MAX - size && pread(fd, to, size, offset) == (ssize_t)size;
}

static uint64_t size_of(int fd)
{
	struct stat file;

	return fstat(fd, &file) ? 0 : file.st_size;
}

/*
 * A dump that was written to a pipe is "flattened": pieces of the real file, each after its
 * offset and size. libkdumpfile 0.5.1 cannot read that.
 */
static void unflatten(struct memory *memory)
{
	uint64_t at = FLAT_HEADER, size = size_of(memory->fd), piece[2];
	FILE *whole = open_scratch_file(memory->path);
	int fd = fileno(whole);
	char buffer[1 << 16];

	memory->is_cut = true;
	while (read_all(memory->fd, piece, sizeof(piece), at)) {
		uint64_t to = be64toh(piece[0]), left = be64toh(piece[1]);

		memory->is_cut = to != UINT64_MAX;
		at += sizeof(piece);
		/*
		 * The file's tables come first and are filled in last, so a cut one can leave a
		 * hole.
		 */
		if (to > size + (1ULL << 36) || !left)
			break;
		for (ssize_t got; left &&
		     (got = pread(memory->fd, buffer, left < sizeof(buffer) ? left : sizeof(buffer),
				  at)) > 0; left -= got, at += got, to += got) {
			if (pwrite(fd, buffer, got, to) != got)
				scratch_file_failed(memory->path);
		}
	}
	dup3(fd, memory->fd, O_CLOEXEC);
	fclose(whole);
}

static void add_range(struct memory *memory, struct memory_range range)
{
	if (range.size && range.start < ADDRESSES_END && range.size < ADDRESSES_END)
		vector_push(&memory->ranges, range);
}

static void open_elf(struct memory *memory, const Elf64_Ehdr *header)
{
	uint64_t size = size_of(memory->fd), count = header->e_phnum;
	Elf64_Phdr segment;
	Elf64_Shdr first;

	if (header->e_type != ET_CORE)
		die("%s is a program or a library, and no memory dump; " FORMS, memory->path);
	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
		die("%s is of a 32-bit or big-endian machine, where stackring does not run",
		    memory->path);
	if (count == PN_XNUM && read_all(memory->fd, &first, sizeof(first), header->e_shoff))
		count = first.sh_info;
	for (uint64_t i = 0; i < count && i < SEGMENTS_MAX &&
	     read_all(memory->fd, &segment, sizeof(segment), header->e_phoff + i * sizeof(segment));
	     i++) {
		uint64_t room = segment.p_offset < size ? size - segment.p_offset : 0;

		if (segment.p_type != PT_LOAD)
			continue;
		memory->is_cut |= segment.p_filesz > room;
		add_range(memory, segment.p_filesz > room ? (struct memory_range) {
			.start = segment.p_paddr,
			.size = room,
			.offset = segment.p_offset,
			.stored = room,
		} : (struct memory_range) { .start = segment.p_paddr,
					    .size = segment.p_memsz, .offset = segment.p_offset,
					    .stored = segment.p_filesz });
	}
}

static void open_compressed(struct memory *memory)
{
	uint64_t start, size;

	memory->compressed = compressed_open(memory->fd, memory->path);
	for (uint32_t i = 0; i < SEGMENTS_MAX &&
	     compressed_next_run(memory->compressed, &start, &size, &memory->is_cut); i++)
		add_range(memory, (struct memory_range) {
			.start = start, .size = size, .offset = 0, .stored = size
		});
}

static int by_start(const void *left, const void *right)
{
	const struct memory_range *a = left, *b = right;

	return compare_values(a->start, b->start) ?: compare_values(b->size, a->size);
}

/*
 * /proc/vmcore has the kernel's text twice, and a hostile file could have all of itself any number
 * of times.
 */
static void tidy_ranges(struct memory *memory)
{
	uint64_t end = 0, most = memory->compressed ? UINT64_MAX : size_of(memory->fd);
	size_t count = 0;

	vector_sort(&memory->ranges, by_start);
	vector_for_each(each, &memory->ranges) {
		struct memory_range range = *each;
		uint64_t overlap = end > range.start ? end - range.start : 0;

		if (overlap >= range.size)
			continue;
		range.stored = range.stored < range.size ? range.stored : range.size;
		range = (struct memory_range) {
			.start = range.start + overlap,
			.size = range.size - overlap,
			.offset = range.offset + overlap,
			.stored = range.stored > overlap ? range.stored - overlap : 0,
		};
		if (range.stored > most - memory->size)
			break;
		memory->size += range.stored;
		end = range.start + range.size;
		memory->ranges.at[count++] = range;
	}
	memory->ranges.count = count;
}

void memory_open(struct memory *memory, const char *path)
{
	union {
		char signature[16];
		Elf64_Ehdr elf;
	} head;
	struct input_file input = { .path = path };
	struct stat file;

	input_file_keep(&input);
	*memory = (struct memory) {
		.path = input_file_name(&input), .fd = input_file_open(&input)
	};
	path = memory->path;
	if (memory->fd < 0 || fstat(memory->fd, &file))
		die("cannot read %s: %m; " FORMS, path);
	input_file_free(&input);
	if (!S_ISREG(file.st_mode))
		die("%s is no file and no pipe; " FORMS, path);
	if (read_all(memory->fd, &head, sizeof(head), 0) &&
	    !strncmp(head.signature, "makedumpfile", sizeof(head.signature)))
		unflatten(memory);
	if (!read_all(memory->fd, &head, sizeof(head), 0))
		die("%s is too short to be a memory dump; " FORMS, path);
	if (!memcmp(head.signature, ELFMAG, SELFMAG))
		open_elf(memory, &head.elf);
	else if (!memcmp(head.signature, "KDUMP   ", strlen("KDUMP   ")))
		open_compressed(memory);
	else
		die("%s is no memory dump, or is packed by another program; " FORMS, path);
	tidy_ranges(memory);
}

bool memory_read(struct memory *memory, uint64_t address, void *to, size_t size)
{
	size_t after = vector_upper_bound(&memory->ranges, start, address);
	const struct memory_range *range = after ? &memory->ranges.at[after - 1] : NULL;
	uint64_t into = range ? address - range->start : 0;

	if (!range || into >= range->size || size > range->size - into)
		return false;
	if (memory->compressed)
		return compressed_read(memory->compressed, address, to, size);
	memset(to, 0, size);
	return into >= range->stored || read_all(memory->fd, to, size < range->stored - into ?
						 size : range->stored - into, range->offset + into);
}

void memory_close(struct memory *memory)
{
	if (memory->compressed)
		compressed_close(memory->compressed);
	close(memory->fd);
	free(memory->ranges.at);
}
