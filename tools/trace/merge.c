// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "tools/trace/merge.h"
#include "tools/trace/notes.h"
#include "tools/trace/preset.h"

#define USED_UP		UINT64_MAX
#define PAGE_SIZE_MIN	4096
#define PAGE_SIZE_MAX	65536

static struct recording *recording_of(struct merge *merge, const struct merge_file *file)
{
	return &merge->recordings.at[file->recording];
}

static void close_file(struct merge_file *file)
{
	if (file->is_open)
		trace_reader_close(&file->reader);
	file->is_open = false;
}

static bool read_next(struct merge *merge, struct merge_file *file)
{
	uint64_t damaged;
	bool has_more;

	if (!file->is_open)
		trace_reader_open(&file->reader, file->input, merge->model);
	file->is_open = true;
	file->reader.is_quiet = merge->is_quiet;
	damaged = file->reader.blocks.damaged;
	has_more = trace_read_sample(&file->reader, &file->next) && file->next.time != USED_UP;
	file->follows_hole = file->reader.blocks.damaged != damaged;
	return has_more;
}

/* Takes what the end of a file says. Only a recording's last file has its counters. */
static void use_up(struct merge *merge, struct merge_file *file)
{
	struct recording *recording = recording_of(merge, file);
	const struct trace_reader *reader = &file->reader;
	uint64_t ended = strtoull(trace_note(reader, "ended"), NULL, 10);

	vector_for_each(note, &reader->notes) {
		if (!strcmp(note->key, NOTE_CAVEAT))
			notes_add(&merge->caveats, NOTE_CAVEAT, "%s", note->value);
	}
	if (trace_is_complete(reader) && ended > recording->ended)
		recording->ended = ended;
	if (file->part && file->part >= recording->last_part) {
		recording->last_part = file->part;
		recording->goes_on = reader->ended && !reader->stats.count;
	}
	merge->incomplete |= !trace_is_complete(reader);
	file->next.time = USED_UP;
	close_file(file);
}

static void advance(struct merge *merge, struct merge_file *file)
{
	struct recording *recording = recording_of(merge, file);

	if (read_next(merge, file))
		return;
	recording->turn++;
	recording->is_whole = file->reader.ended && !file->follows_hole;
	use_up(merge, file);
}

static int by_first_time(const void *left, const void *right)
{
	const struct merge_file *a = left, *b = right;

	return compare_values(a->next.time, b->next.time) ?: compare_values(a->part, b->part) ?:
	       strcmp(a->input->path, b->input->path);
}

static uint64_t hash_note(const struct merge_file *file, const char *key, uint64_t seed)
{
	const char *value = trace_note(&file->reader, key);

	return hash_bytes(value, strlen(value), seed);
}

static bool command_has(const struct merge_file *file, const char *option)
{
	const char *command = trace_note(&file->reader, "command");
	const char *found = strstr(command, option), *end = strstr(command, " -- ");

	return found && (!end || found < end);
}

/* The first format had no note for it, and only --rotate made several files. */
static uint64_t recording_id(const struct merge_file *file, size_t number)
{
	if (*trace_note(&file->reader, "session"))
		return hash_note(file, "session", hash_note(file, "host", 0));
	return command_has(file, " --rotate") ? hash_note(file, "command", 0) : number;
}

/* A file from before there was a note for it has its number in its name. */
static uint64_t part_of(const struct merge_file *file)
{
	const char *number = trace_note(&file->reader, "part");

	if (!*number && command_has(file, " --rotate"))
		number = (strrchr(file->input->path, '.') ?: ".") + 1;
	return strtoull(number, NULL, 10);
}

/* A file from before these notes has only its command line to tell what was asked for. */
static char *session_notes(const struct merge_file *file)
{
	static const char *const keys[] = {
		NOTE_ASKED, NOTE_CPUS, NOTE_TASKS, NOTE_SYSCALLS, NOTE_FILTERED, NOTE_TARGET,
		NOTE_TOTALS, NOTE_KEPT, NOTE_SUMMED,
	};
	char *notes = NULL;

	vector_for_each(note, &file->reader.notes) {
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
			if (!strcmp(note->key, keys[i]))
				notes_add(&notes, keys[i], "%s", note->value);
		}
	}
	if (notes)
		return notes;
	if (command_has(file, " -C") || command_has(file, " --cpu"))
		notes_add(&notes, NOTE_CPUS, "?");
	if (command_has(file, " -e") || command_has(file, " --event"))
		notes_add(&notes, NOTE_ASKED, "*");
	else if (*trace_note(&file->reader, "hz") || command_has(file, " -F"))
		notes_add(&notes, NOTE_ASKED, TIMER_EVENT);
	return notes ?: xstrdup("");
}

static void join_recording(struct merge *merge, struct merge_file *file, struct map *indexes,
			   uint64_t id)
{
	uint64_t *index = map_at(indexes, id);
	struct recording *recording;

	if (!*index)
		*index = 1 + vector_push(&merge->recordings, (struct recording) {
			.id = id, .notes = session_notes(file)
		});
	file->recording = *index - 1;
	file->part = part_of(file);
	recording = recording_of(merge, file);
	if (!recording->first_part || file->part < recording->first_part)
		recording->first_part = file->part;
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
	if (command_has(file, " --off-cpu") && !presets_have(merge->presets, OFF_CPU_PRESET))
		merge->presets = reconcat(merge->presets, merge->presets, OFF_CPU_PRESET "\n",
					  NULL);
	merge->notes = recording_of(merge, file)->notes;
	merge->cpus = strtoull(trace_note(&file->reader, "cpus"), NULL, 10);
	merge->page_size = strtoull(trace_note(&file->reader, "page_size"), NULL, 10);
	merge->direct_map = strtoull(trace_note(&file->reader, "direct_map"), NULL, 16);
	merge->hz = strtoul(trace_note(&file->reader, "hz"), NULL, 10);
	merge->realtime = strtoull(trace_note(&file->reader, "realtime"), NULL, 10);
	/* The first format has only the second at which the file was begun. */
	if (!merge->realtime && strptime(trace_note(&file->reader, "date"), "%FT%TZ", &date))
		merge->realtime = timegm(&date) * NS_PER_S - file->next.time;
}

