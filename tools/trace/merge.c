// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "tools/trace/merge.h"

#define USED_UP		UINT64_MAX
#define PAGE_SIZE_MIN	4096
#define PAGE_SIZE_MAX	65536

static void close_file(struct merge_file *file)
{
	if (file->is_open)
		trace_reader_close(&file->reader);
	file->is_open = false;
}

static void advance(struct merge *merge, struct merge_file *file)
{
	uint64_t damaged;
	bool has_more;

	if (!file->is_open)
		trace_reader_open(&file->reader, file->input, merge->model);
	file->is_open = true;
	file->reader.is_quiet = merge->is_quiet;
	damaged = file->reader.blocks.damaged;
	has_more = trace_read_sample(&file->reader, &file->next) && file->next.time != USED_UP;
	merge->damaged += file->reader.blocks.damaged - damaged;
	if (has_more)
		return;
	merge->incomplete |= !trace_is_complete(&file->reader);
	file->next.time = USED_UP;
	close_file(file);
}

static int by_first_time(const void *left, const void *right)
{
	const struct merge_file *a = left, *b = right;

	return compare_values(a->next.time, b->next.time) ?: strcmp(a->input->path, b->input->path);
}

static uint64_t hash_note(const struct merge_file *file, const char *key, uint64_t seed)
{
	const char *value = trace_note(&file->reader, key);

	return hash_bytes(value, strlen(value), seed);
}

/* The first format had no note for it, and only --rotate made several files. */
static uint64_t recording_of(const struct merge_file *file, size_t number)
{
	if (*trace_note(&file->reader, "session"))
		return hash_note(file, "session", hash_note(file, "host", 0));
	return strstr(trace_note(&file->reader, "command"), "--rotate") ?
	       hash_note(file, "command", 0) : number;
}

static void take_notes(struct merge *merge, const struct merge_file *file)
{
	struct tm date = { 0 };

	free(merge->machine);
	free(merge->presets);
	free(merge->kernel);
	merge->kernel = xstrdup(trace_note(&file->reader, "kernel"));
	merge->machine = xstrdup(trace_note(&file->reader, "machine"));
	merge->presets = xstrdup(trace_note(&file->reader, "presets"));
	merge->cpus = strtoull(trace_note(&file->reader, "cpus"), NULL, 10);
	merge->page_size = strtoull(trace_note(&file->reader, "page_size"), NULL, 10);
	merge->direct_map = strtoull(trace_note(&file->reader, "direct_map"), NULL, 16);
	merge->hz = strtoul(trace_note(&file->reader, "hz"), NULL, 10);
	merge->realtime = strtoull(trace_note(&file->reader, "realtime"), NULL, 10);
	/* The first format has only the second at which the file was begun. */
	if (!merge->realtime && strptime(trace_note(&file->reader, "date"), "%FT%TZ", &date))
		merge->realtime = timegm(&date) * NS_PER_S - file->next.time;
}

void merge_open(struct merge *merge, const struct input_file *files, size_t count,
		struct model *model)
{
	uint64_t earliest = USED_UP;

	*merge = (struct merge) {
		.model = model,
		.machine = xstrdup(""),
		.presets = xstrdup(""),
		.kernel = xstrdup(""),
	};
	for (size_t i = 0; i < count; i++) {
		struct merge_file file = { .input = &files[i] };
		struct stat status;

		advance(merge, &file);
		if (file.is_open)
			file.recording = recording_of(&file, i);
		if (file.next.time < earliest) {
			earliest = file.next.time;
			take_notes(merge, &file);
		}
		if (count > 1 && file.is_open && strcmp(files[i].path, "-") &&
		    !fstat(file.reader.blocks.fd, &status) && S_ISREG(status.st_mode))
			close_file(&file);
		vector_push(&merge->files, file);
	}
	vector_sort(&merge->files, by_first_time);
	if (merge->page_size < PAGE_SIZE_MIN || merge->page_size > PAGE_SIZE_MAX)
		merge->page_size = PAGE_SIZE_MIN;
}

bool merge_next(struct merge *merge, struct sample *sample)
{
	struct merge_file *best = NULL;

	if (merge->last)
		advance(merge, merge->last);
	for (size_t i = merge->first; i < merge->files.count; i++) {
		struct merge_file *file = &merge->files.at[i];

		if (file->next.time == USED_UP) {
			merge->first += i == merge->first;
			continue;
		}
		if (!best || file->next.time < best->next.time)
			best = file;
		else if (!file->is_open)
			break;
	}
	if (best && !best->is_open)
		advance(merge, best);
	merge->last = best && best->is_open ? best : NULL;
	if (merge->last)
		*sample = best->next;
	return merge->last;
}

void merge_close(struct merge *merge)
{
	vector_for_each(file, &merge->files)
		close_file(file);
	free(merge->files.at);
	free(merge->machine);
	free(merge->presets);
	free(merge->kernel);
}
