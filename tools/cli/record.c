// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "tools/cli/output.h"
#include "tools/cli/run.h"
#include "tools/trace/file.h"

/* With the capture's reorder window, this bounds what a killed recorder leaves out. */
#define FLUSH_INTERVAL		(500 * NS_PER_MS)
#define PROGRESS_INTERVAL	(200 * NS_PER_MS)

struct recording {
	struct choice choice;
	const char *path;
	uint64_t duration;
	struct output output;
	struct model model;
	struct run run;
	struct trace_writer writer;
};

static void parse(struct recording *recording, int argc, char **argv)
{
	static const struct option options[] = {
		CHOICE_OPTIONS,
		{ "duration", required_argument, NULL, 'd' },
		{ "output", required_argument, NULL, 'o' },
		{ 0 }
	};
	int option;

	choice_init(&recording->choice);
	while ((option = next_option(argc, argv, "+:d:o:" CHOICE_LETTERS, options)) != -1) {
		if (option == 'o') {
			recording->path = optarg;
		} else if (option == 'd') {
			recording->duration = parse_time("-d", optarg);
			if (!recording->duration)
				die_usage("-d: %s is no time at all; give a longer one", optarg);
		} else {
			choice_option(&recording->choice, option);
		}
	}
	choice_finish(&recording->choice, argv + optind);
	if (!strcmp(recording->path, "-") && isatty(STDOUT_FILENO))
		die_usage("a trace is binary, and standard output is a terminal; pipe it, or use -o FILE");
}

static void write_notes(struct trace_writer *writer, int argc, char **argv)
{
	char *command = xstrdup("stackring"), date[32];
	time_t now = time(NULL);
	struct utsname host;

	for (int i = 0; i < argc; i++)
		command = reconcat(command, command, " ", argv[i], NULL);
	trace_write_note(writer, "command", command);
	free(command);

	uname(&host);
	trace_write_note(writer, "host", host.nodename);
	trace_write_note(writer, "kernel", host.release);
	trace_write_note(writer, "machine", host.machine);
	strftime(date, sizeof(date), "%FT%TZ", gmtime(&now));
	trace_write_note(writer, "date", date);
}

static void write_stats(struct trace_writer *writer, struct stackring *session)
{
	const struct sr_info *info = stackring_info(session);
	uint64_t stats[SR_STATS];

	for (uint32_t cpu = 0; cpu < info->cpus; cpu++) {
		if (stackring_stats(session, cpu, stats, SR_STATS) < 0)
			continue;
		for (int stat = 0; stat < SR_STATS; stat++)
			trace_write_stat(writer, cpu, stackring_stat_name(stat), stats[stat]);
		trace_write_stat(writer, cpu, "memory", info->cpu_memory);
	}
}

static void write_sample(const struct sample *sample, void *writer)
{
	trace_write_sample(writer, sample);
}

static void record_until_done(struct recording *recording)
{
	struct trace_writer *writer = &recording->writer;
	uint64_t flushed = 0, shown = 0;

	if (!recording->choice.command && !recording->duration)
		say("recording; press Ctrl-C to stop");
	while (!writer->blocks.error && run_step(&recording->run)) {
		uint64_t now = now_ns();

		if (now - flushed >= FLUSH_INTERVAL) {
			trace_writer_flush(writer);
			flushed = now;
		}
		if (now - shown >= PROGRESS_INTERVAL) {
			progress("recording: %.1f s, %" PRIu64 " events, %" PRIu64 " lost, %s",
				 (double)(now - recording->run.started) / NS_PER_S, writer->events,
				 writer->lost, human_size(writer->blocks.bytes));
			shown = now;
		}
	}
}

static void summarise(struct recording *recording)
{
	const struct trace_writer *writer = &recording->writer;
	bool is_default = !strcmp(recording->path, DEFAULT_TRACE);

	say("%" PRIu64 " events, %" PRIu64 " lost; %s written to %s", writer->events, writer->lost,
	    human_size(writer->blocks.bytes), recording->output.name);
	run_advise(&recording->run);
	if (!writer->events && !writer->lost)
		say("no chosen event fired%s", recording->choice.config.flags & SR_CONFIG_FOLLOW ?
		    " in the processes followed; -a records the whole system" : "");
	else if (!recording->output.is_stdout)
		say("next: stackring report%s%s", is_default ? "" : " ",
		    is_default ? "" : recording->path);
}

static int record(int argc, char **argv)
{
	struct recording recording = { .path = DEFAULT_TRACE };
	struct trace_writer *writer = &recording.writer;
	struct capture *capture = &recording.run.capture;
	int status;

	parse(&recording, argc, argv);
	/* Private, since it shows kernel addresses and what every process did. */
	output_open(&recording.output, recording.path, 0600);
	run_start(&recording.run, &recording.choice, &recording.model, recording.duration,
		  recording.output.is_stdout);

	output_begin(&recording.output);
	trace_writer_init(writer, recording.output.fd, &recording.model);
	write_notes(writer, argc, argv);
	capture->deliver = write_sample;
	capture->argument = writer;
	record_until_done(&recording);

	capture_stop(capture);
	write_stats(writer, capture->session);
	trace_writer_finish(writer);
	if (!recording.output.is_stdout && close(recording.output.fd) && !writer->blocks.error)
		writer->blocks.error = errno;
	if (writer->blocks.error)
		say("cannot write %s: %s; the recording was stopped, and its first %s can be read. Make room, or choose another file with -o",
		    recording.output.name, strerror(writer->blocks.error),
		    human_size(writer->blocks.bytes));
	else
		summarise(&recording);

	status = run_finish(&recording.run);
	model_reset(&recording.model);
	choice_free(&recording.choice);
	return writer->blocks.error ? EXIT_FAILURE : status;
}

const struct command record_command = {
	.name = "record",
	.summary = "Record events with their stacks into a trace file",
	.help = "-e EVENT [OPTIONS] [-- COMMAND...]\n\n"
		CHOICE_HELP
		"\nWhere, and for how long (default: until COMMAND ends, or Ctrl-C):\n"
		"  -o FILE              default " DEFAULT_TRACE "; - is standard output\n"
		"  -d TIME              stop after this long, such as 500ms or 2m\n",
	.run = record,
};
