// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/process/dso.h"

#define VDSO		"[vdso]"
#define ERRORS_MAX	4096

static pthread_mutex_t setting_up = PTHREAD_MUTEX_INITIALIZER;

static struct dso *dso_new(struct dsos *dsos, const struct file_hint *hint, int fd)
{
	uint64_t *newest = map_at(&dsos->by_inode, hint->inode);
	struct dso *dso = xmalloc(sizeof(*dso));

	*dso = (struct dso) {
		.same_inode = (struct dso *)*newest,
		.path = xstrdup(hint->path),
		.device = hint->device,
		.inode = hint->inode,
		.generation = hint->generation,
		.serial = ++dsos->serials,
		.opened_at = hint->time,
		.fd = fd,
		.cfi.data = &dso->unwind_data,
		.rules.cfi.data = &dso->unwind_data,
	};
	*newest = (uintptr_t)dso;
	return dso;
}

static struct dso *dso_open(struct dsos *dsos, const struct file_hint *hint, int fd, const struct stat *file, uint64_t base)
{
	struct dso *dso = dso_new(dsos, hint, fd);
	struct symtab *symtab = &dso->symtab;
	char root[32];

	symtab_open(symtab, fd, base);
	dso->file_device = file->st_dev;
	dso->file_inode = file->st_ino;
	dso->is_unique = file->st_dev == hint->device && !base && (symtab->segments.count || hint->is_shared);
	dsos->has_32_bit |= symtab->segments.count && gelf_getclass(symtab->elf) == ELFCLASS32;
	/* In case it is overwritten in place. */
	if (symtab->image.size <= IMAGE_SMALL)
		symtab_keep(symtab);
	/* Its mounts go with its last process. */
	snprintf(root, sizeof(root), "/proc/%u/root", hint->thread);
	dso->debug_file_sought = is_in_container(hint->thread) && symtab_find_debug_file(symtab, root, dso->path);
	return dso;
}

/* While we hold a file open, its inode number cannot go to another. */
#define for_each_candidate(dso, dsos, hint)							\
	for (struct dso *dso = (void *)map_get(&(dsos)->by_inode, (hint)->inode); dso; dso = dso->same_inode) \
		if (dso->device == (hint)->device)

/* For a file that can no longer be reached. */
static struct dso *find_likeness(struct dsos *dsos, const struct file_hint *hint, int error)
{
	for_each_candidate(dso, dsos, hint) {
		if ((!dso->generation || !hint->generation || dso->generation == hint->generation) &&
		    !strcmp(dso->path, hint->path) && !dso->symtab.image.base && image_is_intact(&dso->symtab.image))
			return dso;
	}
	if (dsos->errors.used < ERRORS_MAX)
		*map_at(&dsos->errors, hash_bytes(hint->path, strlen(hint->path), 0)) = error;
	return dso_new(dsos, hint, -1);
}

static struct dso *find_file(struct dsos *dsos, const struct mapping *mapping, const struct file_hint *hint)
{
	struct stat file;
	uint64_t base;
	int fd;

	for_each_candidate(dso, dsos, hint) {
		if (dso->is_unique && image_is_intact(&dso->symtab.image))
			return dso;
	}
	fd = mapped_file_open(hint, mapping, &file);
	if (fd < 0)
		return find_likeness(dsos, hint, errno);
	base = hint->is_shared ? 0 : mapped_file_base(fd, mapping->offset);
	for_each_candidate(dso, dsos, hint) {
		if (dso->file_device == file.st_dev && dso->file_inode == file.st_ino && dso->symtab.image.base == base &&
		    image_is_intact(&dso->symtab.image)) {
			close(fd);
			return dso;
		}
	}
	return dso_open(dsos, hint, fd, &file, base);
}

static struct dso *find_vdso(struct dsos *dsos, const struct file_hint *hint)
{
	struct dso *vdso;

	for_each_candidate(dso, dsos, hint)
		return dso;
	vdso = dso_new(dsos, hint, -1);
	symtab_open_vdso(&vdso->symtab);
	return vdso;
}

void dsos_attach(struct dsos *dsos, struct mapping *mapping, const struct file_hint *hint)
{
	if (hint->inode) {
		mapping->dso = find_file(dsos, mapping, hint);
		mapping->offset -= mapping->dso->symtab.image.base;
	} else if (!strcmp(hint->path, VDSO) && mapping->start > UINT32_MAX) {
		/* Ours is the 64-bit one, which only 64-bit processes share. */
		mapping->dso = find_vdso(dsos, hint);
	}
}

