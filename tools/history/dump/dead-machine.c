// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "tools/history/dump/dead-machine.h"
#include "tools/history/dump/entries.h"

#define CPUS_MAX	8192
#define NOTES_MAX	(32U << 20)

static struct dead_machine *dead_of(struct machine *machine)
{
	return container_of(machine, struct dead_machine, machine);
}

static bool dead_source(struct machine *machine, struct sr_source_info *info)
{
	const struct dead_machine *dead = dead_of(machine);
	uint32_t number = info->source;

	if (number >= dead->sources.count)
		return false;
	*info = dead->sources.at[number].info;
	info->source = number;
	return true;
}

static char *dead_layout(struct machine *machine, const struct sr_source_info *info)
{
	const char *layout = dead_of(machine)->sources.at[info->source].layout;

	return layout ? xstrdup(layout) : NULL;
}

static char *dead_notes(struct machine *machine)
{
	return xstrdup(dead_of(machine)->notes ?: "");
}

static char *dead_tracefs_file(struct machine *machine, const char *name)
{
	return NULL;
}

static int dead_stats(struct machine *machine, uint32_t cpu, uint64_t stats[SR_STATS])
{
	return -ENODATA;
}

static bool dead_symbol(struct machine *machine, struct sr_symbol *symbol)
{
	return dead_symbols_find(&dead_of(machine)->symbols, symbol);
}

static void dead_build_id(struct machine *machine, struct sr_symbol symbol, char id[BUILD_ID_TEXT])
{
	*id = '\0';
	if (symbol_has_build_id(&symbol))
		format_build_id(symbol.build_id, sizeof(symbol.build_id), id);
}

static size_t dead_read(struct machine *machine, uint64_t address, void *to, size_t size)
{
	return dump_read(dead_of(machine)->dump, address, to, size);
}

static uint64_t dead_direct_map(struct machine *machine)
{
	return 0;
}

static bool dead_knows_process(struct machine *machine, const struct stackring_event *event)
{
	return dead_tasks_fit(&dead_of(machine)->tasks, event);
}

static void dead_describe(struct machine *machine, uint64_t since, struct machine_facts *facts)
{
	const struct dump *dump = dead_of(machine)->dump;
	struct utsname *names = &facts->names;

	*facts = (struct machine_facts) {
		.page_size = 1ULL << dump->anchor.page_shift,
		.realtime = dump->anchor.booted,
		.date = (uint32_t)((dump->anchor.booted + since) / NS_PER_S),
	};
	snprintf(names->nodename, sizeof(names->nodename), "%.64s", dump->anchor.host);
	snprintf(names->release, sizeof(names->release), "%.64s", dump->anchor.release);
	strcpy(names->machine, dump->anchor.machine == EM_X86_64 ? "x86_64" : "aarch64");
}

static void dead_close(struct machine *machine)
{
	struct dead_machine *dead = dead_of(machine);

	vector_for_each(source, &dead->sources)
		free(source->layout);
	free(dead->sources.at);
	free(dead->notes);
	dead_symbols_free(&dead->symbols);
	dead_tasks_free(&dead->tasks);
	dump_close(dead->dump);
}

static const struct machine_ops dead_ops = {
	.source = dead_source,
	.layout = dead_layout,
	.notes = dead_notes,
	.tracefs_file = dead_tracefs_file,
	.stats = dead_stats,
	.symbol = dead_symbol,
	.build_id = dead_build_id,
	.read = dead_read,
	.direct_map = dead_direct_map,
	.knows_process = dead_knows_process,
	.describe = dead_describe,
	.close = dead_close,
};

static void choose_history(struct dead_machine *dead, const char *path, const char *wanted)
{
	struct dump *dump = dead->dump;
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
			dead->history = history;
			strcpy(dead->name, name);
		}
	}
	if (!dead->history)
		die("%s has no history named \"%s\"; choose from: %s", path, wanted ?: "", names);
	if (!wanted && count > 1)
		die("%s has %u histories; name one of them after it: %s", path, count, names);
}

static void load_info(struct dead_machine *dead, const char *path)
{
	struct sr_info *info = &dead->machine.info;

	dump_read(dead->dump, member_at(dead->dump, dead->history, SR_HISTORY_INFO), info,
		  sizeof(*info));
	if (!info->cpus || info->cpus > CPUS_MAX || !info->writers || info->writers > WRITERS_MAX ||
	    !info->chunks || info->chunks > SR_CHUNKS_MAX || info->chunk_size > SR_CHUNK_SIZE_MAX ||
	    !info->max_depth || info->max_depth > SR_DEPTH_MAX)
		die("the head of history %s in %s is damaged, "
		    "and its events cannot be read without it; dump it again", dead->name, path);
}

static void take_note(struct dead_machine *dead, const struct sr_note *note, const char *text)
{
	struct noted_source *source;

	if (note->type == SR_NOTE_SESSION) {
		free(dead->notes);
		dead->notes = xasprintf("%.*s", (int)note->size, text);
	}
	if (note->type == SR_NOTE_SESSION || note->source >= SR_SOURCES_MAX)
		return;
	while (dead->sources.count <= note->source)
		vector_push(&dead->sources, (struct noted_source) {
			.info = { .label = "[unknown event]" }
		});
	source = &dead->sources.at[note->source];
	if (note->type == SR_NOTE_SOURCE &&
	    note->size >= offsetof(struct sr_source_info, purpose)) {
		free(source->layout);
		*source = (struct noted_source) { 0 };
		memcpy(&source->info, text,
		       note->size < sizeof(source->info) ? note->size : sizeof(source->info));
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
static bool load_notes(struct dead_machine *dead)
{
	struct dump *dump = dead->dump;
	uint64_t notes = member64(dump, dead->history, SR_HISTORY_NOTES);
	uint64_t size = dump_word(dump, notes), at = 0;
	char *text = xmalloc(SR_NOTE_MAX);
	struct sr_note note;

	notes += sizeof(struct sr_notes);
	for (; at < size && at < NOTES_MAX &&
	     dump_read(dump, notes + at, &note, sizeof(note)) && note.size <= SR_NOTE_MAX &&
	     dump_read(dump, notes + at + sizeof(note), text, note.size) == note.size;
	     at += sizeof(note) + (note.size + 7) / 8 * 8)
		take_note(dead, &note, text);
	free(text);
	/* Sources whose notes are missing get a place too, or their events would be left out. */
	if (dead->machine.info.sources && dead->machine.info.sources <= SR_SOURCES_MAX)
		take_note(dead, &(struct sr_note) {
			.type = UINT16_MAX, .source = dead->machine.info.sources - 1
		}, NULL);
	return at == size && (size || !dead->machine.info.sources);
}

void dead_machine_open(struct dead_machine *dead, const char *path, const char *name)
{
	*dead = (struct dead_machine) { .machine.ops = &dead_ops, .dump = dump_open(path) };
	choose_history(dead, path, name);
	load_info(dead, path);
	if (!load_notes(dead))
		warn("the names and formats of some events are missing from the dump");
	dead_symbols_load(&dead->symbols, dead->dump);
}
