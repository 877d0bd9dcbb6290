// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <sys/pidfd.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli/advice.h"
#include "tools/cli/run.h"
#include "tools/cli/setup.h"

#define CHECK_INTERVAL	(100 * NS_PER_MS)
#define TERM_GRACE	(2 * NS_PER_S)

static void catch_signals(struct run *run)
{
	sigset_t caught;

	sigemptyset(&caught);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGHUP);
	sigaddset(&caught, SIGQUIT);
	sigaddset(&caught, SIGCHLD);
	/* If this was inherited as ignored, the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	run->signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	if (run->signals < 0)
		die("cannot watch for signals: %m");
	/* A closed pipe or a file size limit then comes as a failed write. */
	sigaddset(&caught, SIGPIPE);
	sigaddset(&caught, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &caught, &run->old_mask);
}

/* Forks the command's process, which waits on the returned socket for leave to exec. */
static int fork_command(struct run *run, bool keep_stdout)
{
	char **command = run->choice->command;
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		die("cannot start %s: %m", command[0]);
	run->child = fork();
	if (run->child < 0)
		die("cannot start %s: %m", command[0]);
	close(ends[!!run->child]);
	if (run->child)
		return ends[0];

	close(stackring_fd(run->capture.session));
	sigprocmask(SIG_SETMASK, &run->old_mask, NULL);
	if (keep_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (read(ends[1], &err, 1) == 1) {
		execvp(command[0], command);
		err = errno;
		send(ends[1], &err, sizeof(err), 0);
	}
	_exit(127);
}

static void release_command(struct run *run, int gate)
{
	int err;

	/* A successful exec closes the other end. */
	if (write(gate, "", 1) == 1 && read(gate, &err, sizeof(err)) == sizeof(err))
		die("cannot run %s: %s; check its name and path", run->choice->command[0],
		    strerror(err));
	close(gate);
}

void run_start(struct run *run, const struct choice *choice, bool keep_stdout)
{
	int gate = -1;

	*run = (struct run) { .choice = choice };
	capture_init(&run->capture, &run->model);
	setup_session(choice, &run->capture);
	warn_of_bpf(run->capture.session);
	catch_signals(run);
	if (choice->command)
		gate = fork_command(run, keep_stdout);

	/* After the fork: the command runs as it would have without us. */
	setpriority(PRIO_PROCESS, 0, -10);
	setup_following(choice, &run->capture, run->child);
	checked(stackring_start(run->capture.session));
	run->started = now_ns();
	run->deadline = choice->duration ? run->started + choice->duration : UINT64_MAX;
	if (choice->command)
		release_command(run, gate);
}

static bool command_has_ended(struct run *run)
{
	int status;

	if (!run->child || waitpid(run->child, &status, WNOHANG) != run->child)
		return false;
	run->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	run->child = 0;
	return true;
}

/* A process that has exited is gone for us, even before its parent has waited for it. */
static bool is_running(int pid)
{
	int fd = pidfd_open(pid, 0);
	struct pollfd exited = { .fd = fd, .events = POLLIN };
	bool running = fd < 0 ? !kill(pid, 0) || errno != ESRCH : !poll(&exited, 1, 0);

	if (fd >= 0)
		close(fd);
	return running;
}

static bool pids_are_gone(struct run *run, uint64_t now)
{
	if (!run->choice->pids.count || run->child || now < run->checked + CHECK_INTERVAL)
		return false;
	run->checked = now;
	vector_for_each(pid, &run->choice->pids) {
		if (is_running(*pid))
			return false;
	}
	return true;
}

bool run_step(struct run *run)
{
	struct signalfd_siginfo signal;
	uint64_t now;

	if (capture_step(&run->capture, run->signals, run->deadline) &&
	    read(run->signals, &signal, sizeof(signal)) == sizeof(signal) &&
	    (signal.ssi_signo != SIGCHLD || command_has_ended(run)))
		return false;
	now = now_ns();
	return now < run->deadline && !pids_are_gone(run, now);
}

int run_finish(struct run *run)
{
	uint64_t patience = now_ns() + TERM_GRACE;

	if (run->child && !command_has_ended(run)) {
		kill(run->child, SIGTERM);
		while (!command_has_ended(run) && now_ns() < patience)
			usleep(10000);
		if (run->child)
			warn("%s (process %d) ignored SIGTERM, and is still running",
			     run->choice->command[0], run->child);
		/* That was our doing, and no failure of the command's. */
		run->status = EXIT_SUCCESS;
	}
	capture_free(&run->capture);
	model_reset(&run->model);
	close(run->signals);
	return run->status;
}
