// SPDX-License-Identifier: GPL-2.0-only
/* The same ways to fire, with a marker for session "h" in place of the event. */
#define MARKS
#include "tests/module/sr_test.c"
