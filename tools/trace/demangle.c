// SPDX-License-Identifier: GPL-2.0-only
/*
 * libiberty's demanglers trust their input. A short symbol can stand for gigabytes of text, or
 * keep them busy for years without any. They work on the stack, and so may be left by a jump.
 */
#include <ctype.h>
#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "tools/trace/demangle.h"

#define CPU_SECONDS_MAX 1

enum outcome { RUNNING, TOO_LONG, TOO_SLOW };

struct sink {
	char *room;
	size_t length;
	sigjmp_buf way_out;
};

static void put(const char *text, size_t length, void *argument)
{
	struct sink *sink = argument;

	if (length >= DEMANGLED_MAX - sink->length)
		siglongjmp(sink->way_out, TOO_LONG);
	memcpy(sink->room + sink->length, text, length);
	sink->length += length;
	sink->room[sink->length] = '\0';
}

/* Rust's older symbols pass for C++ too, and end in a hash: "17h" and 16 digits. */
static bool may_be_rust(const char *symbol)
{
	return symbol[1] == 'R' || strstr(symbol, "17h");
}

/*
 * "FG" or "DG", a number in base 62 and "_" declare that many lifetimes, and the demangler counts
 * through them all. No real function has a number of two digits.
 */
static bool has_many_lifetimes(const char *symbol)
{
	for (const char *at = strchr(symbol, 'G'); at; at = strchr(at + 1, 'G')) {
		size_t digits = 0;

		while (isalnum((unsigned char)at[1 + digits]))
			digits++;
		if ((at[-1] == 'F' || at[-1] == 'D') && digits > 1 && at[1 + digits] == '_')
			return true;
	}
	return false;
}

/* It may allocate, so no timer can stop it. */
static bool demangle_rust(const char *symbol, struct sink *sink)
{
	if (symbol[1] == 'R' && has_many_lifetimes(symbol))
		return false;
	sink->length = 0;
	if (sigsetjmp(sink->way_out, 0))
		return false;
	return rust_demangle_callback(symbol, DMGL_ANSI, put, sink) && sink->length;
}

static void stop_demangling(int number, siginfo_t *info, void *context)
{
	struct sink *sink = info->si_value.sival_ptr;

	if (info->si_code == SI_TIMER)
		siglongjmp(sink->way_out, TOO_SLOW);
}

static bool demangle_cxx(const char *symbol, struct sink *sink, bool *is_too_slow)
{
	const struct sigaction action = {
		.sa_sigaction = stop_demangling, .sa_flags = SA_SIGINFO | SA_NODEFER
	};
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = SIGVTALRM,
		.sigev_value.sival_ptr = sink,
		._sigev_un._tid = gettid(),
	};
	timer_t timer;

	sigaction(SIGVTALRM, &action, NULL);
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer))
		return false;
	sink->length = 0;
	switch (sigsetjmp(sink->way_out, 0)) {
	case RUNNING:
		timer_settime(timer, 0, &(struct itimerspec) {
			.it_value.tv_sec = CPU_SECONDS_MAX
		}, NULL);
		if (!cplus_demangle_v3_callback(symbol, DMGL_ANSI, put, sink))
			sink->length = 0;
		break;
	case TOO_SLOW:
		*is_too_slow = true;
		__attribute__((fallthrough));
	default:
		sink->length = 0;
	}
	timer_delete(timer);
	return sink->length;
}

const char *demangle(const char *symbol, char room[DEMANGLED_MAX], bool *gave_up)
{
	struct sink sink;

	sink.room = room;
	if (*gave_up || !may_be_mangled(symbol) || strlen(symbol) > MANGLED_MAX)
		return symbol;
	if ((may_be_rust(symbol) && demangle_rust(symbol, &sink)) ||
	    demangle_cxx(symbol, &sink, gave_up))
		return room;
	if (*gave_up)
		warn("no real symbol takes as long to demangle as %.40s...; "
		     "it and the rest stay mangled", symbol);
	return symbol;
}
