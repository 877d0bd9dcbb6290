// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The ioctls, and what each of their errors means to a user. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/lib/private.h"

static int open_device(void)
{
	int fd = open(SR_DEVICE, O_RDWR | O_CLOEXEC), err = errno;

	if (fd >= 0)
		return fd;
	if (err == EACCES || err == EPERM)
		return sr_fail(err, "no permission to open " SR_DEVICE "; run as root (sudo)");
	if (err != ENOENT && err != ENODEV && err != ENXIO)
		return sr_fail(err, "cannot open " SR_DEVICE ": %m");
	if (!access("/sys/module/stackring", F_OK))
		return sr_fail(err, "the module is loaded, but there is no " SR_DEVICE
			       "; run: mount -t devtmpfs devtmpfs /dev");
	return sr_fail(err, "the stackring module is not loaded; on a test kernel, run: insmod build/$(uname -r)/stackring.ko");
}

static int greet(int fd)
{
	struct sr_hello hello = { .size = sizeof(hello), .versions = 1ULL << SR_ABI_VERSION };

	if (ioctl(fd, SR_IOC_HELLO, &hello))
		return sr_fail(errno, SR_DEVICE " is not stackring's device (%m); remove it and reload the module");
	if (!hello.version)
		return sr_fail(EPROTONOSUPPORT, "the loaded module does not speak version %d of the interface; load the one built with this program",
			       SR_ABI_VERSION);
	return 0;
}

/* Explains the errors that any privileged call can give. */
static int refused(int err, const char *action)
{
	if (err == EACCES)
		return sr_fail(err, "no permission to %s: it needs CAP_PERFMON or CAP_SYS_ADMIN; run as root (sudo)",
			       action);
	if (err == EPERM)
		return sr_fail(err, "cannot %s: the kernel is locked down; boot it without lockdown=confidentiality",
			       action);
	if (err == ENOMEM)
		return sr_fail(err, "not enough memory to %s; choose a smaller buffer", action);
	return sr_fail(err, "cannot %s: %m", action);
}

static int create(int fd, const struct sr_config *config)
{
	if (!ioctl(fd, SR_IOC_CREATE, config))
		return 0;
	if (errno == ERANGE)
		return sr_fail(errno, "a size is out of range: a ring takes 64K to 1G, and a stack at most %d frames",
			       SR_DEPTH_MAX);
	if (errno == EOPNOTSUPP)
		return sr_fail(errno, "the module has no user stacks on this architecture; ask for kernel stacks only");
	return refused(errno, "create a session");
}

int stackring_open(struct stackring **result, const struct sr_config *config)
{
	struct stackring *session = calloc(1, sizeof(*session));
	int err;

	if (!session)
		return sr_fail(ENOMEM, "out of memory");
	session->fd = open_device();
	err = session->fd < 0 ? session->fd :
	      greet(session->fd) ?: create(session->fd, config) ?: sr_map_rings(session);
	if (err)
		stackring_close(session);
	else
		*result = session;
	return err;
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

int stackring_add_event(struct stackring *session, const char *system, const char *name,
			uint32_t flags)
{
	struct sr_add_event request = { .size = sizeof(request), .flags = flags };
	int source;

	if (strlen(system) >= SR_EVENT_NAME_SIZE || strlen(name) >= SR_EVENT_NAME_SIZE)
		return sr_fail(ENAMETOOLONG, "an event's system and name take at most %d bytes each",
			       SR_EVENT_NAME_SIZE - 1);
	memcpy(request.system, system, strlen(system));
	memcpy(request.name, name, strlen(name));

	source = ioctl(session->fd, SR_IOC_ADD_EVENT, &request);
	if (source >= 0)
		return source;
	if (errno == ENOENT)
		return sr_fail(errno, "no event \"%s:%s\"; \"stackring list\" shows the events",
			       system, name);
	if (errno == EOPNOTSUPP)
		return sr_fail(errno, "%s:%s cannot be recorded with fields: the kernel keeps it from perf counters; try it without fields, or choose another event",
			       system, name);
	if (errno == EEXIST)
		return sr_fail(errno, "the session already has %s:%s", system, name);
	if (errno == ENOSPC)
		return sr_fail(errno, "a session takes at most %d events; choose fewer",
			       SR_SOURCES_MAX);
	return refused(errno, "attach an event");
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
	return ioctl(session->fd, SR_IOC_START, NULL) ? refused(errno, "start the session") : 0;
}

int stackring_stop(struct stackring *session)
{
	if (ioctl(session->fd, SR_IOC_STOP, NULL))
		return refused(errno, "stop the session");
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
	symbol->size = sizeof(*symbol);
	symbol->flags = 0;
	if (ioctl(session->fd, SR_IOC_SYMBOL, symbol))
		return sr_fail(errno, "the kernel has no name for %#llx", symbol->address);
	return 0;
}
