// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/cli/run.h"
#include "tools/events/probe-define.h"
#include "tools/record/diagnostics.h"
#include "tools/record/trace-output.h"

/* With the capture's delay, this bounds what a killed recorder leaves out. */
#define FLUSH_INTERVAL		(500 * NS_PER_MS)
#define PROGRESS_INTERVAL	(200 * NS_PER_MS)
#define PADDED_NUMBERS		100000
#define ROTATE_SIZE_MIN		(4U << 10)
#define ROTATE_TIME_MIN		(100 * NS_PER_MS)

static struct recording {
	struct record_opts opts;
	char **argv;
	const char *path;
	struct run run;
	struct trace_output trace;
	bool displaces;			/* an earlier trace, once this one is published */
	bool kept_draft;

	uint64_t rotate_size, rotate_time;
	uint64_t rotate_at;		/* by the samples' time */
	unsigned int files, number;	/* how many there are, and that of the last */
	char *numbered_path;
} recording = { .path = DEFAULT_TRACE, .rotate_at = UINT64_MAX };

static bool rotates(void)
{
	return recording.rotate_size || recording.rotate_time;
}

static void take_rotate(void *target, const char *value)
{
	parse_size_or_time("--rotate", value, &recording.rotate_size, &recording.rotate_time);
}

static const struct option_spec output_options[] = {
	{
		.name = "output", .letter = 'o', .value = "FILE",
		.field = OPTION_FIELD(struct recording, path),
		.help = "default " DEFAULT_TRACE "; - is standard output",
	}, {
		.name = "rotate", .value = "TIME|SIZE", .take = take_rotate,
		.help = "write FILE.000001 and so on; 10m is minutes, and 10M is MiB",
	},
	{ 0 }
};

static void parse(struct parser *parser)
{
	recording.argv = parser->argv;
	record_opts_init_live(&recording.opts, parser);
	parser_add(parser, NULL, output_options, &recording);
	parser_run(parser);
	record_opts_finish(&recording.opts, parser->arguments);
	if (rotates() && recording.rotate_size < ROTATE_SIZE_MIN &&
	    recording.rotate_time < ROTATE_TIME_MIN)
		die_usage("--rotate is out of range; give at least 4K, or 100ms");
	if (rotates() && (!strcmp(recording.path, "-") || !strcmp(recording.path, "/dev/stdout")))
		die_usage("--rotate writes several files; give their common name with -o");
}

static void set_number(unsigned int number)
{
	free(recording.numbered_path);
	recording.numbered_path = xasprintf("%s.%06u", recording.path, number);
	recording.number = number;
}

static void open_next_file(void)
{
	struct stat file;

	while (rotates()) {
		set_number(recording.number + 1);
		if (lstat(recording.numbered_path, &file) ||
		    is_trace_file(recording.numbered_path, O_NOFOLLOW))
			break;
		warn("%s is no trace, so it is left alone and its number is skipped",
		     recording.numbered_path);
	}
	recording.files++;
	recording.trace.part = rotates() ? recording.files : 0;
	output_open_trace(&recording.trace.output, program_drafts(),
			  recording.numbered_path ?: recording.path);
}

/*
 * Returns how many files an earlier recording has left under our name, and removes them if asked
 * to. A large number is more likely a date, unless it follows on from the last.
 */
static unsigned long find_earlier_files(bool remove)
{
	const char *name = lbasename(recording.path);
	char *folder = xasprintf("%.*s.", (int)(name - recording.path), recording.path);
	struct dirent **files = NULL;
	int count = scandir(folder, &files, NULL, alphasort);
	unsigned long last = 0, found = 0;

	for (int i = 0; i < count; free(files[i++])) {
		unsigned long number = strtoul((strrchr(files[i]->d_name, '.') ?: ".") + 1, NULL,
					       10);
		char *path = xasprintf("%s.%06lu", recording.path, number);

		if (!strcmp(lbasename(path), files[i]->d_name) && number &&
		    (number < PADDED_NUMBERS || number == last + 1) &&
		    is_trace_file(path, O_NOFOLLOW) && (!remove || !unlink(path))) {
			last = number;
			found++;
		}
		free(path);
	}
	free(files);
	free(folder);
	return found;
}

/* From here on, what has been saved is in the file, however the run ends. */
static void publish(void)
{
	bool is_first = recording.trace.output.draft && recording.files == 1;
	/* FILE.* would take an earlier recording's files for part of this one. */
	unsigned long removed = is_first && rotates() ? find_earlier_files(true) : 0;

	if (removed)
		say("removed %lu files of an earlier recording, %s.*", removed, recording.path);
	output_publish_trace(&recording.trace.output);
}

