// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Rules for user code; see abi/unwind.h. */
#include <sys/ioctl.h>

#include "tools/lib/private.h"

static int refused(int err)
{
	if (err == ENODATA)
		return sr_fail(err,
			       "the session takes no rules; create it with SR_CONFIG_USER_RULES");
	if (err == ENOSPC)
		return sr_fail(err, "the session's memory for rules is full; pass SR_RULES_AFRESH");
	if (err == ESRCH)
		return sr_fail(err, "that process has gone, and its mappings with it");
	return sr_refused(err, "exchange rules with the kernel");
}

int stackring_place(struct stackring *session, const void *address, uint64_t *place)
{
	struct sr_place request = { .size = sizeof(request), .address = (uintptr_t)address };

	if (ioctl(session->fd, SR_IOC_PLACE, &request))
		return refused(errno);
	*place = request.place;
	return 0;
}

int stackring_add_rules(struct stackring *session, struct sr_rules *request)
{
	return ioctl(session->fd, SR_IOC_RULES, request) ? refused(errno) : 0;
}

int stackring_wanted(struct stackring *session, struct sr_wanted *wanted)
{
	return ioctl(session->fd, SR_IOC_WANTED, wanted) ? refused(errno) : 0;
}

int stackring_forget(struct stackring *session, int pid)
{
	struct sr_forget request = { .size = sizeof(request), .pid = pid };

	return ioctl(session->fd, SR_IOC_FORGET, &request) ? refused(errno) : 0;
}

int stackring_add_python(struct stackring *session, const struct sr_python *python)
{
	if (!ioctl(session->fd, SR_IOC_PYTHON, python))
		return 0;
	if (errno == ENOSPC)
		return sr_fail(errno, "the session knows %d Pythons already; start a new one",
			       SR_PYTHONS_MAX);
	return refused(errno);
}
