// SPDX-License-Identifier: GPL-2.0-only
#include "tools/history/output.h"

/*
 * The window also holds the changes of processes. Even within its least size, the kernel flushes
 * its rings several times.
 */
#define WINDOW_MOST	(40U << 20)
#define WINDOW_LEAST	(12U << 20)
#define EVENTS_PER_STEP	256

static void write_sample(const struct sample *sample, void *argument)
{
	struct history_output *output = argument;

	output->last_time = sample->lost ? output->last_time : sample->time;
	trace_output_write(&output->trace, sample);
}

static void begin(struct history_output *output)
{
	struct trace_writer *writer = &output->trace.writer;
	struct capture *capture = output->capture;

	if (output->has_begun)
		return;
	output->has_begun = true;
	trace_output_begin(&output->trace, capture, output->argv);
	trace_write_note(writer, "since", short_text("%" PRIu64, capture->since));
	if (output->frozen)
		trace_write_note(writer, "frozen", short_text("%" PRIu64, output->frozen));
	capture->deliver = write_sample;
	capture->argument = output;
}

static void take_batch(struct stackring_batch *batch, void *argument)
{
	struct history_output *output = argument;
	struct capture *capture = output->capture;
	size_t changes = capture->processes.waiting.count * sizeof(struct change);
	size_t window = changes < WINDOW_MOST - WINDOW_LEAST ? WINDOW_MOST - changes : WINDOW_LEAST;

	capture_take_batch(capture, batch);
	while (capture->backlog > window) {
		begin(output);
		if (capture_deliver(capture, EVENTS_PER_STEP))
			break;
	}
}

static void end_replay(struct history_output *output)
{
	stackring_replay_end(output->replay);
	output->replay = NULL;
}

void history_output_start(struct history_output *output, uint32_t floor)
{
	end_replay(output);
	checked(stackring_replay_begin(&output->replay, &output->capture->learner.info, floor,
				       take_batch, output));
}

int history_output_add(struct history_output *output, void *entries, size_t size, size_t *used)
{
	return stackring_replay(output->replay, entries, size, used);
}

void history_output_flush(struct history_output *output)
{
	end_replay(output);
	begin(output);
	capture_deliver(output->capture, UINT64_MAX);
}

void history_output_discard(struct history_output *output)
{
	end_replay(output);
	while (ordered_events_peek(&output->capture->order))
		ordered_events_pop(&output->capture->order);
}

bool history_output_finish(struct history_output *output)
{
	history_output_flush(output);
	if (!trace_output_finish(&output->trace, output->capture, true))
		return false;
	/* A file with no name is about to be read, which will tell as much. */
	if (*output->trace.output.name)
		trace_output_summarise(&output->trace, output->trace.output.name);
	return true;
}
