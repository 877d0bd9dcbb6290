// SPDX-License-Identifier: GPL-2.0-only
/* Debian has no static libkdumpfile. */
#include "tools/history/dump/compressed.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct compressed *compressed_open(int fd, const char *path)
{
	die("%s is compressed, and the static stackring reads only ELF dumps; use the ordinary one",
	    path);
}

bool compressed_next_run(struct compressed *dump, uint64_t *start, uint64_t *size, bool *is_damaged)
{
	abort();
}

bool compressed_read(struct compressed *dump, uint64_t address, void *to, size_t size)
{
	abort();
}

void compressed_close(struct compressed *dump)
{
	abort();
}
