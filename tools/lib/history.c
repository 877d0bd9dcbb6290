// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A history session: copying its store out, and turning that back into batches. */
#include <stdlib.h>
#include <sys/ioctl.h>

#include "tools/lib/private.h"

#define RESTARTS_MAX 100

struct copy {
	u8 *bytes;
	size_t size;
	struct sr_history_read first;	/* the answer with which it began */
};

/* One writer, as the entries tell of it. */
struct replay {
	struct sr_stream stream;
	uint64_t lost;
	uint64_t drained;
};

/* Copies from the oldest entry to the newest at the flush, afresh whenever it is overtaken. */
static int copy_store(struct stackring *session, struct copy *copy)
{
	struct sr_history_read request = { .size = sizeof(request), .flags = SR_READ_FLUSH };
	struct sr_history_status status = { .size = sizeof(status) };
	int err = stackring_history_status(session, &status);
	uint64_t wanted = 0;

	if (err)
		return err;
	copy->bytes = malloc(status.limit);
	if (!copy->bytes)
		return sr_fail(ENOMEM, "not enough memory to copy the history");

	for (int starts = 0; !starts || copy->size < wanted;) {
		request.buffer = (uintptr_t)copy->bytes + copy->size;
		request.length = starts ? wanted - copy->size : status.limit;
		if (ioctl(session->fd, SR_IOC_HISTORY_READ, &request))
			return sr_refused(errno, "read the history");
		if (!starts || request.recycled) {
			if (++starts > RESTARTS_MAX)
				return sr_fail(EAGAIN, "the history is recycled faster than it can be read; start it with a larger one");
			memmove(copy->bytes, copy->bytes + copy->size, request.length);
			copy->size = 0;
			copy->first = request;
			wanted = request.end - (request.index - request.length);
		}
		copy->size += request.length;
		request.flags = 0;
	}
	return 0;
}

static int replay_entry(struct replay *replay, const struct sr_entry *entry, struct sr_chunk *chunk,
			stackring_batch_fn *deliver, void *argument)
{
	struct sr_run run;

	/* Entries count the losses since the last, and a stream counts from the start. */
	replay->lost += chunk->lost;
	replay->drained = chunk->lost ? entry->drained : replay->drained;
	chunk->lost = replay->lost;
	if (chunk->state & SR_CHUNK_HEAD && !replay->stream.buffer) {
		replay->stream.buffer = malloc(SR_STREAM_BUFFER);
		if (!replay->stream.buffer)
			return sr_fail(ENOMEM, "out of memory");
	}
	if (chunk->state & SR_CHUNK_BYTES && sr_stream_feed(&replay->stream, chunk, &run))
		deliver(&(struct stackring_batch) {
			run.data, run.size, run.tag, run.lost, entry->drained, entry->cpu,
			sr_word_writer(chunk->state)
		}, argument);
	return 0;
}

static int replay_copy(const struct sr_info *info, const struct copy *copy, struct replay *replays,
		       stackring_batch_fn *deliver, void *argument)
{
	const size_t heads = sizeof(struct sr_entry) + sizeof(struct sr_chunk);
	uint32_t per_cpu = info->writers + 1;
	int err = 0;

	for (size_t at = 0; at < copy->size && !err;) {
		struct sr_entry *entry = (struct sr_entry *)(copy->bytes + at);
		struct sr_chunk *chunk = (struct sr_chunk *)(entry + 1);

		if (copy->size - at < heads || entry->size > copy->size - at ||
		    entry->size < heads + (chunk->state & SR_CHUNK_BYTES) ||
		    entry->cpu >= info->cpus || sr_word_writer(chunk->state) >= per_cpu)
			return sr_fail(EBADMSG, "the history is damaged; please report this");
		at += entry->size;
		if (!SR_EPOCH_BEFORE(chunk->epoch, copy->first.floor) &&
		    (chunk->state & SR_CHUNK_FORMAT) == SR_CHUNK_FORMAT_RECORDS)
			err = replay_entry(&replays[entry->cpu * per_cpu + sr_word_writer(chunk->state)],
					   entry, chunk, deliver, argument);
	}

	for (uint32_t i = 0; i < info->cpus * per_cpu; i++) {
		struct stackring_batch gap = {
			.lost = sr_stream_gap(&replays[i].stream, replays[i].lost),
			.drained = replays[i].drained,
			.cpu = i / per_cpu,
			.writer = i % per_cpu,
		};

		if (gap.lost)
			deliver(&gap, argument);
	}
	return err;
}

int stackring_snapshot(struct stackring *session, stackring_batch_fn *deliver, void *argument,
		       uint64_t *since)
{
	size_t writers = session->info.cpus * (session->info.writers + 1);
	struct replay *replays = calloc(writers, sizeof(*replays));
	struct copy copy = { 0 };
	int err;

	if (!replays)
		return sr_fail(ENOMEM, "out of memory");
	err = copy_store(session, &copy);
	*since = copy.first.since;
	if (!err)
		err = replay_copy(&session->info, &copy, replays, deliver, argument);
	while (writers--)
		free(replays[writers].stream.buffer);
	free(replays);
	free(copy.bytes);
	return err;
}

static int command(struct stackring *session, unsigned long request, void *argument,
		   const char *action)
{
	return ioctl(session->fd, request, argument) ? sr_refused(errno, action) : 0;
}

int stackring_history_status(struct stackring *session, struct sr_history_status *status)
{
	return command(session, SR_IOC_HISTORY_STATUS, status, "look at the history");
}

int stackring_history_clear(struct stackring *session)
{
	return command(session, SR_IOC_HISTORY_CLEAR, NULL, "clear the history");
}

int stackring_history_resume(struct stackring *session)
{
	return command(session, SR_IOC_HISTORY_RESUME, NULL, "resume the history");
}

int stackring_history_end(struct stackring *session)
{
	return command(session, SR_IOC_HISTORY_END, NULL, "stop the session");
}
