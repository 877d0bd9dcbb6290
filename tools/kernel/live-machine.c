// SPDX-License-Identifier: GPL-2.0-only
/* The running machine, as the module, tracefs, sysfs and /proc describe it. */
#include <tracefs.h>
#include <unistd.h>

#include "tools/kernel/event-layout.h"
#include "tools/kernel/machine.h"
#include "tools/kernel/syscall-layout.h"

/* What sysfs said of the kernel or a module. */
struct build {
	uint64_t read_at;
	char id[BUILD_ID_TEXT];
};

struct live_machine {
	struct machine machine;
	struct kernel *kernel;
	struct ksymbols *ksymbols;
	struct map builds;		/* from the hash of a module's name, to its struct build */
};

static struct live_machine *live_of(struct machine *machine)
{
	return container_of(machine, struct live_machine, machine);
}

static bool live_source(struct machine *machine, struct sr_source_info *info)
{
	return !stackring_source(machine->session, info);
}

static char *recall(struct machine *machine, enum sr_note_type type, uint32_t source)
{
	char *note = xcalloc(1, SR_NOTE_MAX + 1);

	if (machine->info.reader == SR_READER_KERNEL)
		stackring_history_recall(machine->session, type, source, note, SR_NOTE_MAX);
	return xrealloc(note, strlen(note) + 1);
}

/* Only whoever has added a function's hook knows its fields, and has left them with a history. */
static char *live_layout(struct machine *machine, const struct sr_source_info *info)
{
	struct kernel *kernel = live_of(machine)->kernel;
	char *layout = (char *)map_get(&kernel->layouts, info->source);

	if (source_hooks_functions(info))
		return layout ? xstrdup(layout) : recall(machine, SR_NOTE_FORMAT, info->source);
	layout = info->flags & SR_SOURCE_NATIVE ?
		 syscall_layout(machine->session, info->system, info->name) : NULL;
	layout = layout ?: event_layout(kernel, info->system, info->name, info->label);
	if (!layout)
		warn("cannot read the format of %s from tracefs, so its fields will have no names; "
		     "mount tracefs", info->label);
	return layout;
}

static char *live_notes(struct machine *machine)
{
	return recall(machine, SR_NOTE_SESSION, 0);
}

static char *live_tracefs_file(struct machine *machine, const char *name)
{
	return tracefs_instance_file_read(NULL, name, NULL);
}

static int live_stats(struct machine *machine, uint32_t cpu, uint64_t stats[SR_STATS])
{
	return stackring_stats(machine->session, cpu, stats, SR_STATS);
}

/* The module knows only what is at an address now. BPF programs take turns at theirs. */
static bool find_program(struct live_machine *live, struct sr_symbol *symbol, bool found)
{
	bool is_program = found && starts_with(symbol->name, "bpf_") &&
			  (!*symbol->module || !strcmp(symbol->module, "bpf"));
	uint64_t until = found ? symbol->until : now_ns();
	enum ksymbol_verdict verdict;
	struct ksymbol program;

	verdict = ksymbols_find(live->ksymbols, symbol->address, symbol->time, is_program, &program,
				&until);
	symbol->until = until;
	if (verdict != KSYMBOL_FOUND)
		return found && verdict == KSYMBOL_UNCHANGED;
	symbol->start = program.start;
	strcpy(symbol->name, program.name);
	strcpy(symbol->module, "bpf");
	return true;
}

static bool live_symbol(struct machine *machine, struct sr_symbol *symbol)
{
	bool found = !stackring_symbol(machine->session, symbol);

	if (found && symbol->until == UINT64_MAX)
		return true;
	return find_program(live_of(machine), symbol, found);
}

/* The module gives the build id only of code that has gone. For the rest, sysfs has it. */
static void live_build_id(struct machine *machine, struct sr_symbol symbol, char id[BUILD_ID_TEXT])
{
	uint64_t key = hash_bytes(symbol.module, strlen(symbol.module), 0);
	struct build *build = map_state(&live_of(machine)->builds, key, sizeof(*build));

	if (!symbol_has_build_id(&symbol) && build->read_at < symbol.time) {
		build->read_at = *symbol.module ? now_ns() : UINT64_MAX;
		kernel_build_id(symbol.module, build->id);
		/* The module may have gone meanwhile, and another build of it have come. */
		if (*symbol.module)
			stackring_symbol(machine->session, &symbol);
	}
	if (symbol_has_build_id(&symbol))
		format_build_id(symbol.build_id, sizeof(symbol.build_id), id);
	else
		strcpy(id, build->id);
}

static size_t live_read(struct machine *machine, uint64_t address, void *to, size_t size)
{
	return kernel_read(live_of(machine)->kernel, address, to, size);
}

static uint64_t live_direct_map(struct machine *machine)
{
	return kernel_direct_map(live_of(machine)->kernel);
}

static void live_describe(struct machine *machine, uint64_t since, struct machine_facts *facts)
{
	*facts = (struct machine_facts) {
		.page_size = getpagesize(), .realtime = realtime_offset(), .date = time(NULL)
	};
	uname(&facts->names);
}

static void live_close(struct machine *machine)
{
	struct live_machine *live = live_of(machine);

	stackring_close(machine->session);
	map_free_states(&live->builds);
	free(live);
}

static const struct machine_ops live_ops = {
	.source = live_source,
	.layout = live_layout,
	.notes = live_notes,
	.tracefs_file = live_tracefs_file,
	.stats = live_stats,
	.symbol = live_symbol,
	.build_id = live_build_id,
	.read = live_read,
	.direct_map = live_direct_map,
	.describe = live_describe,
	.close = live_close,
};

struct machine *machine_open_live(struct stackring *session, struct kernel *kernel,
				  struct ksymbols *ksymbols)
{
	struct live_machine *live = xmalloc(sizeof(*live));

	*live = (struct live_machine) {
		.machine = {
			.ops = &live_ops, .info = *stackring_info(session), .session = session
		},
		.kernel = kernel,
		.ksymbols = ksymbols,
	};
	return &live->machine;
}
