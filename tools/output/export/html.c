// SPDX-License-Identifier: GPL-2.0-only
/* The files of page/ as one, with the reports as JSON in place of its marker. See page/trace.js. */
#include "tools/output/export/export.h"

#define MARKER		"/*TRACE*/"
#define PAGE_MAX	(5U << 20)
#define BUCKETS_MOST	1024
#define BUCKETS_LEAST	32
#define THREADS_MOST	256
#define NAME_BYTES	1024

#define PART(name) ".incbin \"tools/output/export/page/" name "\"\n"

asm(".pushsection .rodata\n"
	"html_page:\n"
	PART("page.html") PART("trace.js") PART("strip.js") PART("flame.js") PART("tables.js")
	PART("main.js")
	".asciz \"</script>\\n</html>\\n\"\n"
	".popsection");

struct page {
	const struct page_report *reports;
	size_t count;
	struct model *model;
	uint64_t first, last;
	VECTOR(struct busy { model_id task; double share; }) threads;	/* the busiest first */

	/* These say how much of all that it has room for. */
	unsigned int shift;
	size_t rows, thread_count;

	struct json json;
	struct numbering names, tree;
	size_t moment_bytes;
};

static int busiest_first(const void *left, const void *right)
{
	const struct busy *a = left, *b = right;

	return (b->share > a->share) - (b->share < a->share) ?: compare_values(a->task, b->task);
}

static size_t count_buckets(const struct page *page)
{
	return (page->last >> page->shift) - (page->first >> page->shift) + 1;
}

static void survey(struct page *page)
{
	struct map index_of = { 0 };

	page->first = UINT64_MAX;
	for (size_t i = 0; i < page->count; i++) {
		const struct profile *profile = page->reports[i].profile;

		page->shift = MAX(page->shift, profile->moments->shift);
		page->rows = MAX(page->rows, profile->rows.count);
		vector_for_each(moment, &profile->moments->list) {
			uint64_t *index = map_at(&index_of, moment->task);

			*index = *index ?: 1 + vector_push(&page->threads, (struct busy) {
				.task = moment->task
			});
			page->threads.at[*index - 1].share += percent(moment->weight,
								      profile->weight);
			page->first = MIN(page->first, moment->from);
			page->last = MAX(page->last, MAX(moment->from, moment->to));
		}
	}
	page->first = MIN(page->first, page->last);
	while (count_buckets(page) - 1 >= BUCKETS_MOST)
		page->shift++;
	vector_sort(&page->threads, busiest_first);
	page->thread_count = MIN(page->threads.count, THREADS_MOST);
	map_clear(&index_of);
}

static uint64_t number_of_text(struct page *page, const char *text)
{
	return number_of(&page->names,
			 (uint64_t)model_index(model_add_string(page->model, text)) << 2);
}

static uint64_t number_of_labels(struct page *page, const struct page_report *report,
				 model_id site)
{
	const struct label *label;
	char *text = xstrdup("");
	uint64_t number;

	model_for_each_label(label, page->model, model_site(page->model, site)->labels) {
		if (!report->kind->rows->hides_event ||
		    strcmp(model_string(page->model, label->key), "event"))
			text = reconcat(text, text, *text ? "  " : "",
					model_string(page->model, label->text), NULL);
	}
	number = number_of_text(page, text);
	free(text);
	return number;
}

/* Each is its node less that of the last, its labels and its event. The rest share one more. */
static void put_rows(struct page *page, const struct page_report *report)
{
	const struct profile *profile = report->profile;
	uint64_t last = 0, node, rest;
	struct path path;

	json_array(&page->json, "rows");
	for (size_t i = 0; i < MIN(profile->rows.count, page->rows); i++, last = node) {
		model_id site = profile->rows.at[i].site;

		path.count = site_length(page->model, site);
		for (size_t step = 0; step < path.count; step++)
			path.steps[step] = site_exact_step(page->model, site, step);
		node = node_of(&page->tree, &page->names, path.steps, path.count);
		json_int(&page->json, NULL, node - last);
		json_uint(&page->json, NULL, number_of_labels(page, report, site));
		json_uint(&page->json, NULL,
			  number_of_text(page, model_site_text(page->model, site, "event")));
	}
	if (profile->rows.count > page->rows) {
		rest = number_of_text(page, "[lighter stacks]");
		json_int(&page->json, NULL, number_of(&page->tree, rest) - last);
		json_uint(&page->json, NULL, rest);
		json_uint(&page->json, NULL, rest);
	}
	json_array_end(&page->json);
}

static int by_row(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return compare_values(a->row, b->row) ?: compare_values(a->from, b->from) ?:
	       compare_values(a->task, b->task) ?: compare_values(a->to, b->to);
}

/* Returns them with the page's own buckets, and its numbers for rows and threads. */
static struct moments renumber(const struct page *page, const struct profile *profile)
{
	struct moments moments = { .shift = page->shift };
	struct map threads = { 0 };

	for (size_t i = 0; i < page->thread_count; i++)
		*map_at(&threads, page->threads.at[i].task) = i + 1;
	vector_for_each(each, &profile->moments->list) {
		struct moment moment = *each;

		moment.row = MIN(map_get(&profile->row_of_site, moment.row), page->rows + 1);
		moment.task = (map_get(&threads, moment.task) ?: page->thread_count + 1) - 1;
		moment.to = MAX(moment.from, moment.to);
		if (moment.row--)
			moments_add(&moments, moment);
	}
	vector_sort(&moments.list, by_row);
	map_clear(&threads);
	return moments;
}