struct dso *dsos_add_absent(struct dsos *dsos)
{
	/* Any key will do, so long as they do not all share one. */
	struct dso *dso = dso_new(dsos, &(struct file_hint) { .path = "[unknown file]", .inode = ~dsos->serials }, -1);

	dso->absent = xmalloc(sizeof(*dso->absent));
	*dso->absent = (struct absent_file) { dsos, xstrdup("") };
	dso->placed = true;
	return dso;
}

void dso_describe(struct dso *dso, const char *path, const char *build_id, uint64_t place)
{
	free(dso->path);
	free(dso->absent->build_id);
	dso->path = xstrdup(path);
	dso->absent->build_id = xstrdup(build_id);
	dso->place = place;
}

static void forget_absence(struct dso *dso)
{
	if (dso->absent)
		free(dso->absent->build_id);
	free(dso->absent);
	dso->absent = NULL;
}

/* A copy has another time, and only a build id can vouch for it. */
static bool open_by_path(struct dso *dso, const struct absent_file *absent)
{
	struct symtab *symtab = &dso->symtab;
	struct stat file;
	int fd;

	if (!strcmp(dso->path, VDSO) && *absent->build_id) {
		symtab_open_vdso(symtab);
		return !strcmp(symtab->build_id, absent->build_id);
	}
	fd = *dso->path == '/' ? open_regular(dso->path, 0, &file) : -1;
	if (fd < 0)
		return false;
	image_open(&symtab->image, fd, absent->base);
	image_detach(&symtab->image, false);
	close(fd);
	symtab_open_image(symtab);
	if (file.st_mtim.tv_sec == absent->written.tv_sec && symtab->image.size == absent->size &&
	    (file.st_mtim.tv_nsec == absent->written.tv_nsec || absent->written.tv_nsec < 0))
		return !*absent->build_id || !strcmp(symtab->build_id, absent->build_id);
	return *absent->build_id && !strcmp(symtab->build_id, absent->build_id) &&
	       !map_get(&absent->dsos->remains.by_key, absent->key);
}

void dso_seek(struct dso *dso)
{
	const struct absent_file *absent = dso->absent;
	struct dsos *dsos = absent->dsos;
	struct symtab *symtab = &dso->symtab;

	if (!open_by_path(dso, absent)) {
		symtab_free(symtab);
		*symtab = (struct symtab) { 0 };
		snprintf(symtab->build_id, sizeof(symtab->build_id), "%s", absent->build_id);
		if (remains_open(&dsos->remains, absent->key, &symtab->image))
			symtab_open_image(symtab);
		else
			*map_at(&dsos->errors, hash_bytes(dso->path, strlen(dso->path), 0)) = ESTALE;
	}
	if (remains_open(&dsos->remains, absent->debug_key, &symtab->debug.image)) {
		symtab->debug.path = xstrdup(dso->path);
		symtab->debug.has_build_id = true;
		dso->debug_file_sought = true;
	}
	forget_absence(dso);
}

void dso_let_go(struct dso *dso)
{
	elf_cntl(dso->symtab.elf, ELF_C_FDDONE);
	image_detach(&dso->symtab.image, true);
	close(dso->fd);
	dso->fd = -1;
}

void dso_keep(struct dso *dso)
{
	if (dso)
		dso->kept = true;
}

static void dso_free(struct dso *dso)
{
	forget_absence(dso);
	cfi_free(&dso->cfi);
	cfi_free(&dso->rules.cfi);
	map_for_each(entry, &dso->rules.windows)
		free((void *)entry->value);
	map_clear(&dso->rules.windows);
	map_clear(&dso->rules.glimpsed);
	unwind_data_free(&dso->unwind_data);
	symtab_free(&dso->symtab);
	if (dso->fd >= 0)
		close(dso->fd);
	map_clear(&dso->frames);
	map_clear(&dso->sound);
	free(dso->path);
	free(dso);
}

