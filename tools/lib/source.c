// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <sys/ioctl.h>

#include "tools/lib/private.h"

static int not_added(const char *system, const char *name)
{
	switch (errno) {
	case ENOENT:
		return sr_fail(errno, "no event \"%s:%s\"; \"stackring list\" shows the events",
			       system, name);
	case EOPNOTSUPP:
		if (!strcmp(system, "synthetic") ||
		    !strncmp(system, "user_events", strlen("user_events")))
			return sr_fail(errno, "%s:%s cannot be recorded: synthetic events "
				       "and user_events are no real tracepoints; record the events "
				       "behind it, or use a uprobe", system, name);
		if (!strcmp(system, "eprobes"))
			return sr_fail(errno, "%s:%s cannot be recorded: an event probe reports to "
				       "tracefs alone; record the event that it is attached to",
				       system, name);
		return sr_fail(errno, "%s:%s cannot be recorded with fields: the kernel keeps it "
			       "from perf counters; try it without fields, or choose another event",
			       system, name);
	case EBUSY:
		return sr_fail(errno, "the module of %s:%s is still loading; "
			       "try again once it has loaded", system, name);
	case EEXIST:
		return sr_fail(errno, "the session already has %s:%s", system, name);
	case ENOSPC:
		return sr_fail(errno, "a session takes at most %d events; choose fewer",
			       SR_SOURCES_MAX);
	case ENXIO:
		return sr_fail(errno, "none of the chosen CPUs is online; choose others");
	case ERANGE:
		return sr_fail(errno, "a timer takes 1 to %d samples a second", SR_TIMER_HZ_MAX);
	default:
		return sr_refused(errno, "attach an event");
	}
}

static int not_watched(const struct sr_add_event *request)
{
	switch (errno) {
	case EBUSY:
		return sr_fail(errno, "no debug register is left for %s: a CPU has four, for all "
			       "tracers and debuggers together; watch fewer", request->label);
	case EFAULT:
		return sr_fail(errno, "%s cannot be watched: %#llx is not mapped, "
			       "or is no ordinary kernel memory; check the address",
			       request->label, request->address);
	case EOPNOTSUPP:
#ifdef __aarch64__
		return sr_fail(errno, "%s cannot be watched: that needs x86; use a kprobe",
			       request->label);
#else
		return sr_fail(errno, "%s cannot be watched: the kernel's entry code uses that "
			       "memory, and the CPU could hang; use a kprobe", request->label);
#endif
	case EACCES:
		return sr_fail(errno, "no permission to watch %s: it needs CAP_SYS_ADMIN; "
			       "run as root (sudo)", request->label);
	default:
		return not_added("", request->label);
	}
}

static int not_hooked(const struct sr_add_event *request)
{
	switch (errno) {
	case ENOEXEC:
		return sr_fail(errno, "the kernel can hook no function of %s; choose others",
			       request->label);
	case E2BIG:
		return sr_fail(errno, "%s has too many functions or values; choose fewer",
			       request->label);
	case EOPNOTSUPP:
		return sr_fail(errno, "%s needs a kernel with CONFIG_DYNAMIC_FTRACE, and for "
			       "returns CONFIG_FPROBE or CONFIG_KRETPROBES", request->label);
	case EACCES:
		return sr_fail(errno, "no permission to hook %s: it needs CAP_SYS_ADMIN; "
			       "run as root (sudo)", request->label);
	default:
		return not_added(request->system, request->name);
	}
}

int stackring_add(struct stackring *session, const struct sr_add_event *request)
{
	int source = ioctl(session->fd, SR_IOC_ADD_EVENT, request);

	if (source < 0 && request->size > offsetof(struct sr_add_event, how) && request->how)
		return not_hooked(request);
	if (source < 0 && request->size > offsetof(struct sr_add_event, length) && request->address)
		return not_watched(request);
	return source < 0 ? not_added(request->system, request->name) : source;
}

int stackring_add_event(struct stackring *session, const char *system, const char *name,
			uint32_t flags)
{
	struct sr_add_event request = { .size = sizeof(request), .flags = flags };

	if (strlen(system) >= SR_EVENT_NAME_SIZE || strlen(name) >= SR_EVENT_NAME_SIZE)
		return sr_fail(ENAMETOOLONG, "an event's system and name take at most %d bytes "
			       "each", SR_EVENT_NAME_SIZE - 1);
	memcpy(request.system, system, strlen(system));
	memcpy(request.name, name, strlen(name));
	return stackring_add(session, &request);
}

int stackring_add_sampler(struct stackring *session, const struct sr_add_timer *request)
{
	static const char *const names[] = SR_HARDWARE_NAMES;
	int source = ioctl(session->fd, SR_IOC_ADD_TIMER, request);
	bool is_hardware = request->size >= sizeof(*request) &&
			   request->kind == SR_SAMPLE_HARDWARE &&
			   request->event < sizeof(names) / sizeof(*names);
	const char *name = is_hardware ? names[request->event] : "cpu-clock";

	if (source >= 0)
		return source;
	if (errno == EOPNOTSUPP)
		return sr_fail(errno, "this machine has no hardware counter for %s, as many "
			       "virtual ones have none; sample by time instead, with -F 999", name);
	if (errno == EBUSY)
		return sr_fail(errno, "no hardware counter is left for %s; choose fewer such "
			       "events, or end other programs that count, such as perf", name);
	if (errno == ERANGE && is_hardware)
		return sr_fail(errno, "the period of %s must be 1 to %llu", name, SR_PERIOD_MAX);
	return not_added("timer", name);
}

int stackring_add_timer(struct stackring *session, uint32_t hz)
{
	const struct sr_add_timer request = { .size = sizeof(request), .hz = hz };

	return stackring_add_sampler(session, &request);
}

int stackring_add_role(struct stackring *session, const struct sr_role *role)
{
	if (!ioctl(session->fd, SR_IOC_ADD_ROLE, role))
		return 0;
	return errno == ENOSPC ? sr_fail(errno, "an event can be part of %d kinds of pair at most; "
					 "time fewer", SR_ROLES_MAX) :
	       sr_refused(errno, "time a pair of events");
}

int stackring_settle(struct stackring *session)
{
	return ioctl(session->fd, SR_IOC_SETTLE, NULL) ?
	       sr_refused(errno, "wait for memory to be freed") : 0;
}

int stackring_hooking(struct stackring *session, struct sr_hooking *hooking)
{
	return ioctl(session->fd, SR_IOC_HOOKING, hooking) ?
	       sr_refused(errno, "hook functions") : 0;
}

int stackring_loads(struct stackring *session, struct sr_loads *loads)
{
	return ioctl(session->fd, SR_IOC_LOADS, loads) ? sr_refused(errno, "hear of modules") : 0;
}

int stackring_source(struct stackring *session, struct sr_source_info *info)
{
	return ioctl(session->fd, SR_IOC_SOURCE, info) ? sr_refused(errno, "describe a source") : 0;
}

int stackring_sleeper(struct stackring *session, struct sr_sleeper *sleeper)
{
	return ioctl(session->fd, SR_IOC_SLEEPER, sleeper) ?
	       sr_refused(errno, "describe a sleeping thread") : 0;
}

int stackring_syscall(struct stackring *session, const char *name, uint32_t flags)
{
	struct sr_syscall_name request = { .size = sizeof(request), .flags = flags };
	int number;

	snprintf(request.name, sizeof(request.name), "sys_enter_%s", name);
	number = ioctl(session->fd, SR_IOC_SYSCALL, &request);
	return number < 0 ? sr_refused(errno, "look up a system call") : number;
}
