// SPDX-License-Identifier: GPL-2.0-only
/* A program's file, through the readers of its symbols and of its unwind data. */
#include "tests/fuzz/fuzz.h"
#include "tools/process/python.h"
#include "tools/unwind/cfi-compile.h"
#include "tools/unwind/function-body.h"

#define WINDOWS_MAX 16

static void read_window(struct symtab *symtab, struct cfi *cfi, uint64_t start)
{
	struct sr_user_rule rules[SR_WINDOW];
	uint32_t count = cfi_compile(cfi, start, SR_WINDOW, rules);
	struct found_symbol found;

	/* As the kernel demands. */
	assert(count && !rules->from);
	for (uint32_t i = 0; i < count; i++) {
		assert(rules[i].kind < SR_USER_KINDS && rules[i].from < SR_WINDOW);
		assert(!i || rules[i].from > rules[i - 1].from);
		symtab_find(symtab, start + rules[i].from, &found);
	}
}

/* The one that the input's unused header bytes point to. */
static void read_function(struct symtab *symtab)
{
	const uint8_t *padding = image_at(&symtab->image, EI_PAD, 2);
	struct returns returns;

	if (!symtab->elf || !padding)
		return;
	MAY_REFUSE(returns = function_returns(symtab, 0x1000 + padding[0] + 256 * padding[1]);
		   free(returns.places.at); free(returns.obstacle));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("elf", 0), left = WINDOWS_MAX;
	struct symtab symtab = { 0 };
	struct unwind_data table;
	struct cfi cfi = { &table };

	assert(write(fd, data, size) == (ssize_t)size);
	symtab_open(&symtab, fd, 0);
	python_describe(&(struct python_build) { 0 }, &symtab);
	/* On the heap, the sanitizer sees where the tables end. */
	symtab_keep(&symtab);
	symtab_finish(&symtab);
	unwind_data_open(&table, &symtab);
	vector_for_each(segment, &symtab.segments) {
		for (uint64_t done = 0; done < segment->p_filesz && left > 0;
		     done += SR_WINDOW, left--)
			read_window(&symtab, &cfi,
				    (segment->p_offset + done) & -(uint64_t)SR_WINDOW);
	}
	read_function(&symtab);
	cfi_free(&cfi);
	unwind_data_free(&table);
	symtab_free(&symtab);
	close(fd);
	return 0;
}
