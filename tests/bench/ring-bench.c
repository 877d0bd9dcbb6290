// SPDX-License-Identifier: GPL-2.0-only
/* Prints sizes of record, and a writer's nanoseconds for each. The reader is on another core. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>

#include "tests/unit/ring.h"

#define RECORDS 50000000

static struct host_ring ring;
static u64 bytes_read;
static bool done;

static void count(u32 writer, const struct sr_run *run)
{
	bytes_read += run->size;
}

/* As the library does, it leaves the ring alone until that is a quarter full. */
static void *read_ring(void *unused)
{
	const struct timespec nap = { .tv_nsec = 20000 };

	while (!sr_load(&done)) {
		if (sr_ring_wants_reader(&ring.readers_view,
					 sr_load(&ring.readers_view.header->positions)))
			host_ring_drain(&ring, count);
		else
			nanosleep(&nap, NULL);
	}
	host_ring_drain(&ring, count);
	return NULL;
}

static void measure(u32 fields_size)
{
	struct sr_writer *writer = &ring.writers[0];
	u64 head[2] = { 0 }, fields[32] = { 0 }, start, elapsed;
	const struct sr_part parts[] = { { head, sizeof(head) }, { fields, fields_size } };
	pthread_t reader;

	host_ring_init(&ring, 256, 16384, 0);
	bytes_read = 0;
	done = false;
	pthread_create(&reader, NULL, read_ring, NULL);

	start = now_ns();
	/* A full ring is retried, since dropping would flatter the figure. */
	for (; head[0] < RECORDS; head[0]++) {
		if (!sr_writer_append(writer, 0, head, sizeof(head), fields, fields_size))
			while (sr_writer_write(writer, 0, parts, 2) != SR_WRITE_DONE)
				;
	}
	elapsed = now_ns() - start;
	sr_store(&done, true);
	pthread_join(reader, NULL);

	if (bytes_read != (u64)RECORDS * (sizeof(head) + fields_size))
		errx(1, "only %llu bytes arrived", bytes_read);
	printf("%zu %.0f\n", sizeof(head) + fields_size, (double)elapsed / RECORDS);
	host_ring_free(&ring);
}

int main(void)
{
	measure(0);
	measure(60);
	measure(240);
	return 0;
}
