// SPDX-License-Identifier: GPL-2.0-only
#include "tools/record/diagnostics.h"
#include "tools/record/snapshot.h"
#include "tools/record/trace-output.h"

static void write_sample(const struct sample *sample, void *writer)
{
	trace_write_sample(writer, sample);
}

int take_snapshot(struct capture *capture, const char *name, const struct output *output,
		  uint64_t last)
{
	struct trace_output trace = { .output = *output };
	struct sr_history_status status = { .size = sizeof(status) };
	struct stackring *session;
	uint64_t end;

	checked(stackring_attach(&session, name));
	checked(stackring_history_status(session, &status));
	capture_connect(capture, session);
	/* Of a frozen history, the last moments are those before the freeze. */
	end = status.frozen ?: now_ns();
	capture_take_history(capture, last && last < end ? end - last : 0);

	trace_output_begin(&trace, capture, (char *[]) { "snapshot", (char *)name, NULL });
	trace_write_note(&trace.writer, "since", short_text("%" PRIu64, capture->since));
	if (status.frozen)
		trace_write_note(&trace.writer, "frozen", short_text("%llu", status.frozen));
	capture->deliver = write_sample;
	capture->argument = &trace.writer;
	capture_deliver_all(capture);
	if (!trace_output_finish(&trace, capture, true))
		return EXIT_FAILURE;

	trace_output_summarise(&trace, output->name);
	if (status.frozen)
		say("the history froze at %.6f, and has refused %llu events; to go on: stackring resume %s",
		    (double)status.frozen / NS_PER_S, status.failed, name);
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
		say("session %s has no helper, so only processes that are still running get user symbols",
		    name);
		news_scan(&capture.learner.sideband.news, 0, now_ns());
		capture_hear(&capture);
		processes_advance(&capture.processes, now_ns());
	}
	status = take_snapshot(&capture, name, output, last);
	capture_free(&capture);
	model_reset(&model);
	return status;
}
