// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/export.h"
#include "tools/cli/output.h"

static const struct exporter {
	const char *name;
	const char *extensions;
	void (*write)(struct input *input, FILE *out);
} exporters[] = {
	{ "folded", "|.folded|.collapsed|.txt|", export_folded },
	{ "jsonl", "|.jsonl|.ndjson|.json|", export_jsonl },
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

static int export(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{ 0 }
	};
	const char *format = NULL, *path = "-";
	const struct exporter *exporter;
	struct output output;
	struct input input;
	int option;
	FILE *out;

	while ((option = next_option(argc, argv, ":f:o:", options)) != -1)
		*(option == 'f' ? &format : &path) = optarg;
	exporter = choose(format, path);

	input_open(&input, only_argument(argc, argv, DEFAULT_TRACE));
	output_open(&output, path, 0666);
	if (output_is(&output, input.reader.blocks.fd))
		die("%s is the trace itself; choose another file with -o", output.name);
	output_begin(&output);
	out = output.is_stdout ? stdout : fdopen(output.fd, "w");
	if (!out)
		die("cannot write %s: %m", output.name);

	exporter->write(&input, out);
	finish_output(out, output.name);
	if (!output.is_stdout && fclose(out))
		die("cannot write %s: %m", output.name);
	input_close(&input);
	return EXIT_SUCCESS;
}

const struct command export_command = {
	.name = "export",
	.summary = "Convert a trace for other tools",
	.help = "[FILE] [--format FORMAT] [-o OUT]\n\n"
		"  FILE             default " DEFAULT_TRACE "; - is standard input\n"
		"  --format folded  one line a stack, with its count: for flame graphs\n"
		"  --format jsonl   one JSON object an event, in time order\n"
		"  -o OUT           default standard output; its extension sets the format\n",
	.run = export,
};
