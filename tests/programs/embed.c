// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: embed LIBPYTHON MAPPINGS ARGUMENT...: makes so many mappings, and then becomes Python.
 *        embed LIBPYTHON again CODE...: starts and ends Python for each.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *find(void *library, const char *name)
{
	void *function = library ? dlsym(library, name) : NULL;

	if (!function)
		errx(1, "%s", dlerror());
	return function;
}

static int run_each(void *library, char **code)
{
	void (*start)(int installs_signals) = find(library, "Py_InitializeEx");
	int (*run)(const char *code) = find(library, "PyRun_SimpleString");
	void *end = find(library, "Py_FinalizeEx");

	for (; *code; code++) {
		start(0);
		if (run(*code))
			return 1;
		((int (*)(void))end)();
	}
	return 0;
}

int main(int argc, char **argv)
{
	int (*python)(int argc, char **argv);
	void *library;

	/* Neighbours differ in their protection, so that the kernel does not join them. */
	for (int i = atoi(argv[2]); i; i--)
		mmap(NULL, 1 << 16, i % 2 * PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
	if (!strcmp(argv[2], "again"))
		return run_each(library, argv + 3);
	python = find(library, "Py_BytesMain");
	argv[2] = "/usr/bin/python3";
	return python(argc - 2, argv + 2);
}
