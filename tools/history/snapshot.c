// SPDX-License-Identifier: GPL-2.0-only
#include "tools/history/output.h"
#include "tools/history/snapshot.h"
#include "tools/record/diagnostics.h"
#include "tools/record/deliver.h"

#define RESTARTS_MAX 100

/* Reads a store, which goes on turning over meanwhile. */
struct reading {
	struct stackring *session;
	struct sr_history_read request;
	uint8_t *buffer;
	size_t size;			/* of what is in that */
};

/*
 * Up to @end, after what is left of the last read. Returns false if that has been recycled, and it
 * has skipped.
 */
static bool read_on(struct reading *reading, uint64_t end)
{
	struct sr_history_read *request = &reading->request;
	size_t room = HISTORY_BUFFER - reading->size;
	bool is_first = !request->index;

	request->size = sizeof(*request);
	request->buffer = (uintptr_t)reading->buffer + reading->size;
	request->length = end - request->index < room ? end - request->index : room;
	checked(stackring_history_read(reading->session, request));
	request->flags &= SR_READ_JOURNAL;
	reading->size += request->length;
	return is_first ? request->length || request->index == request->end : !request->recycled;
}

static void consume(struct reading *reading, size_t used)
{
	reading->size -= used;
	memmove(reading->buffer, reading->buffer + used, reading->size);
}

/* Starts reading again, from the last epoch that began by @since. */
static void read_afresh(struct reading *reading, uint64_t since, uint32_t flags, uint32_t *restarts)
{
	do {
		if (++*restarts > RESTARTS_MAX)
			die("the history is recycled faster than it can be read; "
			    "start it with a larger one");
		reading->request = (struct sr_history_read) {
			.flags = flags | SR_READ_SINCE, .since = since
		};
		reading->size = 0;
	} while (!read_on(reading, UINT64_MAX));
}

static void load_journal(struct capture *capture, const struct journal *journal,
			 struct reading *reading)
{
	struct learner *learner = &capture->learner;
	struct journal_reader reader;
	uint32_t restarts = 0;
	uint64_t end;

	journal_reader_init(&reader, &learner->sideband.news.dsos);
	do {
		reader.changes.count = 0;
		read_afresh(reading, 0, SR_READ_JOURNAL, &restarts);
		end = reading->request.end;
		do
			consume(reading, journal_read(&reader, reading->buffer, reading->size));
		while (reading->request.index < end && read_on(reading, end));
	} while (reading->request.index != end);
	/* With little memory to spare, the kernel may have kept no checkpoint. */
	journal_checkpoint(journal, &learner->present, &reader.changes);
	journal_reader_finish(&reader, &capture->processes);
}

/* Returns how many events were recycled before they could be read. */
static uint64_t stream(struct history_output *output, struct reading *reading, uint64_t since,
		       uint64_t until, uint64_t ever_stored)
{
	const struct sr_history_read *request = &reading->request;
	struct capture *capture = output->capture;
	uint64_t end = 0, before = 0, missed = 0, resume = since;
	uint32_t restarts = 0;

	for (;;) {
		size_t used;

		read_afresh(reading, resume, output->has_begun ? 0 : SR_READ_FLUSH, &restarts);
		if (!output->has_begun) {
			history_output_discard(output);
			capture->since = request->since > since ? request->since : since;
			before = request->before;
			end = request->end;
		} else {
			bool is_over = request->index - request->length >= end;
			uint64_t stored = (is_over ? ever_stored : request->before) - before;

			history_output_flush(output);
			if (stored > capture->taken + missed) {
				deliver_gap(capture, 0, output->last_time,
					    is_over ? until : request->since,
					    stored - capture->taken - missed);
				missed = stored - capture->taken;
			}
			if (is_over)
				return missed;
			if (request->index > end)
				reading->size -= request->index - end;
		}
		history_output_start(output, request->floor);
		do {
			checked(history_output_add(output, reading->buffer, reading->size, &used));
			consume(reading, used);
			if (request->index >= end || output->trace.writer.blocks.error)
				return missed;
		} while (read_on(reading, end));
		/*
		 * The newest events matter most, and so it leaves the writers well behind if they
		 * catch up twice.
		 */
		if (missed && request->since < until)
			resume = request->since + (until - request->since) / 2;
	}
}

int take_snapshot(struct capture *capture, const struct journal *journal, const char *name,
		  const struct output *file, uint64_t last)
{
	struct history_output output = {
		.capture = capture,
		.trace = { .output = *file },
		.argv = (char *[]) { "snapshot", (char *)name, NULL },
	};
	struct sr_history_status status = { .size = sizeof(status) };
	struct reading reading = { .buffer = xmalloc(HISTORY_BUFFER) };
	uint64_t end, missed;

	checked(stackring_attach(&reading.session, name));
	/* Our events would push older ones out. If that cannot be helped, we go on all the same. */
	stackring_history_saving(reading.session);
	capture_connect(capture, reading.session);
	if (journal)
		load_journal(capture, journal, &reading);
	jits_poll(&capture->learner.jits, true);
	sources_count_misses(&capture->sources, capture->machine);

	checked(stackring_history_status(reading.session, &status));
	output.frozen = status.frozen;
	/* In a frozen history, the last moments are those before the freeze. */
	end = status.frozen ?: now_ns();
	capture->ended_at = status.frozen ? 0 : end;
	missed = stream(&output, &reading, last && last < end ? end - last : 0, end,
			status.pushed - status.failed);
	free(reading.buffer);
	if (!history_output_finish(&output))
		return EXIT_FAILURE;

	if (missed)
		warn("%" PRIu64 " events were recycled before they could be saved, and count as "
		     "lost; use --last, a faster output, or a larger --history", missed);
	if (status.frozen)
		say("the history froze at %.6f, and has refused %llu events; to go on: "
		    "stackring resume %s", (double)status.frozen / NS_PER_S, status.failed, name);
	print_diagnostics(capture);
	capture_disconnect(capture);
	return EXIT_SUCCESS;
}

int snapshot_alone(const char *name, const struct output *output, uint64_t last, bool user_stacks)
{
	struct model model = { 0 };
	struct capture capture;
	int status;

	capture_init(&capture, &model);
	if (user_stacks) {
		say("session %s has no helper, "
		    "so only processes that are still running get user symbols", name);
		news_scan(&capture.learner.sideband.news, 0, now_ns());
		capture_hear(&capture);
		processes_advance(&capture.processes, now_ns());
	}
	status = take_snapshot(&capture, NULL, name, output, last);
	capture_free(&capture);
	model_reset(&model);
	return status;
}
