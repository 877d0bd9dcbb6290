// SPDX-License-Identifier: GPL-2.0-only
/* A JIT's perf-PID.map, which grows between two looks. */
#include "tests/fuzz/fuzz.h"
#include "tools/symbols/jit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t first = take(&data, &size, 1);
	int fd = memfd_create("map", 0);
	struct jit_map map = { 0 };
	bool in_doubt;

	first = first < size ? first : size;
	assert(pwrite(fd, data, first, 0) >= 0);
	jit_map_read(&map, fd, now_ns(), false);
	assert(pwrite(fd, data, size, 0) >= 0);
	jit_map_read(&map, fd, now_ns(), true);

	/* Against a search of them all: in the end, the last one wins. */
	vector_for_each(entry, &map.entries) {
		uint64_t address = entry->start + entry->size - 1;
		const struct jit_entry *last = entry;

		vector_for_each(other, &map.entries)
			last = address - other->start < other->size ? other : last;
		assert(jit_map_find(&map, address, UINT64_MAX, &in_doubt) == last);
		jit_map_find(&map, address, 1, &in_doubt);
	}
	jit_map_free(&map);
	close(fd);
	return 0;
}
