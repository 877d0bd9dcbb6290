// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <grp.h>
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/symbols/dynamic.h"
#include "tools/symbols/locate.h"

#define NOBODY		65534
#define ANSWER_FD	3
#define LOADING_SECONDS	10

/* The higher wins. */
enum rank { NONE, OLD_VERSION, LOCAL, GLOBAL };

struct choice {
	enum rank rank;
	GElf_Sym entry;
	bool is_ambiguous;
};

/* A full table spells versions out: name@OLD, and name@@DEFAULT. */
static enum rank rank_of(struct symtab *symtab, const struct symbol *symbol, uint32_t number,
			 const char *wanted)
{
	size_t length, stem = strlen(wanted);
	const char *name = name_of(symbol, &length);

	if (!is_code(&symbol->entry) || length < stem || memcmp(name, wanted, stem) ||
	    (length > stem && name[stem] != '@'))
		return NONE;
	if (symbol->table->is_dynamic ?
	    dynamic_is_old_version(&symtab->image, symtab->elf, number) : length > stem + 1 &&
	    name[stem + 1] != '@')
		return OLD_VERSION;
	return GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL ? LOCAL : GLOBAL;
}

static struct choice choose(struct symtab *symtab, const char *name)
{
	struct choice best = { .rank = NONE };

	vector_for_each(table, &symtab->tables) {
		for (uint32_t number = 1; number < table->count; number++) {
			const struct symbol symbol = {
				.table = table, .entry = read_entry(table, number)
			};
			enum rank rank = rank_of(symtab, &symbol, number, name);

			if (rank > best.rank)
				best = (struct choice) { .rank = rank, .entry = symbol.entry };
			else if (rank && rank == best.rank)
				best.is_ambiguous |= symbol.entry.st_value != best.entry.st_value;
		}
	}
	for (uint64_t number = 0; !best.rank && number < symtab->go.count; number++) {
		struct go_function function = go_function(&symtab->go, number);

		if (go_function_is(&function, name))
			best = (struct choice) {
				.rank = GLOBAL, .entry = { .st_value = function.start }
			};
	}
	return best;
}

/* This runs the library's own code, and so is done by a child that has no rights. */
static void __noreturn ask_the_loader(int fd, const char *name, int answer)
{
	struct link_map *library, *home;
	void *handle, *code;
	uint64_t address;
	Dl_info unused;

	alarm(LOADING_SECONDS);
	if (!geteuid() && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)))
		_exit(EXIT_FAILURE);
	/* The child keeps only two of our descriptors: the library and the pipe. */
	if (dup2(fd, STDIN_FILENO) < 0 || dup2(answer, ANSWER_FD) < 0 ||
	    close_range(STDOUT_FILENO, STDERR_FILENO, 0) || close_range(ANSWER_FD + 1, ~0U, 0))
		_exit(EXIT_FAILURE);
	handle = dlopen("/proc/self/fd/0", RTLD_LAZY);
	code = handle ? dlsym(handle, name) : NULL;
	if (!code || dlinfo(handle, RTLD_DI_LINKMAP, &library) ||
	    !dladdr1(code, &unused, (void **)&home, RTLD_DL_LINKMAP) || home != library)
		_exit(EXIT_FAILURE);
	address = (uintptr_t)code - library->l_addr;
	_exit(write(ANSWER_FD, &address, sizeof(address)) < 0);
}

/* An indirect function's symbol is that of the code which picks one for this CPU. */
static bool find_implementation(int fd, const char *name, uint64_t *address)
{
	int ends[2];
	bool found;
	pid_t child;

	if (pipe(ends))
		return false;
	child = fork();
	if (!child)
		ask_the_loader(fd, name, ends[1]);
	close(ends[1]);
	found = read(ends[0], address, sizeof(*address)) == sizeof(*address);
	close(ends[0]);
	if (child > 0)
		waitpid(child, NULL, 0);
	return found;
}

bool locate_symbol(struct symtab *symtab, const char *name, uint64_t *address)
{
	struct choice choice = choose(symtab, name);

	*address = choice.entry.st_value;
	return choice.rank && !choice.is_ambiguous;
}

const char *locate_function(struct symtab *symtab, const char *name, uint64_t *offset)
{
	struct choice choice = choose(symtab, name);

	if (choice.is_ambiguous)
		return "several functions have that name; give the offset of one in the file, "
		       "such as 0x1130";
	if (GELF_ST_TYPE(choice.entry.st_info) == STT_GNU_IFUNC &&
	    !find_implementation(symtab->image.fd, name, &choice.entry.st_value))
		return "it is an indirect function, and its choice of code could not be learnt; "
		       "name the implementation";
	if (!choice.rank || !symtab_offset(symtab, choice.entry.st_value, offset) ||
	    !image_is_intact(&symtab->image))
		return "\"stackring list uprobe:FILE\" shows them";
	return NULL;
}
