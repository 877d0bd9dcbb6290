// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tools/record/history-daemon.h"
#include "tools/record/snapshot.h"

#define UPKEEP_INTERVAL		NS_PER_S
#define SUPPLY_INTERVAL		(100 * NS_PER_MS)
#define PATIENCE_MS		3000

/* A snapshot's comes with two descriptors: the output, and the client's standard error. */
struct request {
	bool dismiss;
	bool is_stdout;
	uint64_t last;
	char output_name[PATH_MAX];
};

union descriptors {
	struct cmsghdr header;
	char room[CMSG_SPACE(2 * sizeof(int))];
};

/* In the abstract namespace, so that nothing is left behind. The time tells sessions apart. */
static struct sockaddr_un address_of(const struct stackring *session, const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "stackring/%s/%llu", name,
		 stackring_info(session)->created);
	return address;
}

/* Anyone can bind or connect to such an address, so each side checks the other. */
static bool is_trusted(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       (!peer.uid || peer.uid == geteuid());
}

static bool answers(int fd)
{
	return poll(&(struct pollfd) { .fd = fd, .events = POLLIN }, 1, PATIENCE_MS) == 1;
}

int daemon_listen(const struct stackring *session, const char *name)
{
	struct sockaddr_un address = address_of(session, name);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)) && !listen(fd, 64))
		return fd;
	warn("cannot leave a helper (%m), so processes that exit before a snapshot will lack symbols");
	return -1;
}

/* In a child, which may use up its copy of what the daemon knows. */
static void __noreturn serve_snapshot(struct capture *capture, const char *name, int client,
				      struct request *request, const union descriptors *passed)
{
	struct output output = { request->output_name, -1, request->is_stdout };
	int fds[2];
	char status;

	memcpy(fds, CMSG_DATA(&passed->header), sizeof(fds));
	output.fd = fds[0];
	dup2(fds[1], STDERR_FILENO);
	request->output_name[PATH_MAX - 1] = '\0';
	status = take_snapshot(capture, name, &output, request->last);
	_exit(write(client, &status, 1) != 1);
}

/* Returns false if told to go. The client waits for the socket to close, at our exit. */
static bool serve_client(struct capture *capture, const char *name, int client)
{
	union descriptors passed = { 0 };
	struct request request;
	struct msghdr message = {
		.msg_iov = &(struct iovec) { &request, sizeof(request) },
		.msg_iovlen = 1,
		.msg_control = &passed,
		.msg_controllen = sizeof(passed),
	};
	int fds[2];

	if (is_trusted(client) && write(client, "", 1) == 1 && answers(client) &&
	    recvmsg(client, &message, MSG_CMSG_CLOEXEC) == sizeof(request)) {
		if (request.dismiss)
			return false;
		if (passed.header.cmsg_len == CMSG_LEN(sizeof(fds))) {
			capture_hear(capture);
			if (!fork())
				serve_snapshot(capture, name, client, &request, &passed);
			memcpy(fds, CMSG_DATA(&passed.header), sizeof(fds));
			close(fds[0]);
			close(fds[1]);
		}
	}
	close(client);
	return true;
}

static void keep_up(struct capture *capture, struct stackring *session)
{
	struct sr_history_status status = { .size = sizeof(status) };

	if (!stackring_history_status(session, &status))
		capture_forget(capture, status.since);
}

/*
 * Returns how long to leave the session alone, or -1 once it has gone. Holding
 * it open meanwhile would keep the module loaded.
 */
