// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tools/history/helper.h"
#include "tools/history/snapshot.h"

#define UPKEEP_INTERVAL		NS_PER_S
#define SUPPLY_INTERVAL		(100 * NS_PER_MS)
#define JOURNAL_INTERVAL	(20 * NS_PER_MS)
#define PATIENCE_MS		3000
#define SPARE_DESCRIPTORS	12
#define OVERWRITTEN_MAX		64

struct helper {
	struct capture *capture;
	const char *name;
	uint64_t created;
	struct journal journal;
	struct sr_history_status status;	/* as of @kept_up */
	uint64_t kept_up, supplied;
	uint64_t overwritten[OVERWRITTEN_MAX];	/* the serials of the last such files, in a ring */
	uint64_t overwritten_count;
};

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

int helper_listen(const struct stackring *session, const char *name)
{
	struct sockaddr_un address = address_of(session, name);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, sizeof(address)) && !listen(fd, 64))
		return fd;
	warn("cannot leave a helper (%m), "
	     "so processes that exit before a snapshot will lack symbols");
	return -1;
}

/*
 * The signal alone does not say that the client has gone: a sender raises it after it has queued
 * its message, and by then the request may have been read.
 */
static void end_with_client(int signal, siginfo_t *info, void *context)
{
	int saved = errno;
	char byte;

	if (recv(info->si_fd, &byte, 1, MSG_DONTWAIT) >= 0 || errno != EAGAIN)
		_exit(EXIT_FAILURE);
	errno = saved;
}

/* In a child, which may use up its copy of what the helper knows. */
static void __noreturn serve_snapshot(struct helper *helper, int client, struct request *request,
				      const union descriptors *passed)
{
	struct output output = {
		.name = request->output_name, .fd = -1, .is_stdout = request->is_stdout
	};
	int fds[2];
	char status;

	memcpy(fds, CMSG_DATA(&passed->header), sizeof(fds));
	output.fd = fds[0];
	dup2(fds[1], STDERR_FILENO);
	request->output_name[PATH_MAX - 1] = '\0';
	sigaction(SIGIO, &(struct sigaction) {
		.sa_sigaction = end_with_client, .sa_flags = SA_SIGINFO | SA_RESTART
	}, NULL);
	fcntl(client, F_SETOWN, getpid());
	fcntl(client, F_SETSIG, SIGIO);
	fcntl(client, F_SETFL, O_ASYNC);
	end_with_client(SIGIO, &(siginfo_t) { .si_fd = client }, NULL);
	status = take_snapshot(helper->capture, &helper->journal, helper->name, &output,
			       request->last);
	_exit(write(client, &status, 1) != 1);
}

/* Returns false if told to go. The client waits for the socket to close, at our exit. */
static bool serve_client(struct helper *helper, int client)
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
			if (!fork())
				serve_snapshot(helper, client, &request, &passed);
			memcpy(fds, CMSG_DATA(&passed.header), sizeof(fds));
			close(fds[0]);
			close(fds[1]);
		}
	}
	close(client);
	return true;
}

/* Files may take all descriptors but those that a visit and a snapshot need. */
static void allow_spare_descriptors(bool allowed)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max - (allowed || files.rlim_max < 2 * SPARE_DESCRIPTORS ? 0 :
					   SPARE_DESCRIPTORS);
	setrlimit(RLIMIT_NOFILE, &files);
}

static void hear(struct helper *helper)
{
	struct learner *learner = &helper->capture->learner;
	struct changes changes = { 0 };

	learner_hear(learner, &changes);
	learner->present.reaped = &changes;
	learner_advance(learner, now_ns());
	learner->present.reaped = NULL;
	journal_add(&helper->journal, &changes);
	helper->capture->backlog = 0;
	free(changes.at);
}

/*
 * Keeps the names of a file that nobody runs. Returns true for one that has none but those it holds
 * itself.
 */
static bool retire(struct dso *dso, void *argument)
{
	struct helper *helper = argument;
	struct remains *remains = &helper->capture->learner.sideband.news.dsos.remains;
	struct symtab *symtab = &dso->binary.symtab;
	uint64_t key;

	if (dso->binary.fd < 0) {
		for (size_t i = 0; i < OVERWRITTEN_MAX; i++) {
			if (helper->overwritten[i] == dso->serial)
				return true;
		}
		return false;
	}
	if (!symtab->segments.count)
		return false;
	key = remains_keep(remains, &symtab->image, symtab->build_id);
	journal_add_remains(&helper->journal, dso, key, debug_file_matches(&symtab->debug) ?
			    remains_keep(remains, &symtab->debug.image, symtab->build_id) : 0);
	if (key || !symtab->is_read)
		return false;
	debug_file_close(&symtab->debug);
	dso_let_go(dso);
	helper->overwritten[helper->overwritten_count++ % OVERWRITTEN_MAX] = dso->serial;
	return true;
}

static void keep_up(struct helper *helper, struct stackring *session)
{
	struct learner *learner = &helper->capture->learner;
	struct dsos *dsos = &learner->sideband.news.dsos;

	helper->kept_up = now_ns();
	helper->status.size = sizeof(helper->status);
	stackring_history_status(session, &helper->status);
	jits_forget(&learner->jits, helper->status.since);
	remains_forget(&dsos->remains, helper->status.since);
	learner_keep_dsos(learner);
	dsos_sweep(dsos, retire, helper);
	/* Without this, a burst of programs would keep the helper large for days. */
	malloc_trim(0);
}

/*
 * Returns how long to leave the session alone, or -1 once it has gone. Holding
 * it open meanwhile would keep the module loaded.
 */
