// SPDX-License-Identifier: GPL-2.0-only
#include "tools/record/diagnostics.h"
#include "tools/record/history-daemon.h"
#include "tools/record/trace-output.h"

static void write_sample(const struct sample *sample, void *writer)
{
	trace_write_sample(writer, sample);
}

int take_snapshot(struct capture *capture, const char *name, const struct output *output,
		  uint64_t last)
{
	struct saving saving = { .output = *output };
	struct sr_history_status status = { .size = sizeof(status) };
	struct stackring *session;
	uint64_t end;

	checked(stackring_attach(&session, name));
	checked(stackring_history_status(session, &status));
	capture_connect(capture, session);
	/* Of a frozen history, the last moments are those before the freeze. */
	end = status.frozen ?: now_ns();
	capture_take_history(capture, last && last < end ? end - last : 0);

	saving_begin(&saving, capture, (char *[]) { "snapshot", (char *)name, NULL });
	trace_write_note(&saving.writer, "since", short_text("%" PRIu64, capture->since));
	if (status.frozen)
		trace_write_note(&saving.writer, "frozen", short_text("%llu", status.frozen));
	capture->deliver = write_sample;
	capture->argument = &saving.writer;
	capture_deliver_all(capture);
	if (!saving_finish(&saving, capture))
		return EXIT_FAILURE;

	saving_summarise(&saving, output->name);
	if (status.frozen)
		say("the history froze at %.6f, and has refused %llu events; to go on: stackring resume %s",
		    (double)status.frozen / NS_PER_S, status.failed, name);
	advise(capture);
	capture_disconnect(capture);
	return EXIT_SUCCESS;
}

/* With no helper, all that can be known of mappings is how they are now. */
static int snapshot_alone(const char *name, const struct output *output, uint64_t last,
			  bool user_stacks)
{
	struct model model = { 0 };
	struct capture capture;
	int status;

	capture_init(&capture, &model);
	if (user_stacks) {
		say("session %s has no helper, so only processes that are still running get user symbols",
		    name);
		news_scan(&capture.learner.sideband.news, 0);
		capture_hear(&capture);
		processes_advance(&capture.processes, now_ns());
	}
	status = take_snapshot(&capture, name, output, last);
	capture_free(&capture);
	model_reset(&model);
	return status;
}

static int snapshot(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "last", required_argument, NULL, 'l' },
		{ 0 }
	};
	const char *path = DEFAULT_TRACE, *name;
	struct sr_history_status history = { .size = sizeof(history) };
	struct stackring *session;
	struct output output;
	uint64_t last = 0;
	int option, status;

	while ((option = next_option(argc, argv, ":o:", options)) != -1) {
		if (option == 'o')
			path = optarg;
		else
			last = parse_time("--last", optarg) ?: 1;
	}
	name = only_argument(argc, argv, NULL);
	checked(stackring_attach(&session, name));
	checked(stackring_history_status(session, &history));
	output_open_trace(&output, path);

	status = helper_snapshot(session, name, &output, last);
	if (status < 0)
		status = snapshot_alone(name, &output, last,
					stackring_info(session)->flags & SR_CONFIG_USER_STACKS);
	stackring_close(session);
	return status;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.summary = "Save what a flight recorder holds, while it goes on",
	.help = "NAME [-o FILE] [--last TIME]\n\n"
		"  -o FILE      default " DEFAULT_TRACE "; - is standard output\n"
		"  --last TIME  only this much, up to now or to the freeze\n",
	.run = snapshot,
};
