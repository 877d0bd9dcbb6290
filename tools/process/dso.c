// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/process/dso.h"

#define VDSO		"[vdso]"
#define ERRORS_MAX	4096

static struct dso *dso_new(struct dsos *dsos, const struct file_hint *hint, int fd)
{
	uint64_t *newest = map_at(&dsos->by_inode, hint->inode);
	struct dso *dso = xmalloc(sizeof(*dso));

	*dso = (struct dso) {
		.same_inode = (struct dso *)*newest,
		.id = {
			.device = hint->device, .inode = hint->inode, .generation = hint->generation
		},
		.serial = ++dsos->serials,
		.opened_at = hint->time,
		.names.cfi.data = &dso->binary.unwind_data,
		.rules.cfi.data = &dso->binary.unwind_data,
	};
	binary_init(&dso->binary, hint->path, fd);
	*newest = (uintptr_t)dso;
	return dso;
}

static struct dso *dso_open(struct dsos *dsos, const struct file_hint *hint, int fd,
			    const struct stat *file, uint64_t base)
{
	struct dso *dso = dso_new(dsos, hint, fd);
	struct symtab *symtab = &dso->binary.symtab;
	char root[32];

	symtab_open(symtab, fd, base);
	dso->id.stat_device = file->st_dev;
	dso->id.stat_inode = file->st_ino;
	dso->id.is_unique = file->st_dev == hint->device && !base &&
			    (symtab->segments.count || hint->is_shared);
	dsos->has_32_bit |= symtab->segments.count && gelf_getclass(symtab->elf) == ELFCLASS32;
	python_describe(&dso->python, symtab);
	dsos->has_new_python |= dso->python.layout.size;
	/* In case it is overwritten in place. */
	if (symtab->image.size <= IMAGE_SMALL)
		symtab_keep(symtab);
	/* Its mounts go with its last process. */
	snprintf(root, sizeof(root), "/proc/%u/root", hint->thread);
	dso->binary.debug_file_sought = is_in_container(hint->thread) &&
					symtab_find_debug_file(symtab, root, dso->binary.path);
	return dso;
}

/* While we hold a file open, its inode number cannot go to another. */
#define for_each_candidate(dso, dsos, hint)							\
	for (struct dso *dso = (void *)map_get(&(dsos)->by_inode, (hint)->inode); dso;	\
	     dso = dso->same_inode)								\
		if (dso->id.device == (hint)->device)

/* For a file that can no longer be reached. */
static struct dso *find_likeness(struct dsos *dsos, const struct file_hint *hint, int error)
{
	for_each_candidate(dso, dsos, hint) {
		if ((!dso->id.generation || !hint->generation || dso->id.generation ==
		     hint->generation) && !strcmp(dso->binary.path, hint->path) &&
		    !dso->binary.symtab.image.base && image_is_intact(&dso->binary.symtab.image))
			return dso;
	}
	if (dsos->errors.used < ERRORS_MAX)
		*map_at(&dsos->errors, hash_bytes(hint->path, strlen(hint->path), 0)) = error;
	return dso_new(dsos, hint, -1);
}

