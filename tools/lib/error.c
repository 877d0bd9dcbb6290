// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <stdio.h>

#include "abi/version.h"
#include "tools/lib/private.h"

static __thread char message[512];

/* Keeps the message for stackring_error(), and returns -@err. */
int sr_fail(int err, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	errno = err;
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	return -err;
}

const char *stackring_error(void)
{
	return message;
}

int sr_mismatch(int err)
{
	FILE *file = fopen("/sys/module/stackring/version", "re");
	char version[64];

	if (!file || fscanf(file, "%63s", version) != 1)
		strcpy(version, "unknown");
	if (file)
		fclose(file);
	return sr_fail(err, "the loaded module (version %s) lacks what this program (version %s) "
		       "asks of it; install the matching one, and run: rmmod stackring",
		       version, STACKRING_VERSION);
}

/* Explains the errors that any call can give. */
int sr_refused(int err, const char *action)
{
	if (err == E2BIG)
		return sr_mismatch(err);
	if (err == EINVAL)
		return sr_fail(err, "cannot %s: the request is malformed; check its size, "
			       "flags and values", action);
	if (err == EACCES)
		return sr_fail(err, "no permission to %s: it needs CAP_PERFMON or CAP_SYS_ADMIN; "
			       "run as root (sudo)", action);
	if (err == EPERM)
		return sr_fail(err, "cannot %s: the kernel is locked down; "
			       "boot it without lockdown=confidentiality", action);
	if (err == ENOMEM)
		return sr_fail(err, "not enough memory to %s; choose a smaller buffer or history",
			       action);
	if (err == ENODATA)
		return sr_fail(err, "cannot %s: that session keeps no history; "
			       "it ends with its recorder", action);
	return sr_fail(err, "cannot %s: %m", action);
}
