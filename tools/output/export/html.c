// SPDX-License-Identifier: GPL-2.0-only
/* flame-graph.html, with the profile as JSON in place of its one marker. */
#include "tools/output/export/export.h"

#define MARKER "/*PROFILE*/"

asm(".pushsection .rodata\n"
	"flame_graph_page: .incbin \"tools/output/export/flame-graph.html\"\n"
	".byte 0\n"
	".popsection");

/* Numbers things from 0, as they are first met. */
struct numbering {
	struct map numbers;
	VECTOR(uint64_t) entries;
};

static uint64_t number_of(struct numbering *numbering, uint64_t entry)
{
	uint64_t *number = map_at(&numbering->numbers, entry);

	if (!*number)
		*number = 1 + vector_push(&numbering->entries, entry);
	return *number - 1;
}

static void put_names(FILE *out, const char *key, struct model *model, struct numbering *numbering)
{
	fprintf(out, ",\n\"%s\":[", key);
	vector_for_each(step, &numbering->entries) {
		fprintf(out, "%s[%d,", step == numbering->entries.at ? "" : ",", step_side(*step));
		put_json_in_html(out, step_name(model, *step));
		putc(']', out);
	}
	putc(']', out);
	free(numbering->entries.at);
	map_clear(&numbering->numbers);
}

void export_html(const struct profile *profile, FILE *out)
{
	const char *marker = strstr(flame_graph_page, MARKER);
	struct numbering names = { 0 }, events = { 0 };
	struct model *model = profile->model;
	struct path path;

	fwrite(flame_graph_page, 1, marker - flame_graph_page, out);
	fprintf(out, "{\"count\":%" PRIu64 ",\"lost\":%" PRIu64 ",\"cut\":%" PRIu64 ",\"incomplete\":%" PRIu64,
		profile->events, profile->lost, profile->truncated, profile->incomplete);
	fprintf(out, ",\"damaged\":%d,\"unit\":\"%s\",\"weight\":", profile->damaged,
		weight_unit(profile));
	put_json_in_html(out, profile->weighed_by ?: "events");

	/* Each is its event, its weight, and its steps. */
	fputs(",\"stacks\":[", out);
	vector_for_each(row, &profile->rows) {
		model_id event = model_add_string(model, model_site_text(model, row->site, "event"));

		fprintf(out, "%s\n[%" PRIu64 ",%" PRIu64, row == profile->rows.at ? "" : ",",
			number_of(&events, (uint64_t)model_index(event) << 2), row->weight);
		site_path(model, row->site, &path);
		for (size_t i = 0; i < path.count; i++)
			fprintf(out, ",%" PRIu64, number_of(&names, path.steps[i]));
		putc(']', out);
	}
	putc(']', out);
	put_names(out, "names", model, &names);
	put_names(out, "events", model, &events);
	fprintf(out, "}%s", marker + strlen(MARKER));
}
