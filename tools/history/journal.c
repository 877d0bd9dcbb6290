// SPDX-License-Identifier: GPL-2.0-only
#include "tools/history/journal.h"

/* So that the kernel always holds one, with room for a large one. */
#define CHECKPOINT_INTERVAL	(SR_JOURNAL_SIZE / 4)
/* A frozen history needs its past, and so the journal must not turn over. */
#define AFTER_FREEZE_MAX	(SR_JOURNAL_SIZE / 8)

/* Lower record types are an enum change_type. A reader skips any that it does not know. */
enum { RECORD_FILE = 0x100, RECORD_REMAINS };

struct head {
	uint16_t type;
	uint16_t size;			/* with this head, and a multiple of 8 */
	uint32_t pid;
	uint64_t time;
};

struct fork_record {
	struct head head;
	uint64_t parent;
};

struct map_record {
	struct head head;
	uint64_t start, end, offset;
	uint64_t file;	/* its serial, or 0; times two, plus one for generated code */
};

/* The file's build id and path follow this record, each with a NUL. */
struct file_record {
	struct head head;
	uint64_t serial, place, base, size;
	int64_t written, written_ns;
};

struct remains_record {
	struct head head;
	uint64_t serial, key, debug_key;
};

static void add(struct journal *journal, const void *bytes, size_t size)
{
	memcpy(vector_reserve(&journal->records, size), bytes, size);
	journal->records.count += size;
}

#define HEAD(type, record, pid, time) { type, sizeof(record), pid, time }

static void add_change(struct journal *journal, const struct change *change)
{
	const struct mapping *mapping = &change->mapping;
	struct dso *dso = mapping->dso;

	if (change->type == CHANGE_MAP) {
		const struct map_record map = {
			.head = HEAD(CHANGE_MAP, map, change->pid, change->time),
			.start = mapping->start,
			.end = mapping->end,
			.offset = mapping->offset,
			.file = (dso ? dso->serial : 0) * 2 + change->is_generated,
		};

		add(journal, &map, sizeof(map));
		if (dso && dso->journalled != journal->checkpoints + 1) {
			dso->journalled = journal->checkpoints + 1;
			vector_push(&journal->files, dso);
		}
	} else if (change->type == CHANGE_FORK) {
		const struct fork_record fork = {
			.head = HEAD(CHANGE_FORK, fork, change->pid, change->time),
			.parent = change->parent,
		};

		add(journal, &fork, sizeof(fork));
	} else if (change->type != CHANGE_EXIT) {
		const struct head head = HEAD(change->type, head, change->pid, change->time);

		add(journal, &head, sizeof(head));
	}
}

void journal_add(struct journal *journal, const struct changes *changes)
{
	vector_for_each(change, changes)
		add_change(journal, change);
}

void journal_add_remains(struct journal *journal, const struct dso *dso, uint64_t key,
			 uint64_t debug_key)
{
	const struct remains_record record = {
		.head = HEAD(RECORD_REMAINS, record, 0, 0),
		.serial = dso->serial,
		.key = key,
		.debug_key = debug_key,
	};

	add(journal, &record, sizeof(record));
}

static void add_file(struct journal *journal, struct dso *dso, struct stackring *session)
{
	const struct image *image = &dso->binary.symtab.image;
	size_t id = strlen(dso->binary.symtab.build_id) + 1, path = strlen(dso->binary.path) + 1;
	size_t padding = -(id + path) % 8;
	const struct file_record file = {
		.head = { .type = RECORD_FILE, .size = sizeof(file) + id + path + padding },
		.serial = dso->serial,
		.place = dso_place(dso, session),
		.base = image->base,
		.size = image->size,
		.written = image->written.tv_sec,
		.written_ns = image->written.tv_nsec,
	};

	add(journal, &file, sizeof(file));
	add(journal, dso->binary.symtab.build_id, id);
	add(journal, dso->binary.path, path);
	add(journal, &(uint64_t) { 0 }, padding);
}

void journal_checkpoint(const struct journal *journal, const struct processes *present,
			struct changes *changes)
{
	/* If the journal has missed changes, nothing that it said before them can be trusted. */
	uint64_t since = journal->is_broken ? journal->whole_until : 0;

	if (journal->is_broken)
		vector_push(changes, (struct change) { .time = since, .type = CHANGE_RESET });
	map_for_each(entry, &present->by_pid) {
		const struct process *process = (const struct process *)entry->value;

		vector_for_each(mapping, &process->now.mappings)
			vector_push(changes, (struct change) {
				.time = process->changed_at > since ? process->changed_at : since,
				.sequence = 0,
				.type = CHANGE_MAP,
				.pid = entry->key,
				.mapping = *mapping,
				.is_generated = process->generates_code,
			});
	}
}

