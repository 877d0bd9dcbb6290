// SPDX-License-Identifier: GPL-2.0-only
/* libstackring's decoder, on records made by hand. The argument names the case. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lib/stackring.h"

static struct stackring_decoder *decoder;
static const struct stackring_event *event;
static struct stackring_batch batch;
static unsigned char bytes[4096];

static void begin(uint32_t writer, uint32_t generation)
{
	batch = (struct stackring_batch) {
		.data = bytes,
		.tag = SR_TAG(generation, 5ULL << 32),
		.writer = writer,
	};
}

static void put(const void *data, size_t size)
{
	memcpy(bytes + batch.size, data, size);
	batch.size += size;
}

static void put_definitions(uint16_t task, uint16_t stack, uint64_t frame)
{
	put(&(struct sr_definition) { { 10, SR_RECORD_TASK, 0 }, task, 0 }, 8);
	put(&(struct sr_task) { 10, 11, "exactly-16-bytes", 1, 2 }, 32);
	put(&(struct sr_definition) { { 4, SR_RECORD_KERNEL_STACK, SR_STACK_EXACT }, stack, 0 }, 8);
	put(&frame, 8);
}

static void put_event(uint16_t task, uint16_t kernel, uint16_t user)
{
	put(&(struct sr_event) { { 5, SR_RECORD_EVENT, SR_CONTEXT_NMI }, 7, 3, task, kernel, user },
	    16);
	put("data", 4);
}

static int next(void)
{
	return stackring_decode(decoder, &batch, &event);
}

static void whole(void)
{
	begin(0, 1);
	batch.lost = 9;
	put(&(struct sr_record) { 1, 200, 0 }, 4);
	put_definitions(1, 65535, 0xabc);
	put_event(1, 65535, 0);

	assert(next() == 1 && event->lost == 9 && event->time == (5ULL << 32 | 7));
	assert(next() == 1 && !event->lost && event->time == (5ULL << 32 | 7));
	assert(event->source == 3 && event->context == SR_CONTEXT_NMI && !event->user);
	assert(event->task->tid == 11 && !strcmp(event->task->comm, "exactly-16-bytes"));
	assert(event->kernel->count == 1 && event->kernel->frames[0] == 0xabc);
	assert(event->fields_size == 4 && !memcmp(event->fields, "data", 4));
	assert(next() == 0);
}

static void stale(void)
{
	begin(0, 1);
	put_definitions(1, 2, 0xabc);
	put_event(1, 0, 2);
	put_event(1, 2, 0);
	assert(next() == -ESTALE);
	assert(next() == 1);

	begin(1, 1);
	put_event(1, 2, 0);
	assert(next() == -ESTALE);

	begin(0, 2);
	put_definitions(1, 3, 0xdef);
	put_event(1, 2, 0);
	put_event(1, 3, 0);
	assert(next() == -ESTALE);
	assert(next() == 1 && event->kernel->frames[0] == 0xdef);
}

static void damaged(void)
{
	int events = 0, errors = 0, result;

	for (int round = 0; round < 100000; round++) {
		size_t size;
		void *exact;

		begin(rand() % 6, 1);
		put_definitions(1, 2, 0xabc);
		put_event(1, 2, 0);
		bytes[rand() % batch.size] = rand();
		size = round % 2 ? batch.size : rand() % batch.size;
		/* So that the sanitizer sees any read past the end. */
		exact = memcpy(malloc(size), bytes, size);
		batch.data = exact;
		batch.size = size;
		while ((result = next()))
			++*(result > 0 ? &events : &errors);
		free(exact);
	}
	assert(events > 1000 && errors > 1000);
}

int main(int argc, char **argv)
{
	assert(argc == 2 && !stackring_decoder_new(&decoder, 1, 4));
	(!strcmp(argv[1], "whole") ? whole : !strcmp(argv[1], "stale") ? stale : damaged)();
	stackring_decoder_free(decoder);
	return 0;
}
