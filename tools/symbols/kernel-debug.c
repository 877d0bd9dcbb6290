// SPDX-License-Identifier: GPL-2.0-only
#include <fts.h>
#include <unistd.h>

#include "tools/symbols/kernel-debug.h"

/* The bits of an address that stay as they are when the kernel is moved, and when a module is. */
#define KERNEL_ALIGN	0x10000
#define MODULE_ALIGN	0x1000

/* libdw's own would ask the network. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
		(void)found;
	return -1;
}

static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_nothing,
					  .section_address = dwfl_offline_section_address };

/* libdwfl applies a module's relocations, and unpacks a file that is compressed. */
static bool try_file(struct kernel_debug *debug, const char *path, const char *build_id,
		     bool was_given)
{
	char found[BUILD_ID_TEXT] = "";
	const unsigned char *id;
	struct stat status;
	GElf_Addr where;
	int size, fd = debug->dwfl ? -1 : open_regular(path, 0, &status);

	if (fd < 0)
		return debug->dwfl;
	debug->dwfl = dwfl_begin(&callbacks);
	debug->module = dwfl_report_offline(debug->dwfl, "", path, fd);
	dwfl_report_end(debug->dwfl, NULL, NULL);
	if (!debug->module)
		close(fd);
	size = debug->module ? dwfl_module_build_id(debug->module, &id, &where) : 0;
	if (size > 0)
		format_build_id(id, size, found);
	debug->dwarf = strcmp(found, build_id) ? NULL :
		       dwfl_module_getdwarf(debug->module, &debug->bias);
	if (debug->dwarf)
		return true;
	dwfl_end(debug->dwfl);
	debug->dwfl = NULL;
	/* The right build with no lines says more than a wrong one. */
	if (!debug->rejected || (debug->is_stale && !strcmp(found, build_id))) {
		free(debug->rejected);
		*debug = (struct kernel_debug) {
			.rejected = xstrdup(path),
			.is_stale = strcmp(found, build_id),
			.was_given = was_given,
		};
	}
	return false;
}

static bool try_made(struct kernel_debug *debug, char *path, const char *build_id, bool was_given)
{
	bool found = try_file(debug, path, build_id, was_given);

	free(path);
	return found;
}

static bool try_store(struct kernel_debug *debug, const char *store, const char *build_id,
		      bool was_given)
{
	return try_made(debug, xasprintf("%s/.build-id/%.2s/%s.debug", store, build_id,
					 build_id + 2), build_id, was_given);
}

/* Frees @folder. */
static void list_folder(struct debug_places *places, char *folder, bool is_deep)
{
	FTS *tree = fts_open((char *[]) { folder, NULL },
			     FTS_COMFOLLOW | FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	FTSENT *entry;

	while (tree && (entry = fts_read(tree))) {
		const char *name = entry->fts_name;

		if (entry->fts_info == FTS_D && entry->fts_level &&
		    (!is_deep || !strcmp(name, ".git") || !strcmp(name, ".build-id")))
			fts_set(tree, entry, FTS_SKIP);
		else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
			 (strstr(name, ".ko") || strstr(name, ".debug") ||
			  !strncmp(name, "vmlinux", strlen("vmlinux"))))
			vector_push(&places->files.items, xstrdup(entry->fts_path));
	}
	if (tree)
		fts_close(tree);
	free(folder);
}

static void list_files(struct debug_places *places)
{
	const char *store = debug_store("");
	const char *release = strchr(places->release, '/') || *places->release <= '.' ? "none" :
			      places->release;
	char *tree = places->vmlinux ?
		     xasprintf("%.*s.", (int)(lbasename(places->vmlinux) - places->vmlinux),
			       places->vmlinux) : NULL;
	char *order = tree ? concat(tree, "/modules.order", NULL) : NULL;

	vector_for_each(folder, &places->search->folders->items)
		list_folder(places, xstrdup(*folder), true);
	places->given = places->files.items.count;
	list_folder(places, xstrdup("."), false);
	if (order && !access(order, F_OK))
		list_folder(places, xstrdup(tree), true);
	list_folder(places, concat(store, "/lib/modules/", release, NULL), true);
	list_folder(places, concat("/lib/modules/", release, NULL), true);
	vector_push(&places->files.items, concat(store, "/boot/vmlinux-", release, NULL));
	vector_push(&places->files.items, concat("/boot/vmlinux-", release, NULL));
	vector_push(&places->files.items, concat("/lib/modules/", release, "/build/vmlinux", NULL));
	places->is_listed = true;
	free(order);
	free(tree);
}

