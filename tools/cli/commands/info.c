// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/cli.h"
#include "tools/history/helper.h"
#include "tools/trace/file.h"
#include "tools/trace/notes.h"
#include "tools/util/json.h"

struct total {
	const char *name;
	uint64_t value;
};

struct summary {
	struct model model;
	struct trace_reader reader;
	uint64_t first, last;
	VECTOR(struct total) events;
	VECTOR(struct total) stats;	/* over all CPUs */
};

static void gather(struct summary *summary)
{
	struct map counts = { 0 }, event_index = { 0 }, stat_index = { 0 };
	struct sample sample;

	while (trace_read_sample(&summary->reader, &sample)) {
		if (sample.lost)
			continue;
		add_weight(map_at(&counts, sample.format), sample_events(&sample));
		summary->first = summary->first ?: sample.time;
		summary->last = sample.time > summary->last ? sample.time : summary->last;
	}
	for (size_t i = 0; i < summary->model.entries.count; i++) {
		model_id id = model_id_at(&summary->model, i + 1);
		uint64_t *index;

		if (summary->model.entries.at[i]->kind != KIND_FORMAT)
			continue;
		/* The events of a glob with very many functions are under their own names. */
		if (!map_get(&counts, id) && *model_event_name(&summary->model, id) == 'k' &&
		    is_glob(model_event_name(&summary->model, id)))
			continue;
		/* The copies of a function are one event, with a format each. */
		index = map_at(&event_index, model_format(&summary->model, id)->name);
		*index = *index ?: 1 + vector_push(&summary->events, (struct total) {
			.name = model_event_name(&summary->model, id)
		});
		summary->events.at[*index - 1].value += map_get(&counts, id);
	}
	vector_for_each(stat, &summary->reader.stats) {
		uint64_t *index = map_at(&stat_index,
					 model_add_string(&summary->model, stat->name));

		if (!*index)
			*index = 1 + vector_push(&summary->stats, (struct total) {
				.name = stat->name, .value = 0
			});
		summary->stats.at[*index - 1].value += stat->value;
	}
	map_clear(&counts);
	map_clear(&event_index);
	map_clear(&stat_index);
}

#define HOOK_NOTE "hook."

/* Each such note has the names of its events, a line each. */
static void print_hook(const struct trace_reader *reader, const char *event)
{
	vector_for_each(note, &reader->notes) {
		const char *line = strncmp(note->key, HOOK_NOTE, strlen(HOOK_NOTE)) || !*event ?
				   NULL : strstr(note->value, event);

		while (line &&
		       ((line != note->value && line[-1] != '\n') || line[strlen(event)] != '\n'))
			line = strstr(line + 1, event);
		if (line) {
			fputs(" (", stdout);
			put_text(stdout, note->key + strlen(HOOK_NOTE));
			putchar(')');
			return;
		}
	}
}

static void print_totals(const struct trace_reader *reader, const char *title,
			 const struct total *totals, size_t count)
{
	if (count)
		printf("\n%s:\n", title);
	for (size_t i = 0; i < count; i++) {
		printf("%14" PRIu64 "  ", totals[i].value);
		put_text(stdout, totals[i].name);
		print_hook(reader, totals[i].name);
		putchar('\n');
	}
}

static void print_text(const struct summary *summary)
{
	const struct trace_reader *reader = &summary->reader;

	printf("events:   %" PRIu64 "\nlost:     %" PRIu64 "\ncomplete: %s\n", reader->events,
	       reader->lost, trace_is_complete(reader) ? "yes" : "no");
	printf("time:     %.6f to %.6f (%.3f s)\n",
	       (double)summary->first / NS_PER_S, (double)summary->last / NS_PER_S,
	       (double)(summary->last - summary->first) / NS_PER_S);
	printf("size:     %s, format version %u\n", human_size(reader->blocks.bytes),
	       reader->blocks.version);
	vector_for_each(note, &reader->notes) {
		if (!strncmp(note->key, HOOK_NOTE, strlen(HOOK_NOTE)))
			continue;
		put_text(stdout, note->key);
		printf(":%*s", strlen(note->key) < 8 ? 9 - (int)strlen(note->key) : 1, "");
		/* The presets are a line each. */
		for (char *at = note->value; !strcmp(note->key, "presets") && *at; at++)
			*at = *at != '\n' ? *at : at[1] ? ',' : '\0';
		put_text(stdout, note->value);
		putchar('\n');
	}
	print_totals(reader, "Events", summary->events.at, summary->events.count);
	print_totals(reader, "Counters, over all CPUs", summary->stats.at, summary->stats.count);
}

