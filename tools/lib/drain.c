// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Maps the rings, and reads them. */
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#include "tools/lib/private.h"

static int map_ring(struct stackring *session, uint32_t cpu)
{
	const struct sr_info *info = &session->info;
	size_t size = sizeof(struct sr_mapped) + (info->writers + 1) * sizeof(struct sr_stream);
	struct sr_mapped *mapped;
	void *memory;

	memory = mmap(NULL, info->map_size, PROT_READ | PROT_WRITE, MAP_SHARED, session->fd,
		      cpu * info->map_stride);
	if (memory == MAP_FAILED) {
		if (errno == ENXIO)
			return 0;
		return sr_fail(errno, "cannot map the ring of CPU %u: %m; choose a smaller buffer",
			       cpu);
	}

	/* The streams' buffers are address space only, until a long message comes. */
	mapped = malloc(size + info->writers * SR_STREAM_BUFFER);
	if (!mapped) {
		munmap(memory, info->map_size);
		return sr_fail(ENOMEM, "out of memory");
	}
	memset(mapped, 0, size);
	for (uint32_t writer = 0; writer < info->writers; writer++)
		mapped->streams[writer].buffer = (u8 *)mapped + size + writer * SR_STREAM_BUFFER;
	sr_ring_init(&mapped->ring, memory, info->header_size, info->chunks, info->chunk_size,
		     info->writers);
	sr_reader_init(&mapped->reader, &mapped->ring);
	session->cpus[cpu] = mapped;
	return 0;
}

/* Maps the rings that are not mapped yet. */
int sr_map_rings(struct stackring *session)
{
	struct sr_info *info = &session->info;
	int err = 0;

	info->size = sizeof(*info);
	if (ioctl(session->fd, SR_IOC_INFO, info))
		return sr_refused(errno, "query the session");
	if (!session->cpus) {
		session->cpus = calloc(info->cpus, sizeof(*session->cpus));
		session->copy = malloc(info->chunk_size);
	}
	if (!session->cpus || !session->copy)
		return sr_fail(ENOMEM, "out of memory");

	for (uint32_t cpu = 0; session->reads_rings && cpu < info->cpus && !err; cpu++)
		err = session->cpus[cpu] ? 0 : map_ring(session, cpu);
	return err;
}

void sr_unmap_rings(struct stackring *session)
{
	for (uint32_t cpu = 0; session->cpus && cpu < session->info.cpus; cpu++) {
		if (session->cpus[cpu])
			munmap(session->cpus[cpu]->ring.header, session->info.map_size);
		free(session->cpus[cpu]);
	}
	free(session->cpus);
	free(session->copy);
}

static uint64_t now(const struct stackring *session)
{
	struct timespec time;

	clock_gettime(session->info.clock, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static int drain_ring(struct stackring *session, uint32_t cpu, stackring_batch_fn *deliver,
		      void *argument)
{
	const struct stackring_batch blank = { .cpu = cpu, .drained = now(session) };
	struct sr_mapped *mapped = session->cpus[cpu];
	uint32_t writers = session->info.writers;
	uint64_t lost[WRITERS_MAX + 1];
	struct stackring_batch batch;
	struct sr_run run;
	int batches = 0;

	for (uint32_t writer = 0; writer <= writers; writer++)
		lost[writer] = sr_reader_lost(&mapped->reader, writer);

	sr_reader_begin(&mapped->reader);
	while (sr_reader_next(&mapped->reader, session->copy)) {
		batch = blank;
		batch.writer = sr_word_writer(session->copy->state);
		if (!sr_stream_feed(&mapped->streams[batch.writer], session->copy, &run))
			continue;
		batch.data = run.data;
		batch.size = run.size;
		batch.tag = run.tag;
		batch.lost = run.lost;
		deliver(&batch, argument);
		batches++;
	}
	sr_reader_end(&mapped->reader);

	/* The losses that no later message has told of. */
	for (uint32_t writer = 0; writer <= writers; writer++) {
		batch = blank;
		batch.writer = writer;
		batch.lost = sr_stream_gap(&mapped->streams[writer], lost[writer]);
		if (batch.lost) {
			deliver(&batch, argument);
			batches++;
		}
	}
	mapped->drain_ns += now(session) - blank.drained;
	return batches;
}

int stackring_drain(struct stackring *session, stackring_batch_fn *deliver, void *argument)
{
	struct pollfd hotplug = { .fd = session->fd, .events = POLLPRI };
	int err = poll(&hotplug, 1, 0) > 0 ? sr_map_rings(session) : 0, batches = 0;

	for (uint32_t cpu = 0; cpu < session->info.cpus; cpu++) {
		if (session->cpus[cpu])
			batches += drain_ring(session, cpu, deliver, argument);
	}
	return err ?: batches;
}
