// SPDX-License-Identifier: GPL-2.0-only
/* A JIT's perf-PID.map, which grows between two looks. */
#include "tests/fuzz/fuzz.h"
#include "tools/symbols/jit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t first = take(&data, &size, 1);
	int fd = memfd_create("map", 0);
	struct jit jit = { .file = fdopen(fd, "r"), .wanted = true };
	uint64_t end = 0, into;

	first = first < size ? first : size;
	assert(pwrite(fd, data, first, 0) >= 0);
	jit_refresh(&jit);
	assert(pwrite(fd, data, size, 0) >= 0);
	jit.looked_at = 0;
	jit_refresh(&jit);

	jit.looked_at = now_ns();
	for (size_t i = 0; i < jit.functions.mappings.count; i++) {
		struct mapping entry = jit.functions.mappings.at[i];

		assert(entry.start >= end && entry.end > entry.start);
		end = entry.end;
		assert(maps_find(&jit.functions, end - 1)->start == entry.start);
		assert(jit_find(&jit, entry.start, &into) == entry.function);
	}
	jit_free(&jit);
	return 0;
}
