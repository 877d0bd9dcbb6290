// SPDX-License-Identifier: GPL-2.0-only
#include <libkdumpfile/kdumpfile.h>

#include "tools/recover/compressed.h"

struct compressed {
	kdump_ctx_t *context;
	kdump_bmp_t *pages;
	kdump_num_t page_size, page_count;
};

struct compressed *compressed_open(int fd, const char *path)
{
	struct compressed *dump = xcalloc(1, sizeof(*dump));
	kdump_ctx_t *context = kdump_new();
	kdump_attr_t pages;

	if (!context)
		die("out of memory");
	/* A file that is cut would be a bus error if it were mapped. */
	kdump_set_number_attr(context, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER);
	if (kdump_open_fd(context, fd) || kdump_get_number_attr(context, KDUMP_ATTR_PAGE_SIZE, &dump->page_size) ||
	    kdump_get_number_attr(context, "max_pfn", &dump->page_count) ||
	    kdump_get_attr(context, KDUMP_ATTR_FILE_PAGEMAP, &pages))
		die("cannot read %s, which is cut or damaged at its beginning (%s); copy or dump it again", path,
		    kdump_get_err(context));
	/* QEMU may name none, and nothing is read without one. Physical addresses are the same on all. */
	if (kdump_get_string_attr(context, KDUMP_ATTR_ARCH_NAME, &(const char *) { NULL }))
		kdump_set_string_attr(context, KDUMP_ATTR_ARCH_NAME, KDUMP_ARCH_X86_64);
	dump->context = context;
	dump->pages = pages.val.bitmap;
	return dump;
}

bool compressed_next_run(struct compressed *dump, uint64_t *start, uint64_t *size)
{
	kdump_addr_t from = *start / dump->page_size, first = from, end;

	if (kdump_bmp_find_set(dump->pages, &first) || first < from || first >= dump->page_count)
		return false;
	end = first;
	if (kdump_bmp_find_clear(dump->pages, &end) || end <= first)
		return false;
	*start = first * dump->page_size;
	*size = (end - first) * dump->page_size;
	return true;
}

bool compressed_read(struct compressed *dump, uint64_t address, void *to, size_t size)
{
	return !kdump_read(dump->context, KDUMP_MACHPHYSADDR, address, to, &size);
}

void compressed_close(struct compressed *dump)
{
	kdump_free(dump->context);
	free(dump);
}
