// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

#include "tools/events/user/target.h"
#include "tools/symbols/locate.h"
#include "tools/util/map.h"

#ifdef __aarch64__
#define TRIPLET "aarch64-linux-gnu"
#else
#define TRIPLET "x86_64-linux-gnu"
#endif
#define LIBRARY_FOLDERS \
	"/usr/local/lib:/usr/lib/" TRIPLET ":/lib/" TRIPLET ":/usr/lib64:/lib64:/usr/lib:/lib"

/* "libc" stands for libc.so.6, and for the libc-2.31.so of older systems. */
static bool is_called(const char *path, const char *name)
{
	const char *rest = lbasename(path) + strlen(name);

	return starts_with(lbasename(path), name) &&
	       (!*rest || !fnmatch(".so*", rest, 0) || !fnmatch("-[0-9]*.so", rest, 0) ||
		!fnmatch(".[0-9]*", rest, 0));
}

/* A process in a container has other files than we do. */
static char *find_mapped(const char *name, int pid)
{
	char *maps = pid ? read_text(NULL, "/proc/%d/maps", pid) : NULL, *rest, *found = NULL;

	for (char *line = maps ? strtok_r(maps, "\n", &rest) : NULL; line && !found;
	     line = strtok_r(NULL, "\n", &rest)) {
		if (strchr(line, '/') && is_called(line, name))
			found = xasprintf("/proc/%d/root%s", pid, strchr(line, '/'));
	}
	free(maps);
	return found;
}

/* A libc.so may be a script for the linker. */
static bool is_elf(const char *path, struct stat *status)
{
	int fd = open_regular(path, 0, status);
	char magic[SELFMAG];
	bool is_it = fd >= 0 && read(fd, magic, SELFMAG) == SELFMAG &&
		     !memcmp(magic, ELFMAG, SELFMAG);

	if (fd >= 0)
		close(fd);
	return is_it;
}

static char *find_in_folder(const char *folder, const char *name, bool is_library)
{
	char *pattern = concat(folder, "/", name, is_library ? "*" : "", NULL), *found = NULL;
	struct stat first, status;
	glob_t paths;

	glob(pattern, 0, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		const char *path = paths.gl_pathv[i];

		if (!is_called(path, name) || !is_elf(path, &status))
			continue;
		if (found && status.st_ino != first.st_ino)
			die("%s could be %s or %s; give the one that is meant", name, found, path);
		found = found ?: xstrdup(path);
		first = status;
	}
	globfree(&paths);
	free(pattern);
	return found;
}

static char *find_in(const char *folders, const char *name, bool is_library)
{
	char *copy = xstrdup(folders ?: ""), *rest, *found = NULL;

	for (char *folder = strtok_r(copy, ":", &rest); folder && !found;
	     folder = strtok_r(NULL, ":", &rest))
		found = find_in_folder(folder, name, is_library);
	free(copy);
	return found;
}

static char *find_file(const char *name, int pid)
{
	struct stat status;

	if (strchr(name, '/') || !*name || is_elf(name, &status))
		return xstrdup(name);
	return find_mapped(name, pid) ?: find_in(getenv("PATH"), name, false) ?:
	       find_in(getenv("LD_LIBRARY_PATH"), name, true) ?:
	       find_in(LIBRARY_FOLDERS, name, true) ?: xstrdup(name);
}

/* Takes the last word off the head, if that leaves a file. */
static char *cut_word(char *head)
{
	char *colon = strrchr(strchr(head, ':') + 1, ':');

	if (!colon)
		return NULL;
	if (colon[-1] == ':' && colon - 1 > strchr(head, ':'))
		die_usage("%s: a C++ function goes by its mangled name; write that, or a glob such "
			  "as '*%s*'", head, colon + 1);
	*colon = '\0';
	return xstrdup(colon + 1);
}

