// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include "tools/record/dso.h"

#define VDSO	"[vdso]"
#define DELETED	" (deleted)"

static pthread_mutex_t setting_up = PTHREAD_MUTEX_INITIALIZER;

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
	struct stat file;

	binary->fd = open_regular(path, 0, &file);
	if (binary->fd >= 0 && (file.st_ino != binary->inode ||
				is_since(by_name ? file.st_ctim : file.st_mtim, time))) {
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
	symtab_open(&binary->symtab, binary->fd);
	/* In case it is overwritten in place. */
	if (binary->symtab.image.size <= IMAGE_SMALL)
		symtab_keep(&binary->symtab);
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
	if (binary && (vdso || image_is_intact(&binary->symtab.image)))
		return binary;

	if (length > strlen(DELETED) && !strcmp(path + length - strlen(DELETED), DELETED))
		length -= strlen(DELETED);
	binary = xmalloc(sizeof(*binary));
	*binary = (struct binary) {
		.same_inode = (struct binary *)*newest,
		.path = xstrndup(path, length),
		.device = device,
		.inode = inode,
		.serial = ++binaries->serials,
		.opened_at = time,
		.fd = -1,
	};
	*newest = (uintptr_t)binary;
	binaries->opened++;
	binary->cfi.table = &binary->eh_frame;
	binary->lessons.cfi.table = &binary->eh_frame;
	if (vdso)
		symtab_open_vdso(&binary->symtab);
	else
		binary_open(binary, pid, mapping, time);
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
	cfi_free(&binary->lessons.cfi);
	map_for_each(entry, &binary->lessons.windows)
		free((void *)entry->value);
	map_clear(&binary->lessons.windows);
	map_clear(&binary->lessons.glimpsed);
	eh_frame_free(&binary->eh_frame);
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

static model_id binary_object(struct binary *binary, struct model *model)
{
	if (!model_has(model, binary->object))
		binary->object = MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, binary->path),
					   model_add_string(model, binary->symtab.build_id));
	return binary->object;
}

model_id binary_name_frame(struct binary *binary, struct model *model, uint64_t offset, bool exact)
{
	struct frame frame = { .address = offset };
	const char *name;

	if (!binary->loaded)
		symtab_finish(&binary->symtab, binary->path);
	binary->loaded = true;

	frame.object = binary_object(binary, model);
	name = symtab_find(&binary->symtab, offset - !exact, &frame.offset);
	if (name) {
		frame.function = model_add_function(model, name, frame.object);
		frame.offset += !exact;
	}
	return *map_at(&binary->frames, offset * 2 + exact) = model_add(model, KIND_FRAME, &frame, sizeof(frame));
}

bool binary_is_signal_return(struct binary *binary, uint64_t offset)
{
	const struct eh_frame *table = binary_eh_frame(binary);
	struct cfi_span span = { 0 };

	if (table) {
		eh_frame_span(table, offset, &span);
		image_note_faults(&binary->symtab.image);
	}
	return span.described && span.fde.cie.signal;
}

/* Only the kernel knows how it tells files apart, so it is shown our mapping. */
uint64_t binary_find_place(struct binary *binary, struct stackring *session)
{
	struct image *image = &binary->symtab.image;
	uint64_t place;

	if (!image->bytes || stackring_place(session, image->bytes, &place) || !image_is_intact(image))
		place = 0;
	pthread_mutex_lock(&setting_up);
	if (!binary->placed)
		binary->place = place;
	binary->placed = true;
	pthread_mutex_unlock(&setting_up);
	return binary->place;
}

/* Shared memory is written to all the time, and has no unwind data to go out of date. */
bool binary_eh_frame_is_intact(struct binary *binary)
{
	return image_is_intact(&binary->symtab.image) || (binary->fd >= 0 && !binary->symtab.segments.count);
}

const struct eh_frame *binary_eh_frame(struct binary *binary)
{
	if (!binary->eh_frame_opened) {
		pthread_mutex_lock(&setting_up);
		if (!binary->eh_frame_opened && binary->symtab.segments.count)
			eh_frame_open(&binary->eh_frame, &binary->symtab);
		if (!binary->eh_frame_opened)
			binary->has_eh_frame = binary_eh_frame_is_intact(binary);
		binary->eh_frame_opened = true;
		pthread_mutex_unlock(&setting_up);
	}
	return binary->has_eh_frame ? &binary->eh_frame : NULL;
}
