// SPDX-License-Identifier: GPL-2.0-only
/* clear, resume and stop. */
#include "tools/cli/cli.h"
#include "tools/history/daemon.h"
#include "tools/kernel/tracefs-objects.h"

static int control(int argc, char **argv, int (*act)(struct stackring *session))
{
	struct stackring *session;
	const char *name;

	next_option(argc, argv, ":", (const struct option[]) { { 0 } });
	name = only_argument(argc, argv, NULL);
	checked(stackring_attach(&session, name));
	checked(act(session));
	if (act == stackring_history_end) {
		daemon_dismiss(session, name);
		tracefs_objects_sweep(&(struct tracefs_objects) { 0 });
	}
	stackring_close(session);
	return EXIT_SUCCESS;
}

static int clear(int argc, char **argv)
{
	return control(argc, argv, stackring_history_clear);
}

static int resume(int argc, char **argv)
{
	return control(argc, argv, stackring_history_resume);
}

static int stop(int argc, char **argv)
{
	return control(argc, argv, stackring_history_end);
}

const struct command clear_command = {
	"clear", "Empty a flight recorder and free its memory; it goes on", "NAME\n", clear
};

const struct command resume_command = {
	"resume", "Let a frozen flight recorder go on", "NAME\n", resume
};

const struct command stop_command = {
	"stop", "End a flight recorder, and discard what it holds", "NAME\n", stop
};
