// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

#include "tools/trace/guard.h"

static struct sigaction before[NSIG];
static __thread void *volatile way_out;	/* a sigjmp_buf */

static void on_crash(int signal)
{
	if (way_out)
		siglongjmp(way_out, 1);
	/* It is a crash of our own: let it happen again. */
	sigaction(signal, &before[signal], NULL);
}

static void catch_crashes(void)
{
	const struct sigaction action = { .sa_handler = on_crash, .sa_flags = SA_NODEFER | SA_ONSTACK };
	/* Its parser recurses as deep as the format nests. */
	static char spare_stack[1 << 16];
	stack_t stack;

	if (!sigaltstack(NULL, &stack) && stack.ss_flags & SS_DISABLE)
		sigaltstack(&(stack_t) { .ss_sp = spare_stack, .ss_size = sizeof(spare_stack) }, NULL);
	sigaction(SIGSEGV, &action, &before[SIGSEGV]);
	sigaction(SIGFPE, &action, &before[SIGFPE]);
}

bool guarded(void (*work)(void *argument), void *argument)
{
	static bool catching;
	sigjmp_buf here;

	if (!catching)
		catch_crashes();
	catching = true;
	if (sigsetjmp(here, 0)) {
		way_out = NULL;
		return false;
	}
	way_out = here;
	work(argument);
	way_out = NULL;
	return true;
}
