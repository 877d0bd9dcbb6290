// SPDX-License-Identifier: GPL-2.0-only
/* A report's rows as JSON. docs/reports.md lists the keys. */
#include "tools/output/report/report.h"
#include "tools/trace/notes.h"

void json_site(struct json *json, struct model *model, model_id id, bool is_by)
{
	const struct site *site = model_site(model, id);
	const struct label *label;

	json_object(json, "by");
	model_for_each_label(label, model, site->labels) {
		const char *key = model_string(model, label->key);

		if (is_by || (strcmp(key, "event") && strcmp(key, "comm")))
			json_string(json, key, model_string(model, label->text));
	}
	json_object_end(json);
	if (!is_by) {
		json_string(json, "event", model_site_text(model, id, "event"));
		json_string(json, "comm", model_site_text(model, id, "comm"));
	}
	json_stacks(json, model, site->kernel, site->user, site->cause);
}

void json_caveats(struct json *json, const char *caveats)
{
	json_array(json, "caveats");
	notes_for_each(caveat, caveats, NOTE_CAVEAT)
		json_string(json, NULL, caveat);
	json_array_end(json);
}

static void json_waker(struct json *json, const char *key, struct model *model,
		       const struct waker *waker)
{
	const struct site *site = model_site(model, waker->site);

	json_object(json, key);
	json_uint(json, "weight", waker->weight);
	json_uint(json, "count", waker->count);
	json_string(json, "comm", model_site_text(model, waker->site, "comm"));
	json_stacks(json, model, site->kernel, site->user, site->cause);
	json_object_end(json);
}

static void json_wakers(struct json *json, struct model *model, const struct profile_row *row)
{
	json_waker(json, "waker", model, row->wakers.at);
	json_array(json, "wakers");
	vector_for_each(waker, &row->wakers) {
		json_break(json, 2);
		json_waker(json, NULL, model, waker);
	}
	json_array_end(json);
}

void json_rows(struct json *json, const struct report *report)
{
	const struct analysis *analysis = report->analysis;
	const struct row_style *style = report->kind->rows;
	const struct profile *profile = report->profile;

	json_uint(json, "events",
		  analysis->ops->derives_rows ? analysis->input->events : profile->events);
	json_uint(json, "lost", profile->lost);
	json_bool(json, "complete", !profile->damaged);
	json_uint(json, "weight", profile->weight);
	json_string(json, "unit", weight_unit(profile));
	json_uint(json, "stacks", profile->rows.count);
	if (style->json_totals)
		style->json_totals(json, analysis);

	json_array(json, "rows");
	for (size_t i = 0; i < profile->rows.count && i < report->top && !ferror(json->out); i++) {
		const struct profile_row *row = &profile->rows.at[i];

		json_break(json, 1);
		json_object(json, NULL);
		json_uint(json, "weight", row->weight);
		json_uint(json, "count", row->count);
		json_site(json, profile->model, row->site, profile->by);
		if (row->wakers.count)
			json_wakers(json, profile->model, row);
		if (style->json_row)
			style->json_row(json, profile, row);
		json_object_end(json);
	}
	json_array_end(json);
}
