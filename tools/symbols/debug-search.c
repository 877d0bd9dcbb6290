// SPDX-License-Identifier: GPL-2.0-only
#include <fts.h>
#include <unistd.h>

#include "tools/symbols/debug-search.h"

struct hunt {
	const char *build_id;
	enum debug_content wanted, content;
	struct debug_file *best;
};

static enum debug_content content_of(Elf *elf)
{
	GElf_Shdr header;

	if (find_section(elf, ".debug_info", &header) || find_section(elf, ".zdebug_info", &header))
		return DEBUG_LINES;
	return find_section(elf, ".symtab", &header) ? DEBUG_SYMBOLS : DEBUG_NOTHING;
}

/* A kernel's build tree has a hundred thousand of these. */
static bool cannot_be_program(const char *name)
{
	static const char *const suffixes[] = { ".o", ".c", ".h", ".cmd", ".a", ".ko", ".dwo" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (!strcmp(strrchr(name, '.') ?: "", suffixes[i]))
			return true;
	}
	return false;
}

static uint64_t key_of(const char *build_id, enum debug_content content)
{
	return hash_bytes(build_id, strlen(build_id), content);
}

static void index_file(struct debug_search *search, const char *path)
{
	char build_id[BUILD_ID_TEXT];
	enum debug_content content;
	struct stat status;
	int fd = open_regular(path, 0, &status);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);

	read_build_id(elf, build_id);
	content = *build_id ? content_of(elf) : DEBUG_NOTHING;
	if (content)
		*map_at(&search->by_build_id, key_of(build_id, content)) =
			1 + vector_push(&search->paths.items, xstrdup(path));
	elf_end(elf);
	if (fd >= 0)
		close(fd);
}

static void index_folders(struct debug_search *search)
{
	search->is_indexed = true;
	elf_version(EV_CURRENT);
	vector_for_each(folder, &search->folders->items) {
		FTS *tree = fts_open((char *[]) { *folder, NULL }, FTS_LOGICAL | FTS_NOSTAT, NULL);
		FTSENT *entry;

		while (tree && (entry = fts_read(tree))) {
			if (entry->fts_info == FTS_D && !strcmp(entry->fts_name, ".git"))
				fts_set(tree, entry, FTS_SKIP);
			else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
				 !cannot_be_program(entry->fts_name))
				index_file(search, entry->fts_path);
		}
		if (tree)
			fts_close(tree);
	}
}

/* Takes @file over, which may be none. Returns whether the hunt is over. */
static bool consider(struct hunt *hunt, struct debug_file *file)
{
	Elf *elf = file->path ? image_elf(&file->image) : NULL;
	enum debug_content content = elf ? content_of(elf) : DEBUG_NOTHING;

	elf_end(elf);
	if (content > hunt->content) {
		debug_file_close(hunt->best);
		*hunt->best = *file;
		hunt->content = content;
	} else {
		debug_file_close(file);
	}
	return hunt->content >= hunt->wanted;
}

static bool try_store(struct hunt *hunt, const char *store)
{
	struct debug_file file = { 0 };

	debug_file_find(&file, "", store, NULL, "", hunt->build_id);
	return consider(hunt, &file);
}

static bool try_path(struct hunt *hunt, const char *path)
{
	struct debug_file file = { 0 };

	debug_file_open(&file, path, hunt->build_id);
	return consider(hunt, &file);
}

/* Tries the program itself, and the file that it links to. Most often it is of another build. */
static bool try_program(struct hunt *hunt, const char *path)
{
	struct debug_file program = { 0 }, linked = { 0 };
	Elf *elf;

	if (*path != '/' || !debug_file_open_quietly(&program, path, hunt->build_id))
		return false;
	elf = image_elf(&program.image);
	debug_file_find_link(&linked, "", debug_store(""), elf, path, hunt->build_id);
	elf_end(elf);
	consider(hunt, &program);
	return consider(hunt, &linked);
}

static bool try_folders(struct hunt *hunt, struct debug_search *search)
{
	if (!search->is_indexed)
		index_folders(search);
	for (enum debug_content content = DEBUG_LINES; content > hunt->content; content--) {
		uint64_t number = map_get(&search->by_build_id, key_of(hunt->build_id, content));

		if (number && try_path(hunt, search->paths.items.at[number - 1]))
			return true;
	}
	return false;
}

enum debug_content debug_search_open(struct debug_search *search, struct debug_file *found,
				     const char *build_id, const char *path,
				     enum debug_content wanted)
{
	struct hunt hunt = { .build_id = build_id, .wanted = wanted, .best = found };
	char *fetched;

	*found = (struct debug_file) { 0 };
	if (!is_build_id(build_id))
		return DEBUG_NOTHING;
	vector_for_each(folder, &search->folders->items) {
		if (try_store(&hunt, *folder))
			return hunt.content;
	}
	if (try_store(&hunt, debug_store("")) || try_program(&hunt, path) ||
	    try_folders(&hunt, search))
		return hunt.content;
	fetched = fetcher_get(&search->fetcher, build_id, lbasename(path));
	if (fetched)
		try_path(&hunt, fetched);
	free(fetched);
	return hunt.content;
}

void debug_search_free(struct debug_search *search)
{
	fetcher_close(&search->fetcher);
	list_free(&search->paths);
	map_clear(&search->by_build_id);
}
