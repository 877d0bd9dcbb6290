// SPDX-License-Identifier: GPL-2.0-only
/* comm;outermost user frame;...;innermost kernel frame_[k] COUNT */
#include "tools/cli/export.h"

struct line {
	char *text;
	uint64_t count;
};

static void put_name(FILE *out, const char *name)
{
	put_escaped(out, name, strlen(name), ";");
}

static void put_frames(FILE *out, struct model *model, model_id id, const char *suffix)
{
	for (size_t i = model_depth(model, id); i--;) {
		putc(';', out);
		put_name(out, model_frame_name(model, model_stack(model, id)->frames[i]));
		fputs(suffix, out);
	}
}

static char *fold(struct model *model, const struct site *site)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		xmalloc_failed(0);
	put_name(out, site->comm ? model_string(model, site->comm) : "[unknown]");
	put_frames(out, model, site->user, "");
	put_frames(out, model, site->kernel, "_[k]");
	if (fclose(out))
		xmalloc_failed(size);
	return text;
}

static int by_text(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return strcmp(a->text, b->text);
}

void export_folded(struct input *input, FILE *out)
{
	VECTOR(struct line) lines = { 0 };

	input_add_up(input);
	vector_for_each(row, &input->profile.rows)
		vector_push(&lines, (struct line) {
			fold(&input->model, model_site(&input->model, row->site)), row->count
		});
	vector_sort(&lines, by_text);

	/* Rows that differ only in their event, or in a file, fold to the same line. */
	vector_for_each(line, &lines) {
		if (line + 1 < lines.at + lines.count && !by_text(line, line + 1))
			line[1].count += line->count;
		else
			fprintf(out, "%s %" PRIu64 "\n", line->text, line->count);
		free(line->text);
	}
	free(lines.at);
	if (input->profile.lost)
		warn("the recording lost %" PRIu64 " events, which folded stacks cannot show",
		     input->profile.lost);
}