static int64_t visit(struct capture *capture, const char *name, uint64_t created, uint64_t *kept_up)
{
	struct learner *learner = &capture->learner;
	struct stackring *session;
	int64_t rest = UPKEEP_INTERVAL;
	uint64_t asked_at = now_ns();

	if (stackring_attach(&session, name))
		return -1;
	if (stackring_info(session)->created == created) {
		learner->info = *stackring_info(session);
		learner->loader.session = session;
		capture_hear(capture);
		learner->sideband.whole_until = asked_at;
		if (learner->info.flags & SR_CONFIG_USER_RULES)
			rest = rule_loader_supply(&learner->loader, &learner->sideband.news.dsos) ? 0 : SUPPLY_INTERVAL;
		learner->loader.session = NULL;
		if (now_ns() - *kept_up >= UPKEEP_INTERVAL) {
			*kept_up = now_ns();
			keep_up(capture, session);
		}
	} else {
		rest = -1;
	}
	stackring_close(session);
	return rest;
}

void daemon_serve(struct capture *capture, const char *name, int listener)
{
	uint64_t created = stackring_info(capture->session)->created, kept_up = now_ns(), due = 0;
	struct pollfd fds[] = {
		{ .fd = listener, .events = POLLIN },
		{ .fd = capture->learner.sideband.poll_fd, .events = POLLIN },
	};

	capture_disconnect(capture);
	signal(SIGCHLD, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	for (;;) {
		int64_t rest = due - now_ns();
		int client;

		poll(fds, ARRAY_SIZE(fds), rest > 0 ? rest / NS_PER_MS + 1 : 0);
		sideband_rearm(&capture->learner.sideband);
		capture_hear(capture);
		client = fds[0].revents ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
		/* A snapshot must know of a CPU that has just come online. */
		if (client >= 0 && visit(capture, name, created, &kept_up) < 0)
			due = 0;
		if (client >= 0 && !serve_client(capture, name, client))
			return;
		if (now_ns() >= due || capture->learner.present.replaced.used) {
			rest = visit(capture, name, created, &kept_up);
			if (rest < 0)
				return;
			due = now_ns() + rest;
		}
		if (fds[1].revents && now_ns() < due)
			usleep(SIDEBAND_PAUSE / 1000);
	}
}

/*
 * Sends @request, once the daemon has shown that it is awake: one that woke up
 * later must not write to a file that we have given up on. Returns the socket.
 */
static int ask(const struct stackring *session, const char *name, struct request *request,
	       int output)
{
	struct sockaddr_un address = address_of(session, name);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	const int fds[] = { output, STDERR_FILENO };
	union descriptors passed = {
		.header = { CMSG_LEN(sizeof(fds)), SOL_SOCKET, SCM_RIGHTS },
	};
	const struct msghdr message = {
		.msg_iov = &(struct iovec) { request, sizeof(*request) },
		.msg_iovlen = 1,
		.msg_control = &passed,
		.msg_controllen = output < 0 ? 0 : sizeof(passed),
	};
	char greeting;

	memcpy(CMSG_DATA(&passed.header), fds, sizeof(fds));
	if (fd >= 0 && !connect(fd, (struct sockaddr *)&address, sizeof(address)) && is_trusted(fd) &&
	    answers(fd) && read(fd, &greeting, 1) == 1 && sendmsg(fd, &message, MSG_NOSIGNAL) > 0)
		return fd;
	if (fd >= 0)
		close(fd);
	return -1;
}

int daemon_snapshot(const struct stackring *session, const char *name, const struct output *output,
		    uint64_t last)
{
	struct request request = { .is_stdout = output->is_stdout, .last = last };
	char status;
	int fd;

	snprintf(request.output_name, sizeof(request.output_name), "%s", output->name);
	fd = ask(session, name, &request, output->fd);
	if (fd < 0)
		return -1;
	poll(&(struct pollfd) { .fd = fd, .events = POLLIN }, 1, -1);
	if (read(fd, &status, 1) != 1)
		die("the helper of session %s did not finish the snapshot; try again", name);
	close(fd);
	output_keep();
	return status;
}

void daemon_dismiss(const struct stackring *session, const char *name)
{
	int fd = ask(session, name, &(struct request) { .dismiss = true }, -1);

	if (fd >= 0) {
		answers(fd);
		close(fd);
	}
}
