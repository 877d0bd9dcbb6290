// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "tools/history/dump/entries.h"
#include "tools/history/dump/kallsyms.h"
#include "tools/history/dump/recover.h"
#include "tools/history/dump/tasks.h"
#include "tools/record/diagnostics.h"
#include "tools/util/values.h"

#define CPUS_MAX	8192
#define NOTES_MAX	(32U << 20)
#define MAPPINGS_MAX	8192		/* of code, in one process */
/* A helper writes each second. After this, it had died or was starved, and its journal went out of date. */
#define JOURNAL_HOLDS	(3 * NS_PER_S)

struct corpse {
	struct postmortem postmortem;
	struct dump *dump;
	uint64_t history;
	char name[SR_NAME_SIZE];
	struct dead_symbols symbols;
	struct dead_tasks tasks;
};

static bool find_symbol(const struct postmortem *postmortem, struct sr_symbol *symbol)
{
	return dead_symbols_find(&((const struct corpse *)postmortem)->symbols, symbol);
}

static size_t read_memory(const struct postmortem *postmortem, uint64_t address, void *to, size_t size)
{
	return dump_read(((const struct corpse *)postmortem)->dump, address, to, size);
}

static bool knows_process(const struct postmortem *postmortem, const struct stackring_event *event)
{
	return dead_tasks_fit(&((const struct corpse *)postmortem)->tasks, event);
}

static void choose_history(struct corpse *corpse, const char *path, const char *wanted)
{
	struct dump *dump = corpse->dump;
	char names[SR_NAMES_MAX * (SR_NAME_SIZE + 2)] = "", name[SR_NAME_SIZE];
	uint32_t count = 0;

	for (uint32_t i = 0; i < SR_NAMES_MAX; i++) {
		uint64_t history = dump_history(dump, i);

		if (!history)
			continue;
		dump_text(dump, member_at(dump, history, SR_HISTORY_NAME), name, sizeof(name));
		name[strspn(name, SR_NAME_LETTERS)] = '\0';
		strcat(strcat(names, count++ ? ", " : ""), name);
		if (!wanted || !strcmp(name, wanted)) {
			corpse->history = history;
			strcpy(corpse->name, name);
		}
	}
	if (!corpse->history)
		die("%s has no history named \"%s\"; choose from: %s", path, wanted ?: "", names);
	if (!wanted && count > 1)
		die("%s has %u histories; name one of them after it: %s", path, count, names);
}

static void load_info(struct corpse *corpse, const char *path)
{
	struct sr_info *info = &corpse->postmortem.info;

	dump_read(corpse->dump, member_at(corpse->dump, corpse->history, SR_HISTORY_INFO), info, sizeof(*info));
	if (!info->cpus || info->cpus > CPUS_MAX || !info->writers || info->writers > WRITERS_MAX || !info->chunks ||
	    info->chunks > SR_CHUNKS_MAX || info->chunk_size > SR_CHUNK_SIZE_MAX || !info->max_depth ||
	    info->max_depth > SR_DEPTH_MAX)
		die("the head of history %s in %s is damaged, and its events cannot be read without it; dump it again",
		    corpse->name, path);
}

static void take_note(struct postmortem *postmortem, const struct sr_note *note, const char *text)
{
	struct noted_source *source;

	if (note->source >= SR_SOURCES_MAX)
		return;
	while (postmortem->sources.count <= note->source)
		vector_push(&postmortem->sources, (struct noted_source) { { .label = "[unknown event]" } });
	source = &postmortem->sources.at[note->source];
	if (note->type == SR_NOTE_SOURCE && note->size >= offsetof(struct sr_source_info, purpose)) {
		free(source->layout);
		*source = (struct noted_source) { 0 };
		memcpy(&source->info, text, note->size < sizeof(source->info) ? note->size : sizeof(source->info));
		source->info.purpose[sizeof(source->info.purpose) - 1] = '\0';
		source->info.system[sizeof(source->info.system) - 1] = '\0';
		source->info.name[sizeof(source->info.name) - 1] = '\0';
		source->info.label[sizeof(source->info.label) - 1] = '\0';
	} else if (note->type == SR_NOTE_FORMAT) {
		free(source->layout);
		source->layout = xasprintf("%.*s", (int)note->size, text);
	}
}

