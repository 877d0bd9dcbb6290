// SPDX-License-Identifier: GPL-2.0-only
/* clear, resume and stop. */
#include "tools/cli/cli.h"
#include "tools/history/helper.h"
#include "tools/kernel/tracefs-objects.h"

static int control(struct parser *parser, int (*act)(struct stackring *session))
{
	struct stackring *session;
	const char *name;

	parser_run(parser);
	name = only_argument(parser, NULL);
	checked(stackring_attach(&session, name));
	checked(act(session));
	if (act == stackring_history_end) {
		helper_dismiss(session, name);
		tracefs_objects_sweep(&(struct tracefs_objects) { 0 });
	}
	stackring_close(session);
	return EXIT_SUCCESS;
}

static int clear(struct parser *parser)
{
	return control(parser, stackring_history_clear);
}

static int resume(struct parser *parser)
{
	return control(parser, stackring_history_resume);
}

static int stop(struct parser *parser)
{
	return control(parser, stackring_history_end);
}

const struct command clear_command = {
	.name = "clear",
	.summary = "Empty a flight recorder and free its memory; it goes on",
	.usage = "NAME",
	.run = clear,
};

const struct command resume_command = {
	.name = "resume",
	.summary = "Let a frozen flight recorder go on",
	.usage = "NAME",
	.run = resume,
};

const struct command stop_command = {
	.name = "stop",
	.summary = "End a flight recorder, and discard what it holds",
	.usage = "NAME",
	.run = stop,
};
