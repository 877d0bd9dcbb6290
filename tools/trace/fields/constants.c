// SPDX-License-Identifier: GPL-2.0-only
#include <seccomp.h>
#include <signal.h>

#include "tools/trace/fields/constants.h"

#define MINOR_BITS		20
#define SYSCALLS_MAX		1024
/* From here on, a call has the same number on every architecture. */
#define FIRST_COMMON_SYSCALL	424

const char *signal_name(uint64_t number)
{
	const char *name = number && number < NSIG ? sigabbrev_np(number) : NULL;

	return name ? short_text("SIG%s", name) : NULL;
}

int signal_number(const char *name)
{
	name += strncasecmp(name, "SIG", strlen("SIG")) ? 0 : strlen("SIG");
	if (!strcasecmp(name, "IO"))
		return SIGIO;
	for (int number = 1; number < NSIG; number++) {
		if (!strcasecmp(sigabbrev_np(number) ?: "-", name))
			return number;
	}
	return 0;
}

static uint32_t architecture(const struct fields *fields, bool is_32_bit)
{
	if (fields_are_of_arm64(fields))
		return is_32_bit ? SCMP_ARCH_ARM : SCMP_ARCH_AARCH64;
	return is_32_bit ? SCMP_ARCH_X86 : SCMP_ARCH_X86_64;
}

/* Looks among the calls that the recorder got from its kernel. */
static char *noted_syscall_name(const char *noted, uint64_t number)
{
	for (char *at = (char *)noted; at && *at; at += strcspn(at, " "), at += !!*at) {
		if (strtoull(at, &at, 10) == number && *at == '=')
			return xstrndup(at + 1, strcspn(at + 1, " "));
	}
	return NULL;
}

char *syscall_name(const struct fields *fields, uint64_t number, bool is_32_bit)
{
	char *name;

	if (fields->machine == MACHINE_OTHER || number > INT32_MAX)
		return NULL;
	name = seccomp_syscall_resolve_num_arch(architecture(fields, is_32_bit), number);
	if (name || (is_32_bit && number < FIRST_COMMON_SYSCALL))
		return name;
	return noted_syscall_name(fields->syscalls, number);
}

int syscall_number(const struct fields *fields, const char *name, bool is_32_bit)
{
	for (int number = 0; number < SYSCALLS_MAX; number++) {
		char *known = syscall_name(fields, number, is_32_bit);
		bool is_it = known && !strcasecmp(known, name);

		free(known);
		if (is_it)
			return number;
	}
	return -1;
}

bool syscall_is_known(const char *name)
{
	return seccomp_syscall_resolve_name(name) >= 0;
}

bool syscall_exists_anywhere(const char *name)
{
	return seccomp_syscall_resolve_name(name) != __NR_SCMP_ERROR;
}

const char *device_text(uint64_t device)
{
	return short_text("%" PRIu64 ":%" PRIu64, device >> MINOR_BITS, device % (1 << MINOR_BITS));
}

bool device_number(const char *text, uint64_t *device)
{
	unsigned int major, minor;
	int length = 0;

	if (sscanf(text, "%4u%*1[:,]%7u%n", &major, &minor, &length) != 2 || text[length] ||
	    minor >> MINOR_BITS)
		return false;
	*device = (uint64_t)major << MINOR_BITS | minor;
	return true;
}
