/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out how the kernel is to read the frames of a CPython; see abi/python.h. */
#ifndef PROCESS_PYTHON_H
#define PROCESS_PYTHON_H

#include "tools/lib/stackring.h"
#include "tools/symbols/symtab.h"

#define PYTHON_LOOP "_PyEval_EvalFrameDefault"

/* All zeroes is a file that exports no interpreter. */
struct python_build {
	struct sr_python layout;	/* with an offset in the file as its place; or of size 0 */
	char refusal[80];		/* why an interpreter has no layout */
};

/* Only a thread that may use the libelf handle of @file may call this. */
void python_describe(struct python_build *build, struct symtab *file);

/* The evaluation loop had another name before 3.6. */
static inline bool is_python_loop(const char *name)
{
	return !strcmp(name, PYTHON_LOOP) || !strcmp(name, "PyEval_EvalFrameEx");
}

#endif
