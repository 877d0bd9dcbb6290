// SPDX-License-Identifier: GPL-2.0-only
/* comm;outermost user frame;...;innermost kernel frame_[k] COUNT */
#include "tools/output/export/export.h"

struct line {
	char *text;
	uint64_t count;
};

/* flamegraph.pl would take a name's last word, if it is a number, for a second count. */
static char *unlike_a_count(char *text)
{
	char *space = strrchr(text, ' ');

	if (!space || space[1 + strspn(space + 1, "0123456789.")])
		return text;
	*space = '\0';
	return reconcat(text, text, "\\x20", space + 1, NULL);
}

/* Returns a step as it stands in a line. It is kept, since most steps come up in many lines. */
static const char *word_of(struct map *words, struct model *model, uint64_t step)
{
	uint64_t *word = map_at(words, step);

	if (!*word) {
		const char *name = step_name(model, step);
		char *text = escaped(name, strlen(name), ";");

		*word = (uintptr_t)reconcat(text, text,
					    step_side(step) == STEP_KERNEL ? "_[k]" : "", NULL);
	}
	return (const char *)*word;
}

static char *fold(struct map *words, struct model *model, model_id site)
{
	VECTOR(char) text = { 0 };
	struct path path;

	site_path(model, site, &path);
	for (size_t i = 0; i < path.count; i++) {
		const char *word = word_of(words, model, path.steps[i]);
		size_t size = strlen(word);

		memcpy(vector_reserve(&text, size + 1), word, size);
		text.count += size;
		vector_push(&text, i + 1 < path.count ? ';' : '\0');
	}
	return unlike_a_count(text.at);
}

static int by_text(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return strcmp(a->text, b->text);
}

void export_folded(const struct profile *profile, FILE *out)
{
	VECTOR(struct line) lines = { 0 };
	struct map words = { 0 };

	vector_for_each(row, &profile->rows)
		vector_push(&lines, (struct line) {
			.text = fold(&words, profile->model, row->site), .count = row->weight
		});
	map_for_each(word, &words)
		free((char *)word->value);
	map_clear(&words);
	vector_sort(&lines, by_text);

	/* Rows that differ only in their event, or in a file, fold to the same line. */
	vector_for_each(line, &lines) {
		if (line + 1 < lines.at + lines.count && !by_text(line, line + 1))
			add_weight(&line[1].count, line->count);
		else if (line->count)
			fprintf(out, "%s %" PRIu64 "\n", line->text, line->count);
		free(line->text);
	}
	free(lines.at);
	if (profile->lost)
		warn("the recording lost %" PRIu64 " events, which folded stacks cannot show",
		     profile->lost);
}
