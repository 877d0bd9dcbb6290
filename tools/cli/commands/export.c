// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/question.h"
#include "tools/output/export/export.h"

/* A page gets no finer than this many moments. */
#define PAGE_MOMENTS 500000

/* A format has one of the five functions. */
static const struct exporter {
	const char *name;
	const char *extensions;
	bool is_binary;			/* its profile is also detailed; see struct profile */
	bool has_times;			/* its profile has exact moments */
	void (*write_profile)(const struct profile *profile, FILE *out);
	void (*write_page)(const struct page_report *reports, size_t count, FILE *out);
	void (*write)(struct input *input, FILE *out);
	void (*write_folder)(struct input *input, struct drafts *drafts, const char *path);
	void (*write_timeline)(struct input *input, struct latency *latency, FILE *out);
} exporters[] = {
	{ .name = "folded", .extensions = "|.folded|.collapsed|.txt|",
	  .write_profile = export_folded },
	{ .name = "html", .extensions = "|.html|.htm|", .write_page = export_html },
	{ .name = "firefox", .extensions = "", .has_times = true, .write_profile = export_firefox },
	{
		.name = "pprof", .extensions = "|.pprof|.pb|.gz|.prof|", .is_binary = true,
		.write_profile = export_pprof,
	}, {
		.name = "perfetto", .extensions = "|.pftrace|.perfetto-trace|.perfetto|",
		.is_binary = true, .write_timeline = export_perfetto,
	},
	{ .name = "ctf", .extensions = "|.ctf|.ctf/|", .write_folder = export_ctf },
	{ .name = "jsonl", .extensions = "|.jsonl|.ndjson|.json|", .write = export_jsonl },
};

struct request {
	struct read_opts opts;
	struct question question;
	const char *format;		/* or NULL */
	const char *path;
};

static const struct option_spec export_options[] = {
	{
		.name = "output", .letter = 'o', .value = "OUT",
		.field = OPTION_FIELD(struct request, path),
		.help = "default standard output; its extension sets the format",
	}, {
		.name = "format", .letter = 'f', .value = "FORMAT",
		.field = OPTION_FIELD(struct request, format),
		.choices = "folded html firefox perfetto pprof ctf jsonl",
		.help = "html: all the trace's reports with flame graphs, as one offline page\n"
			"firefox: for the Firefox Profiler, with weights and times\n"
			"folded: one line a stack, for flamegraph.pl and others\n"
			"pprof: for go tool pprof\n"
			"perfetto: a timeline for ui.perfetto.dev (.pftrace)\n"
			"ctf: a CTF 1.8 folder, for babeltrace2\n"
			"jsonl: one JSON object an event, in time order",
	},
	{ 0 }
};

static const struct option_spec side_options[] = {
	{
		.name = "stacks", .value = "user|kernel", .take = question_take_side,
		.choices = "user kernel", .help = "in a profile, only that side's frames",
	},
	{ 0 }
};

static const struct exporter *choose(const char *format, const char *path)
{
	const char *names[ARRAY_SIZE(exporters) + 1] = { 0 };
	char extension[32];

	snprintf(extension, sizeof(extension), "|%s|", strrchr(path, '.') ?: "");
	for (size_t i = 0; i < ARRAY_SIZE(exporters); i++) {
		if (!format && strcasestr(exporters[i].extensions, extension))
			return &exporters[i];
		names[i] = exporters[i].name;
	}
	if (!format && strcmp(path, "-"))
		die_usage("the name %s does not tell the format; "
			  "add --format (see \"stackring export --help\")", path);
	return format ? &exporters[parse_choice("--format", format, names)] : &exporters[0];
}

static bool adds_up(const struct exporter *exporter)
{
	return exporter->write_profile || exporter->write_page;
}

static void check(const struct exporter *exporter, const struct request *request)
{
	const struct question *question = &request->question;
	bool draws_pairs = exporter->write_timeline && (question->chosen->kind == &latency_report ||
							question->chosen->kind == &calls_report);

	if (!adds_up(exporter) && !question_is_plain(question) && !draws_pairs)
		die_usage("%s lists events and adds nothing up; for a weight, choose folded, "
			  "html, firefox or pprof", exporter->name);
	if (!adds_up(exporter) && question->side)
		die_usage("%s has both stacks of each event; for --stacks, choose folded, html or "
			  "pprof", exporter->name);
	if (exporter->write_folder && !strcmp(request->path, "-"))
		die_usage("%s is a folder of files; name it with -o", exporter->name);
}

static struct report answer(struct question *question, struct reading *reading)
{
	struct report report = { .top = question->chosen->kind->top };

	if (reading->input.read)
		input_rewind(&reading->input);
	reading->may_find_none |= question->chosen->analysis->ops->derives_rows;
	reading->shows_caveats = true;
	question_answer(question, &reading->input, &report);
	where_check(reading->opts->selection.where, &reading->fields);
	return report;
}