static void json_totals(struct json *json, const char *key, const struct total *totals,
			size_t count)
{
	json_object(json, key);
	for (size_t i = 0; i < count; i++)
		json_uint(json, totals[i].name, totals[i].value);
	json_object_end(json);
}

/* The counters of one CPU are in a row. */
static void json_cpus(struct json *json, const struct trace_reader *reader)
{
	size_t count = reader->stats.count;

	json_array(json, "cpus");
	for (size_t i = 0; i < count;) {
		uint32_t cpu = reader->stats.at[i].cpu;

		json_object(json, NULL);
		json_uint(json, "cpu", cpu);
		for (; i < count && reader->stats.at[i].cpu == cpu; i++)
			json_uint(json, reader->stats.at[i].name, reader->stats.at[i].value);
		json_object_end(json);
	}
	json_array_end(json);
}

/* The key is left out of a trace that has none. */
static void json_caveats(struct json *json, const struct trace_reader *reader)
{
	if (!*trace_note(reader, NOTE_CAVEAT))
		return;
	json_array(json, "caveats");
	vector_for_each(note, &reader->notes) {
		if (!strcmp(note->key, NOTE_CAVEAT))
			json_string(json, NULL, note->value);
	}
	json_array_end(json);
}

static void print_json(const struct summary *summary)
{
	const struct trace_reader *reader = &summary->reader;
	struct json json = { .out = stdout };

	json_object(&json, NULL);
	json_uint(&json, "events", reader->events);
	json_uint(&json, "lost", reader->lost);
	json_bool(&json, "complete", trace_is_complete(reader));
	json_uint(&json, "first_time", summary->first);
	json_uint(&json, "last_time", summary->last);
	json_uint(&json, "bytes", reader->blocks.bytes);
	json_uint(&json, "format_version", reader->blocks.version);
	json_object(&json, "notes");
	vector_for_each(note, &reader->notes) {
		if (strcmp(note->key, NOTE_CAVEAT) && strcmp(note->key, NOTE_ASKED))
			json_string(&json, note->key, note->value);
	}
	json_object_end(&json);
	json_caveats(&json, reader);
	json_totals(&json, "by_event", summary->events.at, summary->events.count);
	json_totals(&json, "stats", summary->stats.at, summary->stats.count);
	json_cpus(&json, reader);
	json_object_end(&json);
	json_finish(&json);
}

struct request {
	const char *path;
	bool as_json;
};

static const struct option_spec info_options[] = {
	{
		.letter = 'i', .value = "FILE", .field = OPTION_FIELD(struct request, path),
		.help = "another way to name the FILE",
	}, {
		.name = "json", .field = OPTION_FIELD(struct request, as_json),
		.help = "one JSON object, with the counters of each CPU too",
	},
	{ 0 }
};

static int info(struct parser *parser)
{
	struct request request = { .path = DEFAULT_TRACE };
	struct summary summary = { 0 };
	struct input_file file = { 0 };

	parser_add(parser, "Options", info_options, &request);
	parser_run(parser);
	file.path = only_argument(parser, request.path);
	input_file_take_history(&file);
	trace_reader_open(&summary.reader, &file, &summary.model);
	gather(&summary);
	if (request.as_json)
		print_json(&summary);
	else
		print_text(&summary);

	free(summary.events.at);
	free(summary.stats.at);
	trace_reader_close(&summary.reader);
	input_file_free(&file);
	model_reset(&summary.model);
	return EXIT_SUCCESS;
}

const struct command info_command = {
	.name = "info",
	.summary = "Show what a trace holds, and what it lost",
	.usage = "[FILE] [--json]\n\n"
		 "The default FILE is " DEFAULT_TRACE ", and - is standard input.",
	.run = info,
};
