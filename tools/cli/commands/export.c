// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/reading.h"
#include "tools/output/export/export.h"
#include "tools/output/report/report.h"
#include "tools/trace/output-file.h"

static const struct exporter {
	const char *name;
	const char *extensions;
	bool detailed;		/* see struct profile; such a format is binary, too */
	void (*write_profile)(const struct profile *profile, FILE *out);
	void (*write)(struct input *input, FILE *out);
	void (*write_folder)(struct input *input, struct drafts *drafts, const char *path);
	void (*write_timeline)(struct input *input, struct details *details, FILE *out);
} exporters[] = {
	{ "folded", "|.folded|.collapsed|.txt|", false, export_folded },
	{ "html", "|.html|.htm|", false, export_html },
	{ "pprof", "|.pprof|.pb|.gz|.prof|", true, export_pprof },
	{ "perfetto", "|.pftrace|.perfetto-trace|.perfetto|", true, .write_timeline = export_perfetto },
	{ "ctf", "|.ctf|.ctf/|", .write_folder = export_ctf },
	{ "jsonl", "|.jsonl|.ndjson|.json|", .write = export_jsonl },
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
		die_usage("the name %s does not tell the format; add --format (see \"stackring export --help\")",
			  path);
	return format ? &exporters[parse_choice("--format", format, names)] : &exporters[0];
}

static void write_file(const struct exporter *exporter, struct reading *reading, const char *path)
{
	struct profile profile = { &reading->model, exporter->detailed, reading->opts->weight, &reading->fields };
	struct output output;
	FILE *out = output_open_export(&output, program_drafts(), path);

	if (exporter->detailed && isatty(output.fd))
		die_usage("%s is binary, and %s is a terminal; use -o FILE", exporter->name, output.name);
	if (exporter->write_profile) {
		reading->opts->details.latency.is_exclusive = true;
		aggregate(&profile, &reading->opts->details, &reading->input);
		where_check(reading->opts->selection.where, &reading->fields);
		print_uncertain(&reading->opts->details, stderr);
	} else {
		reading_prints_to(reading, output.fd);
	}

	if (exporter->write_profile)
		exporter->write_profile(&profile, out);
	else if (exporter->write_timeline)
		exporter->write_timeline(&reading->input, &reading->opts->details, out);
	else
		exporter->write(&reading->input, out);
	profile_free(&profile);
	/* A mistake in the selection may show only once all has been read. */
	where_check(reading->opts->selection.where, &reading->fields);
	output_close_export(&output, out);
	output_publish_export(&output);
}

static int export(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		SELECT_OPTIONS,
		WEIGHT_OPTIONS,
		{ 0 }
	};
	const char *format = NULL, *path = "-";
	const struct exporter *exporter;
	struct read_opts opts = READ_OPTS_DEFAULT;
	struct reading reading;
	int option;

	while ((option = next_option(argc, argv, READ_LETTERS "f:o:", options)) != -1) {
		if (option == 'f' || option == 'o')
			*(option == 'f' ? &format : &path) = optarg;
		else
			read_opts_take(&opts, option, argv);
	}
	read_opts_finish(&opts, argv);
	exporter = choose(format, path);
	opts.rereads = exporter->write_timeline;
	if ((opts.weight || opts.wants_errors) && !exporter->write_profile && !(opts.rereads && read_opts_weigh(&opts, WEIGHT_LATENCY)))
		die_usage("%s lists events and adds nothing up; for a weight, choose folded, html or pprof",
			  exporter->name);
	if (exporter->write_folder && !strcmp(path, "-"))
		die_usage("%s is a folder of files; name it with -o", exporter->name);

	reading_init(&reading, &opts);
	reading_open(&reading, opts.files.at, opts.files.count);
	if (exporter->write_folder)
		exporter->write_folder(&reading.input, program_drafts(), path);
	else
		write_file(exporter, &reading, path);
	reading_close(&reading);
	reading_free(&reading);
	return EXIT_SUCCESS;
}

const struct command export_command = {
	.name = "export",
	.summary = "Make a flame graph or a timeline, or convert a trace for other tools",
	.help = "[FILE...] [OPTIONS] [--format FORMAT] [-o OUT]\n\n"
		SELECT_HELP WEIGHT_HELP
		"\n  -o OUT           default standard output; its extension sets the format\n"
		"  --format html    a flame graph, as one page that works offline\n"
		"  --format folded  one line a stack, for flamegraph.pl and others\n"
		"  --format pprof   for go tool pprof\n"
		"  --format perfetto  a timeline for ui.perfetto.dev; the extension is .pftrace\n"
		"  --format ctf     a CTF 1.8 folder, for babeltrace2\n"
		"  --format jsonl   one JSON object an event, in time order\n",
	.run = export,
};
