// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/record/trace-output.h"
#include "tools/trace/notes.h"
#include "tools/trace/preset.h"
#include "tools/util/values.h"

static void write_notes(struct trace_writer *writer, char **argv, const struct machine_facts *facts)
{
	char *command = xstrdup("stackring"), date[32];

	for (; *argv; argv++)
		command = reconcat(command, command, " ", *argv, NULL);
	trace_write_note(writer, "command", command);
	free(command);

	trace_write_note(writer, "host", facts->names.nodename);
	trace_write_note(writer, "kernel", facts->names.release);
	trace_write_note(writer, "machine", facts->names.machine);
	strftime(date, sizeof(date), "%FT%TZ", gmtime(&facts->date));
	trace_write_note(writer, "date", date);
	trace_write_note(writer, "realtime", short_text("%" PRId64, facts->realtime));
}

/* A reader needs these to work out an allocation's size, and the page that holds an address. */
static void write_memory_notes(struct trace_writer *writer, struct machine *machine,
			       const struct machine_facts *facts)
{
	uint64_t direct_map = machine->ops->direct_map(machine);

	trace_write_note(writer, "cpus", short_text("%u", machine->info.cpus));
	trace_write_note(writer, "page_size", short_text("%" PRIu64, facts->page_size));
	if (direct_map)
		trace_write_note(writer, "direct_map", short_text("%#" PRIx64, direct_map));
}

static void write_purposes(struct trace_writer *writer, const struct capture *capture,
			   const struct machine_facts *facts)
{
	char *all = capture_presets(capture);

	if (*all)
		trace_write_note(writer, "presets", all);
	if (presets_have(all, LEAKS_PRESET))
		write_memory_notes(writer, capture->machine, facts);
	free(all);
}