/* Each write is of whole records, since the kernel gives up the oldest by the write. */
static bool write_records(struct journal *journal, struct stackring *session)
{
	size_t first = 0, end = 0;

	do {
		const struct head *next = (const struct head *)(journal->records.at + end);

		if (end < journal->records.count && end + next->size - first <= SR_NOTE_MAX) {
			end += next->size;
			continue;
		}
		if (stackring_history_note(session, SR_NOTE_JOURNAL, 0, journal->records.at + first,
					   end - first))
			return false;
		first = end;
	} while (first < journal->records.count);
	return true;
}

void journal_write(struct journal *journal, struct stackring *session,
		   const struct processes *present, bool is_frozen)
{
	bool is_paused = is_frozen && journal->since_freeze > AFTER_FREEZE_MAX;
	struct changes changes = { 0 };

	if (!is_paused && (journal->is_broken || journal->since_checkpoint > CHECKPOINT_INTERVAL)) {
		journal->checkpoints++;
		journal->since_checkpoint = 0;
		journal_checkpoint(journal, present, &changes);
		journal_add(journal, &changes);
		free(changes.at);
	} else {
		journal->since_checkpoint += journal->records.count;
	}
	vector_for_each(dso, &journal->files)
		add_file(journal, *dso, session);
	journal->since_freeze = is_frozen ? journal->since_freeze + journal->records.count : 0;
	journal->is_broken = is_paused || !write_records(journal, session);
	if (!journal->is_broken)
		journal->whole_until = now_ns();
	journal_free(journal);
}

/* It can still be used. */
void journal_free(struct journal *journal)
{
	free(journal->records.at);
	free(journal->files.at);
	memset(&journal->records, 0, sizeof(journal->records));
	memset(&journal->files, 0, sizeof(journal->files));
}

void journal_reader_init(struct journal_reader *reader, struct dsos *dsos)
{
	*reader = (struct journal_reader) { .dsos = dsos };
	dsos_for_each(dso, dsos)
		*map_at(&reader->by_serial, dso->serial) = (uintptr_t)dso;
}

/* Its record may be yet to come, or lost. */
static struct dso *file_of(struct journal_reader *reader, uint64_t serial)
{
	uint64_t *slot = map_at(&reader->by_serial, serial);

	*slot = *slot ?: (uintptr_t)dsos_add_absent(reader->dsos);
	return (struct dso *)*slot;
}

static void read_file(struct journal_reader *reader, const struct file_record *file)
{
	const char *build_id = (const char *)(file + 1);
	const char *end = (const char *)file + file->head.size;
	const char *path = build_id + strnlen(build_id, end - build_id) + 1;
	struct dso *dso = file_of(reader, file->serial);

	if (!dso->absent || path >= end || end[-1])
		return;
	dso_describe(dso, path, build_id, file->place);
	dso->absent->base = file->base;
	dso->absent->size = file->size;
	dso->absent->written = (struct timespec) {
		.tv_sec = file->written, .tv_nsec = file->written_ns
	};
}

static void read_record(struct journal_reader *reader, const struct head *head)
{
	const struct remains_record *remains = (const void *)head;
	const struct map_record *map = (const void *)head;
	struct change change = {
		.time = head->time,
		.sequence = reader->changes.count,
		.type = head->type,
		.pid = head->pid,
	};

	if (head->type == RECORD_FILE && head->size > sizeof(struct file_record))
		read_file(reader, (const void *)head);
	if (head->type == RECORD_REMAINS && head->size >= sizeof(*remains) &&
	    file_of(reader, remains->serial)->absent) {
		file_of(reader, remains->serial)->absent->key = remains->key;
		file_of(reader, remains->serial)->absent->debug_key = remains->debug_key;
	}
	if (head->type == CHANGE_MAP && head->size >= sizeof(*map) && map->start < map->end) {
		change.mapping = (struct mapping) {
			.start = map->start,
			.end = map->end,
			.offset = map->offset,
			.dso = map->file / 2 ? file_of(reader, map->file / 2) : NULL,
		};
		change.is_generated = map->file % 2;
	} else if (head->type == CHANGE_FORK && head->size >= sizeof(struct fork_record)) {
		change.parent = ((const struct fork_record *)head)->parent;
	} else if (head->type != CHANGE_EXEC && head->type != CHANGE_GONE &&
		   head->type != CHANGE_RESET) {
		return;
	}
	vector_push(&reader->changes, change);
}

size_t journal_read(struct journal_reader *reader, const void *bytes, size_t size)
{
	size_t at = 0;

	while (size - at >= sizeof(struct head)) {
		const struct head *head = (const struct head *)((const char *)bytes + at);

		/* Damage: go on to where it makes sense again. */
		if (head->size < sizeof(*head) || head->size % 8) {
			at += 8;
			continue;
		}
		if (head->size > size - at)
			break;
		read_record(reader, head);
		at += head->size;
	}
	return at;
}

void journal_reader_finish(struct journal_reader *reader, struct processes *processes)
{
	for (size_t i = 0; i < reader->changes.count; i++)
		reader->changes.at[i].sequence = i;
	changes_sort(&reader->changes);
	free(processes->waiting.at);
	processes->waiting = reader->changes;
	processes->applied = 0;
	map_clear(&reader->by_serial);
}
