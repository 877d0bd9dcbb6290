// SPDX-License-Identifier: GPL-2.0-only
/* Removes unfinished output files, however the program ends. */
#include <signal.h>

#include "tools/cli/cli.h"

static struct drafts drafts;

static void remove_drafts(void)
{
	drafts_remove(&drafts);
}

static void end_by_signal(int number)
{
	remove_drafts();
	raise(number);
}

static void catch_endings(void)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXFSZ };
	const struct sigaction action = { .sa_handler = end_by_signal, .sa_flags = SA_RESETHAND };
	struct sigaction old;

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (!sigaction(endings[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(endings[i], &action, NULL);
	}
	atexit(remove_drafts);
}

struct drafts *program_drafts(void)
{
	static pthread_once_t catching = PTHREAD_ONCE_INIT;

	pthread_once(&catching, catch_endings);
	return &drafts;
}
