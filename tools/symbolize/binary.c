// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/symbolize/binary.h"

void binary_init(struct binary *binary, const char *path, int fd)
{
	*binary = (struct binary) {
		.path = xstrdup(path), .fd = fd, .lock = PTHREAD_MUTEX_INITIALIZER
	};
}

/* The caller holds the lock. This opens its own libelf handle, which threads cannot share. */
static void seek_debug_file(struct binary *binary)
{
	struct symtab *symtab = &binary->symtab;
	Elf *elf;

	if (binary->debug_file_sought)
		return;
	elf = image_is_intact(&symtab->image) ? image_elf(&symtab->image) : NULL;
	debug_file_find(&symtab->debug, "", debug_store(""), elf, binary->path, symtab->build_id);
	binary->debug_file_sought = true;
	elf_end(elf);
}

/*
 * A label is a symbol with no size, and ends where the unwind data begins another function. In a
 * stripped file any number of nameless ones may follow it, so there the data must describe it.
 */
static bool label_reaches(struct binary *binary, uint64_t offset, const struct found_symbol *label)
{
	const struct unwind_data *data = binary_unwind_data(binary);
	struct cfi_span span = { 0 };

	if (!data || !data->eh_frame.index.count)
		return label->has_neighbours || !label->into;
	unwind_data_span(data, offset, &span);
	return (label->has_neighbours || !label->into || span.described) &&
	       !unwind_data_divides(data, offset - label->into, offset);
}

bool binary_find_symbol(struct binary *binary, uint64_t offset, struct found_symbol *found)
{
	if (!binary->has_symbols) {
		pthread_mutex_lock(&binary->lock);
		seek_debug_file(binary);
		pthread_mutex_unlock(&binary->lock);
		symtab_finish(&binary->symtab);
		binary->has_symbols = true;
	}
	return symtab_find(&binary->symtab, offset, found) &&
	       (!found->is_label || label_reaches(binary, offset, found));
}

/* Shared memory is written to all the time, but it has no unwind data to go out of date. */
bool binary_is_intact(struct binary *binary)
{
	return image_is_intact(&binary->symtab.image) ||
	       (binary->fd >= 0 && !binary->symtab.segments.count);
}

static __noinline void open_unwind_data(struct binary *binary)
{
	pthread_mutex_lock(&binary->lock);
	if (!binary->unwind_data_opened) {
		if (binary->symtab.segments.count) {
			seek_debug_file(binary);
			unwind_data_open(&binary->unwind_data, &binary->symtab);
		}
		binary->has_unwind_data = binary_is_intact(binary);
		binary->unwind_data_opened = true;
	}
	pthread_mutex_unlock(&binary->lock);
}

const struct unwind_data *binary_unwind_data(struct binary *binary)
{
	if (!binary->unwind_data_opened)
		open_unwind_data(binary);
	return binary->has_unwind_data ? &binary->unwind_data : NULL;
}

void binary_free(struct binary *binary)
{
	unwind_data_free(&binary->unwind_data);
	symtab_free(&binary->symtab);
	if (binary->fd >= 0)
		close(binary->fd);
	free(binary->path);
}