void dsos_sweep(struct dsos *dsos, bool (*spare)(struct dso *dso, void *argument), void *argument)
{
	map_for_each(entry, &dsos->by_inode) {
		struct dso *first = (struct dso *)entry->value;

		for (struct dso **link = &first, *dso; (dso = *link);) {
			if (dso->kept || (spare && spare(dso, argument))) {
				dso->kept = false;
				link = &dso->same_inode;
			} else {
				*link = dso->same_inode;
				dso_free(dso);
			}
		}
		entry->value = (uintptr_t)first;
	}
}

void dsos_free(struct dsos *dsos)
{
	dsos_sweep(dsos, NULL, NULL);
	remains_free(&dsos->remains);
	map_clear(&dsos->by_inode);
	map_clear(&dsos->errors);
}

static model_id dso_object(struct dso *dso, struct model *model)
{
	const GElf_Phdr *code = dso->symtab.segments.count ? dso->symtab.segments.at : &(GElf_Phdr) { 0 };

	if (!model_has(model, dso->object))
		dso->object = MODEL_ADD(model, KIND_OBJECT, object, model_add_string(model, dso->path),
					model_add_string(model, dso->symtab.build_id), code->p_vaddr, code->p_offset,
					dso->symtab.code_size, dso->symtab.is_program);
	return dso->object;
}

/* Under the lock. It takes a handle of its own, since the file's is the naming thread's. */
static void seek_debug_file(struct dso *dso)
{
	struct symtab *symtab = &dso->symtab;
	Elf *elf = dso->debug_file_sought || !image_is_intact(&symtab->image) ? NULL : image_elf(&symtab->image);

	if (!dso->debug_file_sought)
		debug_file_find(&symtab->debug, "", debug_store(""), elf, dso->path, symtab->build_id);
	dso->debug_file_sought = true;
	elf_end(elf);
}

/* A label ends where the unwind data has another function, and a stripped file may have any number. */
static bool label_reaches(struct dso *dso, uint64_t offset, const struct found_symbol *label)
{
	const struct unwind_data *data = dso_unwind_data(dso);

	if (!data || !data->eh_frame.index.count)
		return label->has_neighbours || !label->into;
	return !unwind_data_divides(data, offset - label->into, offset);
}

bool dso_find_symbol(struct dso *dso, uint64_t offset, struct found_symbol *found)
{
	if (!dso_needed(dso)->loaded) {
		pthread_mutex_lock(&setting_up);
		seek_debug_file(dso);
		pthread_mutex_unlock(&setting_up);
		symtab_finish(&dso->symtab);
	}
	dso->loaded = true;
	return symtab_find(&dso->symtab, offset, found) && (!found->is_label || label_reaches(dso, offset, found));
}

model_id dso_name_frame(struct dso *dso, struct model *model, uint64_t offset, bool exact)
{
	struct frame frame = { .object = dso_object(dso_needed(dso), model), .address = offset };
	struct found_symbol symbol;

	if (dso_find_symbol(dso, offset - !exact, &symbol)) {
		frame.function = model_add_function(model, symbol.name, frame.object);
		frame.offset = symbol.into + !exact;
	}
	return *map_at(&dso->frames, offset * 2 + exact) = model_add(model, KIND_FRAME, &frame, sizeof(frame));
}

bool dso_is_signal_return(struct dso *dso, uint64_t offset)
{
	const struct unwind_data *data = dso_unwind_data(dso);
	struct cfi_span span = { 0 };

	if (data) {
		unwind_data_span(data, offset, &span);
		image_note_faults(&dso->symtab.image);
	}
	return span.described ? span.fde.cie.signal : span.rule.kind == SR_USER_SIGNAL;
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
bool dso_unwind_data_is_intact(struct dso *dso)
{
	return image_is_intact(&dso->symtab.image) || (dso->fd >= 0 && !dso->symtab.segments.count);
}

const struct unwind_data *dso_unwind_data(struct dso *dso)
{
	if (!dso_needed(dso)->unwind_data_opened) {
		pthread_mutex_lock(&setting_up);
		if (!dso->unwind_data_opened && dso->symtab.segments.count) {
			seek_debug_file(dso);
			unwind_data_open(&dso->unwind_data, &dso->symtab);
		}
		if (!dso->unwind_data_opened)
			dso->has_unwind_data = dso_unwind_data_is_intact(dso);
		dso->unwind_data_opened = true;
		pthread_mutex_unlock(&setting_up);
	}
	return dso->has_unwind_data ? &dso->unwind_data : NULL;
}
