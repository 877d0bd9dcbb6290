/* SPDX-License-Identifier: GPL-2.0-only */
/* The export formats. Each is one file here, and one row in export.c. */
#ifndef CLI_EXPORT_H
#define CLI_EXPORT_H

#include "tools/cli/describe.h"
#include "tools/cli/weigh.h"

extern const char flame_graph_page[];

/* These write @input->profile, which is filled. */
void export_folded(struct input *input, FILE *out);
void export_html(struct input *input, FILE *out);
void export_pprof(struct input *input, FILE *out);

/* These read the samples, one by one. */
void export_jsonl(struct input *input, FILE *out);
void export_ctf(struct input *input, const char *folder);

#endif
