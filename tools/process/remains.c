// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <zstd.h>

#include "tools/process/remains.h"

/* Code only vouches for frame pointers, and is most of a large file. */
#define CODE_MAX	(8U << 20)
/* A large file is packed for speed, since the machine is busy with what it started. */
#define LEVEL_SMALL	1
#define LEVEL_LARGE	-100

struct piece {
	uint64_t offset, size;
	void *packed;
	size_t packed_size;
};

struct kept_file {
	uint64_t kept_at;
	uint64_t size;
	size_t cost;
	VECTOR(struct piece) pieces;
	void *unpacked;
};

static bool is_needed(const GElf_Shdr *section, const char *name, bool is_go)
{
	if (section->sh_type != SHT_PROGBITS)
		return section->sh_type != SHT_NOBITS && strcmp(name, ".rela.dyn");
	if (section->sh_flags & SHF_EXECINSTR)
		return section->sh_size <= CODE_MAX;
	return strstr(name, "_frame") || strstr(name, "gopclntab") ||
	       !strncmp(name, ".gnu_debug", strlen(".gnu_debug")) ||
	       (is_go && !strncmp(name, ".data.rel.ro", strlen(".data.rel.ro")));
}

static void add_piece(struct kept_file *file, const struct image *image, uint64_t offset,
		      uint64_t size)
{
	const void *bytes = image_at(image, offset, size);
	struct piece piece = { .offset = offset, .size = size };

	if (!bytes || !size || size > REMAINS_MAX || file->cost > REMAINS_MAX)
		return;
	piece.packed = xmalloc(ZSTD_compressBound(size));
	piece.packed_size = ZSTD_compress(piece.packed, ZSTD_compressBound(size), bytes, size,
					  image->size <= IMAGE_SMALL ? LEVEL_SMALL : LEVEL_LARGE);
	piece.packed_size = ZSTD_isError(piece.packed_size) ? 0 : piece.packed_size;
	piece.packed = xrealloc(piece.packed, piece.packed_size + 1);
	file->cost += sizeof(piece) + piece.packed_size;
	vector_push(&file->pieces, piece);
}

static void add_pieces(struct kept_file *file, const struct image *image)
{
	Elf *elf = image->size > IMAGE_SMALL ? image_elf(image) : NULL;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Ehdr head;
	size_t names;
	bool is_go;

	if (!elf || !gelf_getehdr(elf, &head) || !head.e_shnum || elf_getshdrstrndx(elf, &names)) {
		add_piece(file, image, 0, image->size);
		elf_end(elf);
		return;
	}
	is_go = find_section(elf, ".go.buildinfo", &header);
	add_piece(file, image, 0, head.e_ehsize);
	add_piece(file, image, head.e_phoff, head.e_phnum * head.e_phentsize);
	add_piece(file, image, head.e_shoff, head.e_shnum * head.e_shentsize);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (is_needed(&header, elf_strptr(elf, names, header.sh_name) ?: "", is_go))
			add_piece(file, image, header.sh_offset, header.sh_size);
	}
	elf_end(elf);
}

static void kept_file_free(struct kept_file *file)
{
	vector_for_each(piece, &file->pieces)
		free(piece->packed);
	if (file->unpacked)
		munmap(file->unpacked, file->size);
	free(file->pieces.at);
	free(file);
}

void remains_forget(struct remains *remains, uint64_t time)
{
	map_for_each(entry, &remains->by_key) {
		struct kept_file *file = (struct kept_file *)entry->value;

		if (file->kept_at < time) {
			remains->size -= file->cost;
			kept_file_free(file);
			entry->value = 0;
		}
	}
}

/* An eighth of the time that they span goes at once, so that this is seldom needed. */
static void make_room(struct remains *remains, size_t cost)
{
	while (remains->size + cost > REMAINS_MAX) {
		uint64_t oldest = UINT64_MAX;

		map_for_each(entry, &remains->by_key) {
			const struct kept_file *file = (const struct kept_file *)entry->value;

			oldest = file->kept_at < oldest ? file->kept_at : oldest;
		}
		remains_forget(remains, oldest + (now_ns() - oldest) / 8 + 1);
	}
}

static uint64_t key_of(const struct image *image, const char *build_id)
{
	struct stat file = { 0 };

	if (image->size <= IMAGE_SMALL)
		return hash_bytes(image->bytes, image->size, 0) | 1;
	if (*build_id)
		return hash_bytes(build_id, strlen(build_id), image->size) | 1;
	fstat(image->fd, &file);
	return hash_bytes((uint64_t[]) { file.st_dev, file.st_ino,
					 file.st_ctim.tv_sec, file.st_ctim.tv_nsec, image->base },
			  5 * sizeof(uint64_t), image->size) | 1;
}

uint64_t remains_keep(struct remains *remains, struct image *image, const char *build_id)
{
	uint64_t key = image_is_intact(image) ? key_of(image, build_id) : 0;
	struct kept_file *file = (struct kept_file *)map_get(&remains->by_key, key);

	if (key && !file) {
		file = xmalloc(sizeof(*file));
		*file = (struct kept_file) { .size = image->size, .cost = 2 * sizeof(*file) };
		add_pieces(file, image);
		if (file->cost > REMAINS_MAX / 2 || !image_is_intact(image)) {
			kept_file_free(file);
			return 0;
		}
		make_room(remains, file->cost);
		remains->size += file->cost;
		*map_at(&remains->by_key, key) = (uintptr_t)file;
	}
	if (key)
		file->kept_at = now_ns();
	return key;
}

bool remains_open(struct remains *remains, uint64_t key, struct image *image)
{
	struct kept_file *file = (struct kept_file *)map_get(&remains->by_key, key);

	if (!file)
		return false;
	if (!file->unpacked) {
		char *bytes = mmap(NULL, file->size, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (bytes == MAP_FAILED)
			return false;
		vector_for_each(piece, &file->pieces)
			ZSTD_decompress(bytes + piece->offset, piece->size, piece->packed,
					piece->packed_size);
		file->unpacked = bytes;
	}
	image_open_memory(image, file->unpacked, file->size);
	return true;
}

void remains_free(struct remains *remains)
{
	remains_forget(remains, UINT64_MAX);
	map_clear(&remains->by_key);
}