/* Notes what tells this recording's files from another's, and how it was set up. */
static void write_session_notes(struct trace_output *trace, const struct capture *capture)
{
	struct trace_writer *writer = &trace->writer;
	char *notes = xstrdup(capture->notes), *rest;

	trace_write_note(writer, "session", short_text("%llu", capture->machine->info.created));
	if (trace->part)
		trace_write_note(writer, "part", short_text("%u", trace->part));
	if (capture->sources.hz)
		trace_write_note(writer, "hz", short_text("%u", capture->sources.hz));
	for (char *line = strtok_r(notes, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		char *key = strsep(&line, " ");

		trace_write_note(writer, key, line ?: "");
	}
	free(notes);
}

static void write_caveat(struct trace_writer *writer, struct capture *capture, const char *caveat)
{
	if (notes_add(&capture->notes, NOTE_CAVEAT, "%s", caveat))
		trace_write_note(writer, NOTE_CAVEAT, caveat);
}

/* Writes what has come to be known since the file began. */
static void write_last_notes(struct trace_writer *writer, struct capture *capture)
{
	struct sr_source_info info = { .size = sizeof(info) };
	struct machine *machine = capture->machine;
	char *starved;

	for (; machine->ops->source(machine, &info); info.source++) {
		char *caveat = source_caveat(&machine->info, &info);

		if (caveat) {
			write_caveat(writer, capture, caveat);
			warn("%s", caveat);
		}
		free(caveat);
	}
	sources_count_misses(&capture->sources, machine);
	starved = hooking_caveat(&capture->sources.hooking);
	if (starved)
		write_caveat(writer, capture, starved);
	free(starved);
	notes_for_each(caveat, capture->evlist.notes, NOTE_CAVEAT)
		write_caveat(writer, capture, caveat);
	if (capture->ended_at)
		trace_write_note(writer, "ended",
				 short_text("%" PRIu64, (uint64_t)capture->ended_at));
}

/* Writes a note for each hook, with the names of its events on a line each. */
static void write_hook_notes(struct trace_writer *writer, const struct sources *sources)
{
	for (size_t i = 0; i < ARRAY_SIZE(hook_names); i++) {
		char *names = NULL;
		size_t size = 0;
		FILE *list = open_memstream(&names, &size);

		vector_for_each(source, &sources->numbered) {
			if (list && source->hook == hook_names[i] && !source->role)
				fprintf(list, "%s\n", source->name);
		}
		if (list && !fclose(list) && size)
			trace_write_note(writer, short_text("hook.%s", hook_names[i]), names);
		free(names);
	}
}

/* Names generated code whose map came only after its events. */
static void write_late_names(struct trace_writer *writer, struct capture *capture)
{
	vector_for_each(late, &capture->resolver.late) {
		const struct frame *frame = model_frame(capture->model, late->frame);
		uint64_t into, serial;
		char *name = jits_name(&capture->learner.jits, late->place, &into, &serial, false);

		if (name) {
			trace_write_late_name(writer, frame, name,
					      into + frame->address - late->place.address);
			*map_at(&capture->unnamed.named_late, model_index(late->frame)) = true;
		}
		free(name);
	}
	capture->resolver.late.count = 0;
	jits_unpin(&capture->learner.jits);
}

static void write_stats(struct trace_writer *writer, const struct capture *capture)
{
	struct machine *machine = capture->machine;
	const struct sr_info *info = &machine->info;
	uint64_t stats[SR_STATS], misses = capture->probe_misses.all;

	for (uint32_t cpu = 0; cpu < info->cpus; cpu++) {
		if (machine->ops->stats(machine, cpu, stats) < 0)
			continue;
		for (int stat = 0; stat < SR_STATS; stat++)
			trace_write_stat(writer, cpu, stackring_stat_name(stat), stats[stat]);
		trace_write_stat(writer, cpu, "user_unvouched",
				 capture->user_counts[cpu].unvouched);
		trace_write_stat(writer, cpu, "user_verified", capture->user_counts[cpu].verified);
		trace_write_stat(writer, cpu, "user_mismatches",
				 capture->user_counts[cpu].mismatches);
		trace_write_stat(writer, cpu, "unaccounted", capture->user_counts[cpu].unaccounted);
		trace_write_stat(writer, cpu, "memory", info->cpu_memory);
		trace_write_stat(writer, cpu, "own", capture->user_counts[cpu].own);
		trace_write_stat(writer, cpu, "not_origins", capture->user_counts[cpu].calls);
		trace_write_stat(writer, cpu, "repeats", capture->user_counts[cpu].repeats);
		trace_write_stat(writer, cpu, "links", capture->user_counts[cpu].links);
		trace_write_stat(writer, cpu, "probe_misses", misses);
		misses = 0;
	}
}

void trace_output_begin(struct trace_output *trace, struct capture *capture, char **argv)
{
	struct machine_facts facts;

	capture->machine->ops->describe(capture->machine, capture->since, &facts);
	capture->resolver.awaits_names = true;
	capture->model->keeps_mangled = true;
	trace->has_totals = capture->machine->info.flags & SR_CONFIG_AGGREGATE;
	trace_writer_init(&trace->writer, trace->output.fd, capture->model);
	write_notes(&trace->writer, argv, &facts);
	write_session_notes(trace, capture);
	write_purposes(&trace->writer, capture, &facts);
	/*
	 * Only the first file names them all, since hundreds of formats could fill each of the
	 * next.
	 */
	if (!trace->bytes) {
		capture_name_sources(capture);
		write_hook_notes(&trace->writer, &capture->sources);
	}
}

bool trace_output_finish(struct trace_output *trace, struct capture *capture, bool is_last)
{
	struct block_writer *blocks = &trace->writer.blocks;

	totals_write(&trace->totals, &trace->writer, UINT64_MAX);
	write_late_names(&trace->writer, capture);
	if (is_last) {
		write_last_notes(&trace->writer, capture);
		write_stats(&trace->writer, capture);
	}
	trace_writer_finish(&trace->writer);
	if (!trace->output.is_stdout && close(trace->output.fd) && !blocks->error)
		blocks->error = errno;
	trace->events += trace->writer.events;
	trace->lost += trace->writer.lost;
	trace->bytes += blocks->bytes;
	/* Only a recording is kept when it is cut: the others can be made again. */
	if (blocks->error && capture->has_threads && !trace->output.draft)
		say("cannot write %s: %s; "
		    "its first %s can be read. Make room, or choose another file with -o",
		    trace->output.name, strerror(blocks->error), human_size(blocks->bytes));
	else if (blocks->error)
		say("cannot write %s: %s; make room, or choose another file with -o",
		    trace->output.name, strerror(blocks->error));
	return !blocks->error;
}

void trace_output_summarise(const struct trace_output *trace, const char *where)
{
	say("%" PRIu64 " events, %" PRIu64 " lost; %s written to %s", trace->events, trace->lost,
	    human_size(trace->bytes), where);
}