static void open_head(struct user_target *target, int pid)
{
	free(target->path);
	target->path = find_file(strchr(target->head, ':') + 1, pid);
	target->fd = open(target->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

char *user_target_try(struct user_target *target, const char *pattern, int pid)
{
	char *fault = NULL;

	*target = (struct user_target) { .head = xstrdup(pattern), .fd = -1 };
	target->name = cut_word(target->head);
	if (!target->name || !*target->name)
		die_usage("%s names no %s", pattern, is_usdt(pattern) ?
			  "tracepoint; write usdt:PATH:NAME. \"stackring list usdt:PATH\" shows "
			  "them" :
			  "function; write uprobe:PATH:FUNCTION");
	open_head(target, pid);
	if (target->fd < 0 && errno == ENOENT && is_usdt(pattern)) {
		target->provider = cut_word(target->head);
		open_head(target, pid);
	}
	if (target->fd < 0) {
		fault = xasprintf("%s: cannot open %s: %m; give the path of a program or a library",
				  pattern, target->path);
		user_target_close(target);
		return fault;
	}
	symtab_open(&target->file, target->fd, 0);
	symtab_find_debug_file(&target->file, "", target->path);
	symtab_finish(&target->file);
	if (is_usdt(pattern))
		target->sites = sdt_read(&target->file);
	return NULL;
}

void user_target_open(struct user_target *target, const char *pattern, int pid)
{
	char *fault = user_target_try(target, pattern, pid);

	if (fault)
		die("%s", fault);
}

void user_target_close(struct user_target *target)
{
	symtab_free(&target->file);
	if (target->fd >= 0)
		close(target->fd);
	free(target->sites.list.at);
	free(target->head);
	free(target->provider);
	free(target->name);
	free(target->path);
}

bool user_target_has_site(const struct user_target *target, const struct sdt_site *site)
{
	return !fnmatch(target->name, site->name, 0) &&
	       !fnmatch(target->provider ?: "*", site->provider, 0);
}

static size_t obscurity(const char *name)
{
	return strspn(name, "_") << 16 | strlen(name);
}

/* A function with several names gets the plainest, so that each call is one event. */
static void add_function(struct list *names, struct map *by_address, const struct symbol *symbol,
			 const char *glob)
{
	size_t length;
	const char *text = name_of(symbol, &length);
	char *name = xstrndup(text, MIN(length, strcspn(text, "@")));
	uint64_t *index;

	if (fnmatch(glob, name, 0) || strstr(name, ".cold") || strpbrk(name, ": ")) {
		free(name);
		return;
	}
	index = map_at(by_address, symbol->entry.st_value);
	if (!*index) {
		*index = 1 + vector_push(&names->items, name);
	} else if (obscurity(name) < obscurity(names->items.at[*index - 1])) {
		free(names->items.at[*index - 1]);
		names->items.at[*index - 1] = name;
	} else {
		free(name);
	}
}

/* A name in Go may have a star in it. */
static struct list match_functions(struct user_target *target)
{
	struct map by_address = { 0 };
	struct list names = { 0 };
	uint64_t address;

	if (!is_glob(target->name) || locate_symbol(&target->file, target->name, &address)) {
		vector_push(&names.items, xstrdup(target->name));
		return names;
	}
	vector_for_each(table, &target->file.tables) {
		for (uint32_t number = 1; number < table->count; number++) {
			const struct symbol symbol = {
				.table = table, .entry = read_entry(table, number)
			};

			if (is_code(&symbol.entry) && symbol.entry.st_size)
				add_function(&names, &by_address, &symbol, target->name);
		}
	}
	map_clear(&by_address);
	return names;
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

struct list user_target_expand(struct user_target *target)
{
	struct list names = is_usdt(target->head) ? (struct list) { 0 } : match_functions(target);
	struct list patterns = { 0 };

	vector_for_each(site, &target->sites.list) {
		if (user_target_has_site(target, site))
			vector_push(&names.items, concat(target->provider ? site->provider : "",
							 target->provider ? ":" : "", site->name,
							 NULL));
	}
	vector_sort(&names.items, by_text);
	vector_for_each(name, &names.items) {
		if (name == names.items.at || strcmp(name[-1], *name))
			vector_push(&patterns.items, concat(target->head, ":", *name, NULL));
	}
	list_free(&names);
	return patterns;
}
