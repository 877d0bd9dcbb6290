// SPDX-License-Identifier: GPL-2.0-only
#include <libkdumpfile/kdumpfile.h>
#include <unistd.h>

#include "tools/history/dump/compressed.h"

#define HEADER_SIZES	428 /* where the block's size is, and then the blocks of two more parts */
#define ENTRIES_READ	2048

/* A page's, in a table that follows the headers. */
struct page_entry {
	uint64_t offset;
	uint32_t size, flags;
	uint64_t page_flags;
};

struct compressed {
	int fd;
	uint64_t next_entry;		/* where in the file that of the next page is */
	uint64_t next_page, run_end;
	kdump_ctx_t *context;
	kdump_bmp_t *pages;
	kdump_num_t page_size, page_count;
};

struct compressed *compressed_open(int fd, const char *path)
{
	struct compressed *dump = xcalloc(1, sizeof(*dump));
	kdump_ctx_t *context = kdump_new();
	kdump_num_t word_size = 0;
	kdump_attr_t pages;
	uint32_t sizes[3];

	if (!context)
		die("out of memory");
	/* A file that is cut would be a bus error if it were mapped. */
	kdump_set_number_attr(context, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER);
	if (kdump_open_fd(context, fd) ||
	    kdump_get_number_attr(context, KDUMP_ATTR_PAGE_SIZE, &dump->page_size) ||
	    kdump_get_number_attr(context, "max_pfn", &dump->page_count) ||
	    kdump_get_attr(context, KDUMP_ATTR_FILE_PAGEMAP, &pages))
		die("cannot read %s, which is cut or damaged at its beginning (%s); "
		    "copy or dump it again", path, kdump_get_err(context));
	/*
	 * QEMU may name none, and nothing is read without one. Physical addresses are the same on
	 * all.
	 */
	if (kdump_get_string_attr(context, KDUMP_ATTR_ARCH_NAME, &(const char *) { NULL }))
		kdump_set_string_attr(context, KDUMP_ATTR_ARCH_NAME, KDUMP_ARCH_X86_64);
	kdump_get_number_attr(context, KDUMP_ATTR_PTR_SIZE, &word_size);
	if (pread(fd, sizes, sizeof(sizes), HEADER_SIZES) != sizeof(sizes) ||
	    sizes[0] != dump->page_size || word_size != 8)
		die("%s is of a 32-bit or big-endian machine, or is damaged at its beginning; "
		    "copy or dump it again", path);
	dump->fd = fd;
	dump->next_entry = (1ULL + sizes[1] + sizes[2]) * sizes[0];
	dump->context = context;
	dump->pages = pages.val.bitmap;
	return dump;
}

static bool find_run(struct compressed *dump)
{
	kdump_addr_t first = dump->run_end, end;

	if (kdump_bmp_find_set(dump->pages, &first) || first < dump->run_end ||
	    first >= dump->page_count)
		return false;
	end = first;
	if (kdump_bmp_find_clear(dump->pages, &end) || end <= first)
		return false;
	dump->next_page = first;
	dump->run_end = end;
	return true;
}

/*
 * libkdumpfile 0.5.1 overruns its buffer on a page that is said to have grown by compression, so
 * those are left out.
 */
bool compressed_next_run(struct compressed *dump, uint64_t *start, uint64_t *size, bool *is_damaged)
{
	struct page_entry entries[ENTRIES_READ];
	size_t wanted, got, sound = 0, bad = 0;
	ssize_t bytes;

	if (dump->next_page == dump->run_end && !find_run(dump))
		return false;
	wanted = dump->run_end - dump->next_page < ENTRIES_READ ? dump->run_end - dump->next_page :
		 ENTRIES_READ;
	bytes = pread(dump->fd, entries, wanted * sizeof(*entries), dump->next_entry);
	got = bytes > 0 ? bytes / sizeof(*entries) : 0;
	while (sound < got && entries[sound].size - 1ULL < dump->page_size)
		sound++;
	while (sound + bad < got && entries[sound + bad].size - 1ULL >= dump->page_size)
		bad++;
	*is_damaged |= bad || got < wanted;
	*start = dump->next_page * dump->page_size;
	*size = sound * dump->page_size;
	dump->next_page += sound + bad;
	dump->next_entry += (sound + bad) * sizeof(*entries);
	return got;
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
