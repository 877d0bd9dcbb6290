// SPDX-License-Identifier: GPL-2.0-only
/* The same code at the same offsets, with larger frames: a stale rule would misread it. */
#define FRAME_WORDS 10
#include "tests/module/sr_test.c"
