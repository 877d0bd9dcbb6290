// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/output/export.h"
#include "tools/util/output-file.h"

static const struct exporter {
	const char *name;
	const char *extensions;
	bool adds_up;
	bool detailed;		/* see struct profile; such a format is binary, too */
	void (*write)(struct input *input, FILE *out);
	void (*write_folder)(struct input *input, const char *path);
} exporters[] = {
	{ "folded", "|.folded|.collapsed|.txt|", true, false, export_folded },
	{ "html", "|.html|.htm|", true, false, export_html },
	{ "pprof", "|.pprof|.pb|.gz|.prof|", true, true, export_pprof },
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

static void write_file(const struct exporter *exporter, struct input *input, const char *path)
{
	struct output output;
	FILE *out;

	output_open(&output, path, 0666);
	if (exporter->detailed && isatty(output.fd))
		die_usage("%s is binary, and %s is a terminal; use -o FILE", exporter->name, output.name);
	for (size_t i = 0; i < input->count; i++) {
		if (output_is(&output, input->paths[i]))
			die("%s is the trace itself; choose another file with -o", output.name);
	}
	input->profile.detailed = exporter->detailed;
	if (exporter->adds_up)
		weigh_input(input);
	else
		input_prints_to(input, output.fd);

	output_begin(&output);
	out = output.is_stdout ? stdout : fdopen(output.fd, "w");
	if (!out)
		die("cannot write %s: %m", output.name);
	exporter->write(input, out);
	finish_output(out, output.name);
	if (!output.is_stdout && fclose(out))
		die("cannot write %s: %m", output.name);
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
	struct input input;
	int option;

	input_init(&input);
	while ((option = next_option(argc, argv, ":f:o:", options)) != -1) {
		if (option == 'f' || option == 'o')
			*(option == 'f' ? &format : &path) = optarg;
		else
			input_option(&input, option);
	}
	exporter = choose(format, path);
	if (input.weight && !exporter->adds_up)
		die_usage("%s lists events and adds nothing up; for a weight, choose folded, html or pprof",
			  exporter->name);
	if (exporter->write_folder && !strcmp(path, "-"))
		die_usage("%s is a folder of files; name it with -o", exporter->name);

	input_open(&input, argv + optind, argc - optind);
	if (exporter->write_folder)
		exporter->write_folder(&input, path);
	else
		write_file(exporter, &input, path);
	input_finish(&input);
	input_free(&input);
	return EXIT_SUCCESS;
}

const struct command export_command = {
	.name = "export",
	.summary = "Make a flame graph, or convert a trace for other tools",
	.help = "[FILE...] [OPTIONS] [--format FORMAT] [-o OUT]\n\n"
		SELECT_HELP WEIGHT_HELP
		"\n  -o OUT           default standard output; its extension sets the format\n"
		"  --format html    a flame graph, as one page that works offline\n"
		"  --format folded  one line a stack, for flamegraph.pl and others\n"
		"  --format pprof   for go tool pprof\n"
		"  --format ctf     a CTF 1.8 folder, for babeltrace2\n"
		"  --format jsonl   one JSON object an event, in time order\n",
	.run = export,
};
