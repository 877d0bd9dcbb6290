// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <stdio.h>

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
