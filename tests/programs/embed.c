// SPDX-License-Identifier: GPL-2.0-only
/* usage: embed LIBPYTHON MAPPINGS ARGUMENT...: makes so many mappings, and then becomes Python. */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
	int (*python)(int argc, char **argv);
	void *library;

	/* Neighbours differ in their protection, so that the kernel does not join them. */
	for (int i = atoi(argv[2]); i; i--)
		mmap(NULL, 1 << 16, i % 2 * PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
	python = library ? dlsym(library, "Py_BytesMain") : NULL;
	if (!python)
		errx(1, "%s", dlerror());
	argv[2] = "/usr/bin/python3";
	return python(argc - 2, argv + 2);
}