static int64_t visit(struct helper *helper)
{
	struct learner *learner = &helper->capture->learner;
	bool has_rules = learner->info.flags & SR_CONFIG_USER_RULES;
	int64_t rest = has_rules ? SUPPLY_INTERVAL : UPKEEP_INTERVAL;
	struct stackring *session;
	uint64_t asked_at = now_ns();
	int err;

	allow_spare_descriptors(true);
	err = stackring_attach(&session, helper->name);
	allow_spare_descriptors(false);
	if (err)
		return err == -ENOMEM || err == -EMFILE || err == -ENFILE ? rest : -1;
	if (stackring_info(session)->created == helper->created) {
		learner->info = *stackring_info(session);
		learner->loader.session = session;
		hear(helper);
		learner->sideband.whole_until = asked_at;
		journal_write(&helper->journal, session, &learner->present, helper->status.frozen);
		if (has_rules && asked_at - helper->supplied >= SUPPLY_INTERVAL) {
			helper->supplied = rule_loader_supply(&learner->loader,
							      &learner->sideband.news.dsos) ?
					   0 : asked_at;
			rest = helper->supplied ? rest : 0;
		} else if (has_rules) {
			rest -= asked_at - helper->supplied;
		}
		learner->loader.session = NULL;
		if (now_ns() - helper->kept_up >= UPKEEP_INTERVAL) {
			keep_up(helper, session);
			journal_write(&helper->journal, session, &learner->present,
				      helper->status.frozen);
		}
	} else {
		rest = -1;
	}
	stackring_close(session);
	return rest;
}

/* Returns false if told to go. */
static bool take_client(struct helper *helper, int listener)
{
	bool stays;
	int client;

	/*
	 * A snapshot must know of all that has happened, a CPU that has just come online included.
	 */
	visit(helper);
	allow_spare_descriptors(true);
	client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	stays = client < 0 || serve_client(helper, client);
	allow_spare_descriptors(false);
	return stays;
}

void helper_serve(struct capture *capture, const char *name, int listener)
{
	struct helper helper = {
		.capture = capture,
		.name = name,
		.created = stackring_info(capture->session)->created,
		.kept_up = now_ns(),
	};
	struct pollfd fds[] = {
		{ .fd = listener, .events = POLLIN },
		{ .fd = capture->learner.sideband.poll_fd, .events = POLLIN },
	};
	uint64_t due = 0;

	capture_disconnect(capture);
	signal(SIGCHLD, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	for (;;) {
		int64_t rest = due - now_ns();

		poll(fds, ARRAY_SIZE(fds), rest > 0 ? rest / NS_PER_MS + 1 : 0);
		sideband_rearm(&capture->learner.sideband);
		hear(&helper);
		if (fds[0].revents && !take_client(&helper, listener))
			break;
		/*
		 * The machine may die at any moment, and a dump has only what the kernel was told.
		 */
		if (helper.journal.records.count && due > now_ns() + JOURNAL_INTERVAL)
			due = now_ns() + JOURNAL_INTERVAL;
		if (now_ns() >= due || capture->learner.present.replaced.used ||
		    capture->learner.sideband.news.dsos.has_new_python) {
			rest = visit(&helper);
			if (rest < 0)
				break;
			due = now_ns() + rest;
		}
		if (fds[1].revents && now_ns() < due)
			usleep(SIDEBAND_PAUSE / 1000);
	}
	journal_free(&helper.journal);
}

/*
 * Sends @request, once the helper has shown that it is awake: one that woke up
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
	if (fd >= 0 && !connect(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    is_trusted(fd) && answers(fd) && read(fd, &greeting, 1) == 1 &&
	    sendmsg(fd, &message, MSG_NOSIGNAL) > 0)
		return fd;
	if (fd >= 0)
		close(fd);
	return -1;
}

/* Returns the status of the helper's take_snapshot(), or -1 if there is no helper. */
static int helper_snapshot(const struct stackring *session, const char *name,
			   const struct output *output, uint64_t last)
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
	return status;
}

int save_history(const char *name, const struct stackring *session, const struct output *output,
		 uint64_t last)
{
	int status = helper_snapshot(session, name, output, last);

	return status >= 0 ? status : snapshot_alone(name, output, last,
						     stackring_info(session)->flags &
						     SR_CONFIG_USER_STACKS);
}

/* Returns the session's name if @path is one of its two devices, for free(). */
static char *history_at(const char *path)
{
	char *real = realpath(path, NULL), *name = NULL;
	const char *base = real ? lbasename(real) : "";
	size_t length = strlen("stackring-");
	struct stat status;

	if (real && !stat(real, &status) && S_ISCHR(status.st_mode)) {
		if (!strcmp(base, "stackring"))
			die("%s is for recording; a running history is read as /dev/stackring-NAME",
			    path);
		if (starts_with(base, "stackring-"))
			name = xstrdup(base + length);
		else if (!fnmatch("stackring.*.txt", base, 0))
			name = xstrndup(base + length, strlen(base) - length - strlen(".txt"));
	}
	free(real);
	return name;
}

void input_file_take_history(struct input_file *file)
{
	struct sr_history_status history = { .size = sizeof(history) };
	char *name = history_at(file->path);
	struct output output = { .name = "" };
	struct stackring *session;

	if (!name)
		return;
	checked(stackring_attach(&session, name));
	checked(stackring_history_status(session, &history));
	file->copy = open_scratch_file(file->path);
	/* A snapshot closes its output. */
	output.fd = fcntl(fileno(file->copy), F_DUPFD_CLOEXEC, 0);
	if (save_history(name, session, &output, 0))
		exit(EXIT_FAILURE);
	stackring_close(session);
	free(name);
}

void helper_dismiss(const struct stackring *session, const char *name)
{
	int fd = ask(session, name, &(struct request) { .dismiss = true }, -1);

	if (fd >= 0) {
		answers(fd);
		close(fd);
	}
}
