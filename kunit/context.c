// SPDX-License-Identifier: GPL-2.0-only
/* The sources under test, but for the ring's and the store's, whose suites need their insides. */
#include "context/kernel/unwind.c"
#include "context/context.c"
#include "context/intern.c"
#include "context/local.c"
#include "context/user/hidden.c"
#include "context/user/stack-cache.c"
#include "context/user/rules.c"
#include "context/user/lookup.c"
#include "context/user/maps.c"
#include "context/kernel/x86/regs.c"
#include "context/kernel/x86/cache.c"
#include "context/kernel/x86/replay.c"
#include "context/kernel/x86/rules.c"
#include "context/user/x86/chain.c"
#include "context/user/replay.c"
#include "context/user/cached.c"
#include "context/user/copy.c"
#include "context/python/interpreter.c"
#include "context/python/lines.c"
#include "context/python/name.c"
#include "context/python/read.c"
#include "context/python/recall.c"
#include "session/geometry.c"
#include "session/totals.c"

/* Not as a suite's set-up: suites run inside a module notifier, and this registers one. */
static int __init sr_kunit_init(void)
{
	return sr_kernel_init(true);
}

module_init(sr_kunit_init);
module_exit(sr_kernel_exit);
MODULE_DESCRIPTION("KUnit suites for stackring");
MODULE_LICENSE("GPL");
