// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli/setup.h"
#include "tools/history/helper.h"
#include "tools/record/diagnostics.h"

static void take_history(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->config.history = parse_size("--history", value);
	if (opts->config.history < SR_HISTORY_MIN || opts->config.history > SR_HISTORY_MAX)
		die_usage("--history is out of range; give a size from 64K to 64G");
}

static void take_max_age(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->config.max_age = parse_time("--max-age", value);
	if (opts->config.max_age < SR_AGE_MIN || opts->config.max_age > SR_AGE_MAX)
		die_usage("--max-age is out of range; give a time from 100ms to 720h");
}

static void take_freeze_on(void *opts, const char *value)
{
	record_opts_add_events(opts, value, true);
}

static void take_freeze_over(void *target, const char *value)
{
	struct record_opts *opts = target;

	opts->freeze_over = parse_time_with_unit("--freeze-over", value) ?: 1;
}

static const struct option_spec history_options[] = {
	{
		.name = "history", .value = "SIZE", .take = take_history,
		.help = "for all CPUs together, 64K to 64G; default 64M",
	}, {
		.name = "max-age", .value = "TIME", .take = take_max_age,
		.help = "also forget what is older than this",
	}, {
		.name = "freeze-on", .value = "EVENT", .take = take_freeze_on,
		.choices = "oops warning hung-task lockup oom",
		.help = "forget nothing more once this fires; it takes a --filter. It may also be "
			"oops, warning, hung-task, lockup or oom, in any task",
	}, {
		.name = "freeze-over", .value = "TIME", .take = take_freeze_over,
		.help = "the same once a pair of --latency has taken longer than this",
	},
	{ 0 }
};

static void parse(struct record_opts *opts, struct parser *parser)
{
	record_opts_init(opts, parser);
	opts->config.history = SR_HISTORY_DEFAULT;
	parser_add(parser, "The history (it also takes markers, from /dev/stackring-NAME)",
		   history_options, opts);
	parser_run(parser);
	record_opts_set_name(opts, only_argument(parser, NULL));
	record_opts_finish(opts, parser->argv + parser->argc);
}

/* Holds on to nothing of the caller's: no terminal, no pipe and no folder. */
static void detach(int parent)
{
	int null = open("/dev/null", O_RDWR);

	setsid();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	close(null);
	if (chdir("/") || write(parent, "", 1) != 1)
		exit(EXIT_FAILURE);
	close(parent);
}

/* The helper makes the session itself, so that its own events are the ones left out. */
static int become_helper(const struct record_opts *opts, int parent)
{
	static struct capture capture;
	static struct model model;
	const char *name = opts->config.name;
	int listener = -1;

	close_range(STDERR_FILENO + 1, parent - 1, 0);
	close_range(parent + 1, ~0U, 0);
	capture_init(&capture, &model);
	setup_session(opts, &capture);
	warn_of_bpf(&capture);
	sources_note(&capture.sources, capture.session, capture.notes);
	setup_following(opts, &capture, 0);
	if (opts->config.flags & (SR_CONFIG_USER_STACKS | SR_CONFIG_KERNEL_STACKS))
		listener = helper_listen(capture.session, name);
	checked(stackring_start(capture.session));
	say("session %s keeps the last %s of events; to save them: stackring snapshot %s -o FILE",
	    name, human_size(opts->config.history), name);

	if (listener >= 0) {
		detach(parent);
		helper_serve(&capture, name, listener);
	}
	capture_free(&capture);
	return EXIT_SUCCESS;
}

static int start(struct parser *parser)
{
	static struct record_opts opts;
	int ready[2], status;
	pid_t helper_pid;
	char byte;

	parse(&opts, parser);
	helper_pid = pipe(ready) ? -1 : fork();
	if (helper_pid < 0)
		die("cannot fork: %m");
	if (!helper_pid)
		return become_helper(&opts, ready[1]);

	close(ready[1]);
	if (read(ready[0], &byte, 1) == 1)
		return EXIT_SUCCESS;
	return waitpid(helper_pid, &status, 0) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) :
	       EXIT_FAILURE;
}

const struct command start_command = {
	.name = "start",
	.summary = "Start a flight recorder: the kernel keeps the latest events",
	.usage = "NAME [-e EVENT] [OPTIONS]",
	.run = start,
};
