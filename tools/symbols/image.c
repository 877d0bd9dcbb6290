// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "tools/symbols/image.h"

/*
 * A large file takes longer than this to be overwritten, and so one look at it holds for that long.
 */
#define LOOK_HOLDS_NS	100000

static __thread volatile sig_atomic_t faulted;

/* The file has shrunk, or its disk has failed. The load is tried again, and finds zeroes. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
	uintptr_t page_size = getauxval(AT_PAGESZ);

	faulted = true;
	if (info->si_code != BUS_ADRERR ||
	    mmap((void *)((uintptr_t)info->si_addr & -page_size), page_size, PROT_READ,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

static __attribute__((constructor)) void prepare(void)
{
	elf_version(EV_CURRENT);
	sigaction(SIGBUS, &(struct sigaction) {
		.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO
	}, NULL);
}

void image_open(struct image *image, int fd, uint64_t base)
{
	struct stat file;
	void *bytes;

	*image = (struct image) { .fd = fd };
	bytes = fstat(fd, &file) || base >= (uint64_t)file.st_size ? MAP_FAILED :
		mmap(NULL, file.st_size - base, PROT_READ, MAP_PRIVATE | MAP_NORESERVE, fd, base);
	if (bytes != MAP_FAILED)
		*image = (struct image) {
			.bytes = bytes,
			.size = file.st_size - base,
			.fd = fd,
			.base = base,
			.written = file.st_mtim,
		};
}

void image_open_memory(struct image *image, const void *bytes, uint64_t size)
{
	*image = (struct image) { .bytes = bytes, .size = size, .fd = -1 };
}

void image_open_vdso(struct image *image)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	image_open_memory(image, header,
			  header ? header->e_shoff + header->e_shnum * header->e_shentsize : 0);
}

void image_detach(struct image *image, bool for_good)
{
	image->is_detached = image->bytes;
	image->fd = -1;
	if (for_good && image->bytes) {
		image->spoilt = true;
		mmap((void *)image->bytes, image->size, PROT_READ,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	}
}

void image_note_faults(struct image *image)
{
	if (faulted)
		image->spoilt = true;
	faulted = false;
}

bool image_is_intact(struct image *image)
{
	uint64_t now = image->size > IMAGE_SMALL ? now_ns() : 0;
	struct stat file;

	image_note_faults(image);
	if (!image->bytes || image->spoilt || image->fd < 0 ||
	    (now && now - image->looked_at < LOOK_HOLDS_NS))
		return image->bytes && !image->spoilt;
	if (fstat(image->fd, &file) || (uint64_t)file.st_size != image->base + image->size ||
	    memcmp(&file.st_mtim, &image->written, sizeof(file.st_mtim)))
		image->spoilt = true;
	image->looked_at = now;
	return !image->spoilt;
}

Elf *image_elf(const struct image *image)
{
	if (!image->bytes)
		return NULL;
	return image->fd < 0 || image->base ? elf_memory((char *)image->bytes, image->size) :
					      elf_begin(image->fd, ELF_C_READ, NULL);
}

void image_close(struct image *image)
{
	if (image->bytes && (image->fd >= 0 || image->is_detached))
		munmap((void *)image->bytes, image->size);
	image->bytes = NULL;
}

Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, header)) {
		if (header->sh_type != SHT_NOBITS &&
		    !strcmp(elf_strptr(elf, names, header->sh_name) ?: "", name))
			return section;
	}
	return NULL;
}

struct cursor image_loaded_at(const struct image *image, Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		const uint8_t *bytes = image_at(image, segment.p_offset, segment.p_filesz);

		if (segment.p_type == PT_LOAD && bytes &&
		    address - segment.p_vaddr < segment.p_filesz)
			return (struct cursor) {
				.at = bytes + (address - segment.p_vaddr),
				.end = bytes + segment.p_filesz,
			};
	}
	return (struct cursor) { 0 };
}