/* A pair weighs only its own time here, as a flame graph needs. @moments may be NULL. */
static struct report answer_for_graph(struct question *question, struct reading *reading,
				      struct moments *moments)
{
	question->chosen->analysis->profile.is_exclusive = true;
	question->chosen->analysis->profile.moments = moments;
	return answer(question, reading);
}

static void write_profile(const struct exporter *exporter, struct question *question,
			  struct reading *reading, FILE *out)
{
	struct moments moments = { 0 };
	struct report report;

	question_follow_purpose(question, &reading->input, true);
	question->chosen->analysis->profile.detailed = exporter->is_binary;
	report = answer_for_graph(question, reading, exporter->has_times ? &moments : NULL);
	print_uncertain(&report, stderr);
	exporter->write_profile(report.profile, out);
	question_drop_moments(question);
}

static char *report_as_text(struct question *question, struct reading *reading)
{
	struct report report = answer(question, reading);
	FILE *own = stdout;
	char *text;
	size_t size;

	stdout = open_memstream(&text, &size);
	if (!stdout)
		xmalloc_failed(0);
	report.kind->print(&report);
	fclose(stdout);
	stdout = own;
	return text;
}

/* Unless an option has chosen one report, a page has all that the trace was recorded for. */
static void write_page(const struct exporter *exporter, struct question *question,
		       struct reading *reading, FILE *out)
{
	struct moments *moments = xcalloc(question->candidates.count, sizeof(*moments));
	struct candidates wanted = question_all_purposes(question, &reading->input);
	VECTOR(struct page_report) reports = { 0 };

	vector_for_each(candidate, &wanted.list) {
		struct page_report page = { 0 };
		struct report report;

		question->chosen = *candidate;
		if (question->chosen != question->candidates.at)
			page.text = report_as_text(question, reading);
		moments[reports.count].limit = PAGE_MOMENTS;
		report = answer_for_graph(question, reading, moments + reports.count);
		if (!reports.count)
			print_uncertain(&report, stderr);
		page.kind = report.kind;
		page.profile = report.profile;
		vector_push(&reports, page);
	}
	exporter->write_page(reports.at, reports.count, out);
	question_drop_moments(question);
	vector_for_each(report, &reports)
		free(report->text);
	free(reports.at);
	free(wanted.list.at);
	free(moments);
}

static void write_file(const struct exporter *exporter, struct request *request,
		       struct reading *reading)
{
	struct analysis *pairs = question_state(&request->question, &latency_analysis);
	struct output output;
	FILE *out = output_open_export(&output, program_drafts(), request->path);

	if (exporter->is_binary && isatty(output.fd))
		die_usage("%s is binary, and %s is a terminal; use -o FILE", exporter->name,
			  output.name);
	if (!adds_up(exporter))
		reading_prints_to(reading, output.fd);

	if (exporter->write_profile)
		write_profile(exporter, &request->question, reading, out);
	else if (exporter->write_page)
		write_page(exporter, &request->question, reading, out);
	else if (exporter->write_timeline)
		exporter->write_timeline(&reading->input, latency_of(pairs), out);
	else
		exporter->write(&reading->input, out);
	/* A mistake in the selection may show only once all has been read. */
	where_check(reading->opts->selection.where, &reading->fields);
	output_close_export(&output, out);
	output_publish_export(&output);
}

static int export(struct parser *parser)
{
	struct request request = { .path = "-" };
	const struct exporter *exporter;
	struct reading reading;

	parser_add(parser, "What to write", export_options, &request);
	parser_add(parser, NULL, side_options, &request.question);
	read_opts_init(&request.opts, parser);
	question_init(&request.question, parser);
	parser_run(parser);
	read_opts_finish(&request.opts, parser);
	reading_init(&reading, &request.opts);
	question_choose(&request.question, parser, &reading);
	exporter = choose(request.format, request.path);
	check(exporter, &request);

	reading.rereads |= exporter->write_timeline || exporter->write_page ||
			   (adds_up(exporter) && request.question.is_open);
	reading_open(&reading, request.opts.files.at, request.opts.files.count);
	if (!adds_up(exporter))
		input_needs_events(&reading.input, exporter->name);
	if (exporter->write_folder)
		exporter->write_folder(&reading.input, program_drafts(), request.path);
	else
		write_file(exporter, &request, &reading);
	reading_close(&reading);
	question_free(&request.question);
	reading_free(&reading);
	read_opts_free(&request.opts);
	return EXIT_SUCCESS;
}

const struct command export_command = {
	.name = "export",
	.summary = "Make one page of all its reports, or convert a trace for other tools",
	.usage = "[FILE...] [OPTIONS] [--format FORMAT] [-o OUT]" READ_USAGE,
	.run = export,
};