/*
 * A pattern that waits for a module may yet turn out to be a typing mistake, and fail the run. So
 * until it has matched, the trace displaces nothing.
 */
static bool may_publish(void)
{
	const struct capture *capture = &recording.run.capture;

	if (recording.trace.writer.blocks.error)
		return false;
	return !capture->evlist.awaited ||
	       (!recording.displaces &&
		(capture->sources.numbered.count || recording.trace.writer.events));
}

/* Events that cannot be published yet must outlive the run too, however that ends. */
static void publish_or_keep(void)
{
	struct output *output = &recording.trace.output;

	if (may_publish()) {
		publish();
	} else if (output->draft && recording.trace.writer.events && !recording.kept_draft) {
		recording.kept_draft = true;
		say("until all events are found, %s stays as it is%s, and the recording is in %s",
		    output->name, rotates() ? ", nothing is rotated" : "",
		    output_keep_draft(output));
	}
}

static void begin_file(void)
{
	struct trace_writer *writer = &recording.trace.writer;

	trace_output_begin(&recording.trace, &recording.run.capture, recording.argv);
	if (recording.rotate_size && recording.rotate_size < writer->block_size)
		writer->block_size = recording.rotate_size;
	if (may_publish())
		publish();
}

/* Only between samples: the ids in one go stale with the model. */
static void rotate_if_due(uint64_t time)
{
	struct trace_output *trace = &recording.trace;
	struct model retired;

	if (time < recording.rotate_at &&
	    (!recording.rotate_size || trace->writer.blocks.bytes < recording.rotate_size))
		return;
	if (trace->writer.blocks.error || trace->output.draft)
		return;
	while (recording.rotate_at <= time)
		recording.rotate_at += recording.rotate_time;
	if (!trace_output_finish(trace, &recording.run.capture, false))
		exit(EXIT_FAILURE);
	retired = capture_retire_model(&recording.run.capture);
	model_reset(&retired);
	open_next_file();
	begin_file();
}

static void write_sample(const struct sample *sample, void *trace)
{
	trace_output_write(trace, sample);
}

static void write_and_rotate(const struct sample *sample, void *trace)
{
	trace_output_write(trace, sample);
	rotate_if_due(sample->time);
}

static void record_until_done(void)
{
	struct trace_output *trace = &recording.trace;
	struct trace_writer *writer = &trace->writer;
	struct run *run = &recording.run;
	uint64_t flushed = 0, shown = 0;

	if (!recording.opts.command && !recording.opts.duration)
		say("recording; press Ctrl-C to stop");
	while (!writer->blocks.error && capture_step(&run->capture)) {
		uint64_t now = now_ns();

		publish_or_keep();
		if (!run->capture.is_behind)
			totals_write(&trace->totals, writer, run->capture.complete_until);
		if (!ordered_events_peek(&run->capture.order))
			rotate_if_due(run->capture.complete_until);
		if (now - flushed >= FLUSH_INTERVAL) {
			trace_writer_flush(writer);
			flushed = now;
		}
		if (now - shown >= PROGRESS_INTERVAL) {
			progress("recording: %.1f s, %" PRIu64 " events, %" PRIu64 " lost, %s",
				 (double)(now - run->started) / NS_PER_S,
				 trace->events + writer->events, trace->lost + writer->lost,
				 human_size(trace->bytes + writer->blocks.bytes));
			shown = now;
		}
	}
}

/* The kernel counts the events that it turned down, but not why. */
static void explain_emptiness(void)
{
	const struct record_opts *opts = &recording.opts;
	const struct capture *capture = &recording.run.capture;
	bool is_narrow = opts->config.flags & SR_CONFIG_FOLLOW || opts->config.cgroup ||
			 opts->cpus || **opts->config.comms;
	bool has_filter = false, has_probes = false;
	uint64_t total[SR_STATS];

	vector_for_each(spec, &opts->specs) {
		has_filter |= !!spec->filter;
		has_probes |= !strncmp(spec->pattern, "k", 1) && is_probe(spec->pattern);
	}
	add_up_stats(capture->session, total);
	if (total[SR_STAT_RECORDS] && opts->errors.count)
		say("no function returned an error, in about %" PRIu64 " calls%s",
		    total[SR_STAT_RECORDS] / 2, is_narrow && total[SR_STAT_FILTERED] ? "; "
		    "other tasks called them too, and -a records those" : "");
	else if (opts->calls.count)
		say("no such call returned %s; it may be inlined, or still under way, which "
		    "--off-cpu would show%s", is_narrow ? "in the processes followed" : "meanwhile",
		    is_narrow ? ". -a records the whole system" : "");
	else if (total[SR_STAT_FILTERED] && has_filter)
		say("no event was recorded: "
		    "all %" PRIu64 " that fired failed --filter%s; try without it",
		    total[SR_STAT_FILTERED], is_narrow ? ", or were in other tasks" : "");
	else if (total[SR_STAT_FILTERED] && opts->cpus)
		say("no chosen event was recorded, but %" PRIu64 " fired on other CPUs or in other "
		    "tasks; try without -C", total[SR_STAT_FILTERED]);
	else if (total[SR_STAT_FILTERED] && is_narrow)
		say("no chosen event fired in the processes followed, but %" PRIu64 " did in other "
		    "tasks or in interrupts; -a records the whole system", total[SR_STAT_FILTERED]);
	else if (!opts->specs.count && opts->hz)
		say("no sample was taken: the run was over too soon; run for longer, or raise -F");
	else if (!opts->specs.count && opts->hardware_events)
		say("no sample was taken: the run was over too soon; run for longer, or lower -c");
	else if (capture->sources.numbered.count || !opts->specs.count)
		say("no chosen event fired %s: that code did not run while it was recorded%s",
		    opts->cpus ? "on those CPUs" : "in any process but this one",
		    has_probes ? ", or ran only where it is inlined; for a call that is "
		    "under way already, use --off-cpu" : "");
}

