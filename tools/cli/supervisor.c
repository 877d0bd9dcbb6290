// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "tools/cli/supervisor.h"

#define CHECK_INTERVAL	(100 * NS_PER_MS)
/*
 * If the output takes nothing for this long, we say so. After the second time, Ctrl-C gives up on
 * it.
 */
#define BLOCKED_AFTER	NS_PER_S
#define GIVE_UP_AFTER	(3 * NS_PER_S)
#define LINGER		(400 * NS_PER_MS)
#define SETTLE_ROUNDS	4
#define SETTLE_PAUSE	(100 * NS_PER_MS)

void supervisor_init(struct supervisor *supervisor)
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
	supervisor->signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	if (supervisor->signals < 0)
		die("cannot watch for signals: %m");
	/* A closed pipe or a file size limit then comes as a failed write. */
	sigaddset(&caught, SIGPIPE);
	sigaddset(&caught, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &caught, &supervisor->old_mask);
	supervisor->quit = open_eventfd();
}

/* Waits until @time or a signal. Returns false once the main thread is done. */
static bool wait_until(struct supervisor *supervisor, uint64_t time)
{
	struct pollfd fds[] = {
		{ .fd = supervisor->quit, .events = POLLIN },
		{ .fd = supervisor->signals, .events = POLLIN },
	};
	struct signalfd_siginfo signal;

	poll(fds, ARRAY_SIZE(fds), ms_until(time, now_ns()));
	if (fds[1].revents && read(supervisor->signals, &signal, sizeof(signal)) == sizeof(signal))
		supervisor->interrupted |= signal.ssi_signo != SIGCHLD;
	return !fds[0].revents;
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

static bool is_over(struct supervisor *supervisor)
{
	const struct record_opts *opts = supervisor->opts;

	if (workload_has_ended(supervisor->workload) || supervisor->interrupted ||
	    now_ns() >= supervisor->deadline)
		return true;
	if (opts->command)
		return false;
	vector_for_each(pid, &opts->pids) {
		if (is_running(*pid))
			return false;
	}
	return opts->pids.count;
}

static bool is_blocked(int fd)
{
	return fd >= 0 && !poll(&(struct pollfd) { .fd = fd, .events = POLLOUT }, 1, 0);
}

static void do_nothing(int number)
{
}

/*
 * The main thread's write starts again, on a pipe that nobody reads, and fails as any other would.
 */
static void give_up(struct supervisor *supervisor)
{
	int broken[2];

	if (pipe2(broken, O_CLOEXEC))
		return;
	close(broken[0]);
	if (is_blocked(STDERR_FILENO))
		dup2(broken[1], STDERR_FILENO);
	else
		say("the output is blocked, so the events that it had not taken are dropped");
	dup2(broken[1], supervisor->output);
	close(broken[1]);
	signal(SIGURG, do_nothing);
	pthread_kill(supervisor->main, SIGURG);
}

/* Waits for a blocked output to take what was recorded, for as long as the user lets it. */
static void watch_output(struct supervisor *supervisor)
{
	uint64_t delivered = 0, moved_at = now_ns();
	bool told = false;

	while (wait_until(supervisor, now_ns() + CHECK_INTERVAL)) {
		uint64_t now = now_ns();

		if (supervisor->capture->delivered != delivered || !is_blocked(supervisor->output))
			moved_at = now;
		delivered = supervisor->capture->delivered;
		if (now - moved_at < BLOCKED_AFTER)
			continue;
		workload_terminate(supervisor->workload);
		if (supervisor->interrupted && now - moved_at >= GIVE_UP_AFTER)
			give_up(supervisor);
		else if (!supervisor->interrupted && !told && !is_blocked(STDERR_FILENO))
			say("recording has stopped, and the output is blocked; read from it, "
			    "or press Ctrl-C to drop the rest");
		told = true;
	}
}

/* Much is freed a moment late: by a worker, after RCU's grace period, or by one after the other. */
static void wait_for_frees(struct supervisor *supervisor)
{
	for (int round = 0;
	     round < SETTLE_ROUNDS && !stackring_settle(supervisor->capture->session); round++)
		usleep(SETTLE_PAUSE / 1000);
}

static void *supervise(void *argument)
{
	struct supervisor *supervisor = argument;
	uint64_t time;

	do {
		time = supervisor->opts->pids.count ? now_ns() + CHECK_INTERVAL : UINT64_MAX;
		if (!wait_until(supervisor,
				time < supervisor->deadline ? time : supervisor->deadline))
			return NULL;
	} while (!is_over(supervisor));
	/* What a command queues as it exits has yet to run. */
	if (supervisor->opts->follows_causes && workload_has_ended(supervisor->workload))
		usleep(LINGER / 1000);
	capture_note_end(supervisor->capture);
	if (supervisor->opts->leaks)
		wait_for_frees(supervisor);
	capture_stop(supervisor->capture);
	watch_output(supervisor);
	return NULL;
}

void supervisor_start(struct supervisor *supervisor, uint64_t started)
{
	supervisor->deadline = supervisor->opts->duration ? started + supervisor->opts->duration :
			       UINT64_MAX;
	supervisor->main = pthread_self();
	start_thread(&supervisor->thread, supervise, supervisor);
}

void supervisor_join(struct supervisor *supervisor)
{
	eventfd_write(supervisor->quit, 1);
	pthread_join(supervisor->thread, NULL);
	close(supervisor->quit);
	close(supervisor->signals);
}