/* Each is its row less that of the last, its thread, its bucket and its count; see trace.js. */
static void put_moments(struct page *page, const struct profile *profile)
{
	struct moments moments = renumber(page, profile);
	struct json *json = &page->json;
	long start = ftell(json->out);
	uint64_t last = 0;

	json_array(json, "moments");
	vector_for_each(moment, &moments.list) {
		json_uint(json, NULL, moment->row - last);
		json_uint(json, NULL, moment->task);
		json_uint(json, NULL, (moment->from >> page->shift) - (page->first >> page->shift));
		json_uint(json, NULL, moment->count);
		if (profile->weighed_by)
			json_uint(json, NULL, moment->weight);
		if (profile->is_time) {
			json_uint(json, NULL, (moment->to - moment->from) >> page->shift);
			json_uint(json, NULL, moment->count > 1 ? moment->most : 0);
		}
		last = moment->row;
	}
	json_array_end(json);
	page->moment_bytes += ftell(json->out) - start;
	moments_free(&moments);
}

static void put_lines(struct json *json, const char *key, const char *text)
{
	json_array(json, key);
	for (size_t length; text && *text; text += length + !!text[length]) {
		length = strcspn(text, "\n");
		json_bytes(json, NULL, text, MIN(length, NAME_BYTES));
	}
	json_array_end(json);
}

static void put_report(struct page *page, const struct page_report *report)
{
	const struct option_spec *option = report->kind->analysis->options;
	const struct profile *profile = report->profile;
	const struct row_style *style = report->kind->rows;
	struct json *json = &page->json;

	json_break(json, 0);
	json_object(json, NULL);
	json_string(json, "name", option ? option->name : "events");
	json_string(json, "noun", style->noun);
	json_string(json, "unit", weight_unit(profile));
	json_string(json, "total", profile->weighed_by ? style->total ?: profile->weighed_by :
				   style->noun);
	json_bool(json, "weighed", profile->weighed_by);
	json_uint(json, "count", profile->events);
	json_uint(json, "lost", profile->lost);
	json_uint(json, "cut", profile->truncated);
	json_uint(json, "incomplete", profile->incomplete);
	json_bool(json, "damaged", profile->damaged);
	json_uint(json, "merged", profile->rows.count - MIN(profile->rows.count, page->rows));
	put_lines(json, "caveats", profile->caveats);
	put_lines(json, "text", report->text);
	put_rows(page, report);
	put_moments(page, profile);
	json_object_end(json);
}

static void put_threads(struct page *page)
{
	json_array(&page->json, "threads");
	for (size_t i = 0; i < page->thread_count; i++) {
		const struct task *task = model_task(page->model, page->threads.at[i].task);
		const char *comm = model_string(page->model, task->comm);

		json_string(&page->json, NULL, short_text(task->tid ? "%.32s %" PRIu64 : "%.32s",
							  *comm ? comm : "[unknown]", task->tid));
	}
	if (page->threads.count > page->thread_count)
		json_string(&page->json, NULL,
			    short_text("[%zu other threads]",
				       page->threads.count - page->thread_count));
	json_array_end(&page->json);
}

/* A node is how far back its parent is, or 0, and its name. A name is its side and its text. */
static void put_tree(struct page *page)
{
	struct json *json = &page->json;

	json_break(json, 0);
	json_array(json, "nodes");
	vector_for_each(node, &page->tree.entries) {
		uint64_t parent = *node >> 32;

		json_uint(json, NULL, parent ? node - page->tree.entries.at + 1 - parent : 0);
		json_uint(json, NULL, (uint32_t)*node);
	}
	json_array_end(json);
	json_break(json, 0);
	json_array(json, "names");
	vector_for_each(step, &page->names.entries) {
		const char *name = step_name(page->model, *step);

		json_uint(json, NULL, step_side(*step));
		json_bytes(json, NULL, name, strnlen(name, NAME_BYTES));
	}
	json_array_end(json);
}

/* The caller frees it. */
static char *spell(struct page *page, size_t *size)
{
	struct json *json = &page->json;
	char *text;

	*json = (struct json) { .out = open_memstream(&text, size), .is_in_html = true };
	if (!json->out)
		xmalloc_failed(0);
	page->names = page->tree = (struct numbering) { 0 };
	page->moment_bytes = 0;
	json_object(json, NULL);
	json_uint(json, "origin", page->first >> page->shift << page->shift);
	json_uint(json, "bucket", 1ULL << page->shift);
	json_uint(json, "buckets", count_buckets(page));
	put_threads(page);
	json_array(json, "reports");
	for (size_t i = 0; i < page->count; i++)
		put_report(page, page->reports + i);
	json_array_end(json);
	put_tree(page);
	json_object_end(json);
	fclose(json->out);
	numbering_free(&page->names);
	numbering_free(&page->tree);
	return text;
}

/* Time gives way first, and then the lightest stacks and threads. */
static void make_room(struct page *page, size_t size)
{
	if (page->moment_bytes > size / 3 && count_buckets(page) > BUCKETS_LEAST) {
		page->shift++;
		return;
	}
	page->rows = page->rows * MIN(0.8, 1.0 * PAGE_MAX / size);
	if (page->moment_bytes > size / 2)
		page->thread_count -= page->thread_count / 2;
}

void export_html(const struct page_report *reports, size_t count, FILE *out)
{
	struct page page = { .reports = reports, .count = count, .model = reports->profile->model };
	const char *marker = strstr(html_page, MARKER);
	size_t size;
	char *text;

	survey(&page);
	for (text = spell(&page, &size); size + strlen(html_page) > PAGE_MAX && page.rows;
	     text = spell(&page, &size)) {
		make_room(&page, size);
		free(text);
	}
	fwrite(html_page, 1, marker - html_page, out);
	fwrite(text, 1, size, out);
	fputs(marker + strlen(MARKER), out);
	free(text);
	free(page.threads.at);
}
