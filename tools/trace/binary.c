// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "tools/trace/binary.h"

#define VDSO	"[vdso]"
#define VDSO_SIZE_MAX (64U << 10)
#define DELETED	" (deleted)"

/* Smaller files have their symbols read at once, in case they are overwritten in place. */
#define EAGER_SIZE_MAX (1U << 20)

/* Was @stamp, of the real-time clock, between the monotonic @time and now? */
static bool is_since(struct timespec stamp, uint64_t time)
{
	struct timespec now;
	int64_t age;

	clock_gettime(CLOCK_REALTIME, &now);
	age = (now.tv_sec - stamp.tv_sec) * (int64_t)NS_PER_S + now.tv_nsec - stamp.tv_nsec;
	return age >= 0 && (uint64_t)age < now_ns() - time;
}

/* By now a path may lead to another file, even one that has been given the same inode number. */
static bool try_open(struct binary *binary, const char *path, bool by_name, uint64_t time)
{
	struct stat *file = &binary->opened;

	binary->fd = open_regular(path, 0, file);
	if (binary->fd >= 0 && (file->st_ino != binary->inode ||
				is_since(by_name ? file->st_ctim : file->st_mtim, time))) {
		close(binary->fd);
		binary->fd = -1;
	}
	return binary->fd >= 0;
}

static void binary_open(struct binary *binary, uint32_t pid, const struct mapping *mapping,
			uint64_t time)
{
	char mapped[80], rooted[PATH_MAX + 32];

	snprintf(mapped, sizeof(mapped), "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, pid,
		 mapping->start, mapping->end);
	snprintf(rooted, sizeof(rooted), "/proc/%u/root%s", pid, binary->path);
	if (!try_open(binary, mapped, false, time) && !try_open(binary, rooted, true, time) &&
	    !try_open(binary, binary->path, true, time))
		return;
	binary->size = binary->opened.st_size;
	symtab_open(&binary->symtab, binary->fd);
	if (binary->opened.st_size <= EAGER_SIZE_MAX)
		symtab_read(&binary->symtab);
}

/* Has the file been written to since we opened it? Its symbols would be another program's. */
static bool is_rewritten(const struct binary *binary)
{
	struct stat now;

	return binary->fd >= 0 &&
	       (fstat(binary->fd, &now) || now.st_size != binary->opened.st_size ||
		memcmp(&now.st_mtim, &binary->opened.st_mtim, sizeof(now.st_mtim)));
}

/* Returns NULL if the mapping has no file behind it. */
struct binary *binaries_get(struct binaries *binaries, uint32_t pid, const struct mapping *mapping,
			    const char *path, uint64_t device, uint64_t inode, uint64_t time)
{
	/* Ours is the 64-bit vDSO, which only 64-bit processes share. */
	bool vdso = !strcmp(path, VDSO) && mapping->start > UINT32_MAX;
	size_t length = strlen(path);
	struct binary *binary;
	uint64_t *newest;

	if (!inode && !vdso)
		return NULL;
	newest = map_at(&binaries->by_inode, inode);
	binary = (struct binary *)*newest;
	while (binary && binary->device != device)
		binary = binary->same_inode;
	/* While we hold a file open, its inode number cannot go to another. */
	if (binary && (vdso || (binary->fd >= 0 && !is_rewritten(binary))))
		return binary;

	if (length > strlen(DELETED) && !strcmp(path + length - strlen(DELETED), DELETED))
		length -= strlen(DELETED);
	binary = xmalloc(sizeof(*binary));
	*binary = (struct binary) {
		.same_inode = (struct binary *)*newest,
		.path = xstrndup(path, length),
		.device = device,
		.inode = inode,
		.fd = -1,
	};
	*newest = (uintptr_t)binary;
	binaries->opened++;
	if (vdso) {
		binary->size = VDSO_SIZE_MAX;
		symtab_open_vdso(&binary->symtab);
	} else {
		binary_open(binary, pid, mapping, time);
	}
	return binary;
}

void binary_keep(struct binary *binary)
{
	if (binary)
		binary->kept = true;
}

static void binary_free(struct binary *binary)
{
	cfi_free(&binary->cfi);
	map_clear(&binary->taught);
	symtab_free(&binary->symtab);
	if (binary->fd >= 0)
		close(binary->fd);
	map_clear(&binary->frames);
	free(binary->path);
	free(binary);
}

void binaries_sweep(struct binaries *binaries)
{
	map_for_each(entry, &binaries->by_inode) {
		struct binary *first = (struct binary *)entry->value;

		for (struct binary **link = &first, *binary; (binary = *link);) {
			if (binary->kept) {
				binary->kept = false;
				link = &binary->same_inode;
			} else {
				*link = binary->same_inode;
				binary_free(binary);
			}
		}
		entry->value = (uintptr_t)first;
	}
	binaries->opened = 0;
}

void binaries_free(struct binaries *binaries)
{
	binaries_sweep(binaries);
	map_clear(&binaries->by_inode);
}

static void binary_load(struct binary *binary)
{
	binary->loaded = true;
	if (!is_rewritten(binary))
		symtab_read(&binary->symtab);
	symtab_finish(&binary->symtab, binary->path);
}

/* Unless @exact, @offset is a return address, and belongs to the call before it. */
model_id binary_frame(struct binary *binary, struct model *model, uint64_t offset, bool exact)
{
	uint64_t *cached = map_at(&binary->frames, offset * 2 + exact);
	struct frame frame = { .address = offset };
	const char *name;

	if (model_has(model, *cached))
		return *cached;
	if (!binary->loaded)
		binary_load(binary);

	frame.object = MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, binary->path),
				 model_add_string(model, binary->symtab.build_id));
	name = symtab_find(&binary->symtab, offset - !exact, &frame.offset);
	if (name) {
		frame.function = model_add_function(model, name, frame.object);
		frame.offset += !exact;
	}
	*cached = model_add(model, KIND_FRAME, &frame, sizeof(frame));
	return *cached;
}

/* Only the kernel knows how it tells files apart, so it is shown a mapping of ours. */
uint64_t binary_place(struct binary *binary, struct stackring *session)
{
	void *page;

	if (binary->placed)
		return binary->place;
	binary->placed = true;
	if (!binary->inode) {
		stackring_place(session, (void *)getauxval(AT_SYSINFO_EHDR), &binary->place);
		return binary->place;
	}
	page = binary->fd < 0 ? MAP_FAILED : mmap(NULL, 1, PROT_READ, MAP_PRIVATE, binary->fd, 0);
	if (page != MAP_FAILED) {
		stackring_place(session, page, &binary->place);
		munmap(page, 1);
	}
	if (is_rewritten(binary))
		binary->place = 0;
	return binary->place;
}

struct cfi *binary_cfi(struct binary *binary)
{
	if (binary->cfi_opened)
		return &binary->cfi;
	binary->cfi_opened = true;
	cfi_open(&binary->cfi, &binary->symtab, binary->fd);
	/* Shared memory is written to all the time, and has no unwind data to go out of date. */
	binary->has_cfi = (binary->fd >= 0 || !binary->inode) &&
			  (!binary->symtab.segments.count || !is_rewritten(binary));
	if (!binary->has_cfi) {
		cfi_free(&binary->cfi);
		binary->cfi = (struct cfi) { 0 };
	}
	return &binary->cfi;
}
