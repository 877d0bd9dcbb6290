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

/* Each is its side and its text. */
static void put_names(struct json *json, const char *key, struct model *model,
		      struct numbering *numbering)
{
	json_break(json, 0);
	json_array(json, key);
	vector_for_each(step, &numbering->entries) {
		json_array(json, NULL);
		json_uint(json, NULL, step_side(*step));
		json_string(json, NULL, step_name(model, *step));
		json_array_end(json);
	}
	json_array_end(json);
	free(numbering->entries.at);
	map_clear(&numbering->numbers);
}

/* Each stack is its event, its weight, and its steps. */
static void put_stacks(struct json *json, const struct profile *profile)
{
	struct numbering names = { 0 }, events = { 0 };
	struct model *model = profile->model;
	struct path path;

	json_array(json, "stacks");
	vector_for_each(row, &profile->rows) {
		model_id event = model_add_string(model,
						  model_site_text(model, row->site, "event"));

		json_break(json, 0);
		json_array(json, NULL);
		json_uint(json, NULL, number_of(&events, (uint64_t)model_index(event) << 2));
		json_uint(json, NULL, row->weight);
		site_path(model, row->site, &path);
		for (size_t i = 0; i < path.count; i++)
			json_uint(json, NULL, number_of(&names, path.steps[i]));
		json_array_end(json);
	}
	json_array_end(json);
	put_names(json, "names", model, &names);
	put_names(json, "events", model, &events);
}

void export_html(const struct profile *profile, FILE *out)
{
	const char *marker = strstr(flame_graph_page, MARKER);
	struct json json = { .out = out, .is_in_html = true };

	fwrite(flame_graph_page, 1, marker - flame_graph_page, out);
	json_object(&json, NULL);
	json_uint(&json, "count", profile->events);
	json_uint(&json, "lost", profile->lost);
	json_uint(&json, "cut", profile->truncated);
	json_uint(&json, "incomplete", profile->incomplete);
	json_uint(&json, "damaged", profile->damaged);
	json_string(&json, "unit", weight_unit(profile));
	json_string(&json, "weight", profile->weighed_by ?: "events");
	put_stacks(&json, profile);
	json_object_end(&json);
	fputs(marker + strlen(MARKER), out);
}
