// SPDX-License-Identifier: GPL-2.0-only
/* A static program cannot load Capstone later, and so links it. */
#define STATIC_BUILD
#include "tools/unwind/disassemble.c"
