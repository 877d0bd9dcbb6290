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
static bool try_open(struct dso *dso, const char *path, bool by_name, uint64_t time)
{
	struct stat file;

	dso->fd = open_regular(path, 0, &file);
	if (dso->fd >= 0 && (file.st_ino != dso->inode ||
			     is_since(by_name ? file.st_ctim : file.st_mtim, time))) {
		close(dso->fd);
		dso->fd = -1;
	}
	return dso->fd >= 0;
}

static void dso_open(struct dso *dso, uint32_t pid, const struct mapping *mapping,
		     uint64_t time)
{
	char mapped[80], rooted[PATH_MAX + 32];

	snprintf(mapped, sizeof(mapped), "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, pid,
		 mapping->start, mapping->end);
	snprintf(rooted, sizeof(rooted), "/proc/%u/root%s", pid, dso->path);
	if (!try_open(dso, mapped, false, time) && !try_open(dso, rooted, true, time) &&
	    !try_open(dso, dso->path, true, time))
		return;
	symtab_open(&dso->symtab, dso->fd);
	/* In case it is overwritten in place. */
	if (dso->symtab.image.size <= IMAGE_SMALL)
		symtab_keep(&dso->symtab);
}

/* Returns NULL if the mapping has no file behind it. */
struct dso *dsos_get(struct dsos *dsos, uint32_t pid, const struct mapping *mapping,
		     const char *path, uint64_t device, uint64_t inode, uint64_t time)
{
	/* Ours is the 64-bit vDSO, which only 64-bit processes share. */
	bool vdso = !strcmp(path, VDSO) && mapping->start > UINT32_MAX;
	size_t length = strlen(path);
	struct dso *dso;
	uint64_t *newest;

	if (!inode && !vdso)
		return NULL;
	newest = map_at(&dsos->by_inode, inode);
	dso = (struct dso *)*newest;
	while (dso && dso->device != device)
		dso = dso->same_inode;
	/* While we hold a file open, its inode number cannot go to another. */
	if (dso && (vdso || image_is_intact(&dso->symtab.image)))
		return dso;

	if (length > strlen(DELETED) && !strcmp(path + length - strlen(DELETED), DELETED))
		length -= strlen(DELETED);
	dso = xmalloc(sizeof(*dso));
	*dso = (struct dso) {
		.same_inode = (struct dso *)*newest,
		.path = xstrndup(path, length),
		.device = device,
		.inode = inode,
		.serial = ++dsos->serials,
		.opened_at = time,
		.fd = -1,
	};
	*newest = (uintptr_t)dso;
	dsos->opened++;
	dso->cfi.table = &dso->eh_frame;
	dso->rules.cfi.table = &dso->eh_frame;
	if (vdso)
		symtab_open_vdso(&dso->symtab);
	else
		dso_open(dso, pid, mapping, time);
	return dso;
}

void dso_keep(struct dso *dso)
{
	if (dso)
		dso->kept = true;
}

static void dso_free(struct dso *dso)
{
	cfi_free(&dso->cfi);
	cfi_free(&dso->rules.cfi);
	map_for_each(entry, &dso->rules.windows)
		free((void *)entry->value);
	map_clear(&dso->rules.windows);
	map_clear(&dso->rules.glimpsed);
	eh_frame_free(&dso->eh_frame);
	symtab_free(&dso->symtab);
	if (dso->fd >= 0)
		close(dso->fd);
	map_clear(&dso->frames);
	free(dso->path);
	free(dso);
}

void dsos_sweep(struct dsos *dsos)
{
	map_for_each(entry, &dsos->by_inode) {
		struct dso *first = (struct dso *)entry->value;

		for (struct dso **link = &first, *dso; (dso = *link);) {
			if (dso->kept) {
				dso->kept = false;
				link = &dso->same_inode;
			} else {
				*link = dso->same_inode;
				dso_free(dso);
			}
		}
		entry->value = (uintptr_t)first;
	}
	dsos->opened = 0;
}

void dsos_free(struct dsos *dsos)
{
	dsos_sweep(dsos);
	map_clear(&dsos->by_inode);
}

static model_id dso_object(struct dso *dso, struct model *model)
{
	if (!model_has(model, dso->object))
		dso->object = MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, dso->path),
					model_add_string(model, dso->symtab.build_id));
	return dso->object;
}

model_id dso_name_frame(struct dso *dso, struct model *model, uint64_t offset, bool exact)
{
	struct frame frame = { .address = offset };
	const char *name;

	if (!dso->loaded)
		symtab_finish(&dso->symtab, dso->path);
	dso->loaded = true;

	frame.object = dso_object(dso, model);
	name = symtab_find(&dso->symtab, offset - !exact, &frame.offset);
	if (name) {
		frame.function = model_add_function(model, name, frame.object);
		frame.offset += !exact;
	}
	return *map_at(&dso->frames, offset * 2 + exact) = model_add(model, KIND_FRAME, &frame, sizeof(frame));
}

bool dso_is_signal_return(struct dso *dso, uint64_t offset)
{
	const struct eh_frame *table = dso_eh_frame(dso);
	struct cfi_span span = { 0 };

	if (table) {
		eh_frame_span(table, offset, &span);
		image_note_faults(&dso->symtab.image);
	}
	return span.described && span.fde.cie.signal;
}

/* Only the kernel knows how it tells files apart, so it is shown our mapping. */
uint64_t dso_find_place(struct dso *dso, struct stackring *session)
{
	struct image *image = &dso->symtab.image;
	uint64_t place;

	if (!image->bytes || stackring_place(session, image->bytes, &place) || !image_is_intact(image))
		place = 0;
	pthread_mutex_lock(&setting_up);
	if (!dso->placed)
		dso->place = place;
	dso->placed = true;
	pthread_mutex_unlock(&setting_up);
	return dso->place;
}

/* Shared memory is written to all the time, and has no unwind data to go out of date. */
bool dso_eh_frame_is_intact(struct dso *dso)
{
	return image_is_intact(&dso->symtab.image) || (dso->fd >= 0 && !dso->symtab.segments.count);
}

const struct eh_frame *dso_eh_frame(struct dso *dso)
{
	if (!dso->eh_frame_opened) {
		pthread_mutex_lock(&setting_up);
		if (!dso->eh_frame_opened && dso->symtab.segments.count)
			eh_frame_open(&dso->eh_frame, &dso->symtab);
		if (!dso->eh_frame_opened)
			dso->has_eh_frame = dso_eh_frame_is_intact(dso);
		dso->eh_frame_opened = true;
		pthread_mutex_unlock(&setting_up);
	}
	return dso->has_eh_frame ? &dso->eh_frame : NULL;
}
