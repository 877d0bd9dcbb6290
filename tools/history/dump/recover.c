// SPDX-License-Identifier: GPL-2.0-only
#include "tools/history/dump/dead-machine.h"
#include "tools/history/dump/entries.h"
#include "tools/history/dump/recover.h"
#include "tools/record/diagnostics.h"

#define MAPPINGS_MAX	8192		/* of code, in one process */
/* A helper writes its journal each second. One that is this old is out of date. */
#define JOURNAL_HOLDS	(3 * NS_PER_S)

/* Loads the processes from the journal, and takes what that lacks from the kernel's own tables. */
static void load_processes(struct dead_machine *dead, struct capture *capture)
{
	struct dump *dump = dead->dump;
	struct dsos *dsos = &capture->learner.sideband.news.dsos;
	uint64_t written = member64(dump, dead->history, SR_HISTORY_JOURNAL_TIME);
	/* Its events then have ids that the kernel's tables do not. */
	bool has_namespace = member32(dump, dead->history, SR_HISTORY_NAMESPACED);
	struct processes last = { .mappings_max = MAPPINGS_MAX };
	struct journal_reader reader;

	journal_reader_init(&reader, dsos);
	entries_read_journal(&reader, dump, dead->history);
	changes_sort(&reader.changes);
	processes_queue(&last, &reader.changes);
	processes_advance(&last, UINT64_MAX);
	if (!has_namespace)
		dead_tasks_add(&dead->tasks, dump, &last, 0, dsos, &reader.changes);
	processes_free(&last);

	if (written)
		vector_push(&reader.changes, (struct change) {
			.time = written + JOURNAL_HOLDS, .type = CHANGE_RESET
		});
	if (written && !has_namespace)
		dead_tasks_add(&dead->tasks, dump, &(struct processes) { 0 },
			       written + JOURNAL_HOLDS, dsos, &reader.changes);
	capture->processes.mappings_max = MAPPINGS_MAX;
	journal_reader_finish(&reader, &capture->processes);
}

int recover_history(const char *path, const char *name, const struct output *file)
{
	struct model model = { 0 };
	struct capture capture;
	struct dead_machine dead;
	struct history_output output = {
		.capture = &capture,
		.trace = { .output = *file },
		.argv = (char *[]) { "recover", (char *)path, dead.name, NULL },
	};
	uint64_t store, damaged;
	bool is_written;

	dead_machine_open(&dead, path, name);
	capture_init(&capture, &model);
	capture_open(&capture, &dead.machine);
	if (dead.machine.info.flags & SR_CONFIG_USER_STACKS)
		load_processes(&dead, &capture);
	store = member_at(dead.dump, dead.history, SR_HISTORY_STORE);
	if ((uint8_t)member32(dead.dump, store, SR_STORE_FROZEN))
		output.frozen = member64(dead.dump, store, SR_STORE_FROZEN_TIME);

	damaged = entries_recover(&output, dead.dump, dead.history);
	is_written = history_output_finish(&output);
	if (output.trace.events)
		say("history %s ends at %.6f", dead.name, (double)output.last_time / NS_PER_S);
	if (damaged)
		warn("%s of the history is missing from the dump or damaged, and was left out",
		     human_size(damaged));
	if (capture.order.undecodable)
		warn("%" PRIu64 " records were damaged, and were left out",
		     capture.order.undecodable);
	diagnose_names(&capture);

	capture_free(&capture);
	model_reset(&model);
	return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
