/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef STACKRING_PRIVATE_H
#define STACKRING_PRIVATE_H

#include <errno.h>

#include "ringbuf/reader.h"
#include "ringbuf/stream.h"
#include "tools/lib/stackring.h"

#define WRITERS_MAX ((SR_CHUNK_WRITER >> SR_CHUNK_WRITER_SHIFT) + 1)

/* One CPU's ring, as this side sees it. */
struct sr_mapped {
	struct sr_ring ring;
	struct sr_reader reader;
	uint64_t drain_ns;
	struct sr_stream streams[];	/* one for each entry of the header's lost[] */
};

struct stackring {
	int fd;
	bool reads_rings;
	struct sr_info info;
	struct sr_mapped **cpus;	/* NULL where there is no ring yet */
	struct sr_chunk *copy;
};

int sr_fail(int err, const char *format, ...) __attribute__((format(printf, 2, 3)));
int sr_mismatch(int err);
int sr_refused(int err, const char *action);
int sr_map_rings(struct stackring *session);
void sr_unmap_rings(struct stackring *session);

#endif
