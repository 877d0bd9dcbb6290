/* SPDX-License-Identifier: GPL-2.0-only */
/* Each libFuzzer target includes this once. A refusal is no finding, so exit() comes back here. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <assert.h>
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/util/util.h"

static jmp_buf refusal;
static bool may_refuse;

void __real_exit(int status);

void __wrap_exit(int status)
{
	if (may_refuse)
		longjmp(refusal, 1);
	__real_exit(status);
}

#define MAY_REFUSE(statement) do {		\
	may_refuse = true;			\
	if (!setjmp(refusal))			\
		statement;			\
	may_refuse = false;			\
} while (0)

/* Takes @size bytes off the input, or zeroes once that has run out. */
static inline uint64_t take(const uint8_t **data, size_t *left, size_t size)
{
	uint64_t value = 0;

	size = size < *left ? size : *left;
	memcpy(&value, *data, size);
	*data += size;
	*left -= size;
	return value;
}

#endif
