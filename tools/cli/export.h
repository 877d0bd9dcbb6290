/* SPDX-License-Identifier: GPL-2.0-only */
/* The export formats. Each is one file here, and one row in export.c. */
#ifndef CLI_EXPORT_H
#define CLI_EXPORT_H

#include "tools/cli/input.h"

void export_folded(struct input *input, FILE *out);
void export_jsonl(struct input *input, FILE *out);

#endif
