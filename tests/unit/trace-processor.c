// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: trace-processor LIBRARY TRACE SQL...
 *
 * Loads a trace in Perfetto's trace processor, and prints the rows of each query with | between
 * columns. Debian has the processor only as a library of Chromium's tests. That is C++ on libc++,
 * and no stable interface.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLASS "4base4test22TestTraceProcessorImpl"
#define STRING "12basic_stringIcNS2_11char_traitsIcEENS2_9allocatorIcEEEE"

struct vector {
	void *begin, *end, *limit;
};

/* If its first byte is even, that is twice the length, and the text follows. */
struct string {
	size_t capacity, length;
	const char *text;
};

struct loaded {
	uintptr_t status, rest[5];
};

struct answer {
	struct vector rows;
	struct string error;
};

static const char *text_of(const struct string *string)
{
	return *(const char *)string & 1 ? string->text : (const char *)string + 1;
}

static void *find(void *library, const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		errx(1, "%s; this Chromium's interface has changed", dlerror());
	return function;
}

static struct vector read_file(const char *path)
{
	FILE *file = fopen(path, "r");
	long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
	char *bytes = size > 0 ? malloc(size) : NULL;

	if (!bytes || fseek(file, 0, SEEK_SET) || fread(bytes, size, 1, file) != 1)
		err(1, "%s", path);
	return (struct vector) { bytes, bytes + size, bytes + size };
}

int main(int argc, char **argv)
{
	void *library = argc > 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
	struct answer (*query)(void *self, const struct string *sql);
	struct loaded (*parse)(void *self, const struct vector *bytes);
	void (*construct)(void *self);
	static void *self[64];
	struct vector bytes;

	if (!library)
		errx(1, "%s", dlerror() ?: "too few arguments");
	construct = find(library, "_ZN" CLASS "C1Ev");
	parse = find(library, "_ZN" CLASS "10ParseTraceERKNSt3__16vectorIcNS2_9allocatorIcEEEE");
	query = find(library, "_ZNK" CLASS "12ExecuteQueryERKNSt3__1" STRING);
	bytes = read_file(argv[2]);
	construct(self);
	if (parse(self, &bytes).status != 1)
		errx(1, "%s was refused", argv[2]);

	for (char **sql = argv + 3; *sql; sql++) {
		const struct answer answer = query(self, &(struct string) { (strlen(*sql) + 16) | 1,
									    strlen(*sql), *sql });

		if (*text_of(&answer.error))
			errx(1, "%s", text_of(&answer.error));
		/* The first has the columns' names. */
		for (const struct vector *row = (struct vector *)answer.rows.begin + 1;
		     row < (struct vector *)answer.rows.end; row++) {
			for (const struct string *cell = row->begin; cell != row->end; cell++)
				printf("%s%s", text_of(cell), cell + 1 == row->end ? "\n" : "|");
		}
	}
	return 0;
}
