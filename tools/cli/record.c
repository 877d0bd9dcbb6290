// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/run.h"
#include "tools/record/diagnostics.h"
#include "tools/record/trace-output.h"

/* With the capture's delay, this bounds what a killed recorder leaves out. */
#define FLUSH_INTERVAL		(500 * NS_PER_MS)
#define PROGRESS_INTERVAL	(200 * NS_PER_MS)
#define ROTATE_SIZE_MIN		(4U << 10)
#define ROTATE_TIME_MIN		(100 * NS_PER_MS)

enum { OPT_ROTATE = OPT_CHOICE_END };

static struct recording {
	struct choice choice;
	char **argv;
	const char *path;
	struct run run;
	struct saving saving;

	uint64_t rotate_size, rotate_time;
	uint64_t rotate_at;		/* by the samples' time */
	unsigned int files;
	char *numbered_path;
} recording = { .path = DEFAULT_TRACE, .rotate_at = UINT64_MAX };

static bool rotates(void)
{
	return recording.rotate_size || recording.rotate_time;
}

static void parse(int argc, char **argv)
{
	static const struct option options[] = {
		LIVE_OPTIONS,
		{ "output", required_argument, NULL, 'o' },
		{ "rotate", required_argument, NULL, OPT_ROTATE },
		{ 0 }
	};
	int option;

	recording.argv = argv;
	choice_init(&recording.choice);
	while ((option = next_option(argc, argv, LIVE_LETTERS "o:", options)) != -1) {
		if (option == 'o')
			recording.path = optarg;
		else if (option == OPT_ROTATE)
			parse_size_or_time("--rotate", optarg, &recording.rotate_size,
					   &recording.rotate_time);
		else
			choice_option(&recording.choice, option);
	}
	choice_finish(&recording.choice, argv + optind);
	if (rotates() && recording.rotate_size < ROTATE_SIZE_MIN &&
	    recording.rotate_time < ROTATE_TIME_MIN)
		die_usage("--rotate is out of range; give at least 4K, or 100ms");
	if (rotates() && !strcmp(recording.path, "-"))
		die_usage("--rotate writes several files; give their common name with -o");
}

static void open_next_file(void)
{
	if (rotates()) {
		free(recording.numbered_path);
		recording.numbered_path = xasprintf("%s.%06u", recording.path, ++recording.files);
	}
	output_open_trace(&recording.saving.output, recording.numbered_path ?: recording.path);
}

static void begin_file(void)
{
	struct trace_writer *writer = &recording.saving.writer;

	saving_begin(&recording.saving, &recording.run.capture, recording.argv);
	if (recording.rotate_size && recording.rotate_size < writer->block_size)
		writer->block_size = recording.rotate_size;
}

/* Only between samples: the ids in one go stale with the model. */
static void rotate_if_due(uint64_t time)
{
	struct saving *saving = &recording.saving;

	if (time < recording.rotate_at &&
	    (!recording.rotate_size || saving->writer.blocks.bytes < recording.rotate_size))
		return;
	if (saving->writer.blocks.error)
		return;
	while (recording.rotate_at <= time)
		recording.rotate_at += recording.rotate_time;
	if (!saving_finish(saving, NULL))
		exit(EXIT_FAILURE);
	model_reset(&recording.run.model);
	open_next_file();
	begin_file();
}

static void write_sample(const struct sample *sample, void *writer)
{
	trace_write_sample(writer, sample);
	rotate_if_due(sample->time);
}

static void record_until_done(void)
{
	struct saving *saving = &recording.saving;
	struct trace_writer *writer = &saving->writer;
	struct run *run = &recording.run;
	uint64_t flushed = 0, shown = 0;

	if (!recording.choice.command && !recording.choice.duration)
		say("recording; press Ctrl-C to stop");
	while (!writer->blocks.error && capture_step(&run->capture)) {
		uint64_t now = now_ns();

		if (!order_peek(&run->capture.order))
			rotate_if_due(run->capture.settled);
		if (now - flushed >= FLUSH_INTERVAL) {
			trace_writer_flush(writer);
			flushed = now;
		}
		if (now - shown >= PROGRESS_INTERVAL) {
			progress("recording: %.1f s, %" PRIu64 " events, %" PRIu64 " lost, %s",
				 (double)(now - run->started) / NS_PER_S,
				 saving->events + writer->events, saving->lost + writer->lost,
				 human_size(saving->bytes + writer->blocks.bytes));
			shown = now;
		}
	}
}

static void summarise(void)
{
	const struct saving *saving = &recording.saving;
	bool is_default = !strcmp(saving->output.name, DEFAULT_TRACE);
	char *where = rotates() ? xasprintf("%u files, %s.*", recording.files, recording.path) :
				  xstrdup(saving->output.name);

	saving_summarise(saving, where);
	free(where);
	advise(&recording.run.capture);
	if (!saving->events && !saving->lost)
		say("no chosen event fired%s", recording.choice.config.flags & SR_CONFIG_FOLLOW ?
		    " in the processes followed; -a records the whole system" : "");
	else if (!saving->output.is_stdout)
		say("next: stackring report%s%s%s", recording.choice.off_cpu ? " --off-cpu" : "",
		    is_default ? "" : " ", is_default ? "" : saving->output.name);
}

static int record(int argc, char **argv)
{
	struct capture *capture = &recording.run.capture;
	bool saved;
	int status;

	parse(argc, argv);
	open_next_file();
	run_start(&recording.run, &recording.choice, (struct run_options) {
		CAPTURE_DELAY, rotates() ? -1 : recording.saving.output.fd, recording.saving.output.is_stdout
	});
	if (recording.rotate_time)
		recording.rotate_at = recording.run.started + recording.rotate_time;
	begin_file();
	capture->deliver = write_sample;
	capture->argument = &recording.saving.writer;
	record_until_done();

	capture_finish(capture);
	saved = saving_finish(&recording.saving, capture);
	if (saved)
		summarise();
	status = run_finish(&recording.run);
	choice_free(&recording.choice);
	return saved ? status : EXIT_FAILURE;
}

const struct command record_command = {
	.name = "record",
	.summary = "Record events with their stacks into a trace file",
	.help = "-e EVENT [OPTIONS] [-- COMMAND...]\n\n"
		LIVE_HELP
		"  -o FILE              default " DEFAULT_TRACE "; - is standard output\n"
		"  --rotate TIME|SIZE   write FILE.000001 and so on; 10m is minutes, 10M is MiB\n",
	.run = record,
};