static struct dso *find_file(struct dsos *dsos, const struct mapping *mapping,
			     const struct file_hint *hint)
{
	struct stat file;
	uint64_t base;
	int fd;

	for_each_candidate(dso, dsos, hint) {
		if (dso->id.is_unique && image_is_intact(&dso->binary.symtab.image))
			return dso;
	}
	fd = mapped_file_open(hint, mapping, &file);
	if (fd < 0)
		return find_likeness(dsos, hint, errno);
	base = hint->is_shared ? 0 : mapped_file_base(fd, mapping->offset);
	for_each_candidate(dso, dsos, hint) {
		if (dso->id.stat_device == file.st_dev &&
		    dso->id.stat_inode == file.st_ino && dso->binary.symtab.image.base == base &&
		    image_is_intact(&dso->binary.symtab.image)) {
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
	symtab_open_vdso(&vdso->binary.symtab);
	return vdso;
}

void dsos_attach(struct dsos *dsos, struct mapping *mapping, const struct file_hint *hint)
{
	if (hint->inode) {
		mapping->dso = find_file(dsos, mapping, hint);
		mapping->offset -= mapping->dso->binary.symtab.image.base;
	} else if (!strcmp(hint->path, VDSO) && mapping->start > UINT32_MAX) {
		/* Ours is the 64-bit one, which only 64-bit processes share. */
		mapping->dso = find_vdso(dsos, hint);
	}
}

struct dso *dsos_add_absent(struct dsos *dsos)
{
	/* Any key will do, so long as they do not all share one. */
	struct dso *dso = dso_new(dsos, &(struct file_hint) {
		.path = "[unknown file]", .inode = ~dsos->serials
	}, -1);

	dso->absent = xmalloc(sizeof(*dso->absent));
	*dso->absent = (struct absent_file) { .dsos = dsos, .build_id = xstrdup("") };
	dso->placed = true;
	return dso;
}

void dso_describe(struct dso *dso, const char *path, const char *build_id, uint64_t place)
{
	free(dso->binary.path);
	free(dso->absent->build_id);
	dso->binary.path = xstrdup(path);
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
	struct symtab *symtab = &dso->binary.symtab;
	struct stat file;
	int fd;

	if (!strcmp(dso->binary.path, VDSO) && *absent->build_id) {
		symtab_open_vdso(symtab);
		return !strcmp(symtab->build_id, absent->build_id);
	}
	fd = *dso->binary.path == '/' ? open_regular(dso->binary.path, 0, &file) : -1;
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
	struct symtab *symtab = &dso->binary.symtab;

	if (!open_by_path(dso, absent)) {
		symtab_free(symtab);
		*symtab = (struct symtab) { 0 };
		snprintf(symtab->build_id, sizeof(symtab->build_id), "%s", absent->build_id);
		if (remains_open(&dsos->remains, absent->key, &symtab->image))
			symtab_open_image(symtab);
		else
			*map_at(&dsos->errors,
				hash_bytes(dso->binary.path, strlen(dso->binary.path), 0)) = ESTALE;
	}
	if (remains_open(&dsos->remains, absent->debug_key, &symtab->debug.image)) {
		symtab->debug.path = xstrdup(dso->binary.path);
		symtab->debug.has_build_id = true;
		dso->binary.debug_file_sought = true;
	}
	python_describe(&dso->python, symtab);
	forget_absence(dso);
}

void dso_let_go(struct dso *dso)
{
	elf_cntl(dso->binary.symtab.elf, ELF_C_FDDONE);
	image_detach(&dso->binary.symtab.image, true);
	close(dso->binary.fd);
	dso->binary.fd = -1;
}

void dso_keep(struct dso *dso)
{
	if (dso)
		dso->kept = true;
}

static void dso_free(struct dso *dso)
{
	forget_absence(dso);
	cfi_free(&dso->names.cfi);
	cfi_free(&dso->rules.cfi);
	map_free_states(&dso->rules.windows);
	map_clear(&dso->rules.miss_counts);
	binary_free(&dso->binary);
	map_clear(&dso->names.frames);
	map_clear(&dso->names.sound);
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

model_id dso_name_frame(struct dso *dso, struct model *model, uint64_t offset, bool exact)
{
	struct binary *binary = &dso_needed(dso)->binary;
	struct frame frame = { .address = offset };
	struct dso_names *names = &dso->names;
	const struct function *function;
	model_id id;

	if (!model_has(model, names->object))
		names->object = symbolize_object(model, binary);
	frame.object = names->object;
	id = symbolize(model, binary, frame, exact);
	function = model_function(model, model_frame(model, id)->function);
	names->has_python_loop |= dso->python.layout.size ||
				  is_python_loop(model_string(model, function->name));
	return *map_at(&names->frames, offset * 2 + exact) = id;
}

bool dso_is_signal_return(struct dso *dso, uint64_t offset)
{
	const struct unwind_data *data = dso_unwind_data(dso);
	struct cfi_span span = { 0 };

	if (data) {
		unwind_data_span(data, offset, &span);
		image_note_faults(&dso->binary.symtab.image);
	}
	return span.described ? span.fde.cie.signal : span.rule.kind == SR_USER_SIGNAL;
}

/* Only the kernel knows how it tells files apart, so it is shown our mapping. */
uint64_t dso_find_place(struct dso *dso, struct stackring *session)
{
	struct image *image = &dso->binary.symtab.image;
	uint64_t place;

	if (!image->bytes || stackring_place(session, image->bytes, &place) ||
	    !image_is_intact(image))
		place = 0;
	pthread_mutex_lock(&dso->binary.lock);
	if (!dso->placed)
		dso->place = place;
	dso->placed = true;
	pthread_mutex_unlock(&dso->binary.lock);
	return dso->place;
}

void dsos_supply_pythons(struct dsos *dsos, struct stackring *session)
{
	if (!dsos->has_new_python || !session)
		return;
	dsos->has_new_python = false;
	if (!(stackring_info(session)->flags & SR_CONFIG_USER_RULES))
		return;
	dsos_for_each(dso, dsos) {
		struct sr_python layout = dso->python.layout;

		if (!layout.size || !dso_place(dso, session))
			continue;
		layout.place += dso->place;
		dsos->has_too_many_pythons |= stackring_add_python(session, &layout) == -ENOSPC;
	}
}
