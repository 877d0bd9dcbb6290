// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The ioctls, and what each of their errors means to a user. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/lib/private.h"

/* @name is NULL for the main device. */
static int open_device(const char *name)
{
	char path[sizeof(SR_DEVICE) + SR_NAME_SIZE + 1];
	int fd, err;

	snprintf(path, sizeof(path), "%s%s%s", SR_DEVICE, name ? "-" : "", name ?: "");
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	err = errno;
	if (err == EACCES || err == EPERM)
		return sr_fail(err, "no permission to open %s; run as root (sudo)", path);
	if (err != ENOENT && err != ENODEV && err != ENXIO)
		return sr_fail(err, "cannot open %s: %m", path);
	if (access("/sys/module/stackring", F_OK))
		return sr_fail(err, "the stackring module is not loaded; run: modprobe stackring");
	if (name)
		return sr_fail(err, "no session \"%s\"; \"stackring status\" lists them", name);
	return sr_fail(err, "the module is loaded, but there is no %s; run: "
		       "mount -t devtmpfs devtmpfs /dev", path);
}

static int greet(int fd)
{
	struct sr_hello hello = { .size = sizeof(hello), .versions = 1ULL << SR_ABI_VERSION };

	if (ioctl(fd, SR_IOC_HELLO, &hello))
		return sr_fail(errno, SR_DEVICE " is not stackring's device (%m); "
			       "remove it and reload the module");
	return hello.version ? 0 : sr_mismatch(EPROTONOSUPPORT);
}

static int create(int fd, const struct sr_config *config)
{
	if (!ioctl(fd, SR_IOC_CREATE, config))
		return 0;
	switch (errno) {
	case ERANGE:
		return sr_fail(errno, "a value is out of range: a ring takes 64K to 1G, a history "
			       "64K to 64G, its age 0.1 s to 30 days, and a stack %d frames",
			       SR_DEPTH_MAX);
	case EEXIST:
		return sr_fail(errno, "there is a session \"%s\" already; stop it, "
			       "or choose another name", config->name);
	case EILSEQ:
		return sr_fail(errno, "a session's name takes up to %d letters, digits, '.', "
			       "'_' and '-'", SR_NAME_SIZE - 1);
	case ENOSPC:
		return sr_fail(errno, "there are %d named sessions already; stop one",
			       SR_NAMES_MAX);
	case ENXIO:
		return sr_fail(errno, "no such CPUs; write a list like 0,2-3, "
			       "from those in /sys/devices/system/cpu/possible");
	case ENOENT:
		return sr_fail(errno, "the cgroup has gone, or lies outside this cgroup namespace");
	default:
		if (errno == EACCES && config->flags & SR_CONFIG_AWAIT_MODULES)
			return sr_fail(errno, "no permission to wait for modules: it needs "
				       "CAP_PERFMON and CAP_SYS_MODULE; run as root (sudo)");
		return sr_refused(errno, "create a session");
	}
}

/* Makes a session from @config, or else reaches the one called @name. */
static int connect(struct stackring **result, const struct sr_config *config, const char *name)
{
	struct stackring *session = calloc(1, sizeof(*session));
	int err;

	if (!session)
		return sr_fail(ENOMEM, "out of memory");
	session->fd = open_device(name);
	session->reads_rings = config && !config->history;
	err = session->fd < 0 ? session->fd : greet(session->fd);
	if (!err && config)
		err = create(session->fd, config);
	if (!err)
		err = sr_map_rings(session);
	if (err)
		stackring_close(session);
	else
		*result = session;
	return err;
}

int stackring_open(struct stackring **session, const struct sr_config *config)
{
	return connect(session, config, NULL);
}

int stackring_attach(struct stackring **session, const char *name)
{
	if (strlen(name) >= SR_NAME_SIZE || strchr(name, '/'))
		return sr_fail(ENOENT, "no session can be called \"%.64s\"; "
			       "\"stackring status\" lists them", name);
	return connect(session, NULL, name);
}

void stackring_close(struct stackring *session)
{
	if (!session)
		return;
	sr_unmap_rings(session);
	if (session->fd >= 0)
		close(session->fd);
	free(session);
}

const struct sr_info *stackring_info(const struct stackring *session)
{
	return &session->info;
}

int stackring_follow(struct stackring *session, int pid, uint32_t flags)
{
	struct sr_follow request = { .size = sizeof(request), .flags = flags, .pid = pid };
	int result = ioctl(session->fd, SR_IOC_FOLLOW, &request);

	if (result >= 0)
		return result;
	if (errno == ESRCH)
		return sr_fail(errno, "no process %d; check its id with ps", pid);
	return sr_fail(errno, "cannot follow process %d: %m", pid);
}

int stackring_start(struct stackring *session)
{
	return ioctl(session->fd, SR_IOC_START, NULL) ? sr_refused(errno, "start the session") : 0;
}

int stackring_stop(struct stackring *session)
{
	if (ioctl(session->fd, SR_IOC_STOP, NULL))
		return sr_refused(errno, "stop the session");
	/* A CPU that failed to come online has a ring that nobody announced. */
	return sr_map_rings(session);
}

int stackring_fd(const struct stackring *session)
{
	return session->fd;
}

int stackring_wait(struct stackring *session, int timeout_ms)
{
	struct pollfd device = { .fd = session->fd, .events = POLLIN | POLLPRI };
	int ready = poll(&device, 1, timeout_ms);

	if (ready < 0)
		return errno == EINTR ? 0 : sr_fail(errno, "cannot wait for events: %m");
	return ready;
}

int stackring_symbol(struct stackring *session, struct sr_symbol *symbol)
{
	if (!ioctl(session->fd, SR_IOC_SYMBOL, symbol))
		return 0;
	return errno == ENOENT ? sr_fail(errno, "the kernel has no name for %#llx",
					 symbol->address) : sr_refused(errno, "name an address");
}