/*
 * A build leaves vmlinux.o and the like beside the kernel. A module's file may have dashes for
 * underscores.
 */
static bool is_named(const char *file, const char *module)
{
	if (!*module)
		return !strcmp(file, "vmlinux") || !strcmp(file, "vmlinux.debug") ||
		       !strncmp(file, "vmlinux-", strlen("vmlinux-"));
	for (; *module && (*file == *module || (*file == '-' && *module == '_')); module++)
		file++;
	return !*module && (!strncmp(file, ".ko", strlen(".ko")) || !strcmp(file, ".debug"));
}

static void index_functions(struct kernel_debug *debug)
{
	int count = dwfl_module_getsymtab(debug->module);

	debug->earlier = xcalloc(count > 0 ? count : 1, sizeof(*debug->earlier));
	for (int i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(debug->module, i, &symbol, &address,
							   NULL, NULL, NULL);
		uint64_t *last;

		if (!name || !symbol.st_shndx || (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
						  GELF_ST_TYPE(symbol.st_info) != STT_NOTYPE))
			continue;
		last = map_at(&debug->functions, hash_bytes(name, strlen(name), 0));
		debug->earlier[i] = *last;
		*last = i;
	}
}

void kernel_debug_open(struct kernel_debug *debug, struct debug_places *places, const char *module,
		       const char *build_id)
{
	char *fetched;

	*debug = (struct kernel_debug) { 0 };
	if (!is_build_id(build_id))
		return;
	if (!*module && places->vmlinux && !try_file(debug, places->vmlinux, build_id, true))
		die(debug->is_stale ? "%s is not the kernel that was recorded, "
		    "whose build id is %s; give that build's vmlinux, and no vmlinuz" :
		    "%s is the kernel that was recorded (%s), but has no debug information; "
		    "build it with CONFIG_DEBUG_INFO", places->vmlinux, build_id);
	vector_for_each(folder, &places->search->folders->items)
		try_store(debug, *folder, build_id, true);
	if (!try_store(debug, debug_store(""), build_id, false) && !places->is_listed)
		list_files(places);
	vector_for_each(path, &places->files.items) {
		if (is_named(lbasename(*path), module))
			try_file(debug, *path, build_id,
				 (size_t)(path - places->files.items.at) < places->given);
	}
	fetched = debug->dwfl ? NULL :
		  fetcher_get(&places->search->fetcher, build_id, *module ? module : "the kernel");
	if (fetched)
		try_made(debug, fetched, build_id, false);
	if (debug->dwfl)
		index_functions(debug);
}

/* Only a module's first section is known to begin on a page. */
static bool keeps_low_bits(Elf *elf, GElf_Word section, uint64_t *mask)
{
	GElf_Ehdr file;
	GElf_Shdr header;
	size_t names;

	*mask = gelf_getehdr(elf, &file) && file.e_type == ET_REL ? MODULE_ALIGN - 1 :
		KERNEL_ALIGN - 1;
	return *mask == KERNEL_ALIGN - 1 ||
	       (gelf_getshdr(elf_getscn(elf, section), &header) &&
		!elf_getshdrstrndx(elf, &names) &&
		!strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".text"));
}

bool kernel_debug_address(const struct kernel_debug *debug, const char *function, uint64_t start,
			  uint64_t *address)
{
	int last = map_get(&debug->functions, hash_bytes(function, strlen(function), 0)), found = 0;

	for (int i = last; i; i = debug->earlier[i]) {
		GElf_Word section;
		GElf_Addr at;
		GElf_Sym symbol;
		uint64_t mask = 0;
		Elf *elf;

		dwfl_module_getsym_info(debug->module, i, &symbol, &at, &section, &elf, NULL);
		if (debug->earlier[last] && !keeps_low_bits(elf, section, &mask))
			return false;
		if (!((symbol.st_value ^ start) & mask)) {
			*address = at - debug->bias;
			found++;
		}
	}
	return found == 1;
}

void kernel_debug_close(struct kernel_debug *debug)
{
	dwfl_end(debug->dwfl);
	map_clear(&debug->functions);
	free(debug->earlier);
	free(debug->rejected);
}

void debug_places_free(struct debug_places *places)
{
	list_free(&places->files);
}
