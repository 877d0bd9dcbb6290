// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli/setup.h"
#include "tools/history/daemon.h"
#include "tools/record/diagnostics.h"

enum { OPT_HISTORY = OPT_RECORD_END, OPT_MAX_AGE, OPT_FREEZE_OVER };

static void parse(struct record_opts *opts, int argc, char **argv)
{
	static const struct option options[] = {
		RECORD_OPTIONS,
		{ "history", required_argument, NULL, OPT_HISTORY },
		{ "max-age", required_argument, NULL, OPT_MAX_AGE },
		{ "freeze-on", required_argument, NULL, OPT_FREEZE_ON },
		{ "freeze-over", required_argument, NULL, OPT_FREEZE_OVER },
		{ 0 }
	};
	struct sr_config *config = &opts->config;
	int option;

	record_opts_init(opts);
	config->history = SR_HISTORY_DEFAULT;
	while ((option = next_option(argc, argv, ":" RECORD_LETTERS, options)) != -1) {
		if (option == OPT_HISTORY)
			config->history = parse_size("--history", optarg);
		else if (option == OPT_MAX_AGE)
			config->max_age = parse_time("--max-age", optarg) ?: 1;
		else if (option == OPT_FREEZE_OVER)
			opts->freeze_over = parse_time("--freeze-over", optarg) ?: 1;
		else
			record_opts_option(opts, option);
	}
	if (config->history < SR_HISTORY_MIN || config->history > SR_HISTORY_MAX)
		die_usage("--history is out of range; give a size from 64K to 64G");
	if (config->max_age && (config->max_age < SR_AGE_MIN || config->max_age > SR_AGE_MAX))
		die_usage("--max-age is out of range; give a time from 100ms to 720h");
	record_opts_set_name(opts, only_argument(argc, argv, NULL));
	record_opts_finish(opts, argv + argc);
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

/* The daemon makes the session itself, so that its own events are the ones left out. */
static int become_daemon(const struct record_opts *opts, int parent)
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
	sources_note(&capture.sources, capture.session);
	setup_following(opts, &capture, 0);
	if (opts->config.flags & (SR_CONFIG_USER_STACKS | SR_CONFIG_KERNEL_STACKS))
		listener = daemon_listen(capture.session, name);
	checked(stackring_start(capture.session));
	say("session %s keeps the last %s of events; to save them: stackring snapshot %s -o FILE", name,
	    human_size(opts->config.history), name);

	if (listener >= 0) {
		detach(parent);
		daemon_serve(&capture, name, listener);
	}
	capture_free(&capture);
	return EXIT_SUCCESS;
}

static int start(int argc, char **argv)
{
	static struct record_opts opts;
	int ready[2], status;
	pid_t daemon_pid;
	char byte;

	parse(&opts, argc, argv);
	daemon_pid = pipe(ready) ? -1 : fork();
	if (daemon_pid < 0)
		die("cannot fork: %m");
	if (!daemon_pid)
		return become_daemon(&opts, ready[1]);

	close(ready[1]);
	if (read(ready[0], &byte, 1) == 1)
		return EXIT_SUCCESS;
	return waitpid(daemon_pid, &status, 0) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

const struct command start_command = {
	.name = "start",
	.summary = "Start a flight recorder: the kernel keeps the latest events",
	.help = "NAME [-e EVENT] [OPTIONS]\n\n"
		RECORD_HELP
		"\nThe history (it also takes markers that are written to /dev/stackring-NAME):\n"
		"  --history SIZE       for all CPUs together, 64K to 64G; default 64M\n"
		"  --max-age TIME       also forget what is older than this\n"
		"  --freeze-on EVENT    forget nothing more once this fires; takes a --filter\n"
		"  --freeze-on FAILURE  the same for oops, warning, hung-task, lockup or oom, in any task\n"
		"  --freeze-over TIME   the same once a pair of --latency has taken longer than this\n",
	.run = start,
};