/* Returns whether they were whole. */
static bool load_notes(struct corpse *corpse)
{
	struct dump *dump = corpse->dump;
	uint64_t notes = member64(dump, corpse->history, SR_HISTORY_NOTES), size = dump_word(dump, notes), at = 0;
	char *text = xmalloc(SR_NOTE_MAX);
	struct sr_note note;

	notes += sizeof(struct sr_notes);
	for (; at < size && at < NOTES_MAX && dump_read(dump, notes + at, &note, sizeof(note)) && note.size <= SR_NOTE_MAX &&
	     dump_read(dump, notes + at + sizeof(note), text, note.size) == note.size; at += sizeof(note) + (note.size + 7) / 8 * 8)
		take_note(&corpse->postmortem, &note, text);
	free(text);
	/* Or their events would be left out. */
	if (corpse->postmortem.info.sources && corpse->postmortem.info.sources <= SR_SOURCES_MAX)
		take_note(&corpse->postmortem, &(struct sr_note) { UINT16_MAX, corpse->postmortem.info.sources - 1 }, NULL);
	return at == size && (size || !corpse->postmortem.info.sources);
}

/* From the journal and, for what that lacks, from the kernel's own tables. */
static void load_processes(struct corpse *corpse, struct capture *capture)
{
	struct dump *dump = corpse->dump;
	struct dsos *dsos = &capture->learner.sideband.news.dsos;
	uint64_t written = member64(dump, corpse->history, SR_HISTORY_JOURNAL_TIME);
	/* Its events then have ids that the kernel's tables do not. */
	bool has_namespace = member32(dump, corpse->history, SR_HISTORY_NAMESPACED);
	struct processes last = { .mappings_max = MAPPINGS_MAX };
	struct journal_reader reader;

	journal_reader_init(&reader, dsos);
	entries_read_journal(&reader, dump, corpse->history);
	changes_sort(&reader.changes);
	processes_queue(&last, &reader.changes);
	processes_advance(&last, UINT64_MAX);
	if (!has_namespace)
		dead_tasks_add(&corpse->tasks, dump, &last, 0, dsos, &reader.changes);
	processes_free(&last);

	if (written)
		vector_push(&reader.changes, (struct change) { written + JOURNAL_HOLDS, .type = CHANGE_RESET });
	if (written && !has_namespace)
		dead_tasks_add(&corpse->tasks, dump, &(struct processes) { 0 }, written + JOURNAL_HOLDS, dsos, &reader.changes);
	capture->processes.mappings_max = MAPPINGS_MAX;
	journal_reader_finish(&reader, &capture->processes);
}

static void corpse_open(struct corpse *corpse, const char *path, const char *name)
{
	struct dump *dump = dump_open(path);

	*corpse = (struct corpse) {
		{
			.host = dump->anchor.host,
			.release = dump->anchor.release,
			.page_size = 1ULL << dump->anchor.page_shift,
			.machine = dump->anchor.machine == EM_X86_64 ? "x86_64" : "aarch64",
			.realtime = dump->anchor.booted,
			.symbol = find_symbol,
			.read = read_memory,
			.knows = knows_process,
		},
		dump
	};
	choose_history(corpse, path, name);
	load_info(corpse, path);
	if (!load_notes(corpse))
		warn("the names and formats of some events are missing from the dump");
	dead_symbols_load(&corpse->symbols, dump);
}

static void corpse_close(struct corpse *corpse)
{
	vector_for_each(source, &corpse->postmortem.sources)
		free(source->layout);
	free(corpse->postmortem.sources.at);
	dead_symbols_free(&corpse->symbols);
	dead_tasks_free(&corpse->tasks);
	dump_close(corpse->dump);
}

int recover_history(const char *path, const char *name, const struct output *file)
{
	struct model model = { 0 };
	struct capture capture;
	struct corpse corpse;
	struct history_output output = { &capture, { .output = *file }, (char *[]) { "recover", (char *)path, corpse.name, NULL } };
	uint64_t store, damaged;
	bool is_written;

	corpse_open(&corpse, path, name);
	capture_init(&capture, &model);
	capture_exhume(&capture, &corpse.postmortem);
	if (corpse.postmortem.info.flags & SR_CONFIG_USER_STACKS)
		load_processes(&corpse, &capture);
	store = member_at(corpse.dump, corpse.history, SR_HISTORY_STORE);
	if ((uint8_t)member32(corpse.dump, store, SR_STORE_FROZEN))
		output.frozen = member64(corpse.dump, store, SR_STORE_FROZEN_TIME);

	damaged = entries_recover(&output, corpse.dump, corpse.history);
	is_written = history_output_finish(&output);
	if (output.trace.events)
		say("history %s ends at %.6f", corpse.name, (double)output.last_time / NS_PER_S);
	if (damaged)
		warn("%s of the history is missing from the dump or damaged, and was left out", human_size(damaged));
	if (capture.order.undecodable)
		warn("%" PRIu64 " records were damaged, and were left out", capture.order.undecodable);
	diagnose_names(&capture);

	capture_free(&capture);
	model_reset(&model);
	corpse_close(&corpse);
	return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