static uint64_t part_key(size_t recording, uint64_t part)
{
	return hash_bytes(&part, sizeof(part), recording * 0x9e3779b97f4a7c15ULL);
}

static bool can_be_opened_again(const struct merge_file *file)
{
	struct stat status;

	return strcmp(file->input->path, "-") && !fstat(file->reader.blocks.fd, &status) &&
	       S_ISREG(status.st_mode);
}

void merge_open(struct merge *merge, const struct input_file *files, size_t count,
		struct model *model)
{
	uint64_t earliest = USED_UP;
	struct map indexes = { 0 };

	*merge = (struct merge) { .model = model };
	for (size_t i = 0; i < count; i++) {
		struct merge_file file = { .input = &files[i] };
		bool has_samples = read_next(merge, &file);

		join_recording(merge, &file, &indexes, recording_id(&file, i));
		if (!i || (has_samples && file.next.time < earliest))
			take_notes(merge, &file);
		if (!has_samples) {
			*map_at(&merge->empty_parts, part_key(file.recording, file.part)) =
				trace_is_complete(&file.reader);
			use_up(merge, &file);
			continue;
		}
		earliest = MIN(earliest, file.next.time);
		if (count > 1 && can_be_opened_again(&file))
			close_file(&file);
		vector_push(&merge->files, file);
	}
	map_clear(&indexes);
	vector_sort(&merge->files, by_first_time);
	vector_for_each(file, &merge->files)
		file->turn = recording_of(merge, file)->files++;
	if (merge->page_size < PAGE_SIZE_MIN || merge->page_size > PAGE_SIZE_MAX)
		merge->page_size = PAGE_SIZE_MIN;
}

/* Returns whether nothing can have happened between this file and the one before it. */
static bool follows_on(struct merge *merge, const struct merge_file *file)
{
	const struct recording *recording = recording_of(merge, file);
	uint64_t part = recording->part + 1;

	while (part < file->part && map_get(&merge->empty_parts, part_key(file->recording, part)))
		part++;
	if (recording->part && part < file->part) {
		notes_add(&merge->caveats, NOTE_CAVEAT, "file %" PRIu64 " of the recording is "
			  "missing, so all that was under way then is uncertain", part);
		merge->incomplete = true;
	}
	return recording->part && part == file->part && recording->is_whole;
}

/* A file may repeat what the one before it had, as a later snapshot of a history does. */
static void begin_file(struct merge *merge, struct merge_file *file)
{
	struct recording *recording = recording_of(merge, file);
	bool is_joined = !file->turn || follows_on(merge, file), overlaps = false;

	file->has_begun = true;
	recording->part = file->part;
	if (!file->is_open)
		advance(merge, file);
	while (!is_joined && file->is_open && file->next.time <= recording->last_time) {
		overlaps = true;
		advance(merge, file);
	}
	file->follows_hole |= !is_joined && !overlaps;
}

static struct merge_file *find_earliest(struct merge *merge)
{
	struct merge_file *best = NULL;

	for (size_t i = merge->first; i < merge->files.count; i++) {
		struct merge_file *file = &merge->files.at[i];

		if (file->next.time == USED_UP)
			merge->first += i == merge->first;
		else if (best && file->next.time >= best->next.time && !file->has_begun)
			break;
		else if ((!best || file->next.time < best->next.time) &&
			 file->turn == recording_of(merge, file)->turn)
			best = file;
	}
	return best;
}

static void note_missing_ends(struct merge *merge)
{
	vector_for_each(recording, &merge->recordings) {
		if (recording->first_part > 1)
			notes_add(&merge->caveats, NOTE_CAVEAT, "the recording's files before "
				  "number %" PRIu64 " were not given, so what began in them is "
				  "uncertain", recording->first_part);
		if (recording->goes_on)
			notes_add(&merge->caveats, NOTE_CAVEAT, "the recording's files after "
				  "number %" PRIu64 " were not given, so what had not ended by "
				  "then is uncertain", recording->last_part);
	}
}

bool merge_next(struct merge *merge, struct sample *sample)
{
	struct recording *recording;
	struct merge_file *best;

	if (merge->last)
		advance(merge, merge->last);
	while ((best = find_earliest(merge)) && !best->has_begun)
		begin_file(merge, best);
	merge->last = best;
	if (!best) {
		note_missing_ends(merge);
		return false;
	}
	recording = recording_of(merge, best);
	*sample = best->next;
	merge->has_hole = best->follows_hole;
	merge->hole_since = recording->last_time;
	recording->last_time = MAX(recording->last_time, sample->time);
	return true;
}

void merge_close(struct merge *merge)
{
	vector_for_each(file, &merge->files)
		close_file(file);
	vector_for_each(recording, &merge->recordings)
		free(recording->notes);
	free(merge->files.at);
	free(merge->recordings.at);
	map_clear(&merge->empty_parts);
	free(merge->caveats);
	free(merge->machine);
	free(merge->presets);
	free(merge->kernel);
}