/* To time calls, it has to hear of every exit and exec too. */
static bool is_empty(void)
{
	const struct sources *sources = &recording.run.capture.sources;
	uint64_t asides = 0;

	vector_for_each(source, &sources->numbered) {
		if (!strcmp(source->name, EXIT_EVENT) || !strcmp(source->name, EXEC_EVENT))
			asides += source->count;
	}
	vector_for_each(spec, &recording.opts.specs) {
		if (!spec->part || !(spec->part->flags & (SR_ROLE_BY_THREAD | PART_PAIRED)) ||
		    (!(spec->part->flags & (PART_EXIT | PART_EXEC)) &&
		     (event_matches(spec->pattern, EXIT_EVENT) ||
		      event_matches(spec->pattern, EXEC_EVENT))))
			asides = 0;
	}
	return recording.trace.events == asides && !recording.trace.lost;
}

static void summarise(void)
{
	const struct trace_output *trace = &recording.trace;
	bool is_default = !strcmp(trace->output.name, DEFAULT_TRACE);
	char *where = rotates() ? xasprintf("%u files, %s.*", recording.files, recording.path) :
				  xstrdup(trace->output.name);
	char *options = xstrdup("");

	vector_for_each(name, &recording.opts.by.items)
		options = reconcat(options, options, *options ? "," : " --by ", *name, NULL);
	if (recording.opts.weight)
		options = reconcat(options, options, " --weight ", recording.opts.weight, NULL);
	trace_output_summarise(trace, where);
	free(where);
	print_diagnostics(&recording.run.capture);
	if (is_empty())
		explain_emptiness();
	else if (!trace->output.is_stdout)
		say("next: stackring report%s%s%s%s", is_default ? "" : " ",
		    is_default ? "" : recording.path, rotates() ? ".[0-9]*" : "", options);
	free(options);
}

static int record(struct parser *parser)
{
	struct capture *capture = &recording.run.capture;
	bool saved;
	int status;

	parse(parser);
	open_next_file();
	recording.displaces = output_would_replace(&recording.trace.output) ||
			      (rotates() && find_earlier_files(false));
	run_start(&recording.run, &recording.opts, (struct run_options) {
		.delay = CAPTURE_DELAY,
		.output = rotates() ? -1 : recording.trace.output.fd,
		.keep_stdout = recording.trace.output.is_stdout,
		.takes_sleepers = true,
	});
	if (recording.rotate_time)
		recording.rotate_at = recording.run.started + recording.rotate_time;
	begin_file();
	capture->deliver = rotates() ? write_and_rotate : write_sample;
	capture->argument = &recording.trace;
	record_until_done();

	capture_finish(capture);
	publish_or_keep();
	saved = trace_output_finish(&recording.trace, capture, true);
	if (saved && !recording.trace.output.draft)
		summarise();
	else if (recording.kept_draft && recording.trace.output.draft)
		say("%s is unchanged; the %" PRIu64 " events recorded are in %s",
		    recording.trace.output.name, recording.trace.events,
		    output_keep_draft(&recording.trace.output));
	status = run_finish(&recording.run);
	record_opts_free(&recording.opts);
	return saved ? status : EXIT_FAILURE;
}

const struct command record_command = {
	.name = "record",
	.summary = "Record events with their stacks into a trace file",
	.usage = "-e EVENT [OPTIONS] [-- COMMAND...]",
	.runs_program = true,
	.run = record,
};
